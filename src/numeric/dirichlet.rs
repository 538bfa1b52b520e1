//! Fits a Dirichlet distribution to rows of counts (Minka 2000).

use super::elementary::digamma;
use super::{vector, vectorized};

/// A wide log-normal prior keeps the total weight finite when the rows are all alike.
const TYPICAL_WEIGHT: f64 = 20.0;
const LOG_WEIGHT_VARIANCE: f64 = 4.0;

/// Σ a (ψ(a + n) − ψ(a)): how many of the counts the prior, and not a row's own past, explains.
pub(crate) fn prior_draws(concentration: f64, counts: &[f64]) -> f64 {
    let offset = digamma(concentration);
    concentration
        * vectorized!(vector::sum_pairs(
            counts,
            counts,
            #[inline(always)]
            |n, _| digamma(concentration + n) - offset
        ))
}

/// A Newton step on the logarithm of the total weight, along which Minka's fixed point crawls.
///
/// `slope(weight)` is the prior draws of the cells less those of the rows' totals.
pub(crate) fn improve_weight(weight: f64, slope: impl Fn(f64) -> f64) -> f64 {
    const PROBE: f64 = 0.01;
    let [here, ahead] = [weight, weight * PROBE.exp()]
        .map(|weight| slope(weight) - (weight / TYPICAL_WEIGHT).ln() / LOG_WEIGHT_VARIANCE);
    let curvature = ((here - ahead) / PROBE).max(LOG_WEIGHT_VARIANCE.recip());
    weight * (here / curvature).clamp(-1.0, 1.0).exp()
}
