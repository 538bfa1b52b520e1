//! The rows and variables of a file. Fields are moved, never reprinted, so every digit survives.

use std::collections::BTreeMap;

use super::Stan;
use crate::relabel::Permutation;
use crate::{Error, Matrix, Parameters, Result, text};

pub(super) struct StanFile<'a> {
    text: &'a str,
    /// The lines up to and including the header.
    preamble: usize,
    n_columns: usize,
    prevalence: Array,
    confusion: Array,
    also: Vec<Array>,
    /// The variables that we leave alone although one of their indices may be the class.
    pub suspects: Vec<String>,
}

/// A line of the file, with its line ending.
pub(super) enum Line<'a> {
    Other(&'a str),
    Draw { fields: Vec<&'a str>, ending: &'a str, parameters: Parameters },
}

/// An indexed variable.
struct Array {
    sizes: Vec<usize>,
    /// The column of each element, in row-major order.
    columns: Vec<usize>,
}

type Elements = BTreeMap<Vec<usize>, usize>;

impl<'a> StanFile<'a> {
    pub fn parse(text: &'a str, names: &Stan) -> Result<Self> {
        let (index, header) = text
            .lines()
            .enumerate()
            .find(|(_, line)| is_data(line))
            .ok_or_else(|| Error::input("the file has no header row"))?;
        Self::with_header(text, index + 1, header, names)
            .map_err(|error| error.on_line(index as u64 + 1))
    }

    fn with_header(text: &'a str, preamble: usize, header: &str, names: &Stan) -> Result<Self> {
        let header = split_header(header.trim_start_matches('\u{feff}'));
        let mut variables: BTreeMap<&str, Elements> = BTreeMap::new();
        for (column, field) in header.iter().enumerate() {
            if let Some((name, indices)) = element(field) {
                let earlier = variables.entry(name).or_default().insert(indices, column);
                if earlier.is_some() {
                    return Err(Error::input(format!("{} occurs twice", text::quote(field)))
                        .in_column(column));
                }
            }
        }
        let known = variables.keys().copied().collect::<Vec<_>>().join(", ");
        let mut take = |name: &str, setting: &str| match variables.remove(name) {
            Some(elements) => Array::new(name, elements),
            None if known.is_empty() => {
                let problem = format!("there is no variable {name}, nor any with indices");
                Err(Error::input(problem).with_remedy("is this CmdStan output?"))
            }
            None => Err(Error::input(format!("there is no variable {name}"))
                .with_remedy(format!("give `{setting}` one of {known}"))),
        };
        let Stan { tau, pi, .. } = names;
        let (prevalence, confusion) = (take(tau, "tau")?, take(pi, "pi")?);
        let also = names.also.iter().map(|name| take(name, "also")).collect::<Result<Vec<_>>>()?;

        let [n_classes] = prevalence.sizes[..] else {
            return Err(Error::input(format!("{tau} must have one index, the class")));
        };
        let (&[n_rows, n_labels] | &[_, n_rows, n_labels]) = &confusion.sizes[..] else {
            return Err(Error::input(format!(
                "{pi} must be indexed by worker, class and label, or by class and label"
            )));
        };
        if n_rows != n_classes || n_labels < n_classes {
            return Err(Error::input(format!(
                "{tau} has {n_classes} classes, but the matrices of {pi} are {n_rows} × {n_labels}"
            )));
        }
        if let Some(stray) = also.iter().position(|array| array.sizes.last() != Some(&n_classes)) {
            let name = &names.also[stray];
            return Err(Error::input(format!(
                "the last index of {name} does not run over the {n_classes} classes"
            )));
        }
        variables.retain(|_, elements| {
            elements.keys().next_back().is_some_and(|last| last.contains(&n_classes))
        });
        let suspects = variables.into_keys().map(str::to_owned).collect();
        Ok(Self { text, preamble, n_columns: header.len(), prevalence, confusion, also, suspects })
    }

    pub fn lines(&self) -> impl Iterator<Item = Result<Line<'a>>> {
        self.text.split_inclusive('\n').zip(1..).map(|(line, number)| {
            match number > self.preamble && is_data(line) {
                true => self.draw(line).map_err(|error| error.on_line(number as u64)),
                false => Ok(Line::Other(line)),
            }
        })
    }

    fn draw(&self, line: &'a str) -> Result<Line<'a>> {
        let (row, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let fields: Vec<&str> = row.split(',').collect();
        if fields.len() != self.n_columns {
            let problem =
                format!("the row has {} of the header's {} fields", fields.len(), self.n_columns);
            return Err(Error::input(problem).with_remedy("is the file cut off?"));
        }
        // CmdStan ends every row, so its last number may have lost digits.
        if ending.is_empty() && self.text.starts_with("# stan_version") {
            return Err(Error::input("the file is cut off in the last field of this row"));
        }

        let values = |array: &Array| -> Result<Vec<f64>> {
            let value = |&column: &usize| {
                let problem = |_| format!("{} is not a number", text::quote(fields[column]));
                fields[column]
                    .trim()
                    .parse()
                    .map_err(|error| Error::input(problem(error)).in_column(column))
            };
            array.columns.iter().map(value).collect()
        };
        let (prevalence, confusion) = (values(&self.prevalence)?, values(&self.confusion)?);
        let (n_classes, n_labels) = (prevalence.len(), self.n_labels());
        let matrices = confusion
            .chunks(n_classes * n_labels)
            .map(|values| Matrix::new(n_classes, n_labels, values));
        let parameters = Parameters::new(prevalence, matrices.collect::<Result<Vec<_>>>()?)?;
        Ok(Line::Draw { fields, ending, parameters })
    }

    /// A draw's fields with its classes moved.
    pub fn permute(&self, fields: &[&'a str], permutation: &Permutation) -> Vec<&'a str> {
        let mut moved = fields.to_vec();
        let by_class = std::iter::once(&self.prevalence).chain(&self.also).map(|array| (array, 1));
        for (array, row_len) in by_class.chain([(&self.confusion, self.n_labels())]) {
            for group in array.columns.chunks(permutation.as_slice().len() * row_len) {
                for (sources, &target) in group.chunks(row_len).zip(permutation.as_slice()) {
                    let targets = &group[target * row_len..];
                    sources.iter().zip(targets).for_each(|(&from, &to)| moved[to] = fields[from]);
                }
            }
        }
        moved
    }

    fn n_labels(&self) -> usize {
        self.confusion.sizes[self.confusion.sizes.len() - 1]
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
        Ok(Self { sizes, columns: elements.into_values().collect() })
    }
}

fn is_data(line: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}').trim();
    !line.is_empty() && !line.starts_with('#')
}

/// Splits at commas outside brackets, since Stan's interfaces write `pi[1,2,3]`.
fn split_header(header: &str) -> Vec<&str> {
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
