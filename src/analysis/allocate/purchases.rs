//! A batch of labels to buy, by name.

use std::fmt;

use super::Request;
use crate::{Annotations, ItemId, Warning, WorkerId};

/// What a [`Buyer`](super::Buyer) chose, best first. [`output::requests`](crate::output::requests) makes a table of it.
#[derive(Clone)]
pub struct Purchases {
    pub(crate) data: Annotations,
    /// Their positions follow those of the data.
    pub(super) new_items: Vec<String>,
    pub(super) requests: Vec<Request>,
    pub(crate) are_assigned: bool,
    pub(super) warnings: Vec<Warning>,
}

/// One label to buy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Purchase<'a> {
    item: &'a str,
    worker: Option<&'a str>,
    n_labels: usize,
    gain: Option<f64>,
    #[cfg_attr(feature = "serde", serde(skip))]
    ids: (Option<ItemId>, Option<WorkerId>),
}

impl Purchases {
    /// How many labels to buy.
    pub fn len(&self) -> usize {
        self.requests.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.requests.is_empty()
    }

    /// The labels, best first. An item may occur more than once.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Purchase<'_>> + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    /// What to know before buying.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub(crate) fn at(&self, index: usize) -> Purchase<'_> {
        let Request { item, worker, gain } = self.requests[index];
        let item_id = self.data.items().id_at(item);
        let worker_id = worker.and_then(|worker| self.data.workers().id_at(worker));
        let (item, n_labels) = match item_id {
            Some(id) => (&self.data.items()[id], self.data.votes.n_labels_on(item)),
            None => (self.new_items[item - self.data.n_items()].as_str(), 0),
        };
        let worker = worker_id.map(|id| &self.data.workers()[id]);
        Purchase { item, worker, n_labels, gain, ids: (item_id, worker_id) }
    }
}

impl<'a> Purchase<'a> {
    /// The name of the item to label.
    pub fn item(&self) -> &'a str {
        self.item
    }

    /// Its id, unless it is one of the [new items](super::Buyer::new_items).
    pub fn item_id(&self) -> Option<ItemId> {
        self.ids.0
    }

    /// Who should label it, if the buyer [assigns](super::Buyer::assign) labels.
    pub fn worker(&self) -> Option<&'a str> {
        self.worker
    }

    /// That worker's id.
    pub fn worker_id(&self) -> Option<WorkerId> {
        self.ids.1
    }

    /// How many labels the item has so far.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// A generous guess at what the label adds to the chance that the item's class is right. The uniform policy has none.
    pub fn gain(&self) -> Option<f64> {
        self.gain
    }
}

impl fmt::Debug for Purchases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
