//! Totals over the items that each pair of workers share.

use crate::Annotations;
use crate::numeric::parallel;

/// Work is capped at about this many pairs of labels. More would sharpen nothing that matters.
pub(super) const PAIR_BUDGET: usize = 10_000_000;
const BATCH_WORKERS: usize = 64;

/// Two labels on one item.
#[derive(Clone, Copy)]
pub(crate) struct Meeting {
    pub item: usize,
    pub workers: [usize; 2],
    pub labels: [usize; 2],
}

/// Evenly spaced items with about `budget` pairs of labels at most.
pub(super) fn affordable(data: &Annotations, budget: usize) -> Annotations {
    let n_pairs: f64 =
        (0..data.n_items()).map(|item| (data.votes.span(item).len() as f64).powi(2) / 2.0).sum();
    data.thinned((data.n_items() as f64 * budget as f64 / n_pairs.max(1.0)) as usize)
}

/// Adds each meeting to its pair's total, and then each total to a batch's result.
///
/// It goes one worker at a time, so memory follows the workers and not their pairs.
pub(crate) fn fold<Total: Default + Clone, Batch: Default + Send>(
    data: &Annotations,
    meet: impl Fn(&mut Total, Meeting) + Sync,
    close: impl Fn(&mut Batch, [usize; 2], Total) + Sync,
) -> Vec<Batch> {
    let by_worker = data.votes.by_worker(data.n_workers());
    let batch_len = BATCH_WORKERS.max(by_worker.len() / 64).min(by_worker.len().div_ceil(8));
    parallel::map(by_worker.len().div_ceil(batch_len), |batch| {
        let mut totals: Vec<Option<Total>> = vec![None; by_worker.len()];
        let (mut met, mut result) = (Vec::new(), Batch::default());
        for (worker, votes) in by_worker.iter().enumerate().skip(batch * batch_len).take(batch_len)
        {
            for &(item, label) in votes {
                for (other, theirs) in
                    data.votes.of(item as usize).filter(|&(other, _)| other > worker)
                {
                    let total = totals[other].get_or_insert_with(|| {
                        met.push(other);
                        Total::default()
                    });
                    meet(
                        total,
                        Meeting {
                            item: item as usize,
                            workers: [worker, other],
                            labels: [label as usize, theirs],
                        },
                    );
                }
            }
            for other in met.drain(..) {
                close(&mut result, [worker, other], totals[other].take().unwrap_or_default());
            }
        }
        result
    })
}
