//! Intervals by the Bayesian bootstrap (Rubin 1981), with Jeffreys-like imagined items.
//!
//! A plain bootstrap never sees what a small sample lacks, so that 20 matches give it an interval of
//! no width. One imagined item on which all agree, and one on which they split, mend that.

use std::collections::BTreeSet;

use rand_distr::{Distribution, Gamma};

use super::LEVEL;
use super::patterns::Pattern;
use super::statistics::{Scale, Statistics};
use crate::numeric::{parallel, random, statistics};

/// Fewer resamples are drawn as the patterns grow, but never fewer than the first of these.
const RESAMPLES: (usize, usize) = (200, 1000);
const BUDGET: usize = 5_000_000;

pub(super) fn intervals(
    scale: &Scale,
    mut patterns: Vec<Pattern>,
    found: &Statistics<f64>,
    seed: u64,
) -> Statistics<(f64, f64)> {
    let compared = patterns.iter().filter(|pattern| pattern.n_workers > 1.0);
    let n_items: f64 = compared.clone().map(|pattern| pattern.n_items).sum();
    if n_items < 2.0 || scale.positions.len() < 2 {
        return Statistics::default();
    }
    let n_labels: f64 = compared.clone().map(|pattern| pattern.n_items * pattern.n_workers).sum();
    let labels = compared.flat_map(|pattern| &pattern.counts).map(|&(label, _)| label).collect();
    for (labels, weight) in imagined(labels) {
        patterns.push(Pattern::imagined(
            labels,
            (n_labels / n_items).round() as usize,
            scale.is_pair,
            weight,
        ));
    }

    let gammas: Vec<_> =
        patterns.iter().flat_map(|pattern| Gamma::new(pattern.n_items, 1.0)).collect();
    let n_resamples =
        (BUDGET / (patterns.len() + scale.positions.len())).clamp(RESAMPLES.0, RESAMPLES.1);
    let resamples = parallel::map(n_resamples, |index| {
        let stream = &mut random::stream(seed, index as u64);
        let weights: Vec<f64> = gammas.iter().map(|gamma| gamma.sample(stream)).collect();
        scale.statistics(patterns.iter().zip(weights.iter().copied()))
    });
    let interval = |of: fn(&Statistics<f64>) -> Option<f64>| {
        let (estimate, mut values) = (of(found)?, Vec::from_iter(resamples.iter().filter_map(of)));
        let (lower, upper) =
            (!values.is_empty()).then(|| statistics::central_interval(&mut values, LEVEL))?;
        Some((lower.min(estimate), upper.max(estimate)))
    };
    Statistics {
        alpha: interval(|it| it.alpha),
        pairwise: interval(|it| it.pairwise),
        unanimous: interval(|it| it.unanimous),
        fleiss_kappa: interval(|it| it.fleiss_kappa),
        weighted_kappa: interval(|it| it.weighted_kappa),
        gwet_ac1: interval(|it| it.gwet_ac1),
    }
}

/// Weighted pairs of labels: one item's worth that match, and one's worth of neighbours.
pub(super) fn imagined(mut labels: BTreeSet<usize>) -> Vec<([usize; 2], f64)> {
    if labels.len() < 2 {
        labels.insert(usize::from(labels.contains(&0)));
    }
    let (labels, n) = (Vec::from_iter(labels.iter().copied()), labels.len() as f64);
    let matching = labels.iter().map(|&label| ([label; 2], n.recip()));
    let neighbours = labels.windows(2).flat_map(|pair| [[pair[0], pair[1]], [pair[1], pair[0]]]);
    matching.chain(neighbours.map(|pair| (pair, 0.5 / (n - 1.0)))).collect()
}
