//! The forms that a predictor is made of. They hold every constant that scoring needs.
//!
//! Saved fits hold these under the same names, and what a released form computes may never change.

use std::sync::Arc;

use super::scorer::Scorer;
use super::{Discount, Roster};
use crate::kernel::{Shape, StateTable};
use crate::numeric::parallel;
use crate::{Annotations, Result};

/// How many values one thread scores at a time.
const BATCH: usize = 1 << 13;

/// A way from an item's labels to its class probabilities.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Form {
    /// The shares of the votes.
    Vote,
    Matrices(Matrices),
    /// See [`Weighted`](crate::kernel::Weighted).
    Weights {
        prevalence: Vec<f64>,
        weights: Vec<f64>,
        is_ordinal: bool,
    },
    /// A weighted mean of probabilities.
    Mixture(Vec<(f64, Form)>),
    /// A weighted mean of log-probabilities.
    Product(Vec<(f64, Form)>),
    /// A calibration for labels that depend on each other.
    Discounted(Discount, Box<Form>),
    /// A calibration that raises probabilities to a power.
    Power(f64, Box<Form>),
}

/// A confusion matrix for each worker, or one that all share.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Matrices {
    /// The hidden states of each class.
    pub n_subtypes: usize,
    /// The share of items in each state.
    pub prevalence: Vec<f64>,
    /// The matrices one after another, each row-major, states × labels.
    pub confusion: Arc<Vec<f64>>,
}

impl Matrices {
    fn shape(&self, terms: &Annotations) -> Shape {
        let n_matrices = self.confusion.len() / self.prevalence.len() / terms.n_answers();
        Shape { n_matrices, n_subtypes: self.n_subtypes, ..Shape::shared(terms) }
    }

    pub fn to_table(&self, terms: &Annotations) -> StateTable {
        let mut table = StateTable::zeros(self.shape(terms));
        table.states_mut().copy_from_slice(&self.prevalence);
        table.set_matrices(&self.confusion);
        table.raise_to_floor();
        table
    }
}

impl Form {
    /// Each item's class probabilities, for data with the form's own workers and labels.
    pub fn probabilities(&self, data: &Annotations) -> Result<Vec<f64>> {
        data.check_result_fits()?;
        let (scorer, n_classes) = (Scorer::new(self, data), data.n_classes());
        let mut probabilities = vec![0.0; data.n_items() * n_classes];
        let batch = BATCH.next_multiple_of(n_classes);
        parallel::for_each_chunk(&mut probabilities, batch, |start, rows| {
            scorer.probabilities(data, start / n_classes, rows);
            for (item, row) in (start / n_classes..).zip(rows.chunks_exact_mut(n_classes)) {
                data.prior(item).impose(row);
            }
        });
        Ok(probabilities)
    }

    /// The same form, for the workers of a batch.
    pub(super) fn for_roster(&self, roster: &Roster) -> Result<Self> {
        let each = |members: &[(f64, Self)]| -> Result<Vec<_>> {
            members.iter().map(|(share, form)| Ok((*share, form.for_roster(roster)?))).collect()
        };
        Ok(match self {
            Self::Vote => Self::Vote,
            Self::Matrices(shared) if roster.is_one_matrix(shared) => self.clone(),
            Self::Matrices(own) => Self::Matrices(Matrices {
                confusion: roster.rows(&own.confusion)?.into(),
                ..own.clone()
            }),
            Self::Weights { prevalence, weights, is_ordinal } => Self::Weights {
                prevalence: prevalence.clone(),
                weights: roster.rows(weights)?,
                is_ordinal: *is_ordinal,
            },
            Self::Mixture(members) => Self::Mixture(each(members)?),
            Self::Product(members) => Self::Product(each(members)?),
            Self::Discounted(discount, form) => {
                Self::Discounted(*discount, form.for_roster(roster)?.into())
            }
            Self::Power(power, form) => Self::Power(*power, form.for_roster(roster)?.into()),
        })
    }

    /// Whether it has the sizes for these workers and labels, which a damaged file may not.
    pub(super) fn suits(&self, terms: &Annotations) -> bool {
        let (n_workers, n_classes) = (terms.n_workers(), terms.n_classes());
        match self {
            Self::Vote => true,
            Self::Matrices(Matrices { n_subtypes, prevalence, confusion }) => {
                let len = prevalence.len().saturating_mul(terms.n_answers());
                n_subtypes.checked_mul(n_classes) == Some(prevalence.len())
                    && len > 0
                    && [len, len.saturating_mul(n_workers)].contains(&confusion.len())
            }
            Self::Weights { prevalence, weights, .. } => {
                (prevalence.len(), weights.len()) == (n_classes, n_workers)
            }
            Self::Mixture(members) | Self::Product(members) => {
                members.iter().all(|(_, form)| form.suits(terms))
            }
            Self::Discounted(_, form) | Self::Power(_, form) => form.suits(terms),
        }
    }
}
