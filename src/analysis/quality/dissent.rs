//! Tells workers who are careless from those who go by something else than the majority does.
//!
//! Careless labels have nothing to do with anyone's. Two workers who leave the result on the same items see
//! something in them, and the labels cannot show whether they or the rest are right.

use std::collections::BTreeMap;

use crate::{Annotations, text};

/// Cohen's kappa between two workers, among items that have the same class in the result.
const CLEAR_KAPPA: f64 = 0.25;
/// In standard errors. Each worker is tried against all the others.
const CLEAR_MARGIN: f64 = 4.0;
/// More labels than this on an item are passed over, since trying each would cost their square.
const MAX_VOTES: usize = 200;
/// In a large panel, a sample of the items makes a shortlist of allies. It has about this many of the others' labels, or this
/// many for each of the worker's own.
const MOST_COMPARED: usize = 50_000;
const COMPARED_PER_LABEL: usize = 10;
const SHORTLISTED: usize = 3;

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
    let n_parts = n_compared.div_ceil(MOST_COMPARED.max(COMPARED_PER_LABEL * votes.len())) as u64;
    let closest = if n_parts > 1 {
        // Every so many items could all be of one kind, so their names choose them.
        let is_sampled = |&&(item, _): &&(u32, u32)| {
            let name = data.items().at(item as usize);
            text::fingerprint(name.as_bytes()).swap_bytes() <= u64::MAX / n_parts
        };
        let mut shortlist =
            likenesses(shared_with(data, winners, votes.iter().filter(is_sampled), may_side));
        shortlist.sort_by(|a, b| b.margin.total_cmp(&a.margin));
        shortlist.truncate(SHORTLISTED);
        let is_listed = |other| shortlist.iter().any(|it| it.ally.worker == other);
        shared_with(data, winners, votes.iter(), is_listed)
    } else {
        shared_with(data, winners, votes.iter(), may_side)
    };
    let clear = likenesses(closest)
        .into_iter()
        .filter(|it| it.margin > CLEAR_MARGIN && it.kappa >= CLEAR_KAPPA);
    clear.max_by(|a, b| a.kappa.total_cmp(&b.kappa)).map(|it| it.ally)
}

/// How far another worker's labels match the worker's, beyond what the items' classes explain.
struct Likeness {
    ally: Ally,
    kappa: f64,
    /// In standard errors.
    margin: f64,
}

fn likenesses(mut shared_items: Vec<SharedItem>) -> Vec<Likeness> {
    shared_items.sort_unstable();
    let measure = |shared: &[SharedItem]| {
        let n_same = shared.iter().filter(|item| item.own_label == item.other_label).count();
        let mut expected = 0.0;
        let mut variance = 0.0;
        for of_class in shared.chunk_by(|a, b| a.class == b.class) {
            let (class_mean, class_variance) = by_chance(of_class);
            expected += class_mean;
            variance += class_variance;
        }
        let excess = n_same as f64 - expected;
        Likeness {
            ally: Ally { worker: shared[0].other, n_shared: shared.len(), n_same },
            kappa: excess / (shared.len() as f64 - expected),
            margin: excess / (variance + 1.0).sqrt(),
        }
    };
    shared_items.chunk_by(|a, b| a.other == b.other).map(measure).collect()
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
