//! Totals over the items that each pair of workers share.

use std::hint::black_box;

use crate::Annotations;
use crate::numeric::parallel;

/// Work is capped at about this many pairs of labels. More would sharpen nothing that matters.
pub(super) const PAIR_BUDGET: usize = 10_000_000;
const BATCH_WORKERS: usize = 64;
const GATHERED_ITEMS: usize = 128;

/// Evenly spaced items with about `budget` pairs of labels at most.
pub(super) fn affordable(data: &Annotations, budget: usize) -> Annotations {
    let n_pairs: f64 =
        (0..data.n_items()).map(|item| (data.votes.span(item).len() as f64).powi(2) / 2.0).sum();
    data.thinned((data.n_items() as f64 * budget as f64 / n_pairs.max(1.0)) as usize)
}

/// Adds each two labels on one item to their pair's total, and then each total to a batch's result.
///
/// It goes one worker at a time, so memory follows the workers and not their pairs.
pub(crate) fn fold<Total: Default + Clone, Batch: Default + Send>(
    data: &Annotations,
    meet: impl Fn(&mut Total, [usize; 2]) + Sync,
    close: impl Fn(&mut Batch, [usize; 2], Total) + Sync,
) -> Vec<Batch> {
    let by_worker = data.votes.by_worker(data.n_workers());
    let batch_len = BATCH_WORKERS.max(by_worker.len() / 64).min(by_worker.len().div_ceil(8));
    parallel::map(by_worker.len().div_ceil(batch_len), |batch| {
        let mut totals: Vec<Option<Total>> = vec![None; by_worker.len()];
        let (mut met, mut result, mut partners) = (Vec::new(), Batch::default(), Vec::new());
        for (worker, votes) in by_worker.iter().enumerate().skip(batch * batch_len).take(batch_len)
        {
            for votes in votes.chunks(GATHERED_ITEMS) {
                for meeting in later_votes(data, worker, votes, &mut partners) {
                    let [label, other, theirs] = meeting.map(|n| n as usize);
                    let total = totals[other].get_or_insert_with(|| {
                        met.push(other);
                        Total::default()
                    });
                    meet(total, [label, theirs]);
                }
            }
            for other in met.drain(..) {
                close(&mut result, [worker, other], totals[other].take().unwrap_or_default());
            }
        }
        result
    })
}

/// For each of a worker's `(item, label)` votes: the label, each later worker on that item, and theirs.
///
/// The items lie all over memory. Short loops without branches let the waits for them overlap.
fn later_votes<'a>(
    data: &Annotations,
    worker: usize,
    own: &[(u32, u32)],
    found: &'a mut Vec<[u32; 3]>,
) -> &'a [[u32; 3]] {
    let (workers, labels) = (&data.votes.workers[..], &data.votes.labels[..]);
    let spans: Vec<_> = own.iter().map(|&(item, _)| data.votes.span(item as usize)).collect();
    black_box(spans.iter().fold(0, |sum, span| sum ^ workers[span.start] ^ labels[span.start]));
    let most = spans.iter().map(ExactSizeIterator::len).sum();
    found.resize(found.len().max(most), [0; 3]);
    let mut n_found = 0;
    for (&(_, label), span) in own.iter().zip(spans) {
        for (&other, &theirs) in workers[span.clone()].iter().zip(&labels[span]) {
            found[n_found] = [label, other, theirs];
            n_found += usize::from(other as usize > worker);
        }
    }
    &found[..n_found]
}
