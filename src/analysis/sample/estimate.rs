//! What the draws say about one parameter.
//!
//! R-hat and effective sample size follow Gelman and colleagues, *Bayesian Data Analysis* (2013),
//! sections 11.4 and 11.5, with each chain split in half.

use crate::numeric::statistics::{central_interval, mean, variance};
use crate::numeric::vector;

/// The posterior of one parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Estimate {
    mean: f64,
    deviation: f64,
    interval: (f64, f64),
    r_hat: f64,
    effective_size: f64,
}

impl Estimate {
    /// From one chain's draws after another's.
    pub(super) fn new(mut draws: Vec<f64>, n_chains: usize, level: f64) -> Self {
        let (center, deviation) = (mean(&draws), variance(&draws).sqrt());
        let (r_hat, effective_size) = match deviation > 1e-12 {
            true => diagnose(&draws, n_chains),
            false => (1.0, draws.len() as f64),
        };
        let interval = central_interval(&mut draws, level);
        Self { mean: center, deviation, interval, r_hat, effective_size }
    }

    /// The posterior mean.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The posterior standard deviation.
    pub fn deviation(&self) -> f64 {
        self.deviation
    }

    /// The central interval at the sampler's [level](super::Sampler::level).
    pub fn interval(&self) -> (f64, f64) {
        self.interval
    }

    /// Split R-hat. It nears 1 as the chains agree; distrust the estimate above 1.05.
    pub fn r_hat(&self) -> f64 {
        self.r_hat
    }

    /// How many independent draws would give the mean as precisely.
    pub fn effective_size(&self) -> f64 {
        self.effective_size
    }
}

fn diagnose(draws: &[f64], n_chains: usize) -> (f64, f64) {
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

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use rand_distr::{Distribution, StandardNormal};

    use super::Estimate;
    use crate::numeric::random;

    #[test]
    fn an_autoregressive_chain_has_its_textbook_size() {
        let (mut stream, mut x) = (random::stream(1, 0), 0.0);
        let step = |_| {
            x = 0.6 * x + 0.8 * Distribution::<f64>::sample(&StandardNormal, &mut stream);
            x
        };
        let estimate = Estimate::new((0..200_000).map(step).collect(), 4, 0.9);
        assert_relative_eq!(estimate.effective_size(), 200_000.0 * 0.4 / 1.6, max_relative = 0.05);
        assert_relative_eq!(estimate.r_hat(), 1.0, epsilon = 0.001);
        assert_relative_eq!(estimate.interval().1, 1.645, epsilon = 0.02);
    }

    #[test]
    fn a_chain_that_drifts_has_a_large_r_hat() {
        // Halves 0 1 0 1 and 4 5 4 5: within 1/3, between 8, so R-hat is √((1/4 + 8) / (1/3)).
        let estimate = Estimate::new(vec![0.0, 1.0, 0.0, 1.0, 4.0, 5.0, 4.0, 5.0], 1, 0.9);
        assert_relative_eq!(estimate.r_hat(), 24.75_f64.sqrt(), epsilon = 1e-12);
    }
}
