//! L-BFGS on the square roots of a point's probabilities.
//!
//! On sparse data many probabilities are best at or near zero. Their logits would have to run off
//! to infinity, but their roots have an ordinary minimum there, and need no `exp`.

use super::{Climb, LogPosterior};
use crate::numeric::lbfgs::{Lbfgs, Objective};
use crate::numeric::vectorized;
use crate::{Monitor, Result};

/// A probability of zero has no gradient, so starts stay above this.
const SMALLEST_START: f64 = 1e-6;
/// Added to each square, so that dividing by one is safe.
const SMALLEST_SQUARE: f64 = 1e-60;
/// Keeps steps bounded where a flat prior leaves a distribution with no count at all.
const SMALLEST_CURVATURE: f64 = 1e-4;
const MAX_STEP: f64 = 0.5;

/// Climbs from `point`, leaving `posterior` at the result.
pub(super) fn climb(
    posterior: &mut impl LogPosterior,
    point: Vec<f64>,
    lbfgs: Lbfgs,
    monitor: Monitor<'_>,
) -> Result<Climb> {
    let mut roots: Vec<f64> = point.iter().map(|p| p.max(SMALLEST_START).sqrt()).collect();
    let mut objective = Roots::new(posterior, point);
    let lbfgs = lbfgs.or(Lbfgs::new().max_step(MAX_STEP));
    let minimum = lbfgs.minimize_monitored(&mut objective, &mut roots, monitor)?;
    // The last point that was tried need not be the one that was kept.
    if objective.value != minimum.value() {
        objective.visit(&roots);
    }
    let stop_reason = minimum.stop_reason();
    let iterations = minimum.n_iterations();
    Ok(Climb { point: objective.point, objective: -minimum.value(), stop_reason, iterations })
}

/// The negated objective, as a function of numbers whose squares, normalised, are the point.
pub(super) struct Roots<'a, L> {
    posterior: &'a mut L,
    /// These three are for the roots last visited.
    point: Vec<f64>,
    value: f64,
    curvature: Vec<f64>,
}

impl<'a, L: LogPosterior> Roots<'a, L> {
    pub fn new(posterior: &'a mut L, point: Vec<f64>) -> Self {
        Self { posterior, curvature: vec![0.0; point.len()], point, value: f64::NAN }
    }

    fn visit(&mut self, roots: &[f64]) {
        for (p, &root) in self.point.iter_mut().zip(roots) {
            *p = square(root);
        }
        self.posterior.normalize(&mut self.point);
        self.value = -self.posterior.evaluate(&self.point);
    }
}

impl<L: LogPosterior> Objective for Roots<'_, L> {
    fn evaluate(&mut self, roots: &[f64], gradient: &mut [f64]) -> f64 {
        self.visit(roots);
        self.posterior.spread_totals(gradient);
        let inputs = roots.iter().zip(self.posterior.counts()).zip(&self.point);
        let outputs = gradient.iter_mut().zip(&mut self.curvature);
        vectorized!(for ((slope, curvature), ((&root, count), p)) in outputs.zip(inputs) {
            // Until it is overwritten, the gradient holds the total count of each entry's distribution.
            let predicted = *slope * p;
            let scale = 2.0 / square(root);
            *slope = scale * root * (predicted - count);
            *curvature = scale * (predicted + count) + SMALLEST_CURVATURE;
        });
        self.value
    }

    /// Where EM would multiply a probability by r, dividing the gradient by this multiplies its
    /// root by 2r/(r + 1), which is about √r. So L-BFGS starts out as EM, wherever it is, and its
    /// history only adds to that.
    fn curvature(&self, diagonal: &mut [f64]) {
        diagonal.copy_from_slice(&self.curvature);
    }
}

#[inline(always)]
fn square(root: f64) -> f64 {
    root * root + SMALLEST_SQUARE
}
