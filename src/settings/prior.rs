//! Dirichlet priors on prevalence and confusion.

use std::collections::BTreeMap;

use crate::error::{Error, Result, non_negative};
use crate::{Annotations, Matrix, text};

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
///
/// ```
/// // Workers are about 80% right, as if seen on 10 items of each class. Ann is known to be better.
/// let prior = crowdlabel::models::Prior::default().accuracy(0.8, 10.0).accuracy_of("ann", 0.95, 50.0);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Prior {
    pub(crate) counts: Counts,
    pub(crate) strength: f64,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub(crate) everyone: Option<Belief>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "BTreeMap::is_empty"))]
    pub(crate) named: BTreeMap<String, Belief>,
}

/// An accuracy, and how many labels on each class it is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Belief {
    pub accuracy: f64,
    pub strength: f64,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Counts {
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
    /// What takes the place of `confusion` for some workers.
    named: BTreeMap<usize, Vec<f64>>,
}

impl Default for Prior {
    fn default() -> Self {
        Self { counts: Counts::Default, strength: 1.0, everyone: None, named: BTreeMap::new() }
    }
}

impl Prior {
    /// Adds nothing, which gives maximum likelihood.
    pub fn flat() -> Self {
        Self::default().scaled(0.0)
    }

    /// Adds `every` to each count, prevalence included, and `diagonal` more to correct labels.
    pub fn diagonal(every: f64, diagonal: f64) -> Self {
        Self { counts: Counts::Diagonal { every, diagonal }, ..Self::default() }
    }

    /// Adds a count for each class, and a classes × labels matrix of counts for each worker.
    pub fn counts<'a>(prevalence: impl Into<Vec<f64>>, confusion: impl Into<Matrix<'a>>) -> Self {
        let (prevalence, confusion) = (prevalence.into(), confusion.into().into_owned());
        Self { counts: Counts::Given { prevalence, confusion }, ..Self::default() }
    }

    /// Expects every worker to have this accuracy, as firmly as if they had shown it on `strength`
    /// items of each class. That replaces the counts for labels that name a class.
    pub fn accuracy(self, accuracy: f64, strength: f64) -> Self {
        Self { everyone: Some(Belief { accuracy, strength }), ..self }
    }

    /// As [`accuracy`](Self::accuracy), for one worker, who must be in the data.
    pub fn accuracy_of(mut self, worker: impl Into<String>, accuracy: f64, strength: f64) -> Self {
        self.named.insert(worker.into(), Belief { accuracy, strength });
        self
    }

    /// Multiplies the added counts by `strength`.
    pub fn scaled(mut self, strength: f64) -> Self {
        let beliefs = self.everyone.iter_mut().chain(self.named.values_mut());
        beliefs.for_each(|belief| belief.strength *= strength);
        Self { strength: self.strength * strength, ..self }
    }

    pub(crate) fn names_workers(&self) -> bool {
        !self.named.is_empty()
    }

    pub(crate) fn without_names(self) -> Self {
        Self { named: BTreeMap::new(), ..self }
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
            (vec![every; n_classes], confusion)
        };
        let (mut prevalence, mut confusion) = match &self.counts {
            Counts::Default => with_diagonal(3.0 / n_answers.max(10) as f64, 1.0),
            Counts::Diagonal { every, diagonal } => with_diagonal(*every, *diagonal),
            Counts::Given { prevalence, confusion } => {
                if (prevalence.len(), confusion.shape()) != (n_classes, (n_classes, n_answers)) {
                    return Err(Error::setting(format!(
                        "`prior` needs {n_classes} counts for prevalence and {n_classes} × {n_answers} for confusion"
                    )));
                }
                (prevalence.clone(), confusion.as_slice().to_vec())
            }
        };
        let strength = non_negative("prior", self.strength)?;
        for count in prevalence.iter_mut().chain(&mut confusion) {
            *count = moderate(non_negative("prior", *count)? * strength)?;
        }
        if let Some(belief) = self.everyone {
            confusion = belief.applied_to(&confusion, n_classes)?;
        }
        let own = |(name, belief): (&String, &Belief)| {
            let worker = data.workers().id(name).ok_or_else(|| {
                Error::setting(format!("the prior names {}, who is no worker", text::quote(name)))
                    .with_remedy(format!("choose from {}", text::list(data.workers().iter())))
            })?;
            Ok((worker.index(), belief.applied_to(&confusion, n_classes)?))
        };
        let named = self.named.iter().map(own).collect::<Result<_>>()?;
        Ok(AddedCounts { prevalence, confusion, named })
    }
}

fn moderate(count: f64) -> Result<f64> {
    match count <= MAX_COUNT {
        true => Ok(count),
        false => Err(Error::setting(format!("`prior` may add at most {MAX_COUNT:e} to a count"))),
    }
}

impl Belief {
    fn applied_to(self, confusion: &[f64], n_classes: usize) -> Result<Vec<f64>> {
        let Self { accuracy, strength } = self;
        if !(0.0..=1.0).contains(&accuracy) {
            return Err(Error::setting(format!(
                "an accuracy in `prior` must be between 0 and 1, not {accuracy}"
            )));
        }
        let strength = moderate(non_negative("prior", strength)?)?;
        let mut counts = confusion.to_vec();
        for (class, row) in counts.chunks_exact_mut(confusion.len() / n_classes).enumerate() {
            row[..n_classes].fill(strength * (1.0 - accuracy) / (n_classes - 1).max(1) as f64);
            row[class] = strength * accuracy;
        }
        Ok(counts)
    }
}

impl AddedCounts {
    /// One worker's counts: row-major, classes × labels.
    pub fn of(&self, worker: usize) -> &[f64] {
        self.named.get(&worker).unwrap_or(&self.confusion)
    }

    /// The workers who have counts of their own.
    pub fn named(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.named.iter().map(|(&worker, counts)| (worker, &counts[..]))
    }

    /// Whether the prior is the same for every class.
    pub fn is_symmetric(&self) -> bool {
        let has_equal_rows = |counts: &Vec<f64>| {
            let len = counts.len() / self.prevalence.len();
            counts.chunks_exact(len).all(|row| row == &counts[..len])
        };
        self.named.values().chain([&self.confusion]).all(has_equal_rows)
            && self.prevalence.iter().all(|&count| count == self.prevalence[0])
    }
}
