//! The items, grouped by their labels.

use foldhash::HashMap;

use crate::Annotations;

/// How much of each label there is.
pub(super) type Counts = Vec<(usize, f64)>;

/// Stands for every worker whose name does not matter.
const ANYONE: usize = usize::MAX;

/// Items with the same labels. A worker counts once on an item, shared out among their repeats.
pub(super) struct Pattern {
    pub n_items: f64,
    pub n_workers: f64,
    pub counts: Counts,
    /// The part of those that each worker gave, for workers who repeat, or who are one of only two.
    pub voices: Vec<(usize, Counts)>,
}

impl Pattern {
    /// From sorted `(worker, label)` pairs.
    fn new(votes: &[(usize, usize)], n_items: f64) -> Self {
        let (mut counts, mut voices) = (Counts::new(), Vec::new());
        for own in votes.chunk_by(|a, b| a.0 == b.0) {
            let (worker, n_labels) = (own[0].0, own.len() as f64);
            let whole = if worker == ANYONE { 1.0 } else { n_labels };
            let share = |alike: &[(usize, usize)]| (alike[0].1, alike.len() as f64 / whole);
            let voice: Counts = own.chunk_by(PartialEq::eq).map(share).collect();
            counts.extend(&voice);
            voices.extend((worker != ANYONE).then_some((worker, voice)));
        }
        counts.sort_by_key(|&(label, _)| label);
        let total =
            |alike: &[(usize, f64)]| (alike[0].0, alike.iter().map(|(_, count)| count).sum());
        let counts = counts.chunk_by(|a, b| a.0 == b.0).map(total).collect();
        let n_workers =
            (voices.len() + votes.iter().filter(|vote| vote.0 == ANYONE).count()) as f64;
        Self { n_items, n_workers, counts, voices }
    }

    /// `n_workers` who give these labels in turn.
    pub fn imagined(labels: [usize; 2], n_workers: usize, is_pair: bool, n_items: f64) -> Self {
        let vote = |worker: usize| (if is_pair { worker } else { ANYONE }, labels[worker % 2]);
        let mut votes: Vec<_> = (0..n_workers).map(vote).collect();
        votes.sort_unstable();
        Self::new(&votes, n_items)
    }
}

/// The patterns of the items that have a label, in an order that the rows' order does not change.
pub(super) fn of(data: &Annotations) -> Vec<Pattern> {
    let mut seen: HashMap<Vec<(usize, usize)>, f64> = HashMap::default();
    let is_pair = data.workers().len() == 2;
    let has_repeats = data.n_repeats() > 0 && !data.is_anonymous();
    let mut votes = Vec::new();
    for item in (0..data.n_items()).filter(|&item| !data.votes.span(item).is_empty()) {
        votes.clear();
        votes.extend(data.votes.of(item));
        if has_repeats {
            votes.sort_unstable();
        }
        let voices = votes.chunk_by_mut(|a, b| has_repeats && a.0 == b.0);
        voices.filter(|own| own.len() == 1 && !is_pair).for_each(|own| own[0].0 = ANYONE);
        votes.sort_unstable();
        match seen.get_mut(&votes) {
            Some(n_items) => *n_items += 1.0,
            None => drop(seen.insert(votes.clone(), 1.0)),
        }
    }
    let mut sorted: Vec<_> = seen.into_iter().collect();
    sorted.sort_by(|a, b| a.0.cmp(&b.0));
    sorted.iter().map(|(votes, n_items)| Pattern::new(votes, *n_items)).collect()
}
