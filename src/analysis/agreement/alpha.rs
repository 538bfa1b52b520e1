//! Krippendorff's alpha: one less the ratio of observed to expected disagreement.

use super::{Level, Pattern};
use crate::numeric::{parallel, random, statistics};

/// Fewer resamples are drawn as the patterns grow, but never fewer than the first of these.
const RESAMPLES: (usize, usize) = (200, 1000);
const BUDGET: usize = 20_000_000;

pub(super) struct Scale {
    pub level: Level,
    pub values: Vec<f64>,
}

impl Scale {
    /// With pattern `i` occurring `weight(i)` times.
    pub fn alpha(&self, patterns: &[Pattern], weight: impl Fn(usize) -> f64) -> Option<f64> {
        let mut totals: Vec<(usize, f64)> =
            (0..self.values.len()).map(|label| (label, 0.0)).collect();
        for (index, pattern) in patterns.iter().enumerate() {
            pattern
                .counts
                .iter()
                .for_each(|&(label, count)| totals[label].1 += weight(index) * count);
        }
        // The ordinal distance between two labels is that between their middle ranks.
        let ranks = totals.iter().scan(0.0, |below, (_, count)| {
            Some(std::mem::replace(below, *below + count) + count / 2.0)
        });
        let positions = if self.level == Level::Ordinal { &ranks.collect() } else { &self.values };
        totals.retain(|&(_, count)| count > 0.0);

        let observed = patterns
            .iter()
            .enumerate()
            .map(|(index, pattern)| weight(index) * self.disagreement(&pattern.counts, positions));
        let alpha = 1.0 - observed.sum::<f64>() / self.disagreement(&totals, positions);
        (totals.len() > 1 && alpha.is_finite()).then_some(alpha)
    }

    /// The distances between all pairs of some labels, over one less than their number.
    fn disagreement(&self, counts: &[(usize, f64)], positions: &[f64]) -> f64 {
        let sum = |term: &dyn Fn(f64, f64) -> f64| {
            counts.iter().map(|&(label, count)| term(positions[label], count)).sum::<f64>()
        };
        let n = sum(&|_, count| count);
        let total = match self.level {
            Level::Nominal => n * n - sum(&|_, count| count * count),
            _ => {
                let mean = sum(&|x, count| x * count) / n;
                2.0 * n * sum(&|x, count| count * (x - mean).powi(2))
            }
        };
        total / (n - 1.0)
    }

    pub fn bootstrap(&self, patterns: &[Pattern], seed: u64) -> Option<(f64, f64)> {
        let n_items: f64 = patterns.iter().map(|pattern| pattern.n_items).sum();
        let n_resamples =
            (BUDGET / (patterns.len() + self.values.len())).clamp(RESAMPLES.0, RESAMPLES.1);
        let resamples = parallel::map(n_resamples, |index| {
            let mut weights: Vec<f64> = patterns.iter().map(|pattern| pattern.n_items).collect();
            random::multinomial(
                n_items as u64,
                &mut weights,
                &mut random::stream(seed, index as u64),
            );
            self.alpha(patterns, |index| weights[index])
        });
        let mut alphas: Vec<f64> = resamples.into_iter().flatten().collect();
        (n_items > 1.0 && !alphas.is_empty())
            .then(|| statistics::central_interval(&mut alphas, 0.95))
    }
}
