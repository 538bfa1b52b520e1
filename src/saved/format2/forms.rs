//! The forms of a predictor.

use std::sync::Arc;

use serde::Deserialize;

use crate::saved::forms::SavedForm;
use crate::saved::retired::{Discount, Temper};
use crate::{fit, kernel};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    Vote,
    Matrices(Matrices),
    Sparse { prevalence: Vec<f64>, matrices: Sparse },
    Weights { prevalence: Vec<f64>, weights: Vec<f64>, is_ordinal: bool },
    Mixture(Vec<(f64, Self)>),
    Product(Vec<(f64, Self)>),
    Discounted(Discount, Box<Self>),
    Power(f64, Box<Self>),
    Tempered(Temper, Box<Self>),
    Completed(Completion, Box<Self>),
    Seated(Seats, Box<Self>),
    Adjusted(Adjustment, Box<Self>),
}

impl From<Form> for SavedForm {
    fn from(saved: Form) -> Self {
        let inner = |form: Box<Form>| Box::new(Self::from(*form));
        let members = |members: Vec<(f64, Form)>| {
            members.into_iter().map(|(weight, form)| (weight, form.into())).collect()
        };
        match saved {
            Form::Vote => Self::Vote,
            Form::Matrices(matrices) => Self::Matrices(matrices.into()),
            Form::Sparse { prevalence, matrices } => {
                Self::Sparse { prevalence, matrices: Arc::new(matrices.into()) }
            }
            Form::Weights { prevalence, weights, is_ordinal } => {
                Self::Weights { prevalence, weights, is_ordinal }
            }
            Form::Mixture(forms) => Self::Mixture(members(forms)),
            Form::Product(forms) => Self::Product(members(forms)),
            Form::Discounted(discount, form) => Self::Discounted(discount, inner(form)),
            Form::Power(power, form) => Self::Power(power, inner(form)),
            Form::Tempered(temper, form) => Self::Tempered(temper, inner(form)),
            Form::Completed(completion, form) => Self::Completed(completion.into(), inner(form)),
            Form::Seated(seats, form) => Self::Seated(seats.into(), inner(form)),
            Form::Adjusted(adjustment, form) => {
                Self::Adjusted(Box::new(adjustment.into()), inner(form))
            }
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Matrices {
    n_subtypes: usize,
    prevalence: Vec<f64>,
    #[serde(with = "crate::numeric::bits")]
    confusion: Arc<Vec<f64>>,
}

impl From<Matrices> for fit::Matrices {
    fn from(Matrices { n_subtypes, prevalence, confusion }: Matrices) -> Self {
        Self { n_subtypes, prevalence, confusion }
    }
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    cells: Cells,
    #[serde(with = "crate::numeric::bits")]
    shared: Vec<f64>,
    #[serde(with = "crate::numeric::bits")]
    ratios: Vec<f64>,
}

#[derive(Deserialize)]
struct Cells {
    n_classes: usize,
    n_answers: usize,
    starts: Vec<u32>,
    classes: Vec<u32>,
}

impl From<Sparse> for kernel::Sparse {
    fn from(Sparse { cells, shared, ratios }: Sparse) -> Self {
        let Cells { n_classes, n_answers, starts, classes } = cells;
        Self { cells: kernel::Cells { n_classes, n_answers, starts, classes }, shared, ratios }
    }
}

#[derive(Deserialize)]
pub(super) struct Completion {
    prevalence: Vec<f64>,
    external_logs: Vec<f64>,
}

impl From<Completion> for fit::Completion {
    fn from(Completion { prevalence, external_logs }: Completion) -> Self {
        Self { prevalence, external_logs }
    }
}

#[derive(Deserialize)]
pub(super) struct Seats {
    of_workers: Vec<u32>,
    stranger: u32,
}

impl From<Seats> for fit::RowIndex {
    fn from(Seats { of_workers, stranger }: Seats) -> Self {
        Self { of_workers, stranger }
    }
}

#[derive(Deserialize)]
pub(super) struct Adjustment {
    prevalence: Vec<f64>,
    floors: [f64; 2],
    power: f64,
    classifiers: Vec<f64>,
    offsets: Vec<f64>,
    workers: Vec<f64>,
    confusion: Vec<f64>,
}

impl From<Adjustment> for fit::Adjustment {
    fn from(saved: Adjustment) -> Self {
        let Adjustment { prevalence, floors, power, classifiers, offsets, workers, confusion } =
            saved;
        let (footing, stated) = (None, None);
        Self {
            prevalence,
            floors,
            power,
            classifiers,
            offsets,
            workers,
            confusion,
            footing,
            stated,
        }
    }
}
