//! Cohen's kappa, for each pair of workers.

use rand::RngExt;

use super::{LEVEL, bootstrap};
use crate::data::votes::Votes;
use crate::fitting::dependence::pairs::{self, PAIR_BUDGET};
use crate::numeric::{memory, normal, random};
use crate::{Annotations, Repeats, Result, WorkerId, text};

/// The mean is exact while a label meets no more than this many others, on average.
const EXACT_MEETINGS: f64 = 64.0;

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

/// Every pair of workers who share at least `min_items`, in order. Of a worker's repeated labels,
/// the first counts.
///
/// # Errors
/// If the data has no labels or does not say who gave them, or the pairs do not fit in memory.
pub fn pairs(data: &Annotations, min_items: usize) -> Result<Vec<Pair>> {
    data.require_workers("comparing workers")?;
    let data = first_labels(data);
    let n_workers = data.n_workers() as f64;
    let least = if data.votes.is_folded() { 1 } else { min_items.max(1) };
    let most = f64::min(pairs::count(&data) / least as f64, n_workers.powi(2) / 2.0);
    memory::check(
        3.0 * most * (size_of::<Pair>() / size_of::<f64>()) as f64,
        || format!("listing the pairs of {}", text::grouped_count(data.n_workers(), "worker")),
        || "raise `min_items`".to_owned(),
    )?;
    let reach = normal::quantile((1.0 + LEVEL) / 2.0);
    let take = |pairs: &mut Vec<Pair>, workers: [usize; 2], table: &mut Table<'_>| {
        let found = table.margins(&[]);
        pairs.push(Pair {
            workers: workers.map(|worker| WorkerId(worker as u32)),
            n_items: found.n_items as usize,
            agreement: found.agreement,
            kappa: found.kappa(),
            kappa_interval: found.kappa().and_then(|kappa| table.interval(kappa, reach)),
        });
    };
    let mut pairs = for_each_pair(&data, min_items, take).concat();
    pairs.sort_unstable_by_key(|pair| pair.workers);
    Ok(pairs)
}

/// Kappa over all pairs, each weighted by the items that it shares.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Mean {
    pub kappa: Option<f64>,
    pub interval: Option<(f64, f64)>,
    pub min_items: usize,
    /// `None` if only some were compared.
    pub n_pairs: Option<usize>,
}

impl Mean {
    /// Where all pairs would cost the square of the workers, those are dealt into groups at random,
    /// and compared within each. Every worker still counts, and every pair has the same chance.
    pub fn of(data: &Annotations, min_items: usize, seed: u64) -> Self {
        let mut data = first_labels(data);
        let budget = PAIR_BUDGET.max(EXACT_MEETINGS / 2.0 * data.n_labels() as f64);
        let loads = data.worker_loads();
        if loads.iter().any(|&load| load < min_items) {
            data = data.filtered(|vote| loads[data.votes.workers[vote] as usize] >= min_items);
        }
        let n_groups = (pairs::count(&data) / budget).ceil() as u32;
        if n_groups > 1 {
            // A sample can be smaller than what is worth an exact answer.
            data = within_groups(&data, (pairs::count(&data) / PAIR_BUDGET).ceil() as u32, seed);
        }
        #[derive(Default)]
        struct Sums {
            n_pairs: usize,
            weighted_kappa: f64,
            weight: f64,
        }
        let take = |sums: &mut Sums, _, table: &mut Table<'_>| {
            let found = table.margins(&[]);
            sums.n_pairs += 1;
            if let Some(kappa) = found.kappa() {
                sums.weighted_kappa += kappa * found.n_items;
                sums.weight += found.n_items;
            }
        };
        let batches = for_each_pair(&data, min_items, take);
        let sum: f64 = batches.iter().map(|sums| sums.weighted_kappa).sum();
        let weight: f64 = batches.iter().map(|sums| sums.weight).sum();
        let n_pairs = (n_groups <= 1).then(|| batches.iter().map(|sums| sums.n_pairs).sum());
        Self { kappa: (weight > 0.0).then(|| sum / weight), interval: None, min_items, n_pairs }
    }
}

fn first_labels(data: &Annotations) -> Annotations {
    let mut data = data.without_external();
    if data.n_repeats() > 0 {
        let n_workers = data.n_workers();
        std::sync::Arc::make_mut(&mut data.votes).settle_repeats(n_workers, Repeats::First);
    }
    data
}

