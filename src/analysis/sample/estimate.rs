//! What the draws say about one parameter.

use crate::numeric::convergence;
use crate::numeric::statistics::{central_interval, mean, variance};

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
        let center = mean(&draws);
        let deviation = variance(&draws).sqrt();
        let (r_hat, effective_size) = convergence::diagnose(&draws, n_chains);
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

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use rand_distr::{Distribution, StandardNormal};

    use super::Estimate;
    use crate::numeric::random;

    #[test]
    fn an_autoregressive_chain_has_its_textbook_size() {
        let mut stream = random::stream(1, 0);
        let mut x = 0.0;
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
