//! A form with its tables laid out for the kernel.
//!
//! Each part scores a whole batch of items before the next sees it, so that choosing among forms
//! costs nothing for each item, and calibrations run over long slices.

use std::sync::Arc;

use super::{Adjustment, Competence, Completion, Form, RowIndex, Stated};
use crate::Annotations;
use crate::kernel::{self, Mace, Source, Sparse, StateTable};
use crate::numeric::vectorized;

pub(crate) enum Scorer {
    Vote,
    Stated(Stated),
    Matrices(StateTable),
    Sparse(Vec<f64>, Arc<Sparse>),
    Competence(Arc<Competence>, Mace),
    Indexed(RowIndex, Box<Scorer>),
    Completed(Completion, Box<Scorer>),
    Permuted(Vec<usize>, Box<Scorer>),
    Adjusted(Box<Adjustment>, Box<Scorer>),
    #[cfg(feature = "serde")]
    Retired(super::RetiredScorer),
}

impl Scorer {
    pub fn new(form: &Form, terms: &Annotations) -> Self {
        let inner = |form: &Form| Box::new(Self::new(form, terms));
        match form {
            Form::Vote => Self::Vote,
            Form::Stated(stated) => Self::Stated(*stated),
            Form::Matrices(matrices) => Self::Matrices(matrices.to_table(terms)),
            Form::Sparse { prevalence, matrices } => {
                Self::Sparse(prevalence.clone(), matrices.clone())
            }
            Form::Competence(competence) => {
                Self::Competence(competence.clone(), Mace::new(terms.n_classes(), competence.decay))
            }
            Form::Indexed(index, form) if index.are_own() => Self::new(form, terms),
            Form::Indexed(index, form) => Self::Indexed(index.clone(), inner(form)),
            Form::Adjusted(adjustment, form) => Self::Adjusted(adjustment.clone(), inner(form)),
            Form::Permuted(targets, form) => Self::Permuted(targets.clone(), inner(form)),
            Form::Completed(completion, form) => Self::Completed(completion.clone(), inner(form)),
            #[cfg(feature = "serde")]
            Form::Retired(form) => Self::Retired(form.scorer(terms)),
        }
    }

    /// Writes a row of class probabilities for each item from `first` on.
    pub fn probabilities(&self, data: &Annotations, first: usize, rows: &mut [f64]) {
        let n_classes = data.n_classes();
        match self {
            Self::Vote => {
                for (item, row) in (first..).zip(rows.chunks_exact_mut(n_classes)) {
                    data.label_shares(item, row);
                }
            }
            Self::Stated(stated) => stated.probabilities(&data.votes, n_classes, first, rows),
            Self::Matrices(table) => kernel::write_posteriors(data, table, first, rows),
            Self::Sparse(prevalence, source) => {
                score_votes(prevalence, &**source, data, first, rows)
            }
            Self::Competence(competence, source) => {
                competence.probabilities(source, data, first, rows)
            }
            Self::Indexed(index, member) => {
                let batch = index.batch(data, first..first + rows.len() / n_classes);
                member.probabilities(&batch, 0, rows);
            }
            Self::Permuted(targets, member) => {
                let mut unmoved = rows.to_vec();
                member.probabilities(data, first, &mut unmoved);
                for (row, unmoved) in
                    rows.chunks_exact_mut(n_classes).zip(unmoved.chunks_exact(n_classes))
                {
                    targets.iter().zip(unmoved).for_each(|(&target, &share)| row[target] = share);
                }
            }
            Self::Completed(completion, member) => {
                member.probabilities(data, first, rows);
                completion.apply(data, first, rows);
            }
            Self::Adjusted(adjustment, member) => {
                member.probabilities(data, first, rows);
                adjustment.apply(data, first, rows);
            }
            #[cfg(feature = "serde")]
            Self::Retired(score) => score(data, first, rows),
        }
    }
}

/// Writes the posteriors of the items from `first` on, from a source whose rows are picked by vote.
pub(crate) fn score_votes(
    prevalence: &[f64],
    source: &impl Source<Label = (usize, usize)>,
    data: &Annotations,
    first: usize,
    rows: &mut [f64],
) {
    vectorized!(for (item, row) in (first..).zip(rows.chunks_exact_mut(prevalence.len())) {
        kernel::score_item(prevalence, (data, item), vote, source, row);
    });
}

#[inline(always)]
fn vote(worker: usize, label: usize) -> (usize, usize) {
    (worker, label)
}
