//! Totals over the items that each pair of workers share.

use std::hint::black_box;

use crate::Annotations;
use crate::numeric::parallel;

/// Work is capped at about this many pairs of labels. More would sharpen nothing that matters.
pub(crate) const PAIR_BUDGET: f64 = 1e7;
/// The search for copies runs in every default fit, so it takes this many at most. That is 4,000 items
/// of a panel of 50, or 400,000 items with five labels each.
const SAMPLE_BUDGET: f64 = 5e6;
const N_BATCHES: usize = 16;
const GATHERED_ITEMS: usize = 128;

fn n_pairs_on(data: &Annotations, item: usize) -> f64 {
    (data.votes.span(item).len() as f64).powi(2) / 2.0
}

/// About how many pairs of labels are on one item, over all items. [`fold`] visits each.
pub(crate) fn count(data: &Annotations) -> f64 {
    data.votes
        .map_chunks(0, |items| items.map(|item| n_pairs_on(data, item)).sum::<f64>())
        .iter()
        .sum()
}

/// Evenly spaced items that keep to the budget. It leaves out any that is so crowded that
/// `n_needed` of them would not, such as a test that thousands of workers took.
pub(super) fn affordable(data: &Annotations, n_needed: u32) -> Annotations {
    let is_roomy = |item: usize| f64::from(n_needed) * n_pairs_on(data, item) <= SAMPLE_BUDGET;
    let data = data.selected_if(is_roomy);
    data.sampled((data.n_items() as f64 * SAMPLE_BUDGET / count(&data).max(1.0)) as usize)
}

/// Adds each two labels on one item, with its copies, to their pair's total, and then each total to a
/// batch's result. `close` must leave the total empty, for the next pair.
///
/// It goes one worker at a time, so memory follows the workers and not their pairs.
pub(crate) fn fold<Total: Default, Batch: Default + Send>(
    data: &Annotations,
    meet: impl Fn(&mut Total, ([u32; 2], u32)) + Sync,
    close: impl Fn(&mut Batch, [usize; 2], &mut Total) + Sync,
) -> Vec<Batch> {
    let by_worker = data.votes.by_worker(data.n_workers());
    let batch_len = by_worker.len().div_ceil(N_BATCHES);
    parallel::map(by_worker.len().div_ceil(batch_len), |batch| {
        // Each partner's place in `totals`, which so stays as short as one worker's partners.
        let mut places = vec![u32::MAX; by_worker.len()];
        let mut met = Vec::new();
        let mut totals = Vec::<Total>::new();
        let mut result = Batch::default();
        let mut partners = Vec::new();
        for (worker, votes) in by_worker.iter().enumerate().skip(batch * batch_len).take(batch_len)
        {
            for votes in votes.chunks(GATHERED_ITEMS) {
                for &[label, n_copies, other, theirs] in
                    later_votes(data, worker, votes, &mut partners)
                {
                    let place = &mut places[other as usize];
                    if *place == u32::MAX {
                        *place = met.len() as u32;
                        met.push(other as usize);
                        totals.resize_with(totals.len().max(met.len()), Total::default);
                    }
                    meet(&mut totals[*place as usize], ([label, theirs], n_copies));
                }
            }
            for (other, total) in met.drain(..).zip(&mut totals) {
                places[other] = u32::MAX;
                close(&mut result, [worker, other], total);
            }
        }
        result
    })
}

/// For each of a worker's `(item, label)` votes: the label, the item's copies, each later worker on it,
/// and their label.
///
/// The items lie all over memory. Short loops without branches let the waits for them overlap.
fn later_votes<'a>(
    data: &Annotations,
    worker: usize,
    own: &[(u32, u32)],
    found: &'a mut Vec<[u32; 4]>,
) -> &'a [[u32; 4]] {
    let workers = &data.votes.workers[..];
    let labels = &data.votes.labels[..];
    let spans: Vec<_> = own.iter().map(|&(item, _)| data.votes.span(item as usize)).collect();
    // Reading the start of every item first brings them all into the cache.
    black_box(spans.iter().fold(0, |sum, span| sum ^ workers[span.start] ^ labels[span.start]));
    let most = spans.iter().map(ExactSizeIterator::len).sum();
    found.resize(found.len().max(most), [0; 4]);
    let mut n_found = 0;
    for (&(item, label), span) in own.iter().zip(spans) {
        let n_copies = data.votes.copies(item as usize);
        for (&other, &theirs) in workers[span.clone()].iter().zip(&labels[span]) {
            // Every vote is written, and the next overwrites it unless it is a later worker's.
            found[n_found] = [label, n_copies, other, theirs];
            n_found += usize::from(other as usize > worker);
        }
    }
    &found[..n_found]
}
