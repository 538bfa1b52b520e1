//! Where a label's row comes from.

use super::Source;
use crate::numeric::log_product::LogProduct;
use crate::numeric::{elementary, vector};

/// The rows of a [`StateTable`](super::StateTable), by number. No entry is above 1, nor below
/// [`FLOOR`](super::FLOOR).
pub(crate) struct Dense<'a>(pub &'a [f64]);

impl Source for Dense<'_> {
    type Label = usize;

    /// Each state keeps its own scale, since one that is far behind may yet catch up.
    fn add_logs(&self, rows: impl Iterator<Item = usize> + Clone, logs: &mut [f64]) {
        let stride = logs.len();
        for (state, log) in logs.iter_mut().enumerate().filter(|(_, log)| log.is_finite()) {
            let mut product = LogProduct::ONE;
            rows.clone().for_each(|row| product.multiply(self.0[row * stride + state]));
            *log += product.ln();
        }
    }

    #[inline(always)]
    fn add_counted(&self, row: usize, count: f64, logs: &mut [f64]) {
        let row = &self.0[row * logs.len()..];
        vector::zip_with(logs, row, |log, p| log + count * elementary::ln(p));
    }

    #[inline(always)]
    fn multiply(&self, rows: impl Iterator<Item = usize>, joint: &mut [f64]) -> bool {
        let stride = joint.len();
        for row in rows {
            vector::multiply(joint, &self.0[row * stride..][..stride]);
        }
        true
    }
}

/// As [`Dense`], for a table of logarithms, which may be any size.
pub(super) struct DenseLogs<'a>(pub &'a [f64]);

impl Source for DenseLogs<'_> {
    type Label = usize;

    fn add_logs(&self, rows: impl Iterator<Item = usize> + Clone, logs: &mut [f64]) {
        rows.for_each(|row| self.add_counted(row, 1.0, logs));
    }

    fn add_counted(&self, row: usize, count: f64, logs: &mut [f64]) {
        vector::add_scaled(logs, count, &self.0[row * logs.len()..][..logs.len()]);
    }
}

/// One weight for each worker: how many nats a class loses for each step that it is from their
/// label. External labels say nothing.
///
/// Without an order every other class is one step away. A row is then one shared value with one
/// exception, and a label costs the same however many classes there are.
pub(crate) struct Weighted {
    weights: Vec<f64>,
    /// The exponential of each weight.
    odds: Vec<f64>,
    is_ordinal: bool,
}

impl Weighted {
    /// Odds within this many nats of 1 can be multiplied in any order.
    const SAFE_NATS: f64 = 300.0;

    pub fn new(weights: Vec<f64>, is_ordinal: bool) -> Self {
        Self { odds: weights.iter().map(|weight| weight.exp()).collect(), weights, is_ordinal }
    }

    /// Takes a vote back out of an item's probabilities, which then need normalising.
    #[inline(always)]
    pub fn divide(&self, (worker, label): (usize, usize), probabilities: &mut [f64]) {
        if !self.is_ordinal {
            return probabilities[label] /= self.odds[worker];
        }
        for (class, share) in probabilities.iter_mut().enumerate() {
            *share *= elementary::exp(self.weights[worker] * class.abs_diff(label) as f64);
        }
    }
}

impl Source for Weighted {
    type Label = (usize, usize);

    fn add_logs(&self, votes: impl Iterator<Item = (usize, usize)> + Clone, logs: &mut [f64]) {
        votes.for_each(|vote| self.add_counted(vote, 1.0, logs));
    }

    #[inline(always)]
    fn add_counted(&self, (worker, label): (usize, usize), count: f64, logs: &mut [f64]) {
        let weight = count * self.weights[worker];
        if self.is_ordinal && label < logs.len() {
            for (class, log) in logs.iter_mut().enumerate() {
                *log -= weight * class.abs_diff(label) as f64;
            }
        } else if let Some(named) = logs.get_mut(label) {
            *named += weight;
        }
    }

    #[inline(always)]
    fn multiply(&self, votes: impl Iterator<Item = (usize, usize)>, joint: &mut [f64]) -> bool {
        if self.is_ordinal {
            return false;
        }
        let mut nats = 0.0;
        for (worker, label) in votes {
            if let Some(named) = joint.get_mut(label) {
                *named *= self.odds[worker];
                nats += self.weights[worker].abs();
            }
        }
        nats <= Self::SAFE_NATS
    }
}
