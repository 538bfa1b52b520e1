//! How a Stan program writes the prevalence and the workers, and how those move with the classes.

use super::header::{Array, Variables};
use super::row::Row;
use super::settings::Stan;
use crate::numeric::simplex;
use crate::relabel::Permutation;
use crate::{Error, Matrix, Parameters, Result, text};

const PREVALENCE: [&str; 5] = ["tau", "prev", "prevalence", "pi", "theta"];
const MATRICES: [&str; 2] = ["pi", "theta"];
const SENSITIVITY: [&str; 3] = ["se", "sens", "sensitivity"];
const SPECIFICITY: [&str; 3] = ["sp", "spec", "specificity"];

pub(super) struct Program {
    pub n_classes: usize,
    prevalence: Prevalence,
    workers: Workers,
}

enum Prevalence {
    ByClass(Vec<usize>),
    /// The share of the second of two classes, in each population.
    Positive(Vec<usize>),
}

enum Workers {
    Matrices {
        columns: Vec<usize>,
        n_labels: usize,
    },
    /// Each worker's chance of being right in each class, with errors spread evenly.
    Accuracies(Vec<usize>),
}

impl Program {
    /// `first` is the first draw, which tells one square matrix from as many workers as classes.
    pub fn new(
        variables: &mut Variables<'_>,
        names: &Stan,
        first: Option<&Row<'_>>,
    ) -> Result<Self> {
        let matrices = names.pi.as_deref().or(variables.find(&MATRICES, |n_indices| n_indices > 1));
        let [se, sp] = [(&names.se, SENSITIVITY), (&names.sp, SPECIFICITY)]
            .map(|(given, usual)| given.as_deref().or(variables.find(&usual, |_| true)));
        let names_tests = names.se.is_some() || names.sp.is_some();
        let has_tests = names_tests || (matrices.is_none() && se.or(sp).is_some());
        let tau = match names.tau.as_deref() {
            Some(given) => given,
            None => prevalence_name(variables, first.filter(|_| !has_tests), [matrices, se, sp])?,
        };
        let tau = variables.take(tau, "tau")?;
        if names_tests && names.pi.is_some() {
            return Err(Error::setting("give either `pi`, or `se` and `sp`"));
        } else if has_tests {
            let se = variables.take(se.unwrap_or("se"), "se")?;
            return Self::of_tests(tau, se, variables.take(sp.unwrap_or("sp"), "sp")?);
        }
        Self::of_matrices(tau, variables.take(matrices.unwrap_or("pi"), "pi")?, first)
    }

    fn of_tests(tau: Array, se: Array, sp: Array) -> Result<Self> {
        if se.sizes != sp.sizes {
            return Err(Error::input(format!(
                "{} and {} must have the same indices",
                se.name, sp.name
            )));
        }
        let columns = sp.columns.into_iter().zip(se.columns).flat_map(<[usize; 2]>::from).collect();
        let (prevalence, workers) =
            (Prevalence::Positive(tau.columns), Workers::Accuracies(columns));
        Ok(Self { n_classes: 2, prevalence, workers })
    }

    fn of_matrices(tau: Array, pi: Array, first: Option<&Row<'_>>) -> Result<Self> {
        let (n_classes, prevalence) = match tau.sizes[..] {
            [] => (2, Prevalence::Positive(tau.columns)),
            [n_classes] => (n_classes, Prevalence::ByClass(tau.columns)),
            _ => return Err(Error::input(format!("{} must have one index, the class", tau.name))),
        };
        let has_distribution = || {
            let values = first.and_then(|row| row.numbers(&pi.columns).ok());
            values.is_none_or(|values| {
                values.chunks(n_classes).any(|row| simplex::validate(row).is_ok())
            })
        };
        let workers = match pi.sizes[..] {
            [n_workers, n] if n == n_classes && (n_workers != n || !has_distribution()) => {
                Workers::Accuracies(pi.columns)
            }
            [n_rows, n_labels] | [_, n_rows, n_labels]
                if n_rows == n_classes && n_labels >= n_classes =>
            {
                Workers::Matrices { columns: pi.columns, n_labels }
            }
            [n_rows, n_labels] | [_, n_rows, n_labels] => {
                return Err(Error::input(format!(
                    "{} has {n_classes} classes, but the matrices of {} are {n_rows} × {n_labels}",
                    tau.name, pi.name
                )));
            }
            _ => {
                return Err(Error::input(format!(
                    "{} must be indexed by worker, class and label, by class and label, or by worker and class",
                    pi.name
                )));
            }
        };
        Ok(Self { n_classes, prevalence, workers })
    }

