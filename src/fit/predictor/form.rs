//! The forms that a predictor is made of. They hold every constant that scoring needs.
//!
//! Saved fits hold these under the same names, and what a released form computes may never change.

use std::sync::Arc;

use super::scorer::Scorer;
use super::{Adjustment, Completion, Discount, Roster, Seats, Temper};
use crate::kernel::{Shape, Sparse, StateTable};
use crate::numeric::parallel;
use crate::{Annotations, Result};

/// How many values one thread scores at a time.
pub(super) const BATCH: usize = 1 << 13;

/// A way from an item's labels to its class probabilities.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Form {
    /// The shares of the votes.
    Vote,
    Matrices(Matrices),
    /// It is always [seated](Self::Seated).
    Sparse {
        prevalence: Vec<f64>,
        matrices: Arc<Sparse>,
    },
    /// See [`Weighted`](crate::kernel::Weighted).
    Weights {
        prevalence: Vec<f64>,
        weights: Vec<f64>,
        is_ordinal: bool,
    },
    /// A weighted mean of probabilities.
    Mixture(Vec<(f64, Form)>),
    /// A weighted mean of log-probabilities.
    #[cfg_attr(
        not(feature = "serde"),
        expect(dead_code, reason = "only fits saved by 0.1.0 have it")
    )]
    Product(Vec<(f64, Form)>),
    /// A calibration for labels that depend on each other.
    #[cfg_attr(
        not(feature = "serde"),
        expect(dead_code, reason = "only fits saved by 0.1.0 have it")
    )]
    Discounted(Discount, Box<Form>),
    /// A calibration that raises probabilities to a power.
    Power(f64, Box<Form>),
    Tempered(Temper, Box<Form>),
    Completed(Completion, Box<Form>),
    /// A form whose workers are not the fit's.
    Seated(Seats, Box<Form>),
    /// What classifiers or checked items add.
    Adjusted(Adjustment, Box<Form>),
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
    #[cfg_attr(feature = "serde", serde(with = "crate::numeric::bits"))]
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
        let mut form = self.clone();
        let mut outer = &mut form;
        while let Self::Adjusted(adjustment, inner) = outer {
            if !adjustment.workers.is_empty() {
                adjustment.workers = roster.rows(&adjustment.workers)?;
            }
            outer = inner;
        }
        for leaf in form.leaves() {
            match leaf {
                Self::Matrices(own) if !roster.is_one_matrix(own) => {
                    own.confusion = roster.rows(&own.confusion)?.into();
                }
                Self::Weights { weights, .. } => *weights = roster.rows(weights)?,
                Self::Seated(seats, _) => *seats = seats.for_roster(roster),
                _ => {}
            }
        }
        Ok(form)
    }

    /// Its sparse matrices, if they are all that it reads the labels by.
    pub fn sparse(&self) -> Option<(&Seats, &Sparse)> {
        match self {
            Self::Adjusted(_, inner) => inner.sparse(),
            Self::Seated(seats, inner) => match &**inner {
                Self::Sparse { matrices, .. } => Some((seats, matrices)),
                _ => None,
            },
            _ => None,
        }
    }

    /// How many classifiers it weighs.
    pub(super) fn n_classifiers(&self) -> usize {
        match self {
            Self::Adjusted(adjustment, _) => adjustment.classifiers.len(),
            _ => 0,
        }
    }

    /// The same form, with other rows wherever it has one for each worker.
    pub fn with_rows(mut self, change: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        for leaf in self.leaves() {
            match leaf {
                Self::Matrices(own) => own.confusion = change(&own.confusion).into(),
                Self::Weights { weights, .. } => *weights = change(weights),
                _ => {}
            }
        }
        self
    }

    /// Widens a form that was fitted without the external labels of `terms`. They say nothing.
    pub fn with_externals(mut self, terms: &Annotations) -> Self {
        let silence = vec![1.0; terms.n_answers() - terms.n_classes()];
        for leaf in self.leaves().into_iter().filter(|_| !silence.is_empty()) {
            if let Self::Matrices(Matrices { confusion, .. }) = leaf {
                let rows = confusion.chunks_exact(terms.n_classes());
                *confusion =
                    Arc::new(rows.flat_map(|row| row.iter().chain(&silence)).copied().collect());
            }
        }
        self
    }

    /// The forms that know the fit's workers.
    fn leaves(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Vote
            | Self::Matrices(_)
            | Self::Sparse { .. }
            | Self::Weights { .. }
            | Self::Seated(..) => vec![self],
            Self::Mixture(members) | Self::Product(members) => {
                members.iter_mut().flat_map(|(_, form)| form.leaves()).collect()
            }
            Self::Discounted(_, form)
            | Self::Power(_, form)
            | Self::Tempered(_, form)
            | Self::Completed(_, form)
            | Self::Adjusted(_, form) => form.leaves(),
        }
    }

    /// Whether it has the sizes for these workers and labels, which a damaged file may not.
    #[cfg(feature = "serde")]
    pub(super) fn suits(&self, terms: &Annotations, n_workers: usize) -> bool {
        let n_classes = terms.n_classes();
        match self {
            Self::Vote => true,
            Self::Sparse { .. } => false,
            Self::Seated(seats, form) => {
                let suits_seats = match &**form {
                    Self::Sparse { prevalence, matrices } => {
                        prevalence.len() == n_classes && matrices.suits(seats.len(), terms)
                    }
                    form => form.suits(terms, seats.len()),
                };
                suits_seats
                    && seats.of_workers.len() == n_workers
                    && seats.of_workers.iter().all(|&seat| seat <= seats.stranger)
            }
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
                members.iter().all(|(_, form)| form.suits(terms, n_workers))
            }
            Self::Discounted(_, form) | Self::Power(_, form) => form.suits(terms, n_workers),
            Self::Tempered(temper, form) => {
                temper.offsets.len() == n_classes && form.suits(terms, n_workers)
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
