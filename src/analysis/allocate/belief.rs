//! What is believed of an item and of a worker, and how a label changes it.
//!
//! An item's belief is a Dirichlet distribution over the shares of its labels, and its class is
//! the one with the largest share.

use std::f64::consts::{LN_2, SQRT_2};

use statrs::function::beta::{beta_reg, ln_beta};
use statrs::function::erf::erfc;
use statrs::function::gamma::{gamma_lr, ln_gamma};

use super::Policy;
use crate::numeric::simplex;

/// statrs's incomplete beta function loses accuracy on large counts, where a normal curve has it.
const NORMAL_COUNT: f64 = 1e4;
/// Smaller gains are the quadrature's own noise.
const NOISE: f64 = 1e-11;

/// A Beta belief in a worker's chance of a right label, as counts of right and wrong.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reliability(pub [f64; 2]);

impl Reliability {
    pub const NEW: Self = Self([4.0, 1.0]);

    pub fn mean(self) -> f64 {
        let [right, wrong] = self.0;
        right / (right + wrong)
    }
}

/// The probability that `class` has the largest share.
pub(super) fn lead(counts: &[f64], class: usize) -> f64 {
    let own = counts[class];
    match *counts {
        [_] => return 1.0,
        [a, b] if a + b > NORMAL_COUNT => {
            return 0.5 * erfc((counts[1 - class] - own) / (a + b).sqrt() / SQRT_2);
        }
        [_, _] => return beta_reg(counts[1 - class], own, 0.5),
        _ => {}
    }
    let mut rivals = counts.to_vec();
    rivals.swap_remove(class);
    rivals.sort_by(f64::total_cmp);
    let groups: Vec<(f64, i32)> =
        rivals.chunk_by(|a, b| a == b).map(|group| (group[0], group.len() as i32)).collect();

    // Shares are gamma variables over their sum. In t = ln x the integrand is smooth and dies out
    // at both ends, where the trapezoid rule converges exponentially.
    let top = simplex::max(counts);
    let step = 0.4 / (top + (counts.len() as f64).ln()).sqrt() / (counts.len() as f64).ln().sqrt();
    let low = own.ln() - 8.0 / own.sqrt() - 20.0 / counts.iter().sum::<f64>();
    let high = (own + 8.0 * own.sqrt() + 30.0).ln();
    let log_normalizer = ln_gamma(own);
    let integrand = |node: usize| {
        let t = low + step * node as f64;
        let x = t.exp().max(f64::MIN_POSITIVE);
        let behind: f64 = groups.iter().map(|&(count, n)| gamma_lr(count, x).powi(n)).product();
        (own * t - x - log_normalizer).exp() * behind
    };
    step * (0..=((high - low) / step) as usize).map(integrand).sum::<f64>()
}

fn confidence(counts: &[f64]) -> f64 {
    lead(counts, simplex::winner(counts))
}

/// Takes in a label from a worker who is right with probability `accuracy`. Returns the
/// probability that it was right.
pub(super) fn observe(counts: &mut [f64], label: usize, accuracy: f64) -> f64 {
    if accuracy == 1.0 || counts.len() == 1 {
        counts[label] += 1.0;
        return 1.0;
    }
    let mut sources = joint(counts, label, accuracy);
    simplex::normalize(&mut sources);
    absorb(counts, &sources);
    sources[label]
}

/// For each class, its count times its chance of giving `label`.
fn joint(counts: &[f64], label: usize, accuracy: f64) -> Vec<f64> {
    let each_wrong = (1.0 - accuracy) / (counts.len() - 1).max(1) as f64;
    counts
        .iter()
        .enumerate()
        .map(|(class, n)| n * if class == label { accuracy } else { each_wrong })
        .collect()
}

/// Replaces the mixture, by `weights`, of one more count for each class with the Dirichlet that
/// has its means and its total second moment.
pub(super) fn absorb(counts: &mut [f64], weights: &[f64]) {
    let total = counts.iter().sum::<f64>() + 1.0;
    let doubt: f64 = weights.iter().map(|w| w * (1.0 - w)).sum::<f64>() / (total * total);
    for (n, w) in counts.iter_mut().zip(weights) {
        *n = (*n + w) / total;
    }
    // Σ M(1 − M) over Σ variance is the new total plus one; this form avoids cancellation.
    let spread: f64 = counts.iter().map(|mean| mean * (1.0 - mean)).sum();
    let new_total = spread * (total + 1.0) / (spread + total * doubt) - 1.0;
    for mean in counts.iter_mut() {
        *mean *= new_total;
    }
}

