//! L-BFGS on the logits of a point.

use super::{Climb, Evaluator};
use crate::lbfgs::Objective;
use crate::numeric::{elementary, simplex, vectorized};
use crate::settings::Limits;
use crate::{Monitor, Result};

/// A probability of zero has no logit, and one near zero has no gradient, so starts stay above this.
const SMALLEST_START: f64 = 1e-6;
/// Keeps steps bounded where a flat prior leaves a cell with no count at all.
const SMALLEST_CURVATURE: f64 = 1e-9;
const MAX_STEP: f64 = 5.0;

/// Climbs from `point`, leaving the evaluator at the result.
pub(super) fn climb(
    evaluator: &mut Evaluator<'_>,
    point: Vec<f64>,
    limits: Limits,
    monitor: Monitor<'_>,
) -> Result<Climb> {
    let mut logits: Vec<f64> = point.iter().map(|p| p.max(SMALLEST_START).ln()).collect();
    let mut objective = Logits { evaluator, point, value: f64::NAN };
    let minimum = limits.lbfgs().max_step(MAX_STEP).minimize_monitored(
        &mut objective,
        &mut logits,
        monitor,
    )?;
    if objective.value != minimum.value() {
        objective.visit(&logits);
    }
    let (stop_reason, iterations) = (minimum.stop_reason(), minimum.iterations());
    Ok(Climb { point: objective.point, objective: -minimum.value(), stop_reason, iterations })
}

/// The negated objective, as a function of unconstrained logits.
pub(super) struct Logits<'a, 'p> {
    pub evaluator: &'a mut Evaluator<'p>,
    /// The probabilities and the value at the logits last visited.
    pub point: Vec<f64>,
    pub value: f64,
}

impl Logits<'_, '_> {
    fn visit(&mut self, logits: &[f64]) {
        let problem = self.evaluator.problem;
        for (shifted, logits) in problem.split_mut(&mut self.point).zip(problem.split(logits)) {
            let top = simplex::max(logits);
            shifted.iter_mut().zip(logits).for_each(|(shifted, logit)| *shifted = logit - top);
        }
        vectorized!(elementary::exp_in_place(&mut self.point));
        problem.normalize(&mut self.point);
        self.value = -self.evaluator.evaluate(&self.point);
    }

    /// Fills `output` from each entry's count and the count that its probability predicts.
    fn compare_counts(&self, output: &mut [f64], combine: impl Fn(f64, f64) -> f64) {
        let problem = self.evaluator.problem;
        let inputs = problem.split(&self.evaluator.counts).zip(problem.split(&self.point));
        for (output, (counts, probabilities)) in problem.split_mut(output).zip(inputs) {
            let total: f64 = counts.iter().sum();
            for (output, (&count, p)) in output.iter_mut().zip(counts.iter().zip(probabilities)) {
                *output = combine(count, total * p);
            }
        }
    }
}

impl Objective for Logits<'_, '_> {
    fn evaluate(&mut self, logits: &[f64], gradient: &mut [f64]) -> f64 {
        self.visit(logits);
        self.compare_counts(gradient, |count, predicted| predicted - count);
        self.value
    }

    /// Dividing the gradient by this gives 2(a − b)/(a + b), a bounded form of EM's own step
    /// ln(a/b). So L-BFGS starts out as EM, wherever it is, and its history only adds to that.
    fn curvature(&self, diagonal: &mut [f64]) {
        self.compare_counts(diagonal, |count, predicted| {
            0.5 * (count + predicted) + SMALLEST_CURVATURE
        });
    }
}
