//! Cohen's kappa, for each pair of workers.

use std::collections::BTreeMap;

use super::{Agreement, LEVEL, bootstrap};
use crate::fitting::dependence::pairs::fold;
use crate::numeric::normal;
use crate::{Annotations, Repeats, Result, WorkerId};

/// Two workers, on the items that both labelled.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pair {
    workers: [WorkerId; 2],
    n_items: usize,
    agreement: f64,
    kappa: Option<f64>,
    kappa_interval: Option<(f64, f64)>,
}

/// How often the two workers gave each two labels.
type Table = BTreeMap<[usize; 2], f64>;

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
    let meet = |table: &mut Table, labels: [usize; 2]| *table.entry(labels).or_default() += 1.0;
    let reach = normal::quantile((1.0 + LEVEL) / 2.0);
    let close = |pairs: &mut Vec<Pair>, workers: [usize; 2], table: Table| {
        let n_items = table.values().sum::<f64>() as usize;
        if n_items >= min_items {
            let margins = Margins::of(&table);
            let kappa = margins.kappa();
            pairs.push(Pair {
                workers: workers.map(|worker| WorkerId(worker as u32)),
                n_items,
                agreement: margins.agreement,
                kappa,
                kappa_interval: kappa.and_then(|kappa| interval(table, kappa, reach)),
            });
        }
    };
    let mut pairs = fold(&data, meet, close).concat();
    pairs.sort_by_key(|pair| pair.workers);
    Ok(pairs)
}

struct Margins {
    n_items: f64,
    /// Each label's share of the first worker's labels, and of the second's.
    shares: BTreeMap<usize, [f64; 2]>,
    agreement: f64,
    chance: f64,
}

impl Margins {
    fn of(table: &Table) -> Self {
        let (n_items, mut shares) = (table.values().sum::<f64>(), BTreeMap::<_, [f64; 2]>::new());
        for (labels, count) in table {
            (0..2)
                .for_each(|side| shares.entry(labels[side]).or_default()[side] += count / n_items);
        }
        let n_agreed: f64 = table.iter().map(|([a, b], count)| f64::from(a == b) * count).sum();
        let chance = shares.values().map(|[first, second]| first * second).sum();
        Self { n_items, shares, agreement: n_agreed / n_items, chance }
    }

    fn kappa(&self) -> Option<f64> {
        super::kappa(self.agreement, self.chance)
    }
}

/// `reach` standard errors (Fleiss, Cohen and Everitt 1969) to each side, after adding four imagined
/// items as Agresti and Coull do for a share. Pairs can be too many to resample.
fn interval(mut table: Table, estimate: f64, reach: f64) -> Option<(f64, f64)> {
    for (labels, weight) in bootstrap::imagined(table.keys().flatten().copied().collect()) {
        *table.entry(labels).or_default() += 2.0 * weight;
    }
    let margins @ Margins { n_items, chance, .. } = &Margins::of(&table);
    let kappa = margins.kappa()?;
    let moment = |power: i32| {
        let influence = |&[a, b]: &[usize; 2]| {
            f64::from(a == b) - (1.0 - kappa) * (margins.shares[&a][1] + margins.shares[&b][0])
        };
        table
            .iter()
            .map(|(labels, count)| count / n_items * influence(labels).powi(power))
            .sum::<f64>()
    };
    let error =
        reach * ((moment(2) - moment(1).powi(2)).max(0.0) / n_items).sqrt() / (1.0 - chance);
    Some(((kappa - error).min(estimate).max(-1.0), (kappa + error).max(estimate).min(1.0)))
}

/// The mean, weighted by the items that each pair shares, and its interval. For several pairs that
/// reaches as far to each side as the one of Fleiss's kappa, which rests on the same comparisons.
pub(crate) fn mean_kappa(pairs: &[Pair], found: &Agreement) -> Option<(f64, Option<(f64, f64)>)> {
    if let [only] = pairs {
        return Some((only.kappa?, only.kappa_interval));
    }
    let defined = pairs.iter().filter_map(|pair| Some((pair.kappa?, pair.n_items as f64)));
    let n_items: f64 = defined.clone().map(|(_, n_items)| n_items).sum();
    let mean = (n_items > 0.0)
        .then(|| defined.map(|(kappa, n_items)| kappa * n_items).sum::<f64>() / n_items)?;
    let around = |(fleiss, (lower, upper)): (f64, (f64, f64))| {
        ((mean + lower - fleiss).max(-1.0), (mean + upper - fleiss).min(1.0))
    };
    Some((mean, found.fleiss_kappa().zip(found.fleiss_kappa_interval()).map(around)))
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

    /// A 95% interval for [`kappa`](Self::kappa).
    pub fn kappa_interval(&self) -> Option<(f64, f64)> {
        self.kappa_interval
    }
}
