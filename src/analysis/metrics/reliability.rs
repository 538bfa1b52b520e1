//! Confidence against accuracy.

use crate::numeric::simplex;

const N_BINS: usize = 10;

/// The items whose confidence is in one tenth of its range.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bin {
    n_items: usize,
    total_confidence: f64,
    total_credit: f64,
}

impl Bin {
    /// How many items it has.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// Their mean confidence.
    pub fn confidence(&self) -> f64 {
        self.total_confidence / self.n_items as f64
    }

    /// The share of them that got their true class.
    pub fn accuracy(&self) -> f64 {
        self.total_credit / self.n_items as f64
    }
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Reliability([Bin; N_BINS]);

impl Reliability {
    pub fn add(&mut self, confidence: f64, credit: f64) {
        // Vote shares such as 7/10 lie on an edge, and rounding must not pick their bin.
        let index = (confidence * N_BINS as f64 + simplex::TIE) as usize;
        let bin = &mut self.0[index.min(N_BINS - 1)];
        bin.n_items += 1;
        bin.total_confidence += confidence;
        bin.total_credit += credit;
    }

    pub fn bins(&self) -> impl Iterator<Item = Bin> + use<> {
        self.0.into_iter().filter(|bin| bin.n_items > 0)
    }
}
