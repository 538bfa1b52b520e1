//! Finds workers who copy each other.
//!
//! Agreeing is not enough, since good workers agree. Copies also share their errors. Those only
//! show against a consensus that the copies do not dominate, so suspects are merged before they
//! are judged.

use foldhash::HashMap;

use super::{Consensus, crowd, pairs};
use crate::fitting::Start;
use crate::numeric::simplex;
use crate::numeric::statistics::binomial_surprise;
use crate::settings::Limits;
use crate::{Annotations, Monitor, Result, Warning, WarningKind, text};

/// Exact copies go first, so that they are not lost in a larger group that merely agrees.
const AGREEMENTS: [f64; 2] = [0.97, 0.85];
const MIN_SHARED_ITEMS: u32 = 8;
const MIN_SHARED_ERRORS: usize = 3;
/// Independent workers disagree more often than they make the same error, even on hard items.
const DISAGREEMENTS_PER_ERROR: f64 = 0.5;
/// Shared errors must be this many nats less likely than chance allows among all the pairs.
const SURPRISE: f64 = 5.0;
/// A label is an error only if the consensus gives it less than this, which noise alone rarely does.
const ERROR: f64 = 0.2;
/// A crowd of less [strength](crowd::strength) proves nobody wrong, and a few experts on a hard quiz
/// agree just as copies would. Only workers who never differ, on this many items, are then merged.
const WEAK_CROWD: f64 = 0.3;
const MIN_IDENTICAL_ITEMS: usize = 50;
const CONSENSUS: Limits = Limits { max_iterations: 30, tolerance: 1e-3 };

/// For each worker, the one that they count as: themselves unless they are a copy.
pub(crate) struct Copies {
    pub originals: Vec<usize>,
    pub evidence: Vec<Likeness>,
}

/// How a copy compares with its original, on the items that they share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Likeness {
    pub workers: [usize; 2],
    pub n_shared: usize,
    pub n_different: usize,
    pub n_shared_errors: usize,
    surprise: f64,
}

impl Copies {
    pub fn none(data: &Annotations) -> Self {
        Self { originals: (0..data.n_workers()).collect(), evidence: Vec::new() }
    }

    pub fn find(data: &Annotations) -> Result<Self> {
        let mut copies = Self::none(data);
        let sample =
            pairs::affordable(&data.without_external(), MIN_SHARED_ITEMS).merged(&copies.originals);
        let (suspects, n_pairs) = suspects(&sample);
        for agreement in AGREEMENTS {
            let close = suspects
                .iter()
                .filter(|&&(_, share)| share >= agreement)
                .map(|&(workers, _)| workers);
            let (trial, joined) = copies.grouped(close);
            if joined.is_empty() {
                continue;
            }
            let merged = sample.merged(&trial);
            let (_, consensus, _) =
                Consensus::fit(&merged, &Start::Vote, CONSENSUS, Monitor::default())?;
            let mut candidates = compare(&sample, &consensus, &joined);
            if crowd::strength(&merged, &consensus) < WEAK_CROWD {
                candidates
                    .retain(|pair| pair.n_different == 0 && pair.n_shared >= MIN_IDENTICAL_ITEMS);
            }
            copies.confirm(candidates, n_pairs);
        }
        Ok(copies)
    }

    /// Joins each suspect directly to an original, never to a copy, so that likeness cannot chain.
    fn grouped(&self, suspects: impl Iterator<Item = [usize; 2]>) -> (Vec<usize>, Vec<[usize; 2]>) {
        let mut originals = self.originals.clone();
        let mut has_copies = vec![false; originals.len()];
        self.evidence.iter().for_each(|likeness| has_copies[likeness.workers[0]] = true);
        let mut joined = Vec::new();
        for [a, b] in suspects {
            let [original, copy] = if has_copies[b] { [b, a] } else { [a, b] };
            if originals[original] == original && originals[copy] == copy && !has_copies[copy] {
                (originals[copy], has_copies[original]) = (original, true);
                joined.push([original, copy]);
            }
        }
        (originals, joined)
    }

    fn confirm(&mut self, mut candidates: Vec<Likeness>, n_pairs: usize) {
        candidates.retain(|pair| {
            pair.n_shared_errors >= MIN_SHARED_ERRORS
                && pair.n_different as f64 <= DISAGREEMENTS_PER_ERROR * pair.n_shared_errors as f64
        });
        candidates.sort_by_key(|pair| pair.workers);
        for group in candidates.chunk_by(|a, b| a.workers[0] == b.workers[0]) {
            if group.iter().map(|pair| pair.surprise).sum::<f64>()
                >= SURPRISE + (n_pairs as f64).ln()
            {
                group.iter().for_each(|pair| self.originals[pair.workers[1]] = pair.workers[0]);
                self.evidence.extend_from_slice(group);
            }
        }
    }

