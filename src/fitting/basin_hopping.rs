//! Basin hopping (Wales and Doye 1997), for objectives with many peaks.
//!
//! On sparse crowds the peaks differ in a few workers each, so a random start is far below the first
//! peak, while a draw from the posterior around it often climbs a little higher.

use rand_distr::{Distribution, Gamma};

use super::{Evaluator, LogPosterior, Optimization};
use crate::Result;
use crate::numeric::random::Stream;

/// Added to each count, so that a draw can revive a probability that has gone to zero.
const REVIVAL: f64 = 0.3;

/// The highest peak that `point` leads to, in `n_hops` draws each from the best so far.
pub(super) fn explore(
    evaluator: &mut Evaluator<'_>,
    point: Vec<f64>,
    optimization: Optimization<'_>,
    stream: &mut Stream,
) -> Result<Vec<f64>> {
    let n_hops = optimization.options.settings.n_hops()?;
    if n_hops == 0 {
        return Ok(point);
    }
    let mut best = optimization.climb(evaluator, point)?;
    let mut counts = evaluator.counts().to_vec();
    for _ in 0..n_hops {
        let mut point = counts.clone();
        // The prevalence rests on all the items, or is fixed.
        for count in &mut point[evaluator.problem.shape().n_classes..] {
            *count = Gamma::new(*count + REVIVAL, 1.0).map_or(*count, |gamma| gamma.sample(stream));
        }
        evaluator.normalize(&mut point);
        let peak = optimization.climb(evaluator, point)?;
        if peak.objective > best.objective {
            best = peak;
            counts.copy_from_slice(evaluator.counts());
        }
    }
    Ok(best.point)
}
