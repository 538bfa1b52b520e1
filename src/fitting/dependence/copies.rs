//! Finds workers who copy each other.
//!
//! Agreeing is not enough, since good workers agree. Copies also share their errors, and only the
//! [workers outside the group](super::outsiders) can show those. In doubt, workers are not copies.

use super::{Rules, outsiders, pairs};
use crate::data::merging::Split;
use crate::fit::Dependence;
use crate::numeric::parallel;
use crate::numeric::statistics::binomial_surprise;
use crate::numeric::union_find::UnionFind;
use crate::{Annotations, Warning, WarningKind, WorkerId, text};

/// Groups are formed at each of these, so that copies are not lost in a larger group that merely agrees.
const AGREEMENTS: [f64; 4] = [1.0, 0.99, 0.95, LEAST_AGREEMENT];
const LEAST_AGREEMENT: f64 = 0.85;
const MIN_SHARED_ITEMS: u32 = 8;

pub(crate) struct Copies {
    /// For each worker, the one that they count as: themselves, or the first of their group.
    pub originals: Vec<usize>,
    /// The pairs that hold the groups together.
    pub evidence: Vec<PairAgreement>,
}

/// How two workers compare on the items that they share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairAgreement {
    pub workers: [usize; 2],
    pub n_shared: usize,
    pub n_same: usize,
}

impl PairAgreement {
    fn n_different(&self) -> f64 {
        (self.n_shared - self.n_same) as f64
    }

    fn agreement(&self) -> f64 {
        self.n_same as f64 / self.n_shared as f64
    }
}

impl Copies {
    pub fn none(data: &Annotations) -> Self {
        Self { originals: (0..data.n_workers()).collect(), evidence: Vec::new() }
    }

    pub fn find(data: &Annotations) -> Self {
        let mut copies = Self::none(data);
        if data.is_anonymous() {
            return copies;
        }
        let mut sample =
            pairs::affordable(&data.without_external(), MIN_SHARED_ITEMS).without_confidence();
        if sample.n_repeats() > 0 {
            sample = as_one_worker(&sample, &copies.originals);
        }
        let mut suspects = suspects(&sample);
        if suspects.is_empty() {
            return copies;
        }
        // Two constant workers agree without copying, and neither can show anyone to be wrong.
        let Rules { is_rule, .. } = Rules::find(&sample);
        suspects.retain(|pair| !pair.workers.iter().any(|&worker| is_rule[worker]));

        let mut ends = AGREEMENTS
            .map(|least| suspects.partition_point(|pair| pair.agreement() >= least))
            .to_vec();
        ends.dedup();
        ends.retain(|&end| end > 0);
        let at_level = |level: usize| confirmed(&sample, &suspects[..ends[level]], &is_rule);
        copies.evidence = parallel::map(ends.len(), at_level).concat();
        copies.originals = components(data.n_workers(), &copies.evidence);
        copies
    }

    pub fn warning(&self, data: &Annotations) -> Option<Warning> {
        let names = |group: Vec<WorkerId>| {
            format!("({})", text::list(group.into_iter().map(|worker| &data.workers()[worker])))
        };
        if self.evidence.is_empty() {
            return None;
        }
        let message = format!(
            "some workers are copies of each other, with even the same mistakes, so each such group counts as one worker: {}",
            text::abridge(Dependence::groups(&self.originals).into_iter().map(names))
        );
        Some(Warning::new(WarningKind::Copies, message))
    }
}

/// Each group's commonest label on each item. An even split has none, or even exact copies would disagree.
fn as_one_worker(data: &Annotations, groups: &[usize]) -> Annotations {
    data.with_votes(data.votes.merge(groups, Split::Drop))
}

