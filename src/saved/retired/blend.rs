//! The `auto` of releases 0.1.0 and 0.2.0: a tree of means and calibrations over several models.

use std::sync::Arc;

use super::{Discount, Temper};
use crate::fit::{RetiredForm, RetiredScorer, Scorer, WorkerMap, score_votes};
use crate::kernel::{self, Dense, StateTable, Weighted};
use crate::numeric::{elementary, simplex, vector};
use crate::saved::format3::{Form, Mirror};
use crate::{Annotations, Result};

#[derive(Debug)]
pub(in crate::saved) struct Blend(pub Form);

impl RetiredForm for Blend {
    fn for_workers(&self, roster: &WorkerMap) -> Result<Arc<dyn RetiredForm>> {
        let mut form = self.0.clone();
        apply_roster(&mut form, roster)?;
        Ok(Arc::new(Self(form)))
    }

    fn suits(&self, terms: &Annotations, n_workers: usize) -> bool {
        suits(&self.0, terms, n_workers)
    }

    fn scorer(&self, terms: &Annotations) -> RetiredScorer {
        let root = Node::new(&self.0, terms);
        Box::new(move |data, first, rows| root.probabilities(data, first, rows))
    }
}

fn apply_roster(form: &mut Form, roster: &WorkerMap) -> Result<()> {
    match form {
        Form::Weights { weights, .. } => *weights = roster.rows(weights)?,
        Form::Mixture(members) | Form::Product(members) => {
            members.iter_mut().try_for_each(|(_, member)| apply_roster(member, roster))?;
        }
        Form::Discounted(_, inner) | Form::Power(_, inner) | Form::Tempered(_, inner) => {
            apply_roster(inner, roster)?
        }
        current => *current = Form::of(&current.clone().restore().for_workers(roster)?),
    }
    Ok(())
}

fn suits(form: &Form, terms: &Annotations, n_workers: usize) -> bool {
    match form {
        Form::Weights { prevalence, weights, .. } => {
            prevalence.len() == terms.n_classes() && weights.len() == n_workers
        }
        Form::Mixture(members) | Form::Product(members) => {
            members.iter().all(|(_, member)| suits(member, terms, n_workers))
        }
        Form::Discounted(_, inner) | Form::Power(_, inner) => suits(inner, terms, n_workers),
        Form::Tempered(temper, inner) => {
            temper.offsets.len() == terms.n_classes() && suits(inner, terms, n_workers)
        }
        current => current.clone().restore().suits(terms, n_workers),
    }
}

/// A part of a blend, with its tables laid out for the kernel.
enum Node {
    Current(Scorer),
    Weights(Vec<f64>, Weighted),
    Mixture(Vec<(f64, Node)>),
    Product(Vec<(f64, Node)>),
    Discounted(Discount, Box<Node>),
    Power(f64, Box<Node>),
    Tempered(Temper, Box<Node>),
}

impl Node {
    fn new(form: &Form, terms: &Annotations) -> Self {
        let one = |inner: &Form| Box::new(Self::new(inner, terms));
        let each = |members: &[(f64, Form)]| {
            members.iter().map(|(share, member)| (*share, Self::new(member, terms))).collect()
        };
        match form {
            Form::Weights { prevalence, weights, is_ordinal } => {
                Self::Weights(prevalence.clone(), Weighted::new(weights.clone(), *is_ordinal))
            }
            Form::Mixture(members) => Self::Mixture(each(members)),
            Form::Product(members) => Self::Product(each(members)),
            Form::Discounted(discount, inner) => Self::Discounted(*discount, one(inner)),
            Form::Power(power, inner) => Self::Power(*power, one(inner)),
            Form::Tempered(temper, inner) => Self::Tempered(temper.clone(), one(inner)),
            current => Self::Current(Scorer::new(&current.clone().restore(), terms)),
        }
    }

    /// Writes a row of class probabilities for each item from `first` on.
    fn probabilities(&self, data: &Annotations, first: usize, rows: &mut [f64]) {
        match self {
            Self::Current(scorer) => scorer.probabilities(data, first, rows),
            Self::Weights(prevalence, source) => score_votes(prevalence, source, data, first, rows),
            Self::Mixture(members) => {
                weighted_mean(members, rows, |member, rows| {
                    member.probabilities(data, first, rows)
                });
            }
            Self::Product(_) | Self::Power(..) | Self::Tempered(..) => {
                self.logs(data, first, rows);
                simplex::softmax_rows(rows, data.n_classes());
            }
            Self::Discounted(discount, inner) => {
                inner.logs(data, first, rows);
                for (item, row) in (first..).zip(rows.chunks_exact_mut(data.n_classes())) {
                    discount.apply(row, data.votes.n_labels_on(item));
                }
            }
        }
    }

    /// As [`probabilities`](Self::probabilities), in logarithms, up to a constant for each item.
    fn logs(&self, data: &Annotations, first: usize, rows: &mut [f64]) {
        match self {
            Self::Current(Scorer::Matrices(table)) => matrix_logs(table, data, first, rows),
            Self::Weights(prevalence, source) => {
                let vote = |worker, label| (worker, label);
                kernel::write_log_joints(data, prevalence, source, first, rows, vote);
            }
            Self::Product(members) => {
                weighted_mean(members, rows, |member, rows| member.logs(data, first, rows));
            }
            Self::Power(power, inner) => {
                inner.logs(data, first, rows);
                vector::scale(rows, *power);
            }
            Self::Tempered(temper, inner) => {
                inner.logs(data, first, rows);
                temper.apply(data, first, rows);
            }
            Self::Current(_) | Self::Mixture(_) | Self::Discounted(..) => {
                self.probabilities(data, first, rows);
                elementary::ln_in_place(rows);
            }
        }
    }
}

fn matrix_logs(table: &StateTable, data: &Annotations, first: usize, rows: &mut [f64]) {
    let shape = table.shape;
    let source = Dense(&table.values);
    let pick = |worker, label| shape.row(worker, label);
    if shape.n_subtypes == 1 {
        return kernel::write_log_joints(data, table.padded_states(), &source, first, rows, pick);
    }
    let mut states = vec![0.0; shape.stride()];
    for (item, row) in (first..).zip(rows.chunks_exact_mut(data.n_classes())) {
        kernel::item_log_joint(table.padded_states(), (data, item), pick, &source, &mut states);
        for (class, subtypes) in row.iter_mut().zip(states.chunks_exact(shape.n_subtypes)) {
            *class = simplex::log_sum_exp(subtypes);
        }
    }
}

fn weighted_mean(members: &[(f64, Node)], mean: &mut [f64], write: impl Fn(&Node, &mut [f64])) {
    let mut theirs = vec![0.0; mean.len()];
    mean.fill(0.0);
    for (share, member) in members {
        write(member, &mut theirs);
        vector::add_scaled(mean, *share, &theirs);
    }
}
