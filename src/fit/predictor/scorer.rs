//! A form with its tables laid out for the kernel.
//!
//! Each part scores a whole batch of items before the next sees it, so that choosing among forms
//! costs nothing for each item, and calibrations run over long slices.

use std::sync::Arc;

use super::{Adjustment, Completion, Discount, Form, Seats, Temper};
use crate::Annotations;
use crate::kernel::{self, Dense, Source, Sparse, StateTable, Weighted};
use crate::numeric::{elementary, simplex, vector, vectorized};

pub(super) enum Scorer {
    Vote,
    Matrices(StateTable),
    Sparse(Vec<f64>, Arc<Sparse>),
    Weights(Vec<f64>, Weighted),
    Seated(Seats, Box<Scorer>),
    Mixture(Vec<(f64, Scorer)>),
    Product(Vec<(f64, Scorer)>),
    Discounted(Discount, Box<Scorer>),
    Power(f64, Box<Scorer>),
    Tempered(Temper, Box<Scorer>),
    Completed(Completion, Box<Scorer>),
    Adjusted(Adjustment, Box<Scorer>),
}

impl Scorer {
    pub fn new(form: &Form, terms: &Annotations) -> Self {
        let each = |members: &[(f64, Form)]| {
            members.iter().map(|(share, form)| (*share, Self::new(form, terms))).collect()
        };
        match form {
            Form::Vote => Self::Vote,
            Form::Matrices(matrices) => Self::Matrices(matrices.to_table(terms)),
            Form::Sparse { prevalence, matrices } => {
                Self::Sparse(prevalence.clone(), matrices.clone())
            }
            Form::Seated(seats, form) => Self::Seated(seats.clone(), Self::new(form, terms).into()),
            Form::Weights { prevalence, weights, is_ordinal } => {
                Self::Weights(prevalence.clone(), Weighted::new(weights.clone(), *is_ordinal))
            }
            Form::Mixture(members) => Self::Mixture(each(members)),
            Form::Product(members) => Self::Product(each(members)),
            Form::Discounted(discount, form) => {
                Self::Discounted(*discount, Self::new(form, terms).into())
            }
            Form::Power(power, form) => Self::Power(*power, Self::new(form, terms).into()),
            Form::Tempered(temper, form) => {
                Self::Tempered(temper.clone(), Self::new(form, terms).into())
            }
            Form::Adjusted(adjustment, form) => {
                Self::Adjusted(adjustment.clone(), Self::new(form, terms).into())
            }
            Form::Completed(completion, form) => {
                Self::Completed(completion.clone(), Self::new(form, terms).into())
            }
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
            Self::Matrices(table) => kernel::write_posteriors(data, table, first, rows),
            Self::Sparse(prevalence, source) => {
                score_votes(prevalence, &**source, data, first, rows)
            }
            Self::Weights(prevalence, source) => score_votes(prevalence, source, data, first, rows),
            Self::Seated(seats, member) => {
                let batch = seats.batch(data, first..first + rows.len() / n_classes);
                member.probabilities(&batch, 0, rows);
            }
            Self::Mixture(members) => {
                weighted_mean(members, rows, |member, rows| {
                    member.probabilities(data, first, rows)
                });
            }
            Self::Completed(completion, member) => {
                member.probabilities(data, first, rows);
                completion.apply(data, first, rows);
            }
            Self::Adjusted(adjustment, member) => {
                member.probabilities(data, first, rows);
                adjustment.apply(data, first, rows);
            }
            Self::Product(_) | Self::Power(..) | Self::Tempered(..) => {
                self.logs(data, first, rows);
                simplex::softmax_rows(rows, n_classes);
            }
            Self::Discounted(discount, member) => {
                member.logs(data, first, rows);
                for (item, row) in (first..).zip(rows.chunks_exact_mut(n_classes)) {
                    discount.apply(row, data.votes.n_labels_on(item));
                }
            }
        }
    }

    /// As [`probabilities`](Self::probabilities), in logarithms, up to a constant for each item.
    fn logs(&self, data: &Annotations, first: usize, rows: &mut [f64]) {
        match self {
            Self::Matrices(table) if table.shape.n_subtypes == 1 => {
                kernel::write_log_joints(
                    data,
                    table.padded_states(),
                    &Dense(&table.values),
                    first,
                    rows,
                    |worker, label| table.shape.row(worker, label),
                );
            }
            Self::Matrices(table) => {
                let (shape, source) = (table.shape, Dense(&table.values));
                let (prior, mut states) = (table.padded_states(), vec![0.0; shape.stride()]);
                for (item, row) in (first..).zip(rows.chunks_exact_mut(data.n_classes())) {
                    let pick = |worker, label| shape.row(worker, label);
                    kernel::item_log_joint(prior, (data, item), pick, &source, &mut states);
                    for (class, subtypes) in
                        row.iter_mut().zip(states.chunks_exact(shape.n_subtypes))
                    {
                        *class = simplex::log_sum_exp(subtypes);
                    }
                }
            }
            Self::Weights(prevalence, source) => {
                kernel::write_log_joints(data, prevalence, source, first, rows, vote);
            }
            Self::Product(members) => {
                weighted_mean(members, rows, |member, rows| member.logs(data, first, rows));
            }
            Self::Power(power, member) => {
                member.logs(data, first, rows);
                vector::scale(rows, *power);
            }
            Self::Tempered(temper, member) => {
                member.logs(data, first, rows);
                temper.apply(data, first, rows);
            }
            Self::Vote
            | Self::Sparse(..)
            | Self::Seated(..)
            | Self::Mixture(_)
            | Self::Discounted(..)
            | Self::Completed(..)
            | Self::Adjusted(..) => {
                self.probabilities(data, first, rows);
                elementary::ln_in_place(rows);
            }
        }
    }
}

fn weighted_mean(members: &[(f64, Scorer)], mean: &mut [f64], write: impl Fn(&Scorer, &mut [f64])) {
    let mut theirs = vec![0.0; mean.len()];
    mean.fill(0.0);
    for (share, member) in members {
        write(member, &mut theirs);
        vector::add_scaled(mean, *share, &theirs);
    }
}

fn score_votes(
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
