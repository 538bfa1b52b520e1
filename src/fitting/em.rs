//! Expectation-maximisation.

use super::{Climb, LogPosterior};
use crate::settings::Limits;
use crate::{Monitor, Result, StopReason};

/// Rounding alone can move a probability, or the objective relative to its size, this much.
const PARAMETER_NOISE: f64 = 1e-14;
const OBJECTIVE_NOISE: f64 = 1e-11;

/// Climbs from `point`, leaving `posterior` at the result.
pub(super) fn climb(
    posterior: &mut impl LogPosterior,
    mut point: Vec<f64>,
    limits: Limits,
    monitor: Monitor<'_>,
) -> Result<Climb> {
    let mut objective = posterior.evaluate(&point);
    let mut next = point.clone();
    let mut iterations = 0;
    let stop_reason = loop {
        monitor.iteration(iterations, limits.max_iterations)?;
        if iterations == limits.max_iterations {
            break StopReason::IterationLimit;
        }
        iterations += 1;
        next.copy_from_slice(posterior.counts());
        posterior.normalize(&mut next);
        let is_still =
            point.iter().zip(&next).all(|(old, new)| (old - new).abs() <= PARAMETER_NOISE);
        std::mem::swap(&mut point, &mut next);
        let previous = std::mem::replace(&mut objective, posterior.evaluate(&point));
        if let Some(reason) = judge(previous, objective, limits.tolerance) {
            break reason;
        }
        if is_still {
            break StopReason::Parameters;
        }
    };
    Ok(Climb { point, objective, stop_reason, iterations })
}

/// Whether a step of a method that only ever climbs ends the climb. A fall is no convergence.
pub(crate) fn judge(previous: f64, objective: f64, tolerance: f64) -> Option<StopReason> {
    let gain = (objective - previous) / objective.abs().max(previous.abs()).max(1.0);
    if gain < -OBJECTIVE_NOISE {
        Some(StopReason::Stalled)
    } else {
        (gain.abs() < tolerance).then_some(StopReason::RelativeObjective)
    }
}
