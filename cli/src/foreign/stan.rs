//! CmdStan's CSV output. Fields are moved, never reprinted, so every digit and comment survives.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use crowdlabel::relabel::Permutation;
use crowdlabel::{Matrix, Parameters};

/// What the Stan program calls things.
#[derive(clap::Args)]
#[command(next_help_heading = "Variables")]
pub struct Variables {
    /// The prevalence, indexed by class
    #[arg(long, value_name = "NAME", default_value = "tau")]
    tau: String,

    /// The confusion matrices, indexed by worker, class and label, or by class and label
    #[arg(long, value_name = "NAME", default_value = "pi")]
    pi: String,

    /// Other variables to reorder, whose last index is the class
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    also: Vec<String>,
}

impl Default for Variables {
    fn default() -> Self {
        Self { tau: "tau".to_owned(), pi: "pi".to_owned(), also: Vec::new() }
    }
}

pub struct StanFile<'a> {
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
pub enum Line<'a> {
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
    pub fn parse(text: &'a str, names: &Variables) -> Result<Self> {
        let (index, header) = text
            .lines()
            .enumerate()
            .find(|(_, line)| is_data(line))
            .context("the file has no header row")?;
        Self::with_header(text, index + 1, header, names)
            .with_context(|| format!("line {}", index + 1))
    }

    fn with_header(
        text: &'a str,
        preamble: usize,
        header: &str,
        names: &Variables,
    ) -> Result<Self> {
        let header = split_header(header.trim_start_matches('\u{feff}'));
        let mut variables: BTreeMap<&str, Elements> = BTreeMap::new();
        for (column, field) in header.iter().enumerate() {
            if let Some((name, indices)) = element(field) {
                let earlier = variables.entry(name).or_default().insert(indices, column);
                ensure!(earlier.is_none(), "column {}: {field} occurs twice", column + 1);
            }
        }
        let known = variables.keys().copied().collect::<Vec<_>>().join(", ");
        let mut take = |name: &str, option: &str| match variables.remove(name) {
            Some(elements) => Array::new(name, elements),
            None if known.is_empty() => {
                bail!("there is no variable {name}, nor any with indices; is this CmdStan output?")
            }
            None => bail!("there is no variable {name}; give {option} one of {known}"),
        };
        let (prevalence, confusion) = (take(&names.tau, "--tau")?, take(&names.pi, "--pi")?);
        let also =
            names.also.iter().map(|name| take(name, "--also")).collect::<Result<Vec<_>>>()?;

        let [n_classes] = prevalence.sizes[..] else {
            bail!("{} must have one index, the class", names.tau)
        };
        let (&[n_rows, n_labels] | &[_, n_rows, n_labels]) = &confusion.sizes[..] else {
            bail!("{} must be indexed by worker, class and label, or by class and label", names.pi)
        };
        ensure!(
            n_rows == n_classes && n_labels >= n_classes,
            "{} has {n_classes} classes, but the matrices of {} are {n_rows} × {n_labels}",
            names.tau,
            names.pi
        );
        if let Some((name, _)) =
            names.also.iter().zip(&also).find(|(_, array)| array.sizes.last() != Some(&n_classes))
        {
            bail!("the last index of {name} does not run over the {n_classes} classes");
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
                true => self.draw(line, number),
                false => Ok(Line::Other(line)),
            }
        })
    }

    fn draw(&self, line: &'a str, number: usize) -> Result<Line<'a>> {
        let (row, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let fields: Vec<&str> = row.split(',').collect();
        ensure!(
            fields.len() == self.n_columns,
            "line {number}: the row has {} of the header's {} fields; is the file cut off?",
            fields.len(),
            self.n_columns
        );
        // CmdStan ends every row, so its last number may have lost digits.
        let is_cut = ending.is_empty() && self.text.starts_with("# stan_version");
        ensure!(!is_cut, "line {number}: the file is cut off in the last field of this row");

        let values = |array: &Array| -> Result<Vec<f64>> {
            let value = |&column: &usize| {
                let field = fields[column];
                field.trim().parse().map_err(|_| {
                    anyhow!("line {number}, column {}: {field:?} is not a number", column + 1)
                })
            };
            array.columns.iter().map(value).collect()
        };
        let (prevalence, confusion) = (values(&self.prevalence)?, values(&self.confusion)?);
        let (n_classes, n_labels) = (prevalence.len(), self.n_labels());
        let matrices = confusion
            .chunks(n_classes * n_labels)
            .map(|values| Matrix::new(n_classes, n_labels, values));
        let parameters = Parameters::new(prevalence, matrices.collect::<Result<Vec<_>, _>>()?)
            .with_context(|| format!("line {number}"))?;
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

    /// The last draw, which for an optimiser is the optimum.
    pub fn last_draw(&self) -> Result<Parameters> {
        let mut last = None;
        for line in self.lines() {
            if let Line::Draw { parameters, .. } = line? {
                last = Some(parameters);
            }
        }
        last.context("there is no row below the header")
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
        ensure!(
            len == Some(elements.len()) && elements.keys().all(is_inside),
            "the columns of {name} do not fill an array whose indices count from 1"
        );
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
