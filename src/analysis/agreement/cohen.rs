//! Cohen's kappa, for each pair of workers.

use std::collections::BTreeMap;

use crate::fitting::dependence::pairs::fold;
use crate::{Annotations, Repeats, Result, WorkerId};

/// Two workers, on the items that both labelled.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pair {
    workers: [WorkerId; 2],
    n_items: usize,
    agreement: f64,
    kappa: Option<f64>,
}

/// Every pair of workers who share at least `min_items`, in order. Of a worker's repeated labels,
/// the first counts.
///
/// # Errors
/// If the data has no labels, or does not say who gave them.
pub fn pairs(data: &Annotations, min_items: usize) -> Result<Vec<Pair>> {
    data.require_workers("comparing workers")?;
    let mut data = data.without_external();
    if data.n_repeats() > 0 {
        let n_workers = data.n_workers();
        std::sync::Arc::make_mut(&mut data.votes).settle_repeats(n_workers, Repeats::First);
    }
    // For each label: how often the first worker gave it, the second, and both.
    let meet = |counts: &mut BTreeMap<usize, [f64; 3]>, [a, b]: [usize; 2]| {
        counts.entry(a).or_default()[0] += 1.0;
        let second = counts.entry(b).or_default();
        second[1] += 1.0;
        second[2] += f64::from(a == b);
    };
    let close = |pairs: &mut Vec<Pair>, workers: [usize; 2], counts: BTreeMap<usize, [f64; 3]>| {
        let sum = |term: fn(&[f64; 3]) -> f64| counts.values().map(term).sum::<f64>();
        let n = sum(|count| count[0]);
        if n >= min_items as f64 {
            let (agreement, chance) =
                (sum(|count| count[2]) / n, sum(|count| count[0] * count[1]) / (n * n));
            let workers = workers.map(|worker| WorkerId(worker as u32));
            pairs.push(Pair {
                workers,
                n_items: n as usize,
                agreement,
                kappa: super::kappa(agreement, chance),
            });
        }
    };
    let mut pairs = fold(&data, meet, close).concat();
    pairs.sort_by_key(|pair| pair.workers);
    Ok(pairs)
}

/// Weighted by the items that each pair shares.
pub(crate) fn mean_kappa(pairs: &[Pair]) -> Option<f64> {
    let defined = pairs.iter().filter_map(|pair| Some((pair.kappa?, pair.n_items as f64)));
    let n_items: f64 = defined.clone().map(|(_, n_items)| n_items).sum();
    (n_items > 0.0).then(|| defined.map(|(kappa, n_items)| kappa * n_items).sum::<f64>() / n_items)
}

impl Pair {
    /// The two workers.
    pub fn workers(&self) -> [WorkerId; 2] {
        self.workers
    }

    /// How many items both labelled.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// The share of those on which they agree.
    pub fn agreement(&self) -> f64 {
        self.agreement
    }

    /// Cohen's kappa; `None` if both only ever gave the same one label.
    pub fn kappa(&self) -> Option<f64> {
        self.kappa
    }
}
