//! A form with its tables laid out for the kernel.
//!
//! Each part scores a whole batch of items before the next sees it, so that choosing among forms
//! costs nothing for each item, and calibrations run over long slices.

use super::{Adjustment, Completion, Discount, Form, Temper};
use crate::Annotations;
use crate::kernel::{self, Dense, StateTable, Weighted};
use crate::numeric::{elementary, simplex, vector};

pub(super) enum Scorer {
    Vote,
    Matrices(StateTable),
    Weights(Vec<f64>, Weighted),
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
            Self::Weights(prevalence, source) => {
                for (item, row) in (first..).zip(rows.chunks_exact_mut(n_classes)) {
                    kernel::score(prevalence, data.votes.of(item), source, row);
                }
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
                    discount.apply(row, data.votes.span(item).len());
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
                    |item| table.shape.rows_of(data, item),
                );
            }
            Self::Matrices(table) => {
                let (shape, source) = (table.shape, Dense(&table.values));
                let (prior, mut states) = (table.padded_states(), vec![0.0; shape.stride()]);
                for (item, row) in (first..).zip(rows.chunks_exact_mut(data.n_classes())) {
                    kernel::log_joint(prior, shape.rows_of(data, item), &source, &mut states);
                    for (class, subtypes) in
                        row.iter_mut().zip(states.chunks_exact(shape.n_subtypes))
                    {
                        *class = simplex::log_sum_exp(subtypes);
                    }
                }
            }
            Self::Weights(prevalence, source) => {
                kernel::write_log_joints(data, prevalence, source, first, rows, |item| {
                    data.votes.of(item)
                });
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
