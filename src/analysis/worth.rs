//! What labels that are yet to be bought will be worth.

use crate::Fit;

/// In a usual crowd, n labels count as n ÷ (1 + (n − 1) × this), since they repeat each other's errors.
pub(crate) const REDUNDANCY: f64 = 0.4;

/// A mix of a usual crowd and an independent one.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Worth {
    /// From 0, for a usual crowd, to 1, where every label counts in full.
    pub independence: f64,
}

impl Worth {
    pub const USUAL: Self = Self { independence: 0.0 };

    /// `None` if the model has not measured how far workers err together.
    pub fn in_fit(fit: &Fit) -> Option<Self> {
        let redundancy = fit.dependence()?.redundancy();
        Some(Self { independence: f64::max(1.0 - redundancy / REDUNDANCY, 0.0) })
    }

    pub fn of(self, n_labels: f64) -> f64 {
        let shared = n_labels / (1.0 + (n_labels - 1.0) * REDUNDANCY);
        self.independence * n_labels + (1.0 - self.independence) * shared
    }
}
