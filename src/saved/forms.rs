//! A predictor's forms, under the names that files give them.
//!
//! What a released form computes may never change.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::retired::{Blend, Discount, Temper};
use crate::fit::{Adjustment, Competence, Completion, Form, Matrices, RowIndex, Stated};
use crate::kernel::Sparse;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SavedForm {
    Vote,
    Matrices(Matrices),
    Sparse {
        prevalence: Vec<f64>,
        matrices: Arc<Sparse>,
    },
    /// Since format 3.
    Competence(Arc<Competence>),
    /// Since format 3.
    Stated(Stated),
    /// Since format 3.
    Permuted(Vec<usize>, Box<Self>),
    Completed(Completion, Box<Self>),
    Seated(RowIndex, Box<Self>),
    Adjusted(Box<Adjustment>, Box<Self>),

    // No model makes the rest. The `auto` of formats 1 and 2 was a `Blend` of them.
    /// See [`Weighted`](crate::kernel::Weighted).
    Weights {
        prevalence: Vec<f64>,
        weights: Vec<f64>,
        is_ordinal: bool,
    },
    /// A weighted mean of probabilities.
    Mixture(Vec<(f64, Self)>),
    /// A weighted mean of log-probabilities.
    Product(Vec<(f64, Self)>),
    Discounted(Discount, Box<Self>),
    /// Probabilities raised to a power.
    Power(f64, Box<Self>),
    Tempered(Temper, Box<Self>),
}

impl From<Form> for SavedForm {
    fn from(form: Form) -> Self {
        let inner = |form: Box<Form>| Box::new(Self::from(*form));
        match form {
            Form::Vote => Self::Vote,
            Form::Stated(stated) => Self::Stated(stated),
            Form::Matrices(matrices) => Self::Matrices(matrices),
            Form::Sparse { prevalence, matrices } => Self::Sparse { prevalence, matrices },
            Form::Competence(competence) => Self::Competence(competence),
            Form::Permuted(targets, form) => Self::Permuted(targets, inner(form)),
            Form::Completed(completion, form) => Self::Completed(completion, inner(form)),
            Form::Indexed(seats, form) => Self::Seated(seats, inner(form)),
            Form::Adjusted(adjustment, form) => Self::Adjusted(adjustment, inner(form)),
            Form::Retired(form) => {
                let blend = (&*form as &dyn Any).downcast_ref::<Blend>();
                blend.expect("every retired form is a blend").0.clone()
            }
        }
    }
}

impl From<SavedForm> for Form {
    fn from(form: SavedForm) -> Self {
        let inner = |form: Box<SavedForm>| Box::new(Self::from(*form));
        match form {
            SavedForm::Vote => Self::Vote,
            SavedForm::Stated(stated) => Self::Stated(stated),
            SavedForm::Matrices(matrices) => Self::Matrices(matrices),
            SavedForm::Sparse { prevalence, matrices } => Self::Sparse { prevalence, matrices },
            SavedForm::Competence(competence) => Self::Competence(competence),
            SavedForm::Permuted(targets, form) => Self::Permuted(targets, inner(form)),
            SavedForm::Completed(completion, form) => Self::Completed(completion, inner(form)),
            SavedForm::Seated(seats, form) => Self::Indexed(seats, inner(form)),
            SavedForm::Adjusted(adjustment, form) => Self::Adjusted(adjustment, inner(form)),
            retired => Self::Retired(Arc::new(Blend(retired))),
        }
    }
}