/// The logarithm of what one more label is worth: the rise in confidence that it may bring.
pub(super) fn log_gain(counts: &[f64], accuracy: f64, policy: Policy) -> f64 {
    if let (&[a, b], 1.0) = (counts, accuracy) {
        let optimistic = -(a + b) * LN_2 - a.max(b).ln() - ln_beta(a.max(b), a.min(b));
        return if policy == Policy::Optimistic || a == b { optimistic } else { f64::NEG_INFINITY };
    }
    let now = confidence(counts);
    let total = counts.iter().sum::<f64>();
    let mut labels: Vec<usize> = (0..counts.len()).collect();
    labels.sort_by(|&a, &b| counts[a].total_cmp(&counts[b]));
    let outcomes = labels.chunk_by(|&a, &b| counts[a] == counts[b]).map(|alike| {
        let mut after = counts.to_vec();
        observe(&mut after, alike[0], accuracy);
        let chance =
            alike.len() as f64 * joint(counts, alike[0], accuracy).iter().sum::<f64>() / total;
        (chance, confidence(&after) - now)
    });
    let gain = match policy {
        Policy::Optimistic => outcomes.map(|(_, rise)| rise).fold(0.0, f64::max),
        _ => outcomes.map(|(chance, rise)| chance * rise).sum(),
    };
    if gain > NOISE { gain.ln() } else { f64::NEG_INFINITY }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn gains(counts: &[f64], accuracy: f64) -> [f64; 2] {
        [Policy::Expected, Policy::Optimistic]
            .map(|policy| log_gain(counts, accuracy, policy).exp())
    }

    #[test]
    fn two_classes_have_their_exact_fractions() {
        let rows = [
            ([1.0, 1.0], 0.5, 0.25, 0.25),
            ([2.0, 1.0], 0.75, 0.0, 0.125),
            ([2.0, 2.0], 0.5, 0.1875, 0.1875),
            ([3.0, 1.0], 0.875, 0.0, 0.0625),
            ([5.0, 2.0], 57.0 / 64.0, 0.0, 3.0 / 64.0),
        ];
        for (counts, leading, expected, optimistic) in rows {
            assert_abs_diff_eq!(lead(&counts, 0), leading, epsilon = 1e-12);
            assert_abs_diff_eq!(gains(&counts, 1.0)[..], [expected, optimistic], epsilon = 1e-12);
        }
        assert_abs_diff_eq!(lead(&[1e7, 1e7], 0), 0.5, epsilon = 1e-12);
    }

    #[test]
    fn three_classes_have_their_exact_fractions() {
        let rows = [
            ([1.0, 1.0, 1.0], [1.0 / 3.0; 3], [5.0 / 18.0; 2]),
            ([2.0, 1.0, 1.0], [11.0 / 18.0, 7.0 / 36.0, 7.0 / 36.0], [0.0, 19.0 / 108.0]),
            (
                [2.0, 2.0, 1.0],
                [47.0 / 108.0, 47.0 / 108.0, 7.0 / 54.0],
                [0.8 * 29.0 / 144.0 - 0.2 * 11.0 / 108.0, 29.0 / 144.0],
            ),
        ];
        for (counts, leads, expected) in rows {
            assert_abs_diff_eq!(
                [0, 1, 2].map(|class| lead(&counts, class))[..],
                leads,
                epsilon = 1e-11
            );
            assert_abs_diff_eq!(gains(&counts, 1.0)[..], expected, epsilon = 1e-11);
        }
        assert_abs_diff_eq!(lead(&[1.0; 1000], 0), 0.001, epsilon = 1e-11);
        assert_abs_diff_eq!(lead(&[5000.0; 4], 0), 0.25, epsilon = 1e-9);
    }

    #[test]
    fn unreliable_workers_give_the_worked_updates() {
        let rows = [
            ([1.0, 1.0], 0, [1.363636, 0.909091], [4.0, 1.0], 0.142102),
            ([3.0, 1.0], 0, [3.558140, 0.976744], [4.495868, 0.983471], 0.042998),
            ([3.0, 1.0], 1, [2.666667, 1.222222], [3.591837, 1.122449], -0.077932),
        ];
        for (before, label, item, worker, rise) in rows {
            let mut counts = before;
            let mut reliability = Reliability::NEW;
            let right = observe(&mut counts, label, reliability.mean());
            absorb(&mut reliability.0, &[right, 1.0 - right]);
            assert_abs_diff_eq!(
                [counts, reliability.0].concat()[..],
                [item, worker].concat()[..],
                epsilon = 1e-6
            );
            assert_abs_diff_eq!(confidence(&counts) - confidence(&before), rise, epsilon = 1e-6);
        }
    }
}
