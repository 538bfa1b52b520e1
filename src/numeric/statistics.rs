//! Summaries of a list of numbers.

use super::vector;

pub(crate) fn mean(values: &[f64]) -> f64 {
    vector::sum(values) / values.len() as f64
}

/// The unbiased estimate.
pub(crate) fn variance(values: &[f64]) -> f64 {
    let center = mean(values);
    values.iter().map(|value| (value - center).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}

/// Interpolates between order statistics, as R and NumPy do by default. It reorders `values`.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let position = share * (values.len() - 1) as f64;
    let (_, &mut below, larger) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    match larger.iter().copied().reduce(f64::min) {
        Some(above) if position.fract() > 0.0 && above > below => {
            below + position.fract() * (above - below)
        }
        _ => below,
    }
}

/// The interval that leaves out the same share of `values` at each end.
pub(crate) fn central_interval(values: &mut [f64], level: f64) -> (f64, f64) {
    (quantile(values, (1.0 - level) / 2.0), quantile(values, (1.0 + level) / 2.0))
}

/// About how many nats less likely a share of `n` trials is under the probability `expected`.
pub(crate) fn binomial_surprise(n: f64, share: f64, expected: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * (p / q).ln() } else { 0.0 };
    n * (term(share, expected) + term(1.0 - share, 1.0 - expected))
}
