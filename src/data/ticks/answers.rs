//! Who gave which set to which item.

use foldhash::HashMap;

use crate::data::votes::Votes;

/// What one answer says.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Set {
    /// Ascending, so the classes come before any external labels.
    pub labels: Vec<usize>,
    /// Whether the worker said that nothing applies. External labels alone are no answer, but with this they are.
    pub has_blank: bool,
}

/// Each different set is held once, since most answers repeat a few.
pub(crate) struct SetAnswers {
    /// A vote for each answer, whose label is a position in `sets`. An item's workers ascend.
    pub votes: Votes,
    pub sets: Vec<Set>,
}

impl Set {
    /// Its ticks, where a blank counts as one.
    #[cfg(feature = "csv")]
    pub fn n_labels(&self) -> usize {
        self.labels.len() + usize::from(self.has_blank)
    }
}

impl SetAnswers {
    /// From `(item, worker, set)` in order of item and then of worker. A set's labels may be in any order.
    pub fn collect(n_items: usize, answers: impl IntoIterator<Item = (usize, usize, Set)>) -> Self {
        let mut lengths = vec![0; n_items];
        let mut workers = Vec::new();
        let mut positions = Vec::new();
        let mut sets = Vec::new();
        let mut known: HashMap<Set, u32> = HashMap::default();
        for (item, worker, mut set) in answers {
            set.labels = super::in_order(set.labels);
            lengths[item] += 1;
            workers.push(worker as u32);
            positions.push(*known.entry(set).or_insert_with_key(|set| {
                sets.push(set.clone());
                sets.len() as u32 - 1
            }));
        }
        Self { votes: Votes::from_lengths(lengths, workers, positions), sets }
    }

    /// Each `(item, worker, set)`, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize, &Set)> {
        (0..self.votes.n_items()).flat_map(move |item| {
            self.votes.of(item).map(move |(worker, set)| (item, worker, &self.sets[set]))
        })
    }
}