    /// Whether a draw with its classes moved is a copy. Even errors among more than two are not.
    pub fn can_switch(&self) -> bool {
        self.n_classes <= 2 || matches!(self.workers, Workers::Matrices { .. })
    }

    /// The code that a program of this form usually gives the first class.
    pub fn first_code(&self) -> usize {
        usize::from(matches!(self.prevalence, Prevalence::ByClass(_)))
    }

    pub fn columns(&self) -> Vec<usize> {
        let (Prevalence::ByClass(shares) | Prevalence::Positive(shares)) = &self.prevalence;
        let (Workers::Matrices { columns, .. } | Workers::Accuracies(columns)) = &self.workers;
        [&shares[..], columns].concat()
    }

    pub fn parameters(&self, row: &Row<'_>) -> Result<Parameters> {
        let prevalence = match &self.prevalence {
            Prevalence::ByClass(columns) => row.numbers(columns)?,
            Prevalence::Positive(columns) => {
                let share = row.probabilities(columns)?[columns.len() - 1];
                vec![1.0 - share, share]
            }
        };
        let k = self.n_classes;
        let (cells, n_labels) = match &self.workers {
            Workers::Matrices { columns, n_labels } => (row.numbers(columns)?, *n_labels),
            Workers::Accuracies(columns) => {
                let spread =
                    |(at, right): (usize, f64)| {
                        (0..k).map(move |label| {
                            if label == at % k { right } else { (1.0 - right) / (k - 1) as f64 }
                        })
                    };
                (row.probabilities(columns)?.into_iter().enumerate().flat_map(spread).collect(), k)
            }
        };
        let (prevalence, cells) = (unrounded(prevalence, k), unrounded(cells, n_labels));
        let matrices =
            cells.chunks(k * n_labels).map(|cells| Matrix::with_columns(n_labels, cells));
        Parameters::new(prevalence, matrices)
    }

    /// The permutation must move something, and the program must be able to switch.
    pub fn permute(&self, row: &mut Row<'_>, permutation: &Permutation) {
        match &self.prevalence {
            Prevalence::ByClass(columns) => row.permute(columns, 1, permutation),
            Prevalence::Positive(columns) => row.complement(columns),
        }
        match &self.workers {
            Workers::Matrices { columns, n_labels } => row.permute(columns, *n_labels, permutation),
            Workers::Accuracies(columns) => {
                row.permute(columns, 1, permutation);
                row.complement(columns);
            }
        }
    }
}

/// Many programs call a scale or a precision `tau`. So shares that sum to 1 in the `first` draw come first, and
/// another `tau` is taken only if nothing but the `workers`' variables is beside it.
fn prevalence_name<'a>(
    variables: &Variables<'a>,
    first: Option<&Row<'_>>,
    workers: [Option<&str>; 3],
) -> Result<&'a str> {
    let is_distribution = |columns: &[usize]| {
        let shares = first.and_then(|row| row.numbers(columns).ok());
        shares.is_some_and(|it| simplex::validate(&unrounded(it, columns.len())).is_ok())
    };
    let find = |usual| variables.find(usual, |n_indices| n_indices < 2);
    let plain =
        variables.find_vector(&PREVALENCE, is_distribution).or_else(|| find(&PREVALENCE[1..]));
    let tau = find(&PREVALENCE[..1]);
    let is_rival =
        |name: &&str| *name != "z" && Some(*name) != tau && !workers.contains(&Some(name));
    let rivals: Vec<&str> = variables
        .others()
        .filter(is_rival)
        .filter(|it| variables.find(&[it], |n| n < 2).is_some())
        .collect();
    match (plain, tau) {
        (None, Some(tau)) if !rivals.is_empty() => {
            let problem =
                format!("{tau} may be a scale, and the prevalence one of {}", text::list(rivals));
            Err(Error::input(problem).with_remedy("name the prevalence with `tau`"))
        }
        _ => Ok(plain.or(tau).unwrap_or("tau")),
    }
}

/// Stan may print as few as two figures, so a row of shares may be a little off 1.
fn unrounded(mut shares: Vec<f64>, row_len: usize) -> Vec<f64> {
    const ROUNDING: f64 = 0.005;
    for row in shares.chunks_mut(row_len) {
        let gap = (row.iter().sum::<f64>() - 1.0).abs();
        if gap > 1e-3 && gap <= ROUNDING * row_len.min(10) as f64 + 1e-9 {
            simplex::normalize(row);
        }
    }
    shares
}