/// The pairs of those groups that disagree too seldom for how often they are shown to be wrong.
fn confirmed(data: &Annotations, pairs: &[PairAgreement], is_rule: &[bool]) -> Vec<PairAgreement> {
    // Every suspect group counts once, so that copies elsewhere cannot outvote a good one.
    let groups = components(data.n_workers(), pairs);
    let group_of = |pair: &PairAgreement| groups[pair.workers[0]];
    let mut pairs = pairs.to_vec();
    pairs.sort_by_key(group_of);
    let mut suspects = Vec::from_iter(pairs.chunk_by(|a, b| group_of(a) == group_of(b)));
    suspects.retain(|pairs| disagreement(pairs) <= outsiders::most_tolerated(data.n_classes()));
    if suspects.is_empty() {
        return Vec::new();
    }
    let merged = as_one_worker(data, &groups);
    let votes = merged.votes.by_worker(data.n_workers());
    let confirm = |pairs: &[PairAgreement]| {
        let group = group_of(&pairs[0]);
        let is_outsider = |worker: usize| worker != group && !is_rule[worker];
        let tolerated = outsiders::tolerated_disagreement(&merged, &votes[group], is_outsider)
            .filter(|&tolerated| disagreement(pairs) <= tolerated)?;
        // Many exact copies must not carry a good worker who merely agrees with them.
        let is_within_noise = |pair: &PairAgreement| {
            let allowance = tolerated * pair.n_shared as f64;
            pair.n_different() <= allowance + 2.0 * allowance.sqrt()
        };
        Some(Vec::from_iter(pairs.iter().copied().filter(is_within_noise)))
    };
    parallel::map(suspects.len(), |at| confirm(suspects[at]).unwrap_or_default()).concat()
}

/// The share of their items on which these pairs differ. A few items may show no disagreement by chance, so each pair
/// has half of one added.
fn disagreement(pairs: &[PairAgreement]) -> f64 {
    let n_different: f64 = pairs.iter().map(|pair| pair.n_different() + 0.5).sum();
    n_different / pairs.iter().map(|pair| pair.n_shared as f64).sum::<f64>()
}

/// The pairs that agree too often for typical workers, likest first.
fn suspects(data: &Annotations) -> Vec<PairAgreement> {
    #[derive(Default)]
    struct Batch {
        close: Vec<PairAgreement>,
        n_pairs: usize,
        n_shared: f64,
        n_same: f64,
    }
    let loads = data.worker_loads();
    let meet = |[shared, same]: &mut [u32; 2], ([a, b], n): ([u32; 2], u32)| {
        *shared += n;
        *same += n * u32::from(a == b);
    };
    let close = |batch: &mut Batch, workers @ [a, b]: [usize; 2], total: &mut [u32; 2]| {
        let [shared, same] = std::mem::take(total);
        batch.n_shared += f64::from(shared);
        batch.n_same += f64::from(same);
        if shared >= MIN_SHARED_ITEMS {
            batch.n_pairs += 1;
            if 2 * shared as usize >= loads[a].min(loads[b])
                && f64::from(same) >= LEAST_AGREEMENT * f64::from(shared)
            {
                batch.close.push(PairAgreement {
                    workers,
                    n_shared: shared as usize,
                    n_same: same as usize,
                });
            }
        }
    };
    let batches = pairs::fold(data, meet, close);
    let n_pairs = batches.iter().map(|batch| batch.n_pairs).sum::<usize>();
    let shared: f64 = batches.iter().map(|batch| batch.n_shared).sum();
    let same: f64 = batches.iter().map(|batch| batch.n_same).sum();
    let typical = (same + 1.0) / (shared + 2.0);

    let is_surprising = |pair: &PairAgreement| {
        let surprise = binomial_surprise(pair.n_shared as f64, pair.agreement(), typical);
        // Bonferroni's correction: the chance of such agreement must be below 1 in `n_pairs`.
        pair.agreement() > typical && surprise >= (n_pairs as f64).ln()
    };
    let mut suspects: Vec<PairAgreement> =
        batches.into_iter().flat_map(|batch| batch.close).filter(is_surprising).collect();
    suspects.sort_by(|a, b| b.agreement().total_cmp(&a.agreement()));
    suspects
}

/// For each worker, the first of those that the pairs connect them to.
fn components(n_workers: usize, pairs: &[PairAgreement]) -> Vec<usize> {
    let mut groups = UnionFind::new(n_workers);
    for pair in pairs {
        groups.join(pair.workers[0], pair.workers[1]);
    }
    (0..n_workers).map(|worker| groups.first(worker)).collect()
}
