//! Tells workers who are careless from those who go by something else than the majority does.
//!
//! Careless labels have nothing to do with anyone's. Two workers who leave the result on the same items see
//! something in them, and the labels cannot show whether they or the rest are right.

use std::collections::BTreeMap;

use crate::Annotations;

/// Cohen's kappa between two workers, among items that have the same class in the result.
const CLEAR_KAPPA: f64 = 0.25;
/// In standard errors. Each worker is tried against all the others.
const CLEAR_MARGIN: f64 = 4.0;
/// More labels than this on an item are passed over, since trying each would cost their square.
const MAX_VOTES: usize = 200;
/// In a large panel, allies are looked for in about this many of the others' labels, or this many for each of the worker's own.
const MOST_COMPARED: usize = 50_000;
const COMPARED_PER_LABEL: usize = 10;

/// Another worker who shares a worker's departures from the result.
pub(super) struct Ally {
    pub worker: usize,
    pub n_shared: usize,
    pub n_same: usize,
}

/// An item that the worker shares with another. They sort by that worker and then by the item's class.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SharedItem {
    other: usize,
    class: usize,
    own_label: usize,
    other_label: usize,
}

/// The closest ally among those who `may_side`, if any is clear. `votes` are the worker's, and `winners` has
/// each item's class.
pub(super) fn ally(
    data: &Annotations,
    winners: &[usize],
    votes: &[(u32, u32)],
    may_side: impl Fn(usize) -> bool,
) -> Option<Ally> {
    let n_votes_on = |&(item, _): &(u32, u32)| data.votes.span(item as usize).len();
    let votes = Vec::from_iter(votes.iter().copied().filter(|vote| n_votes_on(vote) <= MAX_VOTES));
    let n_compared: usize = votes.iter().map(n_votes_on).sum();
    let step = n_compared.div_ceil(MOST_COMPARED.max(COMPARED_PER_LABEL * votes.len())).max(1);
    let mut shared_items = shared_with(data, winners, votes.iter().step_by(step), may_side);
    shared_items.sort_unstable();
    let judge = |shared: &[SharedItem]| {
        let mut expected = 0.0;
        let mut variance = 0.0;
        for of_class in shared.chunk_by(|a, b| a.class == b.class) {
            let (class_mean, class_variance) = by_chance(of_class);
            expected += class_mean;
            variance += class_variance;
        }
        let excess = n_same(shared) as f64 - expected;
        let kappa = excess / (shared.len() as f64 - expected);
        (excess > CLEAR_MARGIN * (variance + 1.0).sqrt() && kappa >= CLEAR_KAPPA)
            .then_some((kappa, shared[0].other))
    };
    let allies = shared_items.chunk_by(|a, b| a.other == b.other).filter_map(judge);
    let (_, worker) = allies.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let shared = shared_with(data, winners, votes.iter(), |other| other == worker);
    Some(Ally { worker, n_shared: shared.len(), n_same: n_same(&shared) })
}

fn shared_with<'a>(
    data: &Annotations,
    winners: &[usize],
    votes: impl Iterator<Item = &'a (u32, u32)>,
    is_wanted: impl Fn(usize) -> bool,
) -> Vec<SharedItem> {
    let mut shared_items = Vec::new();
    for (item, own_label) in votes.map(|&(item, label)| (item as usize, label as usize)) {
        for (other, other_label) in data.votes.of(item).filter(|&(other, _)| is_wanted(other)) {
            shared_items.push(SharedItem { other, class: winners[item], own_label, other_label });
        }
    }
    shared_items
}

fn n_same(shared_items: &[SharedItem]) -> usize {
    shared_items.iter().filter(|item| item.own_label == item.other_label).count()
}

/// The mean and the variance of the number of matches, if one worker's labels were shuffled (Fleiss, Cohen and
/// Everitt 1969).
fn by_chance(shared_items: &[SharedItem]) -> (f64, f64) {
    let n = shared_items.len() as f64;
    let mut shares = BTreeMap::<usize, [f64; 2]>::new();
    for item in shared_items {
        shares.entry(item.own_label).or_default()[0] += n.recip();
        shares.entry(item.other_label).or_default()[1] += n.recip();
    }
    let chance: f64 = shares.values().map(|[a, b]| a * b).sum();
    let overlap: f64 = shares.values().map(|[a, b]| a * b * (a + b)).sum();
    (n * chance, n * (chance + chance * chance - overlap).max(0.0))
}
