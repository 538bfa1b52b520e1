//! Every statistic of some weighted patterns. Most are one less the ratio of observed to expected
//! disagreement.

use super::patterns::{Counts, Pattern};
use super::{Level, kappa};

/// An alpha this small is zero by exact arithmetic.
const ROUNDING: f64 = 1e-14;

/// The statistics, or something about each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Statistics<T> {
    pub alpha: Option<T>,
    pub pairwise: Option<T>,
    pub unanimous: Option<T>,
    pub fleiss_kappa: Option<T>,
    pub weighted_kappa: Option<T>,
    pub gwet_ac1: Option<T>,
}

/// How far apart the labels are.
pub(super) struct Scale {
    pub level: Level,
    /// Each class's value at the interval level, and its rank otherwise.
    pub positions: Vec<f64>,
    /// Whether there are just two workers, who then each have their own shares of the labels.
    pub is_pair: bool,
}

/// A nominal distance, or the square of that between positions.
#[derive(Clone, Copy)]
struct Distance<'a>(Option<&'a [f64]>);

impl Distance<'_> {
    /// Summed over all ordered pairs of some labels.
    fn within(self, counts: &[(usize, f64)]) -> f64 {
        let sum = |term: &dyn Fn(usize, f64) -> f64| {
            counts.iter().map(|&(label, count)| term(label, count)).sum::<f64>()
        };
        let n = sum(&|_, count| count);
        match self.0 {
            _ if counts.len() < 2 => 0.0,
            None => n * n - sum(&|_, count| count * count),
            Some(positions) => {
                let mean = sum(&|label, count| positions[label] * count) / n;
                2.0 * n * sum(&|label, count| count * (positions[label] - mean).powi(2))
            }
        }
    }

    /// Averaged over the pairs of different workers on an item.
    fn between_workers(self, pattern: &Pattern) -> f64 {
        let own: f64 =
            pattern.by_worker.iter().map(|(_, own_counts)| self.within(own_counts)).sum();
        (self.within(&pattern.counts) - own) / (pattern.n_workers * (pattern.n_workers - 1.0))
    }
}

impl Scale {
    pub fn statistics<'p>(
        &self,
        weighted: impl Iterator<Item = (&'p Pattern, f64)> + Clone,
    ) -> Statistics<f64> {
        let compared = weighted.clone().filter(|(pattern, _)| pattern.n_workers > 1.0);
        let n_items: f64 = compared.clone().map(|(_, weight)| weight).sum();
        if n_items == 0.0 {
            return Statistics::default();
        }
        let mean = |of: &dyn Fn(&Pattern) -> f64| {
            compared.clone().map(|(pattern, weight)| weight * of(pattern)).sum::<f64>() / n_items
        };
        let by_item =
            |(pattern, weight): (&'p Pattern, f64)| (&pattern.counts, weight / pattern.n_workers);
        let shares = self.shares(compared.clone().map(by_item));
        let nominal = Distance(None);
        let pairwise = 1.0 - mean(&|pattern| nominal.between_workers(pattern));

        let labels =
            self.shares(compared.clone().map(|(pattern, weight)| (&pattern.counts, weight)));
        let middle_ranks = self.middle_ranks(&labels);
        let distance = Distance(match self.level {
            Level::Nominal => None,
            Level::Ordinal => Some(&middle_ranks),
            Level::Interval => Some(&self.positions),
        });
        let per_item = mean(&|pattern| pattern.n_workers);
        let observed =
            mean(&|pattern| pattern.n_workers * distance.between_workers(pattern)) / per_item;
        let n_labels = n_items * per_item;
        let alpha = 1.0 - observed * (n_labels - 1.0) / (n_labels * distance.within(&labels));

        let weighted_kappa = if self.level == Level::Nominal {
            None
        } else {
            let squared = Distance(Some(&self.positions));
            let mut expected = squared.within(&shares);
            if self.is_pair {
                let own = |worker: usize| {
                    let by_worker = compared
                        .clone()
                        .map(|(pattern, weight)| (&pattern.by_worker[worker].1, weight));
                    squared.within(&self.shares(by_worker))
                };
                expected = 2.0 * expected - (own(0) + own(1)) / 2.0;
            }
            Some(1.0 - mean(&|pattern| squared.between_workers(pattern)) / expected)
        };
        // Gwet's shares also count the items with one label.
        let gwet_chance =
            nominal.within(&self.shares(weighted.map(by_item))) / (self.positions.len() - 1) as f64;
        Statistics {
            alpha: alpha.is_finite().then_some(if alpha.abs() < ROUNDING { 0.0 } else { alpha }),
            pairwise: Some(pairwise),
            unanimous: Some(mean(&|pattern| f64::from(pattern.counts.len() == 1))),
            fleiss_kappa: kappa(pairwise, 1.0 - nominal.within(&shares)),
            weighted_kappa: weighted_kappa.filter(|kappa| kappa.is_finite()),
            gwet_ac1: kappa(pairwise, gwet_chance),
        }
    }

    /// The share of each label that occurs, in a weighted sum of counts.
    fn shares<'c>(&self, parts: impl Iterator<Item = (&'c Counts, f64)>) -> Counts {
        let mut totals = vec![0.0; self.positions.len()];
        for (counts, weight) in parts {
            for &(label, count) in counts {
                totals[label] += weight * count;
            }
        }
        let sum: f64 = totals.iter().sum();
        totals
            .into_iter()
            .map(|total| total / sum)
            .enumerate()
            .filter(|&(_, share)| share > 0.0)
            .collect()
    }

    /// Krippendorff's ordinal distance between two labels is that between their middle ranks.
    fn middle_ranks(&self, shares: &[(usize, f64)]) -> Vec<f64> {
        let mut ranks = vec![0.0; self.positions.len()];
        let mut below = 0.0;
        for &(label, share) in shares {
            ranks[label] = below + share / 2.0;
            below += share;
        }
        ranks
    }
}
