//! The settings with which a model was fitted.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Matrix;
use crate::settings::{self as today, Method};

frozen_enum!(Optimizer => today::Optimizer { Lbfgs, Em });

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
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
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Repair {
    None,
    Assignment,
    Algorithm2,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Penalty {
    Fixed(f64),
    CrossValidated,
}

impl From<Settings> for today::Settings {
    fn from(saved: Settings) -> Self {
        let repair = |repair| match repair {
            Repair::None => today::Repair::None,
            Repair::Assignment => today::Repair::By(Method::Assignment),
            Repair::Algorithm2 => today::Repair::By(Method::Algorithm2),
        };
        let penalty = |penalty| match penalty {
            Penalty::Fixed(gamma) => today::Penalty::fixed(gamma),
            Penalty::CrossValidated => today::Penalty::cross_validated(),
        };
        Self {
            optimizer: saved.optimizer.map(Into::into),
            prior: saved.prior.map(Into::into),
            prevalence: saved.prevalence,
            relabel: saved.relabel.map(repair),
            restarts: saved.restarts,
            penalty: saved.penalty.map(penalty),
            coins: saved.coins,
            subtypes: saved.subtypes,
            seed: saved.seed,
            max_iterations: saved.max_iterations,
            tolerance: saved.tolerance,
            hops: saved.hops,
            lbfgs: None,
        }
    }
}

#[derive(Deserialize)]
struct Prior {
    counts: Counts,
    strength: f64,
    everyone: Option<Belief>,
    #[serde(default)]
    named: BTreeMap<String, Belief>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Counts {
    Default,
    Diagonal { every: f64, diagonal: f64 },
    Given { prevalence: Vec<f64>, confusion: Matrix<'static> },
}

#[derive(Deserialize)]
struct Belief {
    accuracy: f64,
    strength: f64,
}

impl From<Prior> for today::Prior {
    fn from(saved: Prior) -> Self {
        let belief = |Belief { accuracy, strength }| today::Belief { accuracy, strength };
        Self {
            counts: match saved.counts {
                Counts::Default => today::Counts::Default,
                Counts::Diagonal { every, diagonal } => today::Counts::Diagonal { every, diagonal },
                Counts::Given { prevalence, confusion } => {
                    today::Counts::Given { prevalence, confusion }
                }
            },
            strength: saved.strength,
            everyone: saved.everyone.map(belief),
            named: saved.named.into_iter().map(|(worker, own)| (worker, belief(own))).collect(),
        }
    }
}
