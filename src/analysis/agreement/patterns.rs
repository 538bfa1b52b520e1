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

/// A worker, a label, and how many times they gave it.
type Vote = (usize, usize, usize);

impl Pattern {
    /// The votes are [`tidy`].
    fn new(votes: &[Vote], n_items: f64) -> Self {
        let mut counts = Counts::new();
        let mut voices = Vec::new();
        let mut n_workers = 0.0;
        for own in votes.chunk_by(|a, b| a.0 == b.0) {
            let worker = own[0].0;
            let n_labels = own.iter().map(|vote| vote.2).sum::<usize>() as f64;
            let whole = if worker == ANYONE { 1.0 } else { n_labels };
            let voice = own.iter().map(|&(_, label, count)| (label, count as f64 / whole));
            counts.extend(voice.clone());
            voices.extend((worker != ANYONE).then(|| (worker, voice.collect())));
            n_workers += n_labels / whole;
        }
        counts.sort_by_key(|&(label, _)| label);
        counts.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
        Self { n_items, n_workers, counts, voices }
    }

    /// `n_workers` who give these labels in turn.
    pub fn imagined(labels: [usize; 2], n_workers: usize, is_pair: bool, n_items: f64) -> Self {
        let vote = |side: usize| {
            (if is_pair { side } else { ANYONE }, labels[side], (n_workers + 1 - side) / 2)
        };
        let mut votes = vec![vote(0), vote(1)];
        tidy(&mut votes);
        Self::new(&votes, n_items)
    }
}

/// Sorts votes, and adds up those that are alike.
fn tidy(votes: &mut Vec<Vote>) {
    votes.sort_unstable();
    votes.dedup_by(|later, first| {
        ((later.0, later.1) == (first.0, first.1)).then(|| first.2 += later.2).is_some()
    });
}

/// The patterns of the items that have a label, in an order that the rows' order does not change.
pub(super) fn of(data: &Annotations) -> Vec<Pattern> {
    let mut seen: HashMap<Vec<Vote>, f64> = HashMap::default();
    let is_pair = data.workers().len() == 2;
    let has_repeats = data.n_repeats() > 0 && !data.is_anonymous();
    let mut votes = Vec::new();
    let mut of_anyone = vec![0; data.n_answers()];
    for item in (0..data.n_items()).filter(|&item| !data.votes.span(item).is_empty()) {
        votes.clear();
        if is_pair || has_repeats {
            votes.extend(data.votes.of(item).map(|(worker, label)| (worker, label, 1)));
            votes.sort_unstable();
            let voices = votes.chunk_by_mut(|a, b| a.0 == b.0);
            for own in voices.filter(|own| own.len() == 1 && !is_pair) {
                own[0].0 = ANYONE;
            }
        } else {
            // Counting first leaves little to sort.
            for (_, label, n) in data.votes.counted(item) {
                of_anyone[label] += n as usize;
            }
            let total = |(_, label, _)| (ANYONE, label, std::mem::take(&mut of_anyone[label]));
            votes.extend(data.votes.counted(item).map(total).filter(|vote: &Vote| vote.2 > 0));
        }
        tidy(&mut votes);
        let n_copies = f64::from(data.votes.copies(item));
        match seen.get_mut(&votes) {
            Some(n_items) => *n_items += n_copies,
            None => drop(seen.insert(votes.clone(), n_copies)),
        }
    }
    let mut sorted: Vec<_> = seen.into_iter().collect();
    sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    sorted.iter().map(|(votes, n_items)| Pattern::new(votes, *n_items)).collect()
}
