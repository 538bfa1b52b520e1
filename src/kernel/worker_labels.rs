//! Numbers each pair of a worker and a label that occurs.
//!
//! A table over those pairs is never longer than the votes, however many workers and classes there are.

use std::ops::Range;

use crate::Annotations;

#[derive(Clone, Debug)]
pub(crate) struct WorkerLabels {
    /// Worker `w` has the pairs from `starts[w]` to `starts[w + 1]`.
    pub starts: Vec<u32>,
    /// Each pair's label. A worker's are in ascending order.
    pub labels: Vec<u32>,
}

impl WorkerLabels {
    pub fn new(data: &Annotations) -> Self {
        let mut lists = vec![Vec::new(); data.n_workers()];
        for (&worker, &label) in data.votes.workers.iter().zip(&data.votes.labels) {
            let list = &mut lists[worker as usize];
            if let Err(position) = position(list, label) {
                list.insert(position, label);
            }
        }
        let mut pairs = Self { starts: vec![0], labels: Vec::new() };
        lists.iter().for_each(|labels| pairs.push_worker(labels));
        pairs
    }

    pub fn push_worker(&mut self, labels: &[u32]) {
        self.labels.extend(labels);
        self.starts.push(self.labels.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    #[inline(always)]
    pub fn of(&self, worker: usize) -> Range<usize> {
        self.starts[worker] as usize..self.starts[worker + 1] as usize
    }

    #[inline(always)]
    pub fn label(&self, pair: usize) -> usize {
        self.labels[pair] as usize
    }

    /// Each pair's worker, number and label.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        let mut worker = 0;
        self.labels.iter().enumerate().map(move |(pair, &label)| {
            while self.starts[worker + 1] as usize <= pair {
                worker += 1;
            }
            (worker, pair, label as usize)
        })
    }

    #[inline(always)]
    pub fn find(&self, worker: usize, label: usize) -> Option<usize> {
        let own = self.of(worker);
        Some(own.start + position(&self.labels[own], label as u32).ok()?)
    }

    /// Whether they are pairs of these workers and labels, which those of a damaged file may not be.
    #[cfg(feature = "serde")]
    pub fn suit(&self, n_workers: usize, n_labels: usize) -> bool {
        self.starts.len() == n_workers + 1
            && self.starts.is_sorted()
            && self.starts[n_workers] as usize == self.labels.len()
            && self.labels.iter().all(|&label| (label as usize) < n_labels)
    }
}

/// A binary search. Most workers use every label, and then each is found at once.
#[inline(always)]
fn position(labels: &[u32], label: u32) -> Result<usize, usize> {
    if labels.get(label as usize) == Some(&label) {
        return Ok(label as usize);
    }
    labels.binary_search(&label)
}
