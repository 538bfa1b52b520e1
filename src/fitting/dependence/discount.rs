//! What dependent labels are worth.

use std::f64::consts::LOG2_E;

use super::Correlation;
use crate::numeric::elementary;

/// Where workers depend on each other at all, the mean correlation tends to be this, give or take.
const USUAL_CORRELATION: (f64, f64) = (0.04, 0.02);
/// A fit to independent workers leaves about this much, since its prior is never exact.
const MISFIT: f64 = 0.004;
/// With no evidence either way, dependence is this many times likelier than independence.
const PRIOR_ODDS: f64 = 3.0;
/// Fitting absorbs most of any dependence into the classes, so what is left to measure has to be
/// multiplied up. These three factors were found on ten public crowds.
const PER_CORRELATION: f64 = 5.0;
const PER_SPREAD: f64 = 35.0;
const SATURATION_PER_BIT: f64 = 0.04;
/// Saturating each of many rivals would let them outweigh the winner together.
const MAX_SATURATED_CLASSES: usize = 32;

/// How much less an item's labels say than independent ones would. The default is no less.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Discount {
    /// From 0 for independent workers to 1 for surely dependent ones.
    pub dependence: f64,
    /// n labels count as n / √(1 + (n − 1) × this).
    pub redundancy: f64,
    /// From 0 to 1, how far that shrinks further, towards one label.
    pub doubt: f64,
}

impl Discount {
    pub fn new(correlation: Correlation) -> Self {
        let (usual, deviation) = USUAL_CORRELATION;
        let noise = correlation.standard_error.powi(2) + MISFIT.powi(2);
        let log_density = |center: f64, variance: f64| {
            -0.5 * (variance.ln() + (correlation.mean - center).powi(2) / variance)
        };
        let log_odds = PRIOR_ODDS.ln() + log_density(usual, noise + deviation.powi(2))
            - log_density(0.0, noise);
        // Doubling the log odds makes this nearly a decision, without the jump of one.
        let dependence = ((elementary::logistic(2.0 * log_odds) - 0.2) / 0.8).max(0.0);

        let mean =
            usual + (correlation.mean - usual) * deviation.powi(2) / (deviation.powi(2) + noise);
        let redundancy =
            dependence * (PER_CORRELATION * mean.max(0.0) + PER_SPREAD * correlation.spread);
        Self { dependence, redundancy, doubt: 0.0 }
    }

    pub fn for_classes(self, n_classes: usize) -> crate::fit::Discount {
        let n_bits = LOG2_E * elementary::ln(n_classes as f64);
        let saturates = f64::from(n_classes <= MAX_SATURATED_CLASSES);
        let saturation = saturates * self.dependence * SATURATION_PER_BIT * n_bits;
        crate::fit::Discount { redundancy: self.redundancy, doubt: self.doubt, saturation }
    }

    pub fn worth(self, n_labels: f64) -> f64 {
        self.for_classes(1).worth(n_labels)
    }
}
