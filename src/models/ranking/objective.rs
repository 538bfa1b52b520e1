//! The negative log posterior of the scores and the workers.
//!
//! A worker sees the difference d of two scores, and any control, as z = sharpness × d ± bias.

use super::terms::{Term, Terms};
use crate::lbfgs::Objective;
use crate::numeric::elementary::{exp, ln, logistic};
use crate::numeric::laplacian::Laplacian;
use crate::numeric::{vector, vectorized};

/// The product of this many factors of at most 2 is finite, so one logarithm serves them all.
const BATCH: usize = 512;
/// The least curvature that a prior is taken to give, so that no step is endless.
const LEAST_BEND: f64 = 0.05;

/// The precisions of normal priors, around 0.
pub(super) struct Precisions<'a> {
    pub scores: Laplacian<'a>,
    /// Of the control's effect, the bias and the margin, which all workers share.
    pub shared: f64,
    pub sharpness: f64,
    pub bias: f64,
}

/// The free parameters: the scores, then these three, then each worker's log sharpness and own bias.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    pub scores: &'a [f64],
    pub control: f64,
    pub bias: f64,
    pub margin: f64,
    workers: &'a [f64],
}

pub(super) const N_SHARED: usize = 3;

impl<'a> Point<'a> {
    pub fn new(terms: &Terms, values: &'a [f64]) -> Self {
        let (scores, rest) = values.split_at(terms.n_things);
        let margin = if terms.n_ties > 0.0 { exp(rest[2]) } else { 0.0 };
        Self { scores, control: rest[0], bias: rest[1], margin, workers: &rest[N_SHARED..] }
    }

    /// A worker's sharpness and bias.
    pub fn worker(&self, worker: usize) -> (f64, f64) {
        let own = self.workers.get(2 * worker..2 * worker + 2).unwrap_or(&[0.0; 2]);
        (exp(own[0]), self.bias + own[1])
    }

    #[inline(always)]
    pub fn difference(&self, term: &Term) -> f64 {
        self.scores[term.things[0] as usize] - self.scores[term.things[1] as usize]
            + self.control * term.control
    }

    #[inline(always)]
    pub fn log_odds(&self, term: &Term, (sharpness, bias): (f64, f64)) -> f64 {
        sharpness * self.difference(term)
            + f64::from(term.side) * bias
            + f64::from(term.margin) * self.margin
    }

    /// The slope of a term in its log odds, and its curvature.
    pub fn slopes(&self, term: &Term, worker: (f64, f64)) -> (f64, f64) {
        let surprise = logistic(-self.log_odds(term, worker));
        (term.weight * surprise, term.weight * surprise * (1.0 - surprise))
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
        let mut add = |at: usize, slope: f64, bend: f64| {
            gradient[at] -= slope;
            self.curvature[at] += bend;
        };

        let mut surprises = self.surprises.iter();
        for (worker, own) in self.terms.by_worker() {
            let (sharpness, _) = point.worker(worker);
            // For the control, the bias, the margin and the sharpness.
            let mut slopes = [0.0; 4];
            let mut bends = [0.0; 4];
            for (term, surprise) in own.iter().zip(surprises.by_ref()) {
                let slope = term.weight * surprise;
                let bend = term.weight * surprise * (1.0 - surprise);
                add(term.things[0] as usize, sharpness * slope, sharpness * sharpness * bend);
                add(term.things[1] as usize, -sharpness * slope, sharpness * sharpness * bend);
                let rates = [
                    sharpness * term.control,
                    term.side.into(),
                    point.margin * f64::from(term.margin),
                    sharpness * point.difference(term),
                ];
                vector::add_scaled(&mut slopes, slope, &rates);
                vector::add_scaled(&mut bends, bend, &rates.map(|rate| rate * rate));
            }
            for at in 0..N_SHARED {
                add(n + at, slopes[at], bends[at]);
            }
            if let Some(at) = Some(n + N_SHARED + 2 * worker).filter(|&at| at < values.len()) {
                add(at, slopes[3], bends[3]);
                add(at + 1, slopes[1], bends[1]);
            }
        }
        if point.margin > 0.0 {
            let untied = exp(-2.0 * point.margin);
            value -= self.terms.n_ties * ln(1.0 - untied);
            add(
                n + 2,
                self.terms.n_ties * 2.0 * point.margin * untied / (1.0 - untied),
                self.terms.n_ties,
            );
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
            add(at, -precision * x, precision.max(LEAST_BEND));
        }
        value
    }

    fn curvature(&self, diagonal: &mut [f64]) {
        diagonal.copy_from_slice(&self.curvature);
    }
}
