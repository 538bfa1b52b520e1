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

    /// Adds the logarithms of one row, `count` times over.
    fn add_counted(&self, label: Self::Label, count: f64, logs: &mut [f64]);

    /// The fast path: multiplies by the labels' rows, and says whether it could. A state that
    /// underflows on the way must be unable to recover.
    #[inline(always)]
    fn multiply(&self, _labels: impl Iterator<Item = Self::Label>, _joint: &mut [f64]) -> bool {
        false
    }
}

/// Another source, for labels that each come with a count.
pub(crate) struct Counted<'a, S>(pub &'a S);

impl<S: Source> Source for Counted<'_, S> {
    type Label = (S::Label, f64);

    fn add_logs(&self, labels: impl Iterator<Item = Self::Label> + Clone, logs: &mut [f64]) {
        vectorized!(for (label, count) in labels {
            self.0.add_counted(label, count, logs);
        });
    }

    fn add_counted(&self, (label, own): Self::Label, count: f64, logs: &mut [f64]) {
        self.0.add_counted(label, own * count, logs);
    }
}

/// Calls `$score` with the labels of an item, as `$pick(worker, label)` makes them, and their counts
/// if they have any.
macro_rules! on_item {
    ($score:ident($prior:expr, $data:expr, $item:expr, $pick:expr, $source:expr, $out:expr)) => {
        if $data.votes.is_counted() {
            let labels = $data.votes.counted($item).map(|(who, what, n)| ($pick(who, what), n));
            $score($prior, labels, &Counted($source), $out)
        } else {
            $score($prior, $data.votes.of($item).map(|(who, what)| $pick(who, what)), $source, $out)
        }
    };
}

/// [`score`] for an item of `data`. `pick(worker, label)` says which row a vote reads.
#[inline(always)]
pub(crate) fn score_item<S: Source>(
    prior: &[f64],
    (data, item): (&Annotations, usize),
    pick: impl Fn(usize, usize) -> S::Label,
    source: &S,
    posterior: &mut [f64],
) -> LogProduct {
    on_item!(score(prior, data, item, pick, source, posterior))
}

/// As [`score_item`], for a calibration that needs to know how far behind every state is.
#[inline(always)]
pub(crate) fn item_log_joint<S: Source>(
    prior: &[f64],
    (data, item): (&Annotations, usize),
    pick: impl Fn(usize, usize) -> S::Label,
    source: &S,
    logs: &mut [f64],
) {
    on_item!(log_joint(prior, data, item, pick, source, logs));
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

#[inline(always)]
pub(super) fn log_joint<S: Source>(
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

/// As [`item_log_joint`], for the items from `first` on, with the logarithms taken in one long loop.
/// Each is right up to a constant, and `prior` may be padded.
pub(crate) fn write_log_joints<S: Source>(
    data: &Annotations,
    prior: &[f64],
    source: &S,
    first: usize,
    rows: &mut [f64],
    pick: impl Fn(usize, usize) -> S::Label,
) {
    let (mut scratch, mut in_registers, mut hard) = (prior.to_vec(), [0.0; 4], Vec::new());
    let n_classes = data.n_classes();
    vectorized!(unrolled!(stride = prior.len(), [2, 3, 4], {
        let joint = if stride <= 4 { &mut in_registers[..stride] } else { &mut scratch[..] };
        for (item, row) in (first..).zip(rows.chunks_exact_mut(n_classes)) {
            joint.copy_from_slice(&prior[..stride]);
            let labels = || data.votes.of(item).map(|(worker, label)| pick(worker, label));
            let is_multiplied = !data.votes.is_counted() && source.multiply(labels(), joint);
            vector::zip_with(row, joint, |_, joint| joint);
            if !is_multiplied || row.iter().any(|&joint| joint < SMALLEST_FACTOR) {
                hard.push(item);
            }
        }
    }));
    elementary::ln_in_place(rows);
    for item in hard {
        item_log_joint(prior, (data, item), &pick, source, &mut scratch);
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
