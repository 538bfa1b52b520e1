//! The negative log posterior of the scores and the workers.
//!
//! A worker sees the difference d of two scores, and any control, as z = sharpness × d ± bias.

use super::terms::{Term, Terms};
use crate::lbfgs::Objective;
use crate::numeric::elementary::{exp, ln, logistic};
use crate::numeric::laplacian::Laplacian;
use crate::numeric::vectorized;

/// The product of this many factors of at most 2 is finite, so one logarithm serves them all.
const BATCH: usize = 512;
/// The least curvature that a prior is taken to give, so that no step is endless.
const LEAST_CURVATURE: f64 = 0.05;

/// The precisions of normal priors, around 0.
pub(super) struct Precisions<'a> {
    pub scores: Laplacian<'a>,
    /// Of the control's effect, the bias and the margin, which all workers share.
    pub shared: f64,
    pub sharpness: f64,
    pub bias: f64,
}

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
    fn of(term: &Term, surprise: f64) -> Self {
        let slope = term.weight * surprise;
        Self { slope, curvature: slope * (1.0 - surprise) }
    }

    /// As [`add`](Self::add), but squaring the rate first, which rounds differently.
    #[inline(always)]
    fn add_squared(&mut self, term: Self, rate: f64) {
        self.slope += term.slope * rate;
        self.curvature += term.curvature * (rate * rate);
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
const CONTROL: usize = 0;
const BIAS: usize = 1;
const LOG_MARGIN: usize = 2;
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

pub(super) struct Posterior<'a> {
    terms: &'a Terms,
    precisions: &'a Precisions<'a>,
    curvature: Vec<f64>,
    /// For each term, its log odds and then the probability of the opposite.
    surprises: Vec<f64>,
}

impl<'a> Posterior<'a> {
    pub fn new(terms: &'a Terms, precisions: &'a Precisions<'a>) -> Self {
        Self { terms, precisions, curvature: Vec::new(), surprises: vec![0.0; terms.all.len()] }
    }

    /// Fills in the surprises, and returns the terms' sum.
    fn loss(&mut self, point: Point<'_>) -> f64 {
        let mut slots = self.surprises.iter_mut();
        for (worker, own) in self.terms.by_worker() {
            let worker = point.worker(worker);
            for (term, slot) in own.iter().zip(slots.by_ref()) {
                *slot = point.log_odds(term, worker);
            }
        }
        let mut total = 0.0;
        let mut factors = [0.0; BATCH];
        for (batch, terms) in self.surprises.chunks_mut(BATCH).zip(self.terms.all.chunks(BATCH)) {
            // A term is ln(factor), plus how far its log odds are below 0.
            let mut product = 1.0;
            total -= terms
                .iter()
                .zip(&*batch)
                .map(|(term, odds)| term.weight * odds.min(0.0))
                .sum::<f64>();
            vectorized!(for (slot, factor) in batch.iter_mut().zip(&mut factors) {
                let small = exp(-slot.abs());
                *factor = 1.0 + small;
                *slot = if *slot < 0.0 { 1.0 } else { small } / *factor;
            });
            for (term, factor) in terms.iter().zip(factors) {
                if term.weight == 1.0 {
                    product *= factor
                } else {
                    total += term.weight * ln(factor)
                }
            }
            total += ln(product);
        }
        total
    }
}

impl Objective for Posterior<'_> {
    fn evaluate(&mut self, values: &[f64], gradient: &mut [f64]) -> f64 {
        let point = Point::new(self.terms, values);
        let n = self.terms.n_things;
        let mut value = self.loss(point);
        gradient.fill(0.0);
        self.curvature.clear();
        self.curvature.resize(values.len(), 0.0);
        // The loss is the negative of the log posterior, whose slopes these are.
        let mut add = |at: usize, slope: f64, curvature: f64| {
            gradient[at] -= slope;
            self.curvature[at] += curvature;
        };

        let mut surprises = self.surprises.iter();
        for (worker, own) in self.terms.by_worker() {
            let sharpness = point.worker(worker).sharpness;
            let mut control = Derivatives::default();
            let mut bias = Derivatives::default();
            let mut log_margin = Derivatives::default();
            let mut log_sharpness = Derivatives::default();
            for (term, &surprise) in own.iter().zip(surprises.by_ref()) {
                let odds = Derivatives::of(term, surprise);
                let [favoured, other] = term.ends();
                add(favoured, sharpness * odds.slope, sharpness * sharpness * odds.curvature);
                add(other, -sharpness * odds.slope, sharpness * sharpness * odds.curvature);
                control.add_squared(odds, sharpness * term.control);
                bias.add_squared(odds, term.side.into());
                log_margin.add_squared(odds, point.margin * f64::from(term.margin));
                log_sharpness.add_squared(odds, sharpness * point.difference(term));
            }
            add(n + CONTROL, control.slope, control.curvature);
            add(n + BIAS, bias.slope, bias.curvature);
            add(n + LOG_MARGIN, log_margin.slope, log_margin.curvature);
            let own_place = n + N_SHARED + 2 * worker;
            if own_place < values.len() {
                add(own_place, log_sharpness.slope, log_sharpness.curvature);
                // Their own bias is added to the shared one, so the two have the same derivatives.
                add(own_place + 1, bias.slope, bias.curvature);
            }
        }

        // Each tie also has the factor 1 − e⁻²ᵗ, which is in none of the terms.
        if point.margin > 0.0 {
            let n_ties = self.terms.n_ties;
            let untied = exp(-2.0 * point.margin);
            value -= n_ties * ln(1.0 - untied);
            add(n + LOG_MARGIN, n_ties * 2.0 * point.margin * untied / (1.0 - untied), n_ties);
        }

        let &Precisions { ref scores, shared, sharpness, bias } = self.precisions;
        for ([a, b], precision) in scores.edges() {
            let pull = precision * (values[a] - values[b]);
            value += 0.5 * pull * (values[a] - values[b]);
            add(a, -pull, precision);
            add(b, pull, precision);
        }
        let precisions = std::iter::repeat_n(scores.ridge, n)
            .chain([shared; N_SHARED])
            .chain([sharpness, bias].into_iter().cycle());
        for ((at, x), precision) in values.iter().enumerate().zip(precisions) {
            value += 0.5 * precision * x * x;
            add(at, -precision * x, precision.max(LEAST_CURVATURE));
        }
        value
    }

    fn curvature(&self, diagonal: &mut [f64]) {
        diagonal.copy_from_slice(&self.curvature);
    }
}
