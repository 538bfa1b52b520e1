//! Items in order of priority, with ties in random order.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rand::RngExt;
use rand_distr::Exp1;

use crate::numeric::random::Stream;

/// A priority, the bits of the item's clock, and the item.
type Key = (Reverse<i64>, u64, usize);

#[derive(Clone, Debug, Default)]
pub(super) struct PriorityQueue {
    order: BTreeSet<Key>,
    keys: Vec<Option<Key>>,
    /// Each advances by an exponential wait, which gives every tied item the same chance of being
    /// next. A fresh random number would not, since those that are passed over keep bad ones.
    clocks: Vec<f64>,
}

impl PriorityQueue {
    /// From each item's priority, if it is on offer. Sorting once is quicker than setting each.
    pub fn of(priorities: impl Iterator<Item = Option<f64>>, stream: &mut Stream) -> Self {
        let mut queue = Self::default();
        for (item, priority) in priorities.enumerate() {
            queue.clocks.push(0.0);
            let key = priority.map(|priority| queue.next_key(item, priority, stream));
            queue.keys.push(key);
        }
        queue.order = queue.keys.iter().flatten().copied().collect();
        queue
    }

    fn next_key(&mut self, item: usize, priority: f64, stream: &mut Stream) -> Key {
        self.clocks[item] += stream.sample::<f64, _>(Exp1);
        // Rounding lets priorities that differ only by arithmetic noise tie. The cast saturates.
        (Reverse((priority * 1e9).round() as i64), self.clocks[item].to_bits(), item)
    }

    pub fn set(&mut self, item: usize, priority: f64, stream: &mut Stream) {
        self.remove(item);
        self.clocks.resize(self.keys.len(), 0.0);
        let key = self.next_key(item, priority, stream);
        self.keys[item] = Some(key);
        self.order.insert(key);
    }

    pub fn remove(&mut self, item: usize) {
        self.keys.resize(self.keys.len().max(item + 1), None);
        if let Some(key) = self.keys[item].take() {
            self.order.remove(&key);
        }
    }

    /// The best first.
    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.order.iter().map(|&(.., item)| item)
    }
}