/// Splits each item into one for each group of workers.
fn within_groups(data: &Annotations, n_groups: u32, seed: u64) -> Annotations {
    let stream = &mut random::stream(seed, u64::MAX);
    let groups: Vec<u32> =
        (0..data.n_workers()).map(|_| stream.random_range(0..n_groups)).collect();
    let mut lengths = Vec::new();
    let mut workers = Vec::new();
    let mut labels = Vec::new();
    let mut votes = Vec::new();
    let mut copies = Vec::new();
    for item in 0..data.n_items() {
        votes.clear();
        votes.extend(data.votes.of(item).map(|(who, what)| [groups[who], who as u32, what as u32]));
        votes.sort_unstable_by_key(|&[group, ..]| group);
        for together in votes.chunk_by(|a, b| a[0] == b[0]).filter(|votes| votes.len() > 1) {
            lengths.push(together.len() as u32);
            copies.push(data.votes.copies(item));
            workers.extend(together.iter().map(|vote| vote[1]));
            labels.extend(together.iter().map(|vote| vote[2]));
        }
    }
    data.with_votes(Votes::from_lengths(lengths, workers, labels).with_copies(copies))
}

/// Hands `take` each pair who share at least `min_items`, and returns what each batch has made of its own.
fn for_each_pair<T: Default + Send>(
    data: &Annotations,
    min_items: usize,
    take: impl Fn(&mut T, [usize; 2], &mut Table<'_>) + Sync,
) -> Vec<T> {
    let close = |(result, uses): &mut (T, Vec<[f64; 2]>), workers, labels: &mut Vec<SharedItem>| {
        if labels.len() >= min_items
            || labels.iter().map(|&(_, n)| n as usize).sum::<usize>() >= min_items
        {
            uses.resize(data.n_classes(), [0.0; 2]);
            take(result, workers, &mut Table { labels, uses });
        }
        labels.clear();
    };
    pairs::fold(data, Vec::push, close).into_iter().map(|(result, _)| result).collect()
}

/// Two workers' labels on one item, and its copies.
type SharedItem = ([u32; 2], u32);

/// All that two workers share.
struct Table<'a> {
    labels: &'a [SharedItem],
    /// Scratch, zero between calls: how often each of the two gave each label.
    uses: &'a mut [[f64; 2]],
}

/// Two labels, and how many items have them.
type Cell = ([usize; 2], f64);

struct Margins {
    n_items: f64,
    agreement: f64,
    chance: f64,
}

impl Margins {
    fn kappa(&self) -> Option<f64> {
        super::kappa(self.agreement, self.chance)
    }
}

impl<'a> Table<'a> {
    fn cells<'c>(&self, more: &'c [Cell]) -> impl Iterator<Item = Cell> + Clone + use<'a, 'c> {
        let seen =
            self.labels.iter().map(|&(labels, n)| (labels.map(|label| label as usize), n.into()));
        seen.chain(more.iter().copied())
    }

    /// Calls `work` while `uses` holds the counts of these cells.
    fn with_uses<T>(&mut self, more: &[Cell], work: impl FnOnce(&Self) -> T) -> T {
        // `for_each` and `fold` run a chain as two plain loops, where `for` would test it at each cell.
        self.cells(more).for_each(|([a, b], count)| {
            self.uses[a][0] += count;
            self.uses[b][1] += count;
        });
        let result = work(self);
        // Clearing goes by the classes or by the cells, whichever are fewer.
        if self.uses.len() <= self.labels.len() {
            self.uses.fill([0.0; 2]);
        } else {
            self.cells(more).for_each(|([a, b], _)| {
                self.uses[a][0] = 0.0;
                self.uses[b][1] = 0.0;
            });
        }
        result
    }

    fn margins(&mut self, more: &[Cell]) -> Margins {
        let [n_items, n_agreed, n_by_chance] = self.with_uses(more, |table| {
            table.cells(more).fold([0.0; 3], |[n, agreed, by_chance], ([a, b], count)| {
                [
                    n + count,
                    agreed + f64::from(a == b) * count,
                    by_chance + count * table.uses[a][1],
                ]
            })
        });
        Margins { n_items, agreement: n_agreed / n_items, chance: n_by_chance / n_items / n_items }
    }

    /// `reach` standard errors (Fleiss, Cohen and Everitt 1969) to each side, after adding four
    /// imagined items as Agresti and Coull do for a share. Pairs can be too many to resample.
    fn interval(&mut self, estimate: f64, reach: f64) -> Option<(f64, f64)> {
        let used = self.cells(&[]).flat_map(|(labels, _)| labels);
        let mut more = bootstrap::imagined(used);
        for (_, weight) in &mut more {
            *weight *= 2.0;
        }
        let margins @ Margins { n_items, chance, .. } = self.margins(&more);
        let kappa = margins.kappa()?;
        let [mean, square] = self.with_uses(&more, |table| {
            table.cells(&more).fold([0.0; 2], |[mean, square], ([a, b], count)| {
                let by_chance = (table.uses[a][1] + table.uses[b][0]) / n_items;
                let influence = f64::from(a == b) - (1.0 - kappa) * by_chance;
                [
                    mean + count / n_items * influence,
                    square + count / n_items * influence * influence,
                ]
            })
        });
        let error = reach * ((square - mean * mean).max(0.0) / n_items).sqrt() / (1.0 - chance);
        Some(((kappa - error).min(estimate).max(-1.0), (kappa + error).max(estimate).min(1.0)))
    }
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
