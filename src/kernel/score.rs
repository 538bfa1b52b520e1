//! Scores one item from its prior, its labels and a source of rows.
//!
//! An item's log-sum-exp equals the log of a sum of products, and products need no `exp`. They
//! are trusted while whatever matters stays above [`SMALLEST_FACTOR`]. Other items, which have
//! hundreds of labels, go through logarithms.

use crate::Annotations;
use crate::numeric::log_product::{LogProduct, SMALLEST_FACTOR};
use crate::numeric::{elementary, simplex, unrolled, vector, vectorized};

/// How likely each label is in each state, up to a factor that all states share.
pub(crate) trait Source {
    /// What picks a row.
    type Label;

    /// Adds the logarithms of the labels' rows.
    fn add_logs(&self, labels: impl Iterator<Item = Self::Label> + Clone, logs: &mut [f64]);

    /// The fast path: multiplies by the labels' rows, and says whether it could. A state that
    /// underflows on the way must be unable to recover.
    #[inline(always)]
    fn multiply(&self, _labels: impl Iterator<Item = Self::Label>, _joint: &mut [f64]) -> bool {
        false
    }
}

/// Writes an item's posterior, and returns its likelihood.
#[inline(always)]
pub(crate) fn score<S: Source>(
    prior: &[f64],
    labels: impl Iterator<Item = S::Label> + Clone,
    source: &S,
    posterior: &mut [f64],
) -> LogProduct {
    posterior.copy_from_slice(prior);
    if source.multiply(labels.clone(), posterior) {
        let total = vector::sum(posterior);
        if total >= SMALLEST_FACTOR {
            vector::scale(posterior, total.recip());
            return LogProduct::of(total);
        }
    }
    LogProduct::of_log(score_by_logs(prior, labels, source, posterior))
}

/// As [`score`], for a calibration that needs to know how far behind every state is.
#[inline(always)]
pub(crate) fn log_joint<S: Source>(
    prior: &[f64],
    labels: impl Iterator<Item = S::Label> + Clone,
    source: &S,
    logs: &mut [f64],
) {
    logs.copy_from_slice(prior);
    // Padding has no prior, and no say.
    let is_trusted = |(&joint, &prior): (&f64, &f64)| joint >= SMALLEST_FACTOR || prior == 0.0;
    if source.multiply(labels.clone(), logs) && logs.iter().zip(prior).all(is_trusted) {
        logs.iter_mut().for_each(|joint| *joint = elementary::ln(*joint));
    } else {
        sum_logs(prior, labels, source, logs);
    }
}

/// As [`log_joint`], for the items from `first` on, with the logarithms taken in one long loop.
/// Each is right up to a constant, and `prior` may be padded.
pub(crate) fn write_log_joints<S: Source, L: Iterator<Item = S::Label> + Clone>(
    data: &Annotations,
    prior: &[f64],
    source: &S,
    first: usize,
    rows: &mut [f64],
    labels: impl Fn(usize) -> L,
) {
    let (mut scratch, mut in_registers, mut hard) = (prior.to_vec(), [0.0; 4], Vec::new());
    let n_classes = data.n_classes();
    vectorized!(unrolled!(stride = prior.len(), [2, 3, 4], {
        let joint = if stride <= 4 { &mut in_registers[..stride] } else { &mut scratch[..] };
        for (item, row) in (first..).zip(rows.chunks_exact_mut(n_classes)) {
            joint.copy_from_slice(&prior[..stride]);
            let is_multiplied = source.multiply(labels(item), joint);
            vector::zip_with(row, joint, |_, joint| joint);
            if !is_multiplied || row.iter().any(|&joint| joint < SMALLEST_FACTOR) {
                hard.push(item);
            }
        }
    }));
    elementary::ln_in_place(rows);
    for item in hard {
        log_joint(prior, labels(item), source, &mut scratch);
        rows[(item - first) * n_classes..][..n_classes].copy_from_slice(&scratch[..n_classes]);
    }
}

#[cold]
pub(super) fn score_by_logs<S: Source>(
    prior: &[f64],
    labels: impl Iterator<Item = S::Label> + Clone,
    source: &S,
    posterior: &mut [f64],
) -> f64 {
    sum_logs(prior, labels, source, posterior);
    simplex::softmax(posterior)
}

fn sum_logs<S: Source>(
    prior: &[f64],
    labels: impl Iterator<Item = S::Label> + Clone,
    source: &S,
    logs: &mut [f64],
) {
    vector::zip_with(logs, prior, |_, prior| prior.ln());
    source.add_logs(labels, logs);
}
