//! The forms of a predictor. What a released form computes may never change.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Mirror;
use crate::saved::retired::{Blend, Discount, Temper};
use crate::{fit, kernel};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::saved) enum Form {
    Vote,
    Matrices(Matrices),
    Sparse {
        prevalence: Vec<f64>,
        matrices: Sparse,
    },
    Competence(Box<Competence>),
    Stated(Stated),
    Permuted(Vec<usize>, Box<Self>),
    Completed(Completion, Box<Self>),
    Seated(Seats, Box<Self>),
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

impl Mirror<fit::Form> for Form {
    fn of(today: &fit::Form) -> Self {
        use fit::Form as Today;
        match today {
            Today::Vote => Self::Vote,
            Today::Stated(stated) => Self::Stated(Mirror::of(stated)),
            Today::Matrices(matrices) => Self::Matrices(Mirror::of(matrices)),
            Today::Sparse { prevalence, matrices } => {
                Self::Sparse { prevalence: prevalence.clone(), matrices: Sparse::of(matrices) }
            }
            Today::Competence(competence) => Self::Competence(Competence::of(competence).into()),
            Today::Permuted(targets, form) => Self::Permuted(targets.clone(), Mirror::of(form)),
            Today::Completed(completion, form) => {
                Self::Completed(Mirror::of(completion), Mirror::of(form))
            }
            Today::Indexed(seats, form) => Self::Seated(Mirror::of(seats), Mirror::of(form)),
            Today::Adjusted(adjustment, form) => {
                Self::Adjusted(Mirror::of(adjustment), Mirror::of(form))
            }
            Today::Retired(form) => {
                let blend = (&**form as &dyn Any).downcast_ref::<Blend>();
                blend.expect("every retired form is a blend").0.clone()
            }
        }
    }

    fn restore(self) -> fit::Form {
        use fit::Form as Today;
        match self {
            Self::Vote => Today::Vote,
            Self::Stated(stated) => Today::Stated(stated.restore()),
            Self::Matrices(matrices) => Today::Matrices(matrices.restore()),
            Self::Sparse { prevalence, matrices } => {
                Today::Sparse { prevalence, matrices: Arc::new(matrices.restore()) }
            }
            Self::Competence(competence) => Today::Competence(Arc::new((*competence).restore())),
            Self::Permuted(targets, form) => Today::Permuted(targets, form.restore()),
            Self::Completed(completion, form) => {
                Today::Completed(completion.restore(), form.restore())
            }
            Self::Seated(seats, form) => Today::Indexed(seats.restore(), form.restore()),
            Self::Adjusted(adjustment, form) => {
                Today::Adjusted(adjustment.restore(), form.restore())
            }
            retired => Today::Retired(Arc::new(Blend(retired))),
        }
    }
}

mirror! {
    struct Matrices = fit::Matrices {
        n_subtypes: usize,
        prevalence: Vec<f64>,
        #[serde(with = "super::bits")]
        confusion: Arc<Vec<f64>>,
    }
}

mirror! {
    struct Sparse = kernel::Sparse {
        cells: Cells,
        #[serde(with = "super::bits")]
        shared: Vec<f64>,
        #[serde(with = "super::bits")]
        ratios: Vec<f64>,
    }
}

mirror!(struct Cells = kernel::Cells { n_classes: usize, n_answers: usize, starts: Vec<u32>, classes: Vec<u32> });
mirror!(struct Stated = fit::Stated { usual_confidence: f64 });
mirror!(struct Completion = fit::Completion { prevalence: Vec<f64>, external_logs: Vec<f64> });
mirror!(struct Seats = fit::RowIndex { of_workers: Vec<u32>, stranger: u32 });

mirror! {
    struct Competence = fit::Competence {
        pairs: Pairs,
        #[serde(with = "super::bits")]
        odds: Vec<f64>,
        #[serde(with = "super::bits")]
        new_label_odds: Vec<f64>,
        #[serde(with = "super::bits")]
        vote_weights: Vec<f64>,
        crowd_habit: Vec<f64>,
        decay: Option<f64>,
        calibration: Calibration,
        #[serde(skip_serializing_if = "Option::is_none")]
        trust: Option<Trust>,
    }
}

mirror!(struct Pairs = kernel::WorkerLabels { starts: Vec<u32>, labels: Vec<u32> });
mirror!(struct Trust = fit::Trust { leads: Leads, weights: Vec<f64> });

mirror! {
    struct Calibration = fit::Calibration {
        log_prevalence: Vec<f64>,
        redundancy: f64,
        tempered_power: f64,
        untempered_power: f64,
        saturation: f64,
        vote_share: f64,
    }
}

mirror! {
    struct Leads = fit::Leads {
        floor: f64,
        greatest: f64,
        shares: Vec<f64>,
        factors: Vec<f64>,
        origins: Vec<f64>,
        usual: Vec<f64>,
    }
}

mirror! {
    struct Adjustment = fit::Adjustment {
        prevalence: Vec<f64>,
        floors: [f64; 2],
        power: f64,
        classifiers: Vec<f64>,
        offsets: Vec<f64>,
        workers: Vec<f64>,
        confusion: Vec<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        footing: Option<Footing>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stated: Option<(Leads, Vec<f64>)>,
    }
}

mirror!(struct Footing = fit::Footing { centers: Vec<f64>, is_echo: Vec<bool>, redundancy: f64, temperature: f64 });
