//! Intervals by the Bayesian bootstrap (Rubin 1981), with Jeffreys-like imagined items.
//!
//! A plain bootstrap never sees what a small sample lacks, so that 20 matches give it an interval of
//! no width. One imagined item on which all agree, and one on which they split, mend that.

use rand_distr::{Distribution, Gamma};

use super::LEVEL;
use super::patterns::Pattern;
use super::statistics::{Scale, Statistics};
use crate::numeric::{parallel, random, statistics};
use crate::{Monitor, Result};

/// Fewer resamples are drawn as the patterns grow.
const MIN_RESAMPLES: usize = 200;
const MAX_RESAMPLES: usize = 1000;
const BUDGET: usize = 1_000_000;
/// Past this many patterns a sample of as many items is resampled, and its spread scaled down to
/// that of all (Bickel, Götze and van Zwet 1997).
const MAX_PATTERNS: usize = 4000;

pub(super) fn intervals(
    scale: &Scale,
    mut patterns: Vec<Pattern>,
    found: &Statistics<f64>,
    seed: u64,
    monitor: Monitor<'_>,
) -> Result<Statistics<(f64, f64)>> {
    let compared = patterns.iter().filter(|pattern| pattern.n_workers > 1.0);
    let n_items: f64 = compared.clone().map(|pattern| pattern.n_items).sum();
    if n_items < 2.0 || scale.positions.len() < 2 {
        return Ok(Statistics::default());
    }
    let n_labels: f64 = compared.clone().map(|pattern| pattern.n_items * pattern.n_workers).sum();
    let more = imagined(compared.flat_map(|pattern| &pattern.counts).map(|&(label, _)| label));
    let mut share = 1.0;
    if patterns.len() > MAX_PATTERNS {
        share = f64::min(MAX_PATTERNS as f64 / n_items, 1.0);
        // The streams before this one are the resamples'.
        let stream = &mut random::stream(seed, MAX_RESAMPLES as u64);
        patterns.retain_mut(|pattern| {
            pattern.n_items = random::binomial(pattern.n_items as u64, share, stream) as f64;
            pattern.n_items > 0.0
        });
    }
    let center = scale.statistics(patterns.iter().map(|pattern| (pattern, pattern.n_items)));
    for (labels, weight) in more {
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
        (BUDGET / (patterns.len() + scale.positions.len())).clamp(MIN_RESAMPLES, MAX_RESAMPLES);
    let steps = monitor.counter("resampling", n_resamples);
    let resamples = parallel::map(n_resamples, |index| {
        steps.step()?;
        let stream = &mut random::stream(seed, index as u64);
        let weights: Vec<f64> = gammas.iter().map(|gamma| gamma.sample(stream)).collect();
        Ok(scale.statistics(patterns.iter().zip(weights.iter().copied())))
    });
    let resamples = resamples.into_iter().collect::<Result<Vec<_>>>()?;
    let interval = |of: fn(&Statistics<f64>) -> Option<f64>| {
        let estimate = of(found)?;
        let mut values = Vec::from_iter(resamples.iter().filter_map(of));
        if values.is_empty() {
            return None;
        }
        let (lower, upper) = statistics::central_interval(&mut values, LEVEL);
        let center = of(&center)?;
        let scaled = |end: f64| {
            if share < 1.0 { (estimate + share.sqrt() * (end - center)).min(1.0) } else { end }
        };
        Some((scaled(lower).min(estimate), scaled(upper).max(estimate)))
    };
    let of_share = |(lower, upper): (f64, f64)| (lower.max(0.0), upper);
    Ok(Statistics {
        alpha: interval(|it| it.alpha),
        pairwise: interval(|it| it.pairwise).map(of_share),
        unanimous: interval(|it| it.unanimous).map(of_share),
        fleiss_kappa: interval(|it| it.fleiss_kappa),
        weighted_kappa: interval(|it| it.weighted_kappa),
        gwet_ac1: interval(|it| it.gwet_ac1),
    })
}

/// Weighted pairs of labels: one item's worth that match, and one's worth of neighbours.
pub(super) fn imagined(used: impl Iterator<Item = usize>) -> Vec<([usize; 2], f64)> {
    let mut labels = Vec::new();
    for label in used {
        if let Err(place) = labels.binary_search(&label) {
            labels.insert(place, label);
        }
    }
    match labels[..] {
        [0] => labels.push(1),
        [_] => labels.insert(0, 0),
        _ => {}
    }
    let n = labels.len() as f64;
    let matching = labels.iter().map(|&label| ([label; 2], n.recip()));
    let neighbours = labels.windows(2).flat_map(|pair| [[pair[0], pair[1]], [pair[1], pair[0]]]);
    matching.chain(neighbours.map(|pair| (pair, 0.5 / (n - 1.0)))).collect()
}
