//! A priority queue of the items, by what a label would add. A change only marks its item, and asking
//! sorts it in.

use std::cmp::Reverse;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub(crate) struct ItemQueue {
    /// Each item's gain when it was last valued; `None` if it is not on offer.
    pub gains: Vec<Option<f64>>,
    pub stale: Vec<u32>,
    /// The items that every available worker has seen.
    pub parked: BTreeSet<u32>,
    /// The turn of the worker who was asked last.
    pub clock: f64,
    pub is_stale: Vec<bool>,
    /// The bits of a gain sort as its value does.
    pub order: BTreeSet<(Reverse<u64>, u32)>,
}

impl ItemQueue {
    /// Fills in what is not saved; `None` if it is not of this many items.
    #[cfg(feature = "json")]
    pub fn restored(mut self, n_items: usize) -> Option<Self> {
        let is_sound = self.gains.len() == n_items
            && self.stale.iter().chain(&self.parked).all(|&item| (item as usize) < n_items);
        if !is_sound {
            return None;
        }
        self.is_stale = vec![false; n_items];
        for &item in &self.stale {
            self.is_stale[item as usize] = true;
        }
        self.order =
            self.gains.iter().zip(0..).filter_map(|(gain, item)| key(*gain, item)).collect();
        Some(self)
    }

    pub fn add(&mut self) {
        self.stale.push(self.gains.len() as u32);
        self.gains.push(None);
        self.is_stale.push(true);
    }

    pub fn touch(&mut self, item: u32) {
        if !std::mem::replace(&mut self.is_stale[item as usize], true) {
            self.stale.push(item);
        }
    }

    pub fn pop_stale(&mut self) -> Option<u32> {
        let item = self.stale.pop()?;
        self.is_stale[item as usize] = false;
        Some(item)
    }

    pub fn set(&mut self, item: u32, gain: Option<f64>) {
        let earlier = std::mem::replace(&mut self.gains[item as usize], gain);
        if let Some(key) = key(earlier, item) {
            self.order.remove(&key);
        }
        self.order.extend(key(gain, item));
    }

    pub fn park(&mut self, item: u32) {
        self.set(item, None);
        self.parked.insert(item);
    }

    pub fn unpark(&mut self) {
        for item in std::mem::take(&mut self.parked) {
            self.touch(item);
        }
    }

    /// The best first.
    pub fn items(&self) -> impl Iterator<Item = u32> {
        self.order.iter().map(|&(_, item)| item)
    }
}

fn key(gain: Option<f64>, item: u32) -> Option<(Reverse<u64>, u32)> {
    gain.map(|gain| (Reverse(gain.to_bits()), item))
}
