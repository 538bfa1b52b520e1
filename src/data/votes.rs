//! The labels themselves, grouped by item.

use std::ops::Range;

use super::Repeats;
use crate::error::{Error, Result};
use crate::numeric::memory;
use crate::text;

/// Votes are counted in `u32`.
pub(crate) const MAX_VOTES: usize = u32::MAX as usize - 1;

/// Who said what about each item, in the order given.
#[derive(Clone, Debug)]
pub(crate) struct Votes {
    /// Item `i` has the votes from `starts[i]` to `starts[i + 1]`.
    starts: Vec<u32>,
    pub workers: Vec<u32>,
    pub labels: Vec<u32>,
}

impl Votes {
    /// Checks that `total` votes can be held, of which `held` already are.
    pub fn check_room(total: u64, held: usize) -> Result<()> {
        if total > MAX_VOTES as u64 {
            return Err(Error::too_large(format!("there are more than {MAX_VOTES} labels")));
        }
        let what = || format!("holding {}", text::count(total as usize, "label"));
        memory::check(1.5 * (total as f64 - held as f64), what, || "split the data".to_owned())
    }

    /// From each item's number of votes, and the votes in the items' order.
    pub fn from_lengths(mut lengths: Vec<u32>, workers: Vec<u32>, labels: Vec<u32>) -> Self {
        lengths.push(0);
        running_starts(&mut lengths);
        Self { starts: lengths, workers, labels }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn n_items(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn span(&self, item: usize) -> Range<usize> {
        self.starts[item] as usize..self.starts[item + 1] as usize
    }

    /// The item, the worker and the label of one vote.
    pub fn at(&self, position: usize) -> (usize, usize, usize) {
        let item = self.starts.partition_point(|&start| start as usize <= position) - 1;
        (item, self.workers[position] as usize, self.labels[position] as usize)
    }

    /// An item's `(worker, label)` pairs.
    #[inline(always)]
    pub fn of(&self, item: usize) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.of_all(item..item + 1)
    }

    #[inline(always)]
    pub fn of_all(
        &self,
        items: Range<usize>,
    ) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        let span = self.starts[items.start] as usize..self.starts[items.end] as usize;
        let pairs = self.workers[span.clone()].iter().zip(&self.labels[span]);
        pairs.map(|(&worker, &label)| (worker as usize, label as usize))
    }

    /// Each worker's `(item, label)` pairs, in the items' order.
    pub fn by_worker(&self, n_workers: usize) -> Vec<Vec<(u32, u32)>> {
        let mut lists = vec![Vec::new(); n_workers];
        for item in 0..self.n_items() {
            self.of(item)
                .for_each(|(worker, label)| lists[worker].push((item as u32, label as u32)));
        }
        lists
    }

    /// Splits the items into `n` ranges with about the same number of votes.
    pub fn split(&self, n: usize) -> Vec<Range<usize>> {
        let boundary = |part: usize| match part {
            _ if part == n => self.n_items(),
            _ => {
                let votes = self.len() as u64 * part as u64 / n as u64;
                self.starts.partition_point(|&start| u64::from(start) < votes)
            }
        };
        (0..n).map(|part| boundary(part)..boundary(part + 1)).collect()
    }

    /// The votes of some items, which are numbered afresh.
    pub fn select(&self, items: impl Iterator<Item = usize>) -> Self {
        let mut kept = Self { starts: vec![0], workers: Vec::new(), labels: Vec::new() };
        for item in items {
            kept.workers.extend(&self.workers[self.span(item)]);
            kept.labels.extend(&self.labels[self.span(item)]);
            kept.starts.push(kept.len() as u32);
        }
        kept
    }

    /// See [`Annotations::merged`](super::Annotations::merged).
    pub fn merge(&self, originals: &[usize]) -> Self {
        let mut kept = Self { starts: vec![0], workers: Vec::new(), labels: Vec::new() };
        let mut votes = Vec::new();
        for item in 0..self.n_items() {
            votes.clear();
            votes.extend(
                self.of(item).map(|(worker, label)| (originals[worker] as u32, label as u32)),
            );
            votes.sort_unstable();
            for own in votes.chunk_by(|a, b| a.0 == b.0) {
                let most = own.chunk_by(PartialEq::eq).map(<[_]>::len).max();
                for alike in own.chunk_by(PartialEq::eq).filter(|alike| Some(alike.len()) == most) {
                    kept.workers.push(alike[0].0);
                    kept.labels.push(alike[0].1);
                }
            }
            kept.starts.push(kept.len() as u32);
        }
        kept
    }

    /// The votes for which `keep(item, position)` holds.
    pub fn filter(&self, mut keep: impl FnMut(usize, usize) -> bool) -> Self {
        let mut kept = Self { starts: vec![0], workers: Vec::new(), labels: Vec::new() };
        for item in 0..self.n_items() {
            for position in self.span(item).filter(|&position| keep(item, position)) {
                kept.workers.push(self.workers[position]);
                kept.labels.push(self.labels[position]);
            }
            kept.starts.push(kept.len() as u32);
        }
        kept
    }

    /// Applies the policy, and returns how many votes repeat a worker's earlier one.
    pub fn settle_repeats(&mut self, n_workers: usize, policy: Repeats) -> usize {
        // Each worker's latest position, plus one so that zero means never.
        let mut latest = vec![0_u32; n_workers];
        let mut dropped = vec![false; if policy == Repeats::All { 0 } else { self.len() }];
        let mut n_repeats = 0;
        for item in 0..self.n_items() {
            let span = self.span(item);
            for position in span.clone() {
                let slot = &mut latest[self.workers[position] as usize];
                let previous = std::mem::replace(slot, position as u32 + 1) as usize;
                if previous > span.start {
                    n_repeats += 1;
                    match policy {
                        Repeats::All => {}
                        Repeats::First => dropped[position] = true,
                        Repeats::Last => dropped[previous - 1] = true,
                    }
                }
            }
        }
        if n_repeats > 0 && policy != Repeats::All {
            *self = self.filter(|_, position| !dropped[position]);
        }
        n_repeats
    }
}

/// Replaces each length by the sum of those before it.
pub(super) fn running_starts(lengths: &mut [u32]) {
    lengths.iter_mut().fold(0, |start, length| start + std::mem::replace(length, start));
}
