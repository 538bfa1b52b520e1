//! The negative log posterior of the scores and the workers.

use super::point::{BIAS, CONTROL, Derivatives, LOG_MARGIN, N_SHARED, Point};
use super::terms::{Term, Terms, by_worker};
use crate::lbfgs::Objective;
use crate::numeric::elementary::{exp, ln};
use crate::numeric::laplacian::Laplacian;
use crate::numeric::{parallel, vectorized};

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

pub(super) struct Posterior<'a> {
    terms: &'a Terms,
    precisions: &'a Precisions<'a>,
    curvature: Vec<f64>,
}

/// What some of the terms and priors add to the loss, and to the log posterior's derivatives in each parameter.
struct Totals {
    loss: f64,
    derivatives: Vec<Derivatives>,
}

impl<'a> Posterior<'a> {
    pub fn new(terms: &'a Terms, precisions: &'a Precisions<'a>) -> Self {
        Self { terms, precisions, curvature: Vec::new() }
    }

    /// Sums the terms, and the priors on the pairs of things, in chunks that depend on the data alone.
    fn totals(&self, point: Point<'_>, n_parameters: usize) -> Totals {
        let (terms, prior) = (&self.terms.all, &self.precisions.scores);
        let n_chunks = parallel::n_chunks(terms.len(), n_parameters);
        let parts = parallel::map(n_chunks, |chunk| {
            let mut totals =
                Totals { loss: 0.0, derivatives: vec![Derivatives::default(); n_parameters] };
            for batch in part(terms, chunk, n_chunks).chunks(BATCH) {
                let surprises = totals.add_loss(batch, point);
                totals.add_to_scores(batch, point, &surprises);
                if !self.terms.has_only_scores() {
                    totals.add_to_effects(batch, point, &surprises);
                }
            }
            let precisions = part(&prior.weights, chunk, n_chunks);
            for (&[a, b], &precision) in part(prior.pairs, chunk, n_chunks).iter().zip(precisions) {
                let gap = point.scores[a as usize] - point.scores[b as usize];
                totals.loss += 0.5 * precision * gap * gap;
                totals.add(a as usize, -precision * gap, precision);
                totals.add(b as usize, precision * gap, precision);
            }
            totals
        });
        parts.into_iter().reduce(Totals::plus).expect("there is always a chunk")
    }
}

/// One of `n_parts` nearly equal parts.
fn part<T>(all: &[T], index: usize, n_parts: usize) -> &[T] {
    all.chunks(all.len().div_ceil(n_parts).max(1)).nth(index).unwrap_or_default()
}

impl Totals {
    #[inline(always)]
    fn add(&mut self, parameter: usize, slope: f64, curvature: f64) {
        self.derivatives[parameter].add(Derivatives { slope, curvature }, 1.0);
    }

    fn plus(mut self, other: Self) -> Self {
        self.loss += other.loss;
        for (total, own) in self.derivatives.iter_mut().zip(other.derivatives) {
            total.add(own, 1.0);
        }
        self
    }

    /// Adds a batch to the loss, and returns each term's probability of the opposite outcome.
    fn add_loss(&mut self, batch: &[Term], point: Point<'_>) -> [f64; BATCH] {
        let (mut surprises, mut factors) = ([0.0; BATCH], [0.0; BATCH]);
        // A term is ln(factor), plus how far its log odds are below 0.
        let mut loss = 0.0;
        let mut slots = surprises.iter_mut();
        for (worker, own) in by_worker(batch) {
            let worker = point.worker(worker);
            for (term, slot) in own.iter().zip(slots.by_ref()) {
                *slot = point.log_odds(term, worker);
                loss -= term.weight * slot.min(0.0);
            }
        }
        vectorized!(for (slot, factor) in surprises[..batch.len()].iter_mut().zip(&mut factors) {
            let small = exp(-slot.abs());
            *factor = 1.0 + small;
            *slot = if *slot < 0.0 { 1.0 } else { small } / *factor;
        });
        let mut product = 1.0;
        for (term, &factor) in batch.iter().zip(&factors) {
            if term.weight == 1.0 { product *= factor } else { loss += term.weight * ln(factor) }
        }
        self.loss += loss + ln(product);
        surprises
    }

