//! Whether Markov chains agree, and how much their draws are worth.
//!
//! It follows Gelman and colleagues, *Bayesian Data Analysis* (2013), sections 11.4 and 11.5, with
//! each chain split in half.

use super::statistics::{mean, variance};
use super::vector;

/// Fewer draws in a chain say nothing of convergence.
pub(crate) const MIN_DRAWS: usize = 8;
/// Chains with a larger R-hat disagree.
pub(crate) const MAX_R_HAT: f64 = 1.05;

/// R-hat and the effective sample size, from one chain's draws after another's.
pub(crate) fn diagnose(draws: &[f64], n_chains: usize) -> (f64, f64) {
    if variance(draws) <= 1e-24 {
        return (1.0, draws.len() as f64);
    }
    let len = draws.len() / n_chains / 2;
    let halves = draws
        .chunks_exact(draws.len() / n_chains)
        .flat_map(|chain| [&chain[..len], &chain[chain.len() - len..]]);
    let means: Vec<f64> = halves.clone().map(mean).collect();
    let centered: Vec<f64> =
        halves.zip(&means).flat_map(|(half, mean)| half.iter().map(move |x| x - mean)).collect();
    let autocovariance = |lag: usize| {
        let products =
            centered.chunks_exact(len).map(|half| vector::dot(&half[lag..], &half[..len - lag]));
        products.sum::<f64>() / centered.len() as f64
    };

    let within = (autocovariance(0) * len as f64 / (len - 1) as f64).max(f64::MIN_POSITIVE);
    let overall = autocovariance(0) + variance(&means);
    let correlation =
        |lag| if lag == 0 { 1.0 } else { 1.0 - (within - autocovariance(lag)) / overall };
    // Geyer (1992): sums of adjacent correlations are positive and fall, until noise takes over.
    let (mut time, mut previous) = (-1.0, f64::INFINITY);
    for lag in (0..len - 1).step_by(2) {
        previous = previous.min(correlation(lag) + correlation(lag + 1));
        if previous <= 0.0 {
            break;
        }
        time += 2.0 * previous;
    }
    let n_draws = centered.len() as f64;
    ((overall / within).sqrt(), n_draws / f64::max(time, n_draws.log10().recip()))
}
