//! Dirichlet priors on prevalence and confusion.

use crate::error::{Error, Result, non_negative};
use crate::{Annotations, Matrix};

/// Beyond this, added counts swamp any data and their sums lose all precision.
const MAX_COUNT: f64 = 1e12;

/// Dirichlet priors on the prevalence and on each row of a confusion matrix.
///
/// A prior is given as the counts that it adds to the data: α − 1. The default adds 0.3 to every
/// count and 1 more on the diagonal, which keeps the optimum off the boundary. Past ten labels
/// the 0.3 shrinks, so that no row gains more than 4 in all.
///
/// Where a model ties cells together, their added counts are summed along a row and averaged
/// over rows, so that a worker with one parameter gets the weight of one row.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Prior {
    counts: Counts,
    strength: f64,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
enum Counts {
    Default,
    Diagonal { every: f64, diagonal: f64 },
    Given { prevalence: Vec<f64>, confusion: Matrix<'static> },
}

/// The counts that a prior adds to one data set.
#[derive(Clone, Debug)]
pub(crate) struct AddedCounts {
    pub prevalence: Vec<f64>,
    /// Row-major, classes × labels.
    pub confusion: Vec<f64>,
}

impl Default for Prior {
    fn default() -> Self {
        Self { counts: Counts::Default, strength: 1.0 }
    }
}

impl Prior {
    /// Adds nothing, which gives maximum likelihood.
    pub fn flat() -> Self {
        Self::default().scaled(0.0)
    }

    /// Adds `every` to each count, prevalence included, and `diagonal` more to correct labels.
    pub fn diagonal(every: f64, diagonal: f64) -> Self {
        Self { counts: Counts::Diagonal { every, diagonal }, strength: 1.0 }
    }

    /// Adds a count for each class, and a classes × labels matrix of counts for each worker.
    pub fn counts<'a>(prevalence: impl Into<Vec<f64>>, confusion: impl Into<Matrix<'a>>) -> Self {
        let (prevalence, confusion) = (prevalence.into(), confusion.into().into_owned());
        Self { counts: Counts::Given { prevalence, confusion }, strength: 1.0 }
    }

    /// Multiplies the added counts by `strength`.
    pub fn scaled(self, strength: f64) -> Self {
        Self { strength: self.strength * strength, ..self }
    }

    /// Whether it has numbers for particular classes.
    pub(crate) fn is_by_class(&self) -> bool {
        matches!(self.counts, Counts::Given { .. })
    }

    pub(crate) fn added_counts(&self, data: &Annotations) -> Result<AddedCounts> {
        let (n_classes, n_answers) = (data.n_classes(), data.n_answers());
        let with_diagonal = |every: f64, diagonal: f64| {
            let mut confusion = vec![every; n_classes * n_answers];
            confusion.iter_mut().step_by(n_answers + 1).for_each(|count| *count += diagonal);
            AddedCounts { prevalence: vec![every; n_classes], confusion }
        };
        let mut added = match &self.counts {
            Counts::Default => with_diagonal(3.0 / n_answers.max(10) as f64, 1.0),
            Counts::Diagonal { every, diagonal } => with_diagonal(*every, *diagonal),
            Counts::Given { prevalence, confusion } => {
                if (prevalence.len(), confusion.shape()) != (n_classes, (n_classes, n_answers)) {
                    return Err(Error::setting(format!(
                        "`prior` needs {n_classes} counts for prevalence and {n_classes} × {n_answers} for confusion"
                    )));
                }
                AddedCounts {
                    prevalence: prevalence.clone(),
                    confusion: confusion.as_slice().to_vec(),
                }
            }
        };
        let strength = non_negative("prior", self.strength)?;
        for count in added.prevalence.iter_mut().chain(&mut added.confusion) {
            *count = non_negative("prior", *count)? * strength;
            if *count > MAX_COUNT {
                return Err(Error::setting(format!(
                    "`prior` may add at most {MAX_COUNT:e} to a count"
                )));
            }
        }
        Ok(added)
    }
}

impl AddedCounts {
    /// Whether the prior is the same for every class.
    pub fn is_symmetric(&self) -> bool {
        let mut rows = self.confusion.chunks_exact(self.confusion.len() / self.prevalence.len());
        let first = rows.next();
        rows.all(|row| Some(row) == first)
            && self.prevalence.iter().all(|&count| count == self.prevalence[0])
    }
}
