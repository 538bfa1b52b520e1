//! A search along one direction for a step that meets the strong Wolfe conditions.

use super::Objective;
use crate::numeric::vector::{add_scaled, dot};

const SUFFICIENT_DECREASE: f64 = 1e-4;
const CURVATURE: f64 = 0.9;
const GROWTH: f64 = 4.0;
const MAX_TRIALS: usize = 40;

#[derive(Clone)]
pub(super) struct Point {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub value: f64,
}

impl Point {
    pub fn at(position: &[f64]) -> Self {
        Self { position: position.to_vec(), gradient: vec![0.0; position.len()], value: f64::NAN }
    }

    /// Returns whether the value and the gradient are finite.
    pub fn evaluate(&mut self, objective: &mut impl Objective) -> bool {
        self.value = objective.evaluate(&self.position, &mut self.gradient);
        self.value.is_finite() && dot(&self.gradient, &self.gradient).is_finite()
    }
}

/// The objective along the line, at one step length.
#[derive(Clone, Copy)]
struct Trial {
    step: f64,
    value: f64,
    slope: f64,
}

pub(super) struct LineSearch<'a> {
    origin: &'a Point,
    direction: &'a [f64],
    start: Trial,
    max_step: f64,
}

impl<'a> LineSearch<'a> {
    pub fn new(origin: &'a Point, direction: &'a [f64], max_step: f64) -> Self {
        let start =
            Trial { step: 0.0, value: origin.value, slope: dot(&origin.gradient, direction) };
        Self { origin, direction, start, max_step }
    }

    /// Returns a step that lowers the objective, with its point, the last evaluated, in `next`.
    pub fn run(
        &self,
        objective: &mut impl Objective,
        first_step: f64,
        next: &mut Point,
        evaluations: &mut usize,
    ) -> Option<f64> {
        let Trial { value, slope, .. } = self.start;
        if slope.is_nan() || slope >= 0.0 {
            return None;
        }
        let mut attempt = |step| {
            *evaluations += 1;
            self.evaluate(objective, step, next)
        };
        // `best` always has sufficient decrease. A Wolfe step lies between it and `bound`.
        let (mut best, mut bound) = (self.start, None);
        let mut step = first_step.min(self.max_step);
        for _ in 0..MAX_TRIALS {
            let trial = attempt(step);
            if trial.value > value + SUFFICIENT_DECREASE * step * slope || trial.value >= best.value
            {
                bound = Some(trial);
            } else if trial.slope.abs() <= -CURVATURE * slope {
                return Some(step);
            } else if trial.slope * (step - best.step) >= 0.0 {
                (best, bound) = (trial, Some(best));
            } else if step == self.max_step {
                return Some(step);
            } else {
                best = trial;
            }
            step = match bound {
                None => (GROWTH * step).min(self.max_step),
                Some(bound) if self.within_rounding(best, bound) => break,
                Some(bound) => interpolate(best, bound),
            };
        }
        (best.step > 0.0).then(|| attempt(best.step).step)
    }

    fn evaluate(&self, objective: &mut impl Objective, step: f64, next: &mut Point) -> Trial {
        next.position.copy_from_slice(&self.origin.position);
        add_scaled(&mut next.position, step, self.direction);
        let value = if next.evaluate(objective) { next.value } else { f64::INFINITY };
        Trial { step, value, slope: dot(&next.gradient, self.direction) }
    }

    /// Whether the objective can no longer tell the steps between two trials apart.
    fn within_rounding(&self, a: Trial, b: Trial) -> bool {
        ((a.step - b.step) * self.start.slope).abs() <= f64::EPSILON * self.start.value.abs()
    }
}

/// The minimum of the cubic through two trials, kept away from both ends.
fn interpolate(a: Trial, b: Trial) -> f64 {
    let width = b.step - a.step;
    let bend = a.slope + b.slope - 3.0 * (b.value - a.value) / width;
    let root = (bend * bend - a.slope * b.slope).sqrt().copysign(width);
    let share = 1.0 - (b.slope + root - bend) / (b.slope - a.slope + 2.0 * root);
    a.step + width * if share.is_finite() { share.clamp(0.1, 0.9) } else { 0.3 }
}
