//! What the labels show before anything is fitted: who labelled what, and how much.

use std::ops::Range;

use super::Constants;
use super::gold::Gold;
use crate::Annotations;
use crate::fitting::dependence::Rules;
use crate::kernel::WorkerLabels;
use crate::numeric::{elementary, parallel, simplex, unrolled, vector, vectorized};

/// Its data has no external label, and no item without a label. A worker has one vote on an item,
/// unless their repeats or copies are evenly split there.
pub(super) struct Design {
    pub data: Annotations,
    pub rules: Rules,
    /// See [`Rules::share`].
    pub rule_share: f64,
    pub pairs: WorkerLabels,
    /// The count of each vote, if the labels are anonymous. They are then all one worker's, who is
    /// the whole crowd, so they are [uncrowded](Self::uncrowded_share).
    vote_counts: Vec<f64>,
    /// For each pair, its labels.
    pub pair_loads: Vec<f64>,
    /// For each pair, the worker's items on which that label wins the vote.
    pair_wins: Vec<f64>,
    pub workers: Vec<Workload>,
    /// For each class, the labels on the items that it wins.
    class_wins: Vec<f64>,
    pub gold: Gold,
    /// For each class, whether any label names it. On a scale, all count as named.
    pub is_named: Vec<bool>,
    median_labels: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Workload {
    pub n_labels: f64,
    /// The same, if a label is one n-th of an item that has n.
    n_items: f64,
    /// The same, if no item had more labels than the median one.
    pub n_uncrowded: f64,
}

/// One chunk's part of the [`Design`]'s fields of the same names.
struct Part {
    pair_loads: Vec<f64>,
    pair_wins: Vec<f64>,
    class_wins: Vec<f64>,
    workers: Vec<Workload>,
}

/// A vote, as the model reads it.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    pub worker: usize,
    pub label: usize,
    /// The labels that it stands for.
    pub count: f64,
}

impl Design {
    pub fn new(data: &Annotations, find_rules: fn(&Annotations) -> Rules) -> Self {
        let median_labels = || data.median_labels(|item| data.votes.n_labels_on(item)) as f64;
        let (pairs, (rules, median_labels)) =
            parallel::meanwhile(|| WorkerLabels::new(data), || (find_rules(data), median_labels()));
        let mut is_named = vec![data.is_ordinal(); data.n_classes()];
        pairs.iter().for_each(|(.., label)| is_named[label] = true);
        let mut design = Self {
            data: data.clone(),
            rule_share: rules.share(data),
            rules,
            vote_counts: Vec::new(),
            pair_loads: vec![0.0; pairs.len()],
            gold: Gold::new(data, &pairs),
            pair_wins: vec![0.0; pairs.len()],
            pairs,
            workers: vec![Workload::default(); data.n_workers()],
            is_named,
            class_wins: vec![0.0; data.n_classes()],
            median_labels,
        };
        if data.is_anonymous() {
            let of_item = |item| {
                let share = design.uncrowded_share(data.votes.n_labels_on(item) as f64);
                data.votes.counted(item).map(move |(.., count)| share * count)
            };
            design.vote_counts = (0..data.n_items()).flat_map(of_item).collect();
        }
        let count =
            |items| vectorized!(unrolled!(k = data.n_classes(), [2, 3, 4], design.count(items, k)));
        for part in data.votes.map_chunks(design.pairs.len(), count) {
            vector::add(&mut design.pair_loads, &part.pair_loads);
            vector::add(&mut design.pair_wins, &part.pair_wins);
            vector::add(&mut design.class_wins, &part.class_wins);
            for (total, own) in design.workers.iter_mut().zip(part.workers) {
                total.n_labels += own.n_labels;
                total.n_items += own.n_items;
                total.n_uncrowded += own.n_uncrowded;
            }
        }
        design
    }