    pub fn warning(&self, data: &Annotations) -> Option<Warning> {
        let mut pairs: Vec<[usize; 2]> =
            self.evidence.iter().map(|likeness| likeness.workers).collect();
        pairs.sort_unstable();
        let groups = pairs.chunk_by(|a, b| a[0] == b[0]).map(|group| {
            let members = std::iter::once(group[0][0]).chain(group.iter().map(|pair| pair[1]));
            format!("({})", text::list(members.map(|worker| data.workers().at(worker))))
        });
        let message = format!(
            "some workers are copies, sharing even their errors, so each group counts once: {}",
            text::abridge(groups)
        );
        (!pairs.is_empty()).then(|| Warning::new(WarningKind::Copies, message))
    }
}

/// The pairs that agree too often for typical workers, likest first, each with its busier worker
/// first and its share of agreement; and how many pairs were tried.
fn suspects(data: &Annotations) -> (Vec<([usize; 2], f64)>, usize) {
    #[derive(Default)]
    struct Batch {
        close: Vec<([usize; 2], [u32; 2])>,
        n_pairs: usize,
        totals: [f64; 2],
    }
    let loads = data.worker_loads();
    let meet = |[shared, same]: &mut [u32; 2], ([a, b], n): ([u32; 2], u32)| {
        (*shared, *same) = (*shared + n, *same + n * u32::from(a == b))
    };
    let close = |batch: &mut Batch, [a, b]: [usize; 2], total: &mut [u32; 2]| {
        let [shared, same] = std::mem::take(total);
        batch.totals = [batch.totals[0] + f64::from(shared), batch.totals[1] + f64::from(same)];
        if shared >= MIN_SHARED_ITEMS {
            batch.n_pairs += 1;
            if 2 * shared as usize >= loads[a].min(loads[b])
                && f64::from(same) >= AGREEMENTS[1] * f64::from(shared)
            {
                batch
                    .close
                    .push((if loads[b] > loads[a] { [b, a] } else { [a, b] }, [shared, same]));
            }
        }
    };
    let batches = pairs::fold(data, meet, close);
    let n_pairs = batches.iter().map(|batch| batch.n_pairs).sum::<usize>();
    let [shared, same] =
        [0, 1].map(|index| batches.iter().map(|batch| batch.totals[index]).sum::<f64>());
    let typical = (same + 1.0) / (shared + 2.0);

    let rate = |(workers, [shared, same]): ([usize; 2], [u32; 2])| {
        let share = f64::from(same) / f64::from(shared);
        let surprise = binomial_surprise(shared.into(), share, typical);
        (share > typical && surprise >= (n_pairs as f64).ln()).then_some((workers, share, surprise))
    };
    let mut rated: Vec<_> =
        batches.into_iter().flat_map(|batch| batch.close).filter_map(rate).collect();
    rated.sort_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)));
    (rated.into_iter().map(|(workers, share, _)| (workers, share)).collect(), n_pairs)
}

fn compare(data: &Annotations, consensus: &[f64], pairs: &[[usize; 2]]) -> Vec<Likeness> {
    let by_worker = data.votes.by_worker(data.n_workers());
    let classes: Vec<u32> =
        consensus.chunks_exact(data.n_classes()).map(|row| simplex::winner(row) as u32).collect();
    let likeness = |&workers: &[usize; 2]| {
        let [original, copy] = workers.map(|worker| &by_worker[worker]);
        let mut likeness = Likeness { workers, ..Likeness::default() };
        let mut outcomes: HashMap<u32, HashMap<u32, usize>> = HashMap::default();
        let mut errors = Vec::new();
        for &(item, label) in copy {
            let Ok(position) = original.binary_search_by_key(&item, |&(item, _)| item) else {
                continue;
            };
            let (class, theirs) = (classes[item as usize], original[position].1);
            *outcomes.entry(class).or_default().entry(label).or_default() += 1;
            likeness.n_shared += 1;
            likeness.n_different += usize::from(label != theirs);
            let is_error = consensus[item as usize * data.n_classes() + label as usize] < ERROR
                && label != class;
            errors.extend((label == theirs && is_error).then_some((class, label)));
        }
        // An error that the copy makes as a habit, as a constant worker does, is no surprise.
        let surprise = |(class, label): &(u32, u32)| {
            (outcomes[class].values().sum::<usize>() as f64 / outcomes[class][label] as f64).ln()
        };
        Likeness {
            n_shared_errors: errors.len(),
            surprise: errors.iter().map(surprise).sum(),
            ..likeness
        }
    };
    pairs.iter().map(likeness).collect()
}
