//! The parameters, and what they make of one comparison.
//!
//! A worker sees the difference d of two scores, and any control, as z = sharpness × d ± bias.

use super::terms::{Term, Terms};
use crate::numeric::elementary::{exp, logistic};

/// How one worker sees a comparison.
#[derive(Clone, Copy)]
pub(super) struct WorkerEffects {
    pub sharpness: f64,
    pub bias: f64,
}

/// The slope of the log-likelihood in one parameter, and its curvature as Gauss-Newton has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Derivatives {
    pub slope: f64,
    pub curvature: f64,
}

impl Derivatives {
    /// Those of a term in its log odds. `surprise` is the probability of the opposite outcome.
    #[inline(always)]
    pub fn of(term: &Term, surprise: f64) -> Self {
        let slope = term.weight * surprise;
        Self { slope, curvature: slope * (1.0 - surprise) }
    }

    /// The chain rule: adds a term whose log odds change with this parameter at `rate`.
    #[inline(always)]
    pub fn add(&mut self, term: Self, rate: f64) {
        self.slope += term.slope * rate;
        self.curvature += term.curvature * rate * rate;
    }
}

/// The free parameters: the scores, the three shared ones, and each worker's log sharpness and own bias.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub scores: &'a [f64],
    pub control: f64,
    pub bias: f64,
    pub margin: f64,
    workers: &'a [f64],
}

/// The places of the shared parameters, after the scores. The margin is held as its logarithm.
pub(super) const CONTROL: usize = 0;
pub(super) const BIAS: usize = 1;
pub(super) const LOG_MARGIN: usize = 2;
pub(super) const N_SHARED: usize = 3;

impl<'a> Point<'a> {
    pub fn new(terms: &Terms, values: &'a [f64]) -> Self {
        let (scores, rest) = values.split_at(terms.n_things);
        let margin = if terms.n_ties > 0.0 { exp(rest[LOG_MARGIN]) } else { 0.0 };
        Self {
            scores,
            control: rest[CONTROL],
            bias: rest[BIAS],
            margin,
            workers: &rest[N_SHARED..],
        }
    }

    /// Gold has no parameters of its own, nor has any worker in the first fit.
    pub fn worker(&self, worker: usize) -> WorkerEffects {
        let (workers, _) = self.workers.as_chunks();
        let [log_sharpness, own_bias] = workers.get(worker).copied().unwrap_or([0.0; 2]);
        WorkerEffects { sharpness: exp(log_sharpness), bias: self.bias + own_bias }
    }

    #[inline(always)]
    pub fn difference(&self, term: &Term) -> f64 {
        let [favoured, other] = term.ends();
        self.scores[favoured] - self.scores[other] + self.control * term.control
    }

    #[inline(always)]
    pub fn log_odds(&self, term: &Term, worker: WorkerEffects) -> f64 {
        worker.sharpness * self.difference(term)
            + f64::from(term.side) * worker.bias
            + f64::from(term.margin) * self.margin
    }

    /// Those of a term in its log odds.
    pub fn derivatives(&self, term: &Term, worker: WorkerEffects) -> Derivatives {
        Derivatives::of(term, logistic(-self.log_odds(term, worker)))
    }
}