    #[inline(always)]
    fn count(&self, items: Range<usize>, n_classes: usize) -> Part {
        let mut part = Part {
            pair_loads: vec![0.0; self.pairs.len()],
            pair_wins: vec![0.0; self.pairs.len()],
            class_wins: vec![0.0; self.class_wins.len()],
            workers: vec![Workload::default(); self.workers.len()],
        };
        let (mut shares, mut winners) = (vec![0.0; n_classes], vec![0; n_classes]);
        for item in items {
            let n_labels = self.n_labels(item);
            let of_item = n_labels.recip();
            let uncrowded = self.uncrowded_share(n_labels);
            for vote in self.votes(item) {
                part.pair_loads[self.pair(vote)] += vote.count;
                let workload = &mut part.workers[vote.worker];
                workload.n_labels += vote.count;
                workload.n_items += vote.count * of_item;
                workload.n_uncrowded += vote.count * uncrowded;
            }

            self.vote_shares(item, &mut shares);
            let winners = simplex::list_winners(&shares, &mut winners);
            let credit = (winners.len() as f64).recip();
            for &class in winners {
                part.class_wins[class] += credit * n_labels;
                for vote in self.votes(item) {
                    if let Some(pair) = self.pairs.find(vote.worker, class) {
                        part.pair_wins[pair] += credit * vote.count;
                    }
                }
            }
        }
        part
    }

    /// The labels that an item's [votes](Self::votes) stand for.
    #[inline(always)]
    pub fn n_labels(&self, item: usize) -> f64 {
        let span = self.data.votes.span(item);
        self.vote_counts.get(span.clone()).map_or(span.len() as f64, vector::sum)
    }

    /// What each of an item's labels counts as in anything that is learned about the whole crowd, so
    /// that one item with thousands cannot swamp the rest.
    #[inline(always)]
    pub fn uncrowded_share(&self, n_labels: f64) -> f64 {
        f64::min(self.median_labels / n_labels, 1.0)
    }

    #[inline(always)]
    pub fn votes(&self, item: usize) -> impl Iterator<Item = Vote> + Clone {
        let span = self.data.votes.span(item);
        let workers = &self.data.votes.workers[span.clone()];
        let labels = &self.data.votes.labels[span.clone()];
        let counts = self.vote_counts.get(span).unwrap_or_default();
        (0..labels.len()).map(
            #[inline(always)]
            move |at| Vote {
                worker: workers[at] as usize,
                label: labels[at] as usize,
                count: if at < counts.len() { counts[at] } else { 1.0 },
            },
        )
    }

    #[inline(always)]
    pub fn pair(&self, vote: Vote) -> usize {
        self.pairs.find(vote.worker, vote.label).expect("every vote has a pair")
    }

    /// Writes an item's gold class, or else each class's share of the vote.
    #[inline(always)]
    pub fn vote_shares(&self, item: usize, shares: &mut [f64]) {
        shares.fill(0.0);
        for vote in self.votes(item) {
            vector::add_at(shares, vote.label, vote.count * self.rules.vote_weights[vote.worker]);
        }
        simplex::normalize(shares);
        self.data.prior(item).impose(shares);
    }

    /// For each pair, a factor on the prior odds of its class.
    ///
    /// Items that are handed out in batches may be sorted by class. Without this, a worker who was
    /// shown one class would seem to guess it. An item's workers share one such correction.
    pub fn exposures(&self, constants: &Constants) -> Vec<f64> {
        let mut usual = vec![1.0; self.class_wins.len()];
        vector::add(&mut usual, &self.class_wins);
        simplex::normalize(&mut usual);
        let mut factors = vec![1.0; self.pairs.len()];
        for (worker, workload) in self.workers.iter().enumerate() {
            if self.rules.is_rule[worker] || constants.exposure_power == 0.0 {
                continue;
            }
            let power = constants.exposure_power * workload.n_items / workload.n_labels;
            for pair in self.pairs.of(worker) {
                let usual = usual[self.pairs.label(pair)];
                let own = (self.pair_wins[pair] + constants.exposure_prior * usual)
                    / (workload.n_labels + constants.exposure_prior);
                factors[pair] =
                    elementary::exp(power * (elementary::logit(own) - elementary::logit(usual)));
            }
        }
        factors
    }

    /// The classes that workers choose among, so that declaring others changes little.
    pub fn n_named(&self) -> f64 {
        self.is_named.iter().filter(|&&is_named| is_named).count().max(2) as f64
    }

    /// The number of equally busy workers that would be as varied as these. Counts come from a
    /// large crowd.
    pub fn effective_workers(&self) -> f64 {
        if self.data.is_anonymous() {
            return f64::INFINITY;
        }
        let loads = self.workers.iter().zip(&self.rules.vote_weights);
        let loads: Vec<f64> = loads.map(|(it, weight)| it.n_uncrowded * weight).collect();
        f64::max(
            vector::sum(&loads).powi(2) / (vector::dot(&loads, &loads) + f64::MIN_POSITIVE),
            1.0,
        )
    }
}
