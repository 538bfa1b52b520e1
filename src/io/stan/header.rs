//! The variables that a header row names.

use std::collections::BTreeMap;

use crate::{Error, Result, text};

/// The column of each element of a variable, by its indices.
type Elements = BTreeMap<Vec<usize>, usize>;

/// The variables that have not been taken yet.
pub(super) struct Variables<'a> {
    left: BTreeMap<&'a str, Elements>,
    /// All of them, for messages.
    known: String,
    pub n_columns: usize,
    /// The column that says which chain a draw is from, in a file of several.
    pub chain: Option<usize>,
}

/// A variable. A scalar has no sizes.
pub(super) struct Array {
    pub name: String,
    pub sizes: Vec<usize>,
    /// The column of each element, in row-major order.
    pub columns: Vec<usize>,
}

impl<'a> Variables<'a> {
    pub fn parse(header: &'a str) -> Result<Self> {
        let fields = split(header.trim_start_matches('\u{feff}'));
        let mut left: BTreeMap<&str, Elements> = BTreeMap::new();
        for (column, &field) in
            fields.iter().enumerate().filter(|(_, field)| !is_bookkeeping(field))
        {
            let (name, indices) = element(field).unwrap_or((field, Vec::new()));
            let is_indexed = !indices.is_empty();
            if left.entry(name).or_default().insert(indices, column).is_some() && is_indexed {
                return Err(
                    Error::input(format!("{} occurs twice", text::quote(field))).in_column(column)
                );
            }
        }
        for elements in left.values_mut().filter(|elements| elements.len() > 1) {
            elements.remove(&Vec::new());
        }
        let chain = fields.iter().position(|field| ["chain__", ".chain"].contains(field));
        let known = text::abridge(left.keys().map(|name| name.escape_debug().to_string()));
        Ok(Self { left, known, n_columns: fields.len(), chain })
    }

    /// The first of the `usual` names, in either case, that has a number of indices that `suits`.
    pub fn find(&self, usual: &[&str], suits: impl Fn(usize) -> bool) -> Option<&'a str> {
        self.find_by(usual, |elements| elements.keys().all(|indices| suits(indices.len())))
    }

    /// The first of the `usual` names that is a vector whose columns pass a test.
    pub fn find_vector(
        &self,
        usual: &[&str],
        passes: impl Fn(&[usize]) -> bool,
    ) -> Option<&'a str> {
        self.find_by(usual, |elements| {
            elements.keys().all(|indices| indices.len() == 1)
                && passes(&Vec::from_iter(elements.values().copied()))
        })
    }

    fn find_by(&self, usual: &[&str], suits: impl Fn(&Elements) -> bool) -> Option<&'a str> {
        let suitable = self.left.iter().filter(|(_, elements)| suits(elements));
        let names: Vec<&str> = suitable.map(|(&name, _)| name).collect();
        usual
            .iter()
            .find_map(|usual| names.iter().rfind(|name| name.eq_ignore_ascii_case(usual)).copied())
    }

    /// `setting` is where the user would give another name.
    pub fn take(&mut self, name: &str, setting: &str) -> Result<Array> {
        let missing = || Error::input(format!("there is no variable {name}"));
        match self.left.remove(name) {
            Some(elements) => Array::new(name, elements),
            None if self.known.is_empty() => Err(missing().with_remedy("is this CmdStan output?")),
            None => Err(missing().with_remedy(format!("give `{setting}` one of {}", self.known))),
        }
    }

    /// The names of those left, but for what no order of the classes can change.
    pub fn others(&self) -> impl Iterator<Item = &'a str> {
        self.left.keys().copied().filter(|name| !["log_lik", "y_rep"].contains(name))
    }
}

impl Array {
    fn new(name: &str, elements: Elements) -> Result<Self> {
        let sizes = elements.keys().next_back().cloned().unwrap_or_default();
        let is_inside = |indices: &Vec<usize>| {
            indices.len() == sizes.len()
                && indices.iter().zip(&sizes).all(|(index, &size)| (1..=size).contains(index))
        };
        let len = sizes.iter().try_fold(1_usize, |len, &size| len.checked_mul(size));
        if len != Some(elements.len()) || !elements.keys().all(is_inside) {
            return Err(Error::input(format!(
                "the columns of {name} do not fill an array whose indices count from 1"
            )));
        }
        Ok(Self { name: name.to_owned(), sizes, columns: elements.into_values().collect() })
    }
}

/// What Stan and R's posterior write beside the program's variables.
fn is_bookkeeping(field: &str) -> bool {
    field.is_empty() || field.ends_with("__") || field.starts_with('.')
}

/// Splits at commas outside brackets, since Stan's interfaces write `pi[1,2,3]`.
fn split(header: &str) -> Vec<&str> {
    let mut is_inside = false;
    let is_boundary = |c| {
        is_inside = c == '[' || (is_inside && c != ']');
        c == ',' && !is_inside
    };
    header.split(is_boundary).map(|field| field.trim().trim_matches('"')).collect()
}

/// `pi.1.2.3` or `pi[1,2,3]` as a name and indices.
fn element(field: &str) -> Option<(&str, Vec<usize>)> {
    let (name, indices) = field.split_once(['.', '['])?;
    let indices =
        indices.trim_end_matches(']').split(['.', ',']).map(|index| index.trim().parse().ok());
    Some((name, indices.collect::<Option<_>>()?))
}