    fn add_to_scores(&mut self, batch: &[Term], point: Point<'_>, surprises: &[f64]) {
        let mut surprises = surprises.iter();
        for (worker, own) in by_worker(batch) {
            let sharpness = point.worker(worker).sharpness;
            for (term, &surprise) in own.iter().zip(surprises.by_ref()) {
                let odds = Derivatives::of(term, surprise);
                let [favoured, other] = term.ends();
                self.derivatives[favoured].add(odds, sharpness);
                self.derivatives[other].add(odds, -sharpness);
            }
        }
    }

    /// The same for the shared parameters, and the workers' own.
    fn add_to_effects(&mut self, batch: &[Term], point: Point<'_>, surprises: &[f64]) {
        let n = point.scores.len();
        let mut surprises = surprises.iter();
        for (worker, own) in by_worker(batch) {
            let sharpness = point.worker(worker).sharpness;
            let mut control = Derivatives::default();
            let mut bias = Derivatives::default();
            let mut log_margin = Derivatives::default();
            let mut log_sharpness = Derivatives::default();
            for (term, &surprise) in own.iter().zip(surprises.by_ref()) {
                let odds = Derivatives::of(term, surprise);
                control.add(odds, sharpness * term.control);
                bias.add(odds, term.side.into());
                log_margin.add(odds, point.margin * f64::from(term.margin));
                log_sharpness.add(odds, sharpness * point.difference(term));
            }
            self.derivatives[n + CONTROL].add(control, 1.0);
            self.derivatives[n + BIAS].add(bias, 1.0);
            self.derivatives[n + LOG_MARGIN].add(log_margin, 1.0);
            if let Some([own_sharpness, own_bias]) =
                self.derivatives[n + N_SHARED..].as_chunks_mut().0.get_mut(worker)
            {
                own_sharpness.add(log_sharpness, 1.0);
                // Their own bias is added to the shared one, so the two have the same derivatives.
                own_bias.add(bias, 1.0);
            }
        }
    }
}

impl Objective for Posterior<'_> {
    fn evaluate(&mut self, values: &[f64], gradient: &mut [f64]) -> f64 {
        let point = Point::new(self.terms, values);
        let n = self.terms.n_things;
        let mut totals = self.totals(point, values.len());

        // Each tie also has the factor 1 − e⁻²ᵗ, which is in none of the terms.
        if point.margin > 0.0 {
            let n_ties = self.terms.n_ties;
            let untied = exp(-2.0 * point.margin);
            totals.loss -= n_ties * ln(1.0 - untied);
            totals.add(
                n + LOG_MARGIN,
                n_ties * 2.0 * point.margin * untied / (1.0 - untied),
                n_ties,
            );
        }

        let &Precisions { ref scores, shared, sharpness, bias } = self.precisions;
        let precisions = std::iter::repeat_n(scores.ridge, n)
            .chain([shared; N_SHARED])
            .chain([sharpness, bias].into_iter().cycle());
        for ((at, x), precision) in values.iter().enumerate().zip(precisions) {
            totals.loss += 0.5 * precision * x * x;
            totals.add(at, -precision * x, precision.max(LEAST_CURVATURE));
        }
        // The loss is the negative of the log posterior.
        for (slope, own) in gradient.iter_mut().zip(&totals.derivatives) {
            *slope = -own.slope;
        }
        self.curvature = totals.derivatives.iter().map(|own| own.curvature).collect();
        totals.loss
    }

    fn curvature(&self, diagonal: &mut [f64]) {
        diagonal.copy_from_slice(&self.curvature);
    }
}
