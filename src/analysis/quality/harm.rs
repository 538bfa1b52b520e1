//! The wrong labels that each worker adds, and who adds so many that they should go.

use super::dropping::Ablation;
use super::{Flag, WorkerQuality};
use crate::Fit;
use crate::fit::MIN_LABELS;
use crate::numeric::statistics;

/// A candidate is among this least accurate share of the workers,
const LOWEST: f64 = 0.2;
/// or does this share of the harm that no other flag accounts for.
const MOST_HARMFUL: f64 = 0.1;
/// They fall short of the median by this much, and by this many standard errors.
const CLEAR_GAP: f64 = 0.08;
const CLEAR_ERRORS: f64 = 2.0;
/// Even a poor worker adds something. Nobody is named whose loss would bring the accuracy that all
/// the flagged ones take with them past this.
const AFFORDABLE: f64 = 0.0025;
/// Trying each candidate on an item costs the square of its labels. One with more than this many is tried only if it turns
/// without all the candidates. That misses the rare item that turns without some of them, and turns back.
const MANY_VOTES: usize = 50;

/// The median accuracy of the workers who can be judged, or else of all.
pub(super) fn median_accuracy(workers: &[WorkerQuality]) -> Option<f64> {
    let median = |least: usize| {
        let judged = workers.iter().filter(|worker| worker.n_checked >= least);
        let mut accuracies: Vec<f64> = judged.filter_map(|worker| worker.accuracy).collect();
        (!accuracies.is_empty()).then(|| statistics::quantile(&mut accuracies, 0.5))
    };
    median(MIN_LABELS).or_else(|| median(1))
}

/// How much more often the others are right than each worker is, on that worker's items. Hard items
/// lower both alike.
pub(super) fn shortfalls(fit: &Fit) -> Vec<f64> {
    let data = fit.data();
    let mut sums = vec![(0.0, 0.0); data.n_workers()];
    for item in 0..data.n_items() {
        let credits = data
            .votes
            .of(item)
            .filter_map(|(worker, label)| Some((worker, *fit.posterior(item).get(label)?)));
        let (n, total) =
            credits.clone().fold((0.0, 0.0), |(n, total), (_, credit)| (n + 1.0, total + credit));
        for (worker, credit) in credits {
            let others = if n > 1.0 {
                (total - credit) / (n - 1.0)
            } else if data.is_open(item) {
                continue;
            } else {
                // A lone label is held against the known class.
                1.0
            };
            let (n_compared, gap) = sums[worker];
            sums[worker] = (n_compared + 1.0, gap + others - credit);
        }
    }
    sums.into_iter().map(|(n, gap)| gap / f64::max(n, 1.0)).collect()
}

/// Flags those who are clearly less accurate than most, worst first, as far as the result can spare them.
/// `winners` has each item's class, with every label.
pub(super) fn flag_inaccurate(
    workers: &mut [WorkerQuality],
    (fit, ablation): (&Fit, &Ablation<'_>),
    mut winners: Vec<usize>,
    votes: &[Vec<(u32, u32)>],
    median: f64,
    is_cleared: impl Fn(&WorkerQuality) -> bool,
) {
    let mut is_dropped: Vec<bool> = workers.iter().map(|worker| !worker.flags.is_empty()).collect();
    let data = fit.data();
    let mut candidates = candidates(workers, median);
    candidates.retain(|&candidate| !is_cleared(&workers[candidate]));
    if candidates.is_empty() {
        return;
    }
    let credit = |item: usize, class: usize| fit.posterior(item)[class];
    let is_touched = |&item: &usize| {
        data.is_open(item) && data.votes.of(item).any(|(worker, _)| is_dropped[worker])
    };
    let touched = Vec::from_iter((0..data.n_items()).filter(is_touched));
    let mut loss = 0.0;
    for (&item, class) in
        touched.iter().zip(ablation.winners_without(&touched, |who| is_dropped[who]))
    {
        loss += credit(item, winners[item]) - credit(item, class);
        winners[item] = class;
    }

    let mut is_doubted = is_dropped.clone();
    for &candidate in &candidates {
        is_doubted[candidate] = true;
    }
    let mut crowded = ablation.turnable(0..data.n_items() as u32);
    crowded.retain(|&item| data.votes.span(item).len() > MANY_VOTES);
    let mut is_firm = vec![false; data.n_items()];
    for (&item, class) in
        crowded.iter().zip(ablation.winners_without(&crowded, |who| is_doubted[who]))
    {
        is_firm[item] = class == winners[item];
    }

    for candidate in candidates {
        let own = votes[candidate].iter().map(|&(item, _)| item);
        let items = ablation.turnable(own.filter(|&item| !is_firm[item as usize]));
        let turned =
            ablation.winners_without(&items, |worker| is_dropped[worker] || worker == candidate);
        let changes = || items.iter().copied().zip(turned.iter().copied());
        let more: f64 =
            changes().map(|(item, class)| credit(item, winners[item]) - credit(item, class)).sum();
        if more <= 0.0 || loss + more <= AFFORDABLE * winners.len() as f64 {
            for (item, class) in changes() {
                winners[item] = class;
            }
            loss += more;
            is_dropped[candidate] = true;
            let flag = Flag::inaccurate(&workers[candidate], median);
            workers[candidate].flags.push(flag);
        }
    }
}

/// The least accurate first.
fn candidates(workers: &[WorkerQuality], median: f64) -> Vec<usize> {
    let judged = workers.iter().filter(|worker| worker.n_checked >= MIN_LABELS);
    let mut judged: Vec<(f64, &WorkerQuality)> =
        judged.filter_map(|worker| Some((worker.accuracy?, worker))).collect();
    judged.sort_by(|a, b| a.0.total_cmp(&b.0));
    let n_lowest = (LOWEST * judged.len() as f64).ceil() as usize;
    let unflagged = judged.iter().filter(|(_, worker)| worker.flags.is_empty());
    let all_harm: f64 = unflagged.map(|(_, worker)| worker.harm.max(0.0)).sum();
    let is_candidate = |&(rank, (accuracy, worker)): &(usize, (f64, &WorkerQuality))| {
        let error = (median * (1.0 - median) / worker.n_checked as f64).sqrt();
        (rank < n_lowest || worker.harm >= MOST_HARMFUL * all_harm)
            && median - accuracy > CLEAR_GAP.max(CLEAR_ERRORS * error)
            && worker.shortfall > 0.0
            && worker.flags.is_empty()
    };
    judged
        .into_iter()
        .enumerate()
        .filter(is_candidate)
        .map(|(_, (_, worker))| worker.id.index())
        .collect()
}
