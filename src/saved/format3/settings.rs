//! The settings with which a model was fitted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Mirror;
use crate::settings::{self, Method};
use crate::{Matrix, lbfgs};

mirror! {
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    struct Settings = settings::Settings {
        optimizer: Option<Optimizer>,
        prior: Option<Prior>,
        prevalence: Option<Vec<f64>>,
        relabel: Option<Repair>,
        restarts: Option<usize>,
        penalty: Option<Penalty>,
        coins: Option<usize>,
        subtypes: Option<usize>,
        seed: Option<u64>,
        max_iterations: Option<usize>,
        tolerance: Option<f64>,
        hops: Option<usize>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lbfgs: Option<Lbfgs>,
    }
}

mirror!(enum Optimizer = settings::Optimizer { Lbfgs, Em });
mirror!(enum Penalty = settings::Gamma { Fixed(gamma: f64), CrossValidated, Apart(first: f64, second: f64) });
mirror!(type Penalty = settings::Penalty(_));

mirror! {
    struct Prior = settings::Prior {
        counts: Counts,
        strength: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        everyone: Option<Belief>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        named: BTreeMap<String, Belief>,
    }
}

mirror! {
    enum Counts = settings::Counts {
        Default,
        Diagonal { every: f64, diagonal: f64 },
        Given { prevalence: Vec<f64>, confusion: Matrix<'static> },
    }
}

mirror!(struct Belief = settings::Belief { accuracy: f64, strength: f64 });

mirror! {
    #[serde(deny_unknown_fields)]
    struct Lbfgs = lbfgs::Lbfgs {
        history: Option<usize>,
        max_iterations: Option<usize>,
        max_step: Option<f64>,
        parameter_tolerance: Option<f64>,
        objective_tolerance: Option<f64>,
        relative_tolerance: Option<f64>,
        gradient_tolerance: Option<f64>,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::saved) enum Repair {
    None,
    Assignment,
    Algorithm2,
}

impl Mirror<settings::Repair> for Repair {
    fn of(today: &settings::Repair) -> Self {
        match today {
            settings::Repair::None => Self::None,
            settings::Repair::By(Method::Assignment) => Self::Assignment,
            settings::Repair::By(Method::Algorithm2) => Self::Algorithm2,
        }
    }

    fn restore(self) -> settings::Repair {
        match self {
            Self::None => settings::Repair::None,
            Self::Assignment => settings::Repair::By(Method::Assignment),
            Self::Algorithm2 => settings::Repair::By(Method::Algorithm2),
        }
    }
}
