//! The item of each vote, while votes are still coming in.

use super::names::{Interner, Strings};
use super::votes::Votes;

/// How many scattered names are looked up together.
const BATCH: usize = 1024;

pub(super) enum ItemColumn {
    /// Votes usually come grouped by item, in ascending order. Each new name must then be distinct,
    /// so this needs no table, and a count for each item will do.
    Sorted {
        names: Strings,
        lengths: Vec<u32>,
        /// Whether the names have kept the order of text, and that of numbers: shorter ones first.
        orders: [bool; 2],
    },
    Scattered {
        names: Interner,
        items: Vec<u32>,
        waiting: Strings,
    },
}

impl ItemColumn {
    pub fn new() -> Self {
        Self::Sorted { names: Strings::default(), lengths: Vec::new(), orders: [true; 2] }
    }

    /// Adds `n_votes` votes on an item, which may be none.
    #[inline(always)]
    pub fn push(&mut self, name: &str, n_votes: u32) {
        if let Self::Sorted { names, lengths, orders } = self {
            if let Some(length) = lengths.last_mut() {
                let previous = names.get(names.len() - 1);
                if previous == name {
                    *length += n_votes;
                    return;
                }
                orders[0] &= previous < name;
                orders[1] &= (previous.len(), previous) < (name.len(), name);
            }
            if orders.contains(&true) {
                names.push(name);
                return lengths.push(n_votes);
            }
            let items =
                (0..).zip(&*lengths).flat_map(|(item, &n)| std::iter::repeat_n(item, n as usize));
            *self = Self::Scattered {
                items: items.collect(),
                names: Interner::of(std::mem::take(names)),
                waiting: Strings::default(),
            };
        }
        self.push_scattered(name, n_votes);
    }

    fn push_scattered(&mut self, name: &str, n_votes: u32) {
        let Self::Scattered { names, items, waiting } = self else { return };
        if n_votes != 1 || waiting.len() == BATCH {
            names.intern_all(waiting, |item| items.push(item));
            waiting.clear();
        }
        match n_votes {
            1 => waiting.push(name),
            _ => items.extend(std::iter::repeat_n(names.intern(name), n_votes as usize)),
        }
    }

    /// The items' names, and the votes grouped by item, each item's in the order given.
    pub fn group(self, workers: Vec<u32>, labels: Vec<u32>) -> (Strings, Votes) {
        let (names, mut places) = match self {
            Self::Sorted { names, lengths, .. } => {
                return (names, Votes::from_lengths(lengths, workers, labels));
            }
            Self::Scattered { mut names, mut items, waiting } => {
                names.intern_all(&waiting, |item| items.push(item));
                (names.into_strings(), items)
            }
        };
        let mut lengths = vec![0; names.len()];
        places.iter().for_each(|&item| lengths[item as usize] += 1);
        let mut next: Vec<u32> =
            lengths.iter().scan(0, |start, n| Some(std::mem::replace(start, *start + n))).collect();
        for place in &mut places {
            let slot = &mut next[*place as usize];
            (*place, *slot) = (*slot, *slot + 1);
        }
        let scatter = |column: Vec<u32>| {
            let mut moved = vec![0; column.len()];
            places.iter().zip(column).for_each(|(&place, value)| moved[place as usize] = value);
            moved
        };
        (names, Votes::from_lengths(lengths, scatter(workers), scatter(labels)))
    }
}
