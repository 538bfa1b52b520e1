//! Limited-memory BFGS, for any smooth objective.
//!
//! The method is that of Nocedal and Wright, *Numerical Optimization* (2006): the two-loop
//! recursion (algorithm 7.4) with a strong Wolfe line search (algorithms 3.5 and 3.6).
//!
//! ```
//! use crowdlabel::lbfgs::Lbfgs;
//!
//! let mut bowl = |x: &[f64], gradient: &mut [f64]| {
//!     gradient[0] = 2.0 * (x[0] - 3.0);
//!     (x[0] - 3.0).powi(2)
//! };
//! let mut x = [0.0];
//! let minimum = Lbfgs::new().minimize(&mut bowl, &mut x)?;
//! assert!(minimum.stop_reason().is_converged() && (x[0] - 3.0).abs() < 1e-8);
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod history;
mod line_search;
mod settings;

pub use settings::Lbfgs;

use history::History;
use line_search::{LineSearch, Point};
use settings::Minimizer;

use crate::error::{Error, Result};
use crate::numeric::vector::{dot, largest_magnitude, norm, sum_pairs};
use crate::{Monitor, StopReason};

/// A function to minimise. Closures with the signature of [`evaluate`](Self::evaluate) are one.
pub trait Objective {
    /// Returns the value at `point` and fills in `gradient`.
    ///
    /// A value that is not finite marks a bad trial point, from which the search backs off.
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64;

    /// Estimates the Hessian's diagonal at the point last evaluated, with positive numbers.
    ///
    /// Steps are divided by it, which helps greatly when parameters differ in scale. `diagonal`
    /// holds the last estimate, at first all ones, and the default leaves it so.
    fn curvature(&self, diagonal: &mut [f64]) {
        let _ = diagonal;
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Objective for F {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self(point, gradient)
    }
}

impl Lbfgs {
    /// Minimises `objective`, starting at `point` and leaving the best point there.
    ///
    /// # Errors
    /// If a setting is out of range, or the objective is not finite at the start.
    pub fn minimize(&self, objective: &mut impl Objective, point: &mut [f64]) -> Result<Minimum> {
        self.minimize_monitored(objective, point, Monitor::default())
    }

    /// As [`minimize`](Self::minimize), reporting each iteration to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels. `point` is then unchanged.
    pub fn minimize_monitored(
        &self,
        objective: &mut impl Objective,
        point: &mut [f64],
        monitor: Monitor<'_>,
    ) -> Result<Minimum> {
        self.minimizer()?.run(objective, point, monitor)
    }
}

impl Minimizer {
    fn run(
        &self,
        objective: &mut impl Objective,
        point: &mut [f64],
        monitor: Monitor<'_>,
    ) -> Result<Minimum> {
        let mut current = Point::at(point);
        if !current.evaluate(objective) {
            return Err(Error::input("the objective or its gradient is not finite at the start"));
        }
        let mut next = current.clone();
        let mut history = History::new(self.history, point.len());
        let mut curvature = vec![1.0; point.len()];
        let mut direction = vec![0.0; point.len()];
        let (mut iterations, mut evaluations) = (0, 1);
        objective.curvature(&mut curvature);

        let stop_reason = loop {
            monitor.iteration(iterations, self.max_iterations)?;
            if norm(&current.gradient) < self.gradient_tolerance.max(f64::MIN_POSITIVE) {
                break StopReason::Gradient;
            }
            if iterations == self.max_iterations {
                break StopReason::IterationLimit;
            }
            history.descent(&current.gradient, &curvature, &mut direction);
            let reach = self.restrain(&mut direction, &current.gradient);
            // Without history the direction's length means little, so the first trial is modest.
            let first_step = if history.is_empty() { (2.0 / reach).min(1.0) } else { 1.0 };
            let longest_step = self.max_step / reach;
            let search = LineSearch::new(&current, &direction, longest_step);
            let Some(step) = search.run(objective, first_step, &mut next, &mut evaluations) else {
                if !history.is_empty() {
                    history.clear();
                    continue;
                }
                // Rounding can hide a gain that is too small to matter; anything more is a stall.
                let promised = -first_step * dot(&current.gradient, &direction);
                break self.gain_rule(promised.abs(), current.value).unwrap_or(StopReason::Stalled);
            };

            iterations += 1;
            objective.curvature(&mut curvature);
            history.push(&current, &next);
            std::mem::swap(&mut current, &mut next);
            // A step that was cut short says nothing about what is left.
            if step < longest_step && step * norm(&direction) <= self.parameter_tolerance {
                break StopReason::Parameters;
            }
            let size = current.value.abs().max(next.value.abs());
            if let Some(rule) = self.gain_rule(next.value - current.value, size) {
                break rule;
            }
        };
        point.copy_from_slice(&current.position);
        Ok(Minimum { value: current.value, stop_reason, iterations, evaluations })
    }

    /// Clips the entries that exceed `max_step`, so that one wild entry does not hold back all the
    /// others, unless that spoils the descent. Returns the largest magnitude left.
    fn restrain(&self, direction: &mut [f64], gradient: &[f64]) -> f64 {
        let reach = largest_magnitude(direction);
        let clip = |entry: f64| entry.clamp(-self.max_step, self.max_step);
        let is_steeper = || {
            let shortened = dot(direction, gradient) * self.max_step / reach;
            sum_pairs(direction, gradient, |entry, slope| clip(entry) * slope) < shortened
        };
        if reach <= self.max_step || !is_steeper() {
            return reach;
        }
        direction.iter_mut().for_each(|entry| *entry = clip(*entry));
        self.max_step
    }

    fn gain_rule(&self, gain: f64, value: f64) -> Option<StopReason> {
        if gain < self.objective_tolerance {
            Some(StopReason::Objective)
        } else if gain / value.abs().max(1.0) < self.relative_tolerance {
            Some(StopReason::RelativeObjective)
        } else {
            None
        }
    }
}

/// How a minimisation ended.
#[derive(Clone, Debug)]
pub struct Minimum {
    value: f64,
    stop_reason: StopReason,
    iterations: usize,
    evaluations: usize,
}

impl Minimum {
    /// The objective at the best point.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The rule that ended the search.
    pub fn stop_reason(&self) -> StopReason {
        self.stop_reason
    }

    /// The steps taken.
    pub fn n_iterations(&self) -> usize {
        self.iterations
    }

    /// The calls to [`Objective::evaluate`].
    pub fn n_evaluations(&self) -> usize {
        self.evaluations
    }
}
