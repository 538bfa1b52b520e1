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
    pub by_worker: Vec<(usize, Counts)>,
}

/// How many times a worker gave a label.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Vote {
    worker: usize,
    label: usize,
    count: usize,
}

impl Pattern {
    /// The votes are [`tidy`].
    fn new(votes: &[Vote], n_items: f64) -> Self {
        let mut counts = Counts::new();
        let mut by_worker = Vec::new();
        let mut n_workers = 0.0;
        for own in votes.chunk_by(|a, b| a.worker == b.worker) {
            let worker = own[0].worker;
            let n_labels = own.iter().map(|vote| vote.count).sum::<usize>() as f64;
            let whole = if worker == ANYONE { 1.0 } else { n_labels };
            let own_counts = own.iter().map(|vote| (vote.label, vote.count as f64 / whole));
            counts.extend(own_counts.clone());
            if worker != ANYONE {
                by_worker.push((worker, own_counts.collect()));
            }
            n_workers += n_labels / whole;
        }
        counts.sort_by_key(|&(label, _)| label);
        counts.dedup_by(|later, first| {
            let is_same_label = later.0 == first.0;
            if is_same_label {
                first.1 += later.1;
            }
            is_same_label
        });
        Self { n_items, n_workers, counts, by_worker }
    }

    /// `n_workers` who give these labels in turn.
    pub fn imagined(labels: [usize; 2], n_workers: usize, is_pair: bool, n_items: f64) -> Self {
        let vote = |side: usize| Vote {
            worker: if is_pair { side } else { ANYONE },
            label: labels[side],
            count: (n_workers + 1 - side) / 2,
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
        let is_alike = (later.worker, later.label) == (first.worker, first.label);
        if is_alike {
            first.count += later.count;
        }
        is_alike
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
            votes.extend(data.votes.of(item).map(|(worker, label)| Vote {
                worker,
                label,
                count: 1,
            }));
            votes.sort_unstable();
            for own in votes.chunk_by_mut(|a, b| a.worker == b.worker) {
                if own.len() == 1 && !is_pair {
                    own[0].worker = ANYONE;
                }
            }
        } else {
            // Counting first leaves little to sort.
            for (_, label, n) in data.votes.counted(item) {
                of_anyone[label] += n as usize;
            }
            let total = |(_, label, _)| Vote {
                worker: ANYONE,
                label,
                count: std::mem::take(&mut of_anyone[label]),
            };
            votes.extend(data.votes.counted(item).map(total).filter(|vote| vote.count > 0));
        }
        tidy(&mut votes);
        let n_copies = f64::from(data.votes.copies(item));
        // `entry` would copy the votes of every item, where most patterns have been seen.
        if let Some(n_items) = seen.get_mut(&votes) {
            *n_items += n_copies;
        } else {
            seen.insert(votes.clone(), n_copies);
        }
    }
    let mut sorted: Vec<_> = seen.into_iter().collect();
    sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    sorted.iter().map(|(votes, n_items)| Pattern::new(votes, *n_items)).collect()
}
