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

/// Another worker who shares a worker's departures from the result.
pub(super) struct Ally {
    pub worker: usize,
    pub n_shared: usize,
    pub n_same: usize,
}

/// The closest ally among those who `may_side`, if any is clear. `votes` are the worker's, and `winners` has
/// each item's class.
pub(super) fn ally(
    data: &Annotations,
    winners: &[usize],
    votes: &[(u32, u32)],
    may_side: impl Fn(usize) -> bool,
) -> Option<Ally> {
    // The other worker, the item's class, and the two labels.
    let mut meetings: Vec<[usize; 4]> = Vec::new();
    for (item, own) in votes.iter().map(|&(item, label)| (item as usize, label as usize)) {
        let others = data.votes.of(item).filter(|&(other, _)| may_side(other));
        if data.votes.span(item).len() <= MAX_VOTES {
            meetings.extend(others.map(|(other, label)| [other, winners[item], own, label]));
        }
    }
    meetings.sort_unstable();
    let judge = |shared: &[[usize; 4]]| {
        let n_same = shared.iter().filter(|meeting| meeting[2] == meeting[3]).count();
        let by_class = shared.chunk_by(|a, b| a[1] == b[1]).map(by_chance);
        let [expected, variance] =
            by_class.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
        let excess = n_same as f64 - expected;
        let kappa = excess / (shared.len() as f64 - expected);
        let ally = Ally { worker: shared[0][0], n_shared: shared.len(), n_same };
        (excess > CLEAR_MARGIN * (variance + 1.0).sqrt() && kappa >= CLEAR_KAPPA)
            .then_some((kappa, ally))
    };
    let allies = meetings.chunk_by(|a, b| a[0] == b[0]).filter_map(judge);
    allies.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, ally)| ally)
}

/// The mean and the variance of the number of matches, if one worker's labels were shuffled (Fleiss, Cohen and
/// Everitt 1969).
fn by_chance(meetings: &[[usize; 4]]) -> [f64; 2] {
    let n = meetings.len() as f64;
    let mut shares = BTreeMap::<usize, [f64; 2]>::new();
    for meeting in meetings {
        for side in 0..2 {
            shares.entry(meeting[2 + side]).or_default()[side] += n.recip();
        }
    }
    let chance: f64 = shares.values().map(|[a, b]| a * b).sum();
    let overlap: f64 = shares.values().map(|[a, b]| a * b * (a + b)).sum();
    [n * chance, n * (chance + chance * chance - overlap).max(0.0)]
}
