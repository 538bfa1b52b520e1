//! Probability vectors.

use super::{elementary, unrolled, vector, vectorized};
use crate::error::{Error, Result};

/// Two probabilities this close are a tie.
pub(crate) const TIE: f64 = 1e-9;

/// How far from 1 given probabilities may sum: enough for thirds typed as 0.333.
const SUM_TOLERANCE: f64 = 1.001e-3;

/// Scales `weights` to sum to 1, or makes them uniform if all are zero. Returns the old sum.
#[inline(always)]
pub(crate) fn normalize(weights: &mut [f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    if total >= f64::MIN_POSITIVE {
        let scale = total.recip();
        weights.iter_mut().for_each(|weight| *weight *= scale);
    } else {
        weights.fill((weights.len() as f64).recip());
    }
    total
}

pub(crate) fn normalize_rows(weights: &mut [f64], row_len: usize) {
    unrolled!(
        len = row_len,
        [2, 3, 4, 5],
        for row in weights.chunks_exact_mut(len) {
            normalize(row);
        }
    );
}

/// Turns log weights into probabilities, and returns their log-sum-exp.
#[inline(always)]
pub(crate) fn softmax(logs: &mut [f64]) -> f64 {
    let top = max(logs);
    logs.iter_mut().for_each(|log| *log = (*log - top).exp());
    top + normalize(logs).ln()
}

/// As [`softmax`] on each row, in loops that are long enough to vectorise.
pub(crate) fn softmax_rows(logs: &mut [f64], row_len: usize) {
    unrolled!(
        len = row_len,
        [2, 3, 4, 5],
        for row in logs.chunks_exact_mut(len) {
            let top = max(row);
            row.iter_mut().for_each(|log| *log -= top);
        }
    );
    vectorized!(elementary::exp_in_place(logs));
    normalize_rows(logs, row_len);
}

#[cfg(feature = "serde")]
#[inline(always)]
pub(crate) fn log_sum_exp(logs: &[f64]) -> f64 {
    if let [only] = *logs {
        return only;
    }
    let top = max(logs);
    top + elementary::ln(logs.iter().map(|log| elementary::exp(log - top)).sum())
}

#[inline(always)]
pub(crate) fn max(values: &[f64]) -> f64 {
    let larger = |top: f64, value: f64| if value > top { value } else { top };
    // With several maxima at once, a long row does not wait for each comparison in turn.
    let (blocks, rest) = values.as_chunks::<8>();
    let mut top = rest.iter().copied().fold(f64::NEG_INFINITY, larger);
    if !blocks.is_empty() {
        let mut tops = [top; 8];
        blocks.iter().for_each(|block| vector::zip_with(&mut tops, block, larger));
        top = tops.into_iter().fold(top, larger);
    }
    top
}

/// The positions that tie for the largest probability, in order.
pub(crate) fn winners(probabilities: &[f64]) -> impl Iterator<Item = usize> + Clone {
    let threshold = max(probabilities) - TIE;
    (0..probabilities.len()).filter(move |&index| probabilities[index] >= threshold)
}

/// The same, written to `room` without a branch that the CPU could mispredict.
#[inline(always)]
pub(crate) fn list_winners<'a>(probabilities: &[f64], room: &'a mut [usize]) -> &'a [usize] {
    let (threshold, mut n_winners) = (max(probabilities) - TIE, 0);
    for (index, &probability) in probabilities.iter().enumerate() {
        room[n_winners] = index;
        n_winners += usize::from(probability >= threshold);
    }
    &room[..n_winners]
}

/// The first of the [`winners`].
#[inline(always)]
pub(crate) fn winner(probabilities: &[f64]) -> usize {
    let threshold = max(probabilities) - TIE;
    if probabilities.len() > 8 {
        return probabilities.iter().position(|&own| own >= threshold).unwrap_or(0);
    }
    // In a short row, a mispredicted branch would cost more than all the comparisons.
    let earlier = |first, (index, &own): (usize, &f64)| {
        std::hint::select_unpredictable(own >= threshold, index, first)
    };
    probabilities.iter().enumerate().rev().fold(0, earlier)
}

pub(crate) fn set_one_hot(probabilities: &mut [f64], index: usize) {
    probabilities.fill(0.0);
    probabilities[index] = 1.0;
}

/// Checks that a caller's numbers are a probability distribution.
#[inline]
pub(crate) fn validate(probabilities: &[f64]) -> Result<()> {
    if let Some(index) = probabilities.iter().position(|p| !(0.0..=1.0 + TIE).contains(p)) {
        let (entry, value) = (index + 1, probabilities[index]);
        return Err(Error::input(format!("entry {entry} is {value}, which is not a probability")));
    }
    let total: f64 = probabilities.iter().sum();
    if (total - 1.0).abs() > SUM_TOLERANCE {
        return Err(Error::input(format!("the probabilities sum to {total:.6}, not 1")));
    }
    Ok(())
}
