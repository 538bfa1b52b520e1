//! Kish's design effect: how many independent labels those that are yet to be bought will be worth.

use crate::Fit;

/// The [redundancy](crate::Dependence::redundancy) to expect of a crowd that no fit has measured.
pub(crate) const REDUNDANCY: f64 = 0.4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct DesignEffect {
    pub redundancy: f64,
    /// The share of the labels that count in full all the same. Only a live project from format 2 has any.
    pub independence: f64,
}

impl DesignEffect {
    pub const USUAL: Self = Self::new(REDUNDANCY);
    pub const INDEPENDENT: Self = Self::new(0.0);

    const fn new(redundancy: f64) -> Self {
        Self { redundancy, independence: 0.0 }
    }

    /// `None` if the model has not measured how far workers err together.
    pub fn in_fit(fit: &Fit) -> Option<Self> {
        Some(Self::new(fit.dependence()?.redundancy()))
    }

    /// How many independent labels `n_labels` are worth.
    pub fn effective_labels(self, n_labels: f64) -> f64 {
        let shared = n_labels / (1.0 + (n_labels - 1.0) * self.redundancy);
        self.independence * n_labels + (1.0 - self.independence) * shared
    }
}
