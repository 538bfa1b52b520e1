//! Items in order of worth, with ties in random order.

use std::cmp::Reverse;
use std::collections::BTreeSet;

/// A worth, a random number and an item.
type Key = (Reverse<i64>, u32, usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    order: BTreeSet<Key>,
    keys: Vec<Option<Key>>,
}

impl Queue {
    pub fn set(&mut self, item: usize, worth: f64, lot: u32) {
        self.remove(item);
        // Rounding lets worths that differ only by arithmetic noise tie. The cast saturates.
        let key = (Reverse((worth * 1e9).round() as i64), lot, item);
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
