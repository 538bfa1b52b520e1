//! The forms that a predictor is made of. They hold every constant that scoring needs.

use std::sync::Arc;

use super::scorer::Scorer;
use super::{Adjustment, Competence, Completion, RowIndex, Stated, WorkerMap};
use crate::kernel::{Shape, Sparse, StateTable};
use crate::numeric::parallel;
use crate::{Annotations, Monitor, Result};

/// How many values one thread scores at a time.
pub(super) const BATCH: usize = 1 << 13;
const BATCHES_PER_REPORT: usize = 256;

/// A way from an item's labels to its class probabilities.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The shares of the votes.
    Vote,
    Stated(Stated),
    Matrices(Matrices),
    /// It is always [indexed](Self::Indexed).
    Sparse {
        prevalence: Vec<f64>,
        matrices: Arc<Sparse>,
    },
    /// It too is always indexed.
    Competence(Arc<Competence>),
    Completed(Completion, Box<Form>),
    /// A form whose workers are not the fit's.
    Indexed(RowIndex, Box<Form>),
    /// With the position to which each class moves.
    Permuted(Vec<usize>, Box<Form>),
    /// What classifiers or checked items add.
    Adjusted(Box<Adjustment>, Box<Form>),
    #[cfg(feature = "serde")]
    Retired(Arc<dyn super::RetiredForm>),
}

/// A confusion matrix for each worker, or one that all share.
#[derive(Clone, Debug)]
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
        self.probabilities_monitored(data, Monitor::default())
    }

    pub fn probabilities_monitored(
        &self,
        data: &Annotations,
        monitor: Monitor<'_>,
    ) -> Result<Vec<f64>> {
        data.check_result_fits()?;
        let scorer = Scorer::new(self, data);
        let n_classes = data.n_classes();
        let mut probabilities = vec![0.0; data.n_items() * n_classes];
        // Items with many labels are too few to be shared out by their values alone.
        let by_votes =
            parallel::MIN_STEPS as f64 * data.n_items() as f64 / data.votes.len().max(1) as f64;
        let batch = BATCH.div_ceil(n_classes).min(by_votes as usize + 1) * n_classes;
        for (step, rows) in probabilities.chunks_mut(batch * BATCHES_PER_REPORT).enumerate() {
            let n_done = step * batch * BATCHES_PER_REPORT / n_classes;
            monitor.report("predicting", n_done as u64, Some(data.n_items() as u64))?;
            parallel::for_each_chunk(rows, batch, |start, rows| {
                let first = n_done + start / n_classes;
                scorer.probabilities(data, first, rows);
                for (item, row) in (first..).zip(rows.chunks_exact_mut(n_classes)) {
                    data.prior(item).impose(row);
                }
            });
        }
        Ok(probabilities)
    }

    /// The same form, for the workers of a batch.
    pub fn for_workers(&self, worker_map: &WorkerMap) -> Result<Self> {
        Ok(match self {
            Self::Matrices(own) if !worker_map.is_one_matrix(own) => {
                let confusion = worker_map.rows(&own.confusion)?.into();
                Self::Matrices(Matrices { confusion, ..own.clone() })
            }
            Self::Indexed(index, inner) => {
                Self::Indexed(index.for_workers(worker_map), inner.clone())
            }
            Self::Completed(completion, inner) => {
                Self::Completed(completion.clone(), inner.for_workers(worker_map)?.into())
            }
            Self::Permuted(targets, inner) => {
                Self::Permuted(targets.clone(), inner.for_workers(worker_map)?.into())
            }
            Self::Adjusted(adjustment, inner) => Self::Adjusted(
                adjustment.for_workers(worker_map)?.into(),
                inner.for_workers(worker_map)?.into(),
            ),
            #[cfg(feature = "serde")]
            Self::Retired(form) => Self::Retired(form.for_workers(worker_map)?),
            Self::Vote
            | Self::Stated(_)
            | Self::Matrices(_)
            | Self::Sparse { .. }
            | Self::Competence(_) => self.clone(),
        })
    }

    /// Its sparse matrices, if they are all that it reads the labels by.
    pub fn sparse(&self) -> Option<(&RowIndex, &Sparse)> {
        match self {
            Self::Adjusted(_, inner) => inner.sparse(),
            Self::Indexed(index, inner) => match &**inner {
                Self::Sparse { matrices, .. } => Some((index, matrices)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it was made from labels with a stated confidence, and has a use for that.
    pub fn reads_confidence(&self) -> bool {
        match self {
            Self::Stated(_) => true,
            Self::Competence(competence) => competence.trust.is_some(),
            Self::Completed(_, inner)
            | Self::Permuted(_, inner)
            | Self::Indexed(_, inner)
            | Self::Adjusted(_, inner) => inner.reads_confidence(),
            _ => false,
        }
    }

    /// How many classifiers it weighs.
    pub(super) fn n_classifiers(&self) -> usize {
        match self {
            Self::Adjusted(adjustment, _) => adjustment.classifiers.len(),
            _ => 0,
        }
    }

    /// Whether it has the sizes for these workers and labels, which a damaged file may not.
    #[cfg(feature = "serde")]
    pub fn suits(&self, terms: &Annotations, n_workers: usize) -> bool {
        let n_classes = terms.n_classes();
        match self {
            Self::Vote => true,
            Self::Stated(stated) => (0.0..=1.0).contains(&stated.usual_confidence),
            Self::Sparse { .. } | Self::Competence(_) => false,
            Self::Indexed(index, form) => {
                let suits_rows = match &**form {
                    Self::Sparse { prevalence, matrices } => {
                        prevalence.len() == n_classes && matrices.suits(index.len(), terms)
                    }
                    Self::Competence(competence) => competence.suits(n_classes, index.len()),
                    form => form.suits(terms, index.len()),
                };
                suits_rows
                    && index.of_workers.len() == n_workers
                    && index.of_workers.iter().all(|&row| row <= index.stranger)
            }
            Self::Matrices(Matrices { n_subtypes, prevalence, confusion }) => {
                let len = prevalence.len().saturating_mul(terms.n_answers());
                n_subtypes.checked_mul(n_classes) == Some(prevalence.len())
                    && len > 0
                    && [len, len.saturating_mul(n_workers)].contains(&confusion.len())
            }
            Self::Retired(form) => form.suits(terms, n_workers),
            Self::Permuted(targets, form) => {
                crate::fit::diagnostics::is_permutation(targets, n_classes)
                    && form.suits(terms, n_workers)
            }
            Self::Adjusted(adjustment, form) => {
                n_workers == terms.n_workers()
                    && adjustment.suits(terms)
                    && form.suits(terms, n_workers)
            }
            Self::Completed(Completion { prevalence, external_logs }, form) => {
                prevalence.len() == n_classes
                    && external_logs.len() == (terms.n_answers() - n_classes) * n_classes
                    && form.suits(terms, n_workers)
            }
        }
    }
}
