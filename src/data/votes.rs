//! The labels themselves, grouped by item.

use std::ops::Range;

use super::Repeats;
use super::statements::Statements;
use crate::error::{Error, Result};
use crate::numeric::vector::running_starts;
use crate::numeric::{memory, parallel, vector};
use crate::text;

/// Votes are counted in `u32`.
pub(crate) const MAX_VOTES: usize = u32::MAX as usize - 1;
/// Sums of counts up to this are exact in a float.
pub(crate) const MAX_COUNTED: u64 =
    if usize::BITS < 64 { MAX_VOTES as u64 } else { 10_u64.pow(15) };

/// Who said what about each item, in the order given.
///
/// A vote is one label, but in anonymous data it may have a count, and stand for that many. In
/// [folded](super::folding) data an item may stand for many.
#[derive(Clone, Debug)]
pub(crate) struct Votes {
    /// Item `i` has the votes from `starts[i]` to `starts[i + 1]`.
    starts: Vec<u32>,
    pub workers: Vec<u32>,
    pub labels: Vec<u32>,
    pub statements: Statements,
    /// Empty if all are 1.
    counts: Vec<f64>,
    /// For each item; empty if all are 1.
    copies: Vec<u32>,
    /// The labels in all, if there are counts or copies.
    n_counted: usize,
}

impl Votes {
    /// Checks that `total` votes can be held, of which `held` already are.
    pub fn check_room(total: u64, held: usize) -> Result<()> {
        Self::check_limit(total)?;
        let what = || format!("holding {}", text::count(total as usize, "label"));
        memory::check(1.5 * (total as f64 - held as f64), what, || "split the data".to_owned())
    }

    pub fn check_limit(total: u64) -> Result<()> {
        match total <= MAX_VOTES as u64 {
            true => Ok(()),
            false => Err(Error::too_large(format!("there are more than {MAX_VOTES} labels"))),
        }
    }

    /// From each item's number of votes, and the votes in the items' order.
    pub fn from_lengths(mut lengths: Vec<u32>, workers: Vec<u32>, labels: Vec<u32>) -> Self {
        lengths.push(0);
        running_starts(&mut lengths);
        Self {
            starts: lengths,
            workers,
            labels,
            statements: Statements::NONE,
            counts: vec![],
            copies: vec![],
            n_counted: 0,
        }
    }

    /// Gives each vote its count, a whole number from 1 up.
    pub fn with_counts(self, mut counts: Vec<f64>) -> Self {
        if counts.iter().all(|&count| count == 1.0) {
            counts = Vec::new();
        }
        Self { n_counted: counts.iter().sum::<f64>() as usize, counts, ..self }
    }

    /// Says how many items each stands for, unless `copies` is empty. The votes have no counts.
    pub fn with_copies(self, copies: Vec<u32>) -> Self {
        let n_labels = |(item, &n): (usize, &u32)| self.span(item).len() * n as usize;
        match copies.is_empty() {
            true => self,
            false => {
                Self { n_counted: copies.iter().enumerate().map(n_labels).sum(), copies, ..self }
            }
        }
    }

    pub fn is_folded(&self) -> bool {
        !self.copies.is_empty()
    }

    /// How many items this one stands for.
    #[inline(always)]
    pub fn copies(&self, item: usize) -> u32 {
        self.copies.get(item).copied().unwrap_or(1)
    }

    /// Gives each worker's votes to the one at their position in `seats`.
    pub fn reseated(mut self, seats: &[u32]) -> Self {
        self.workers.iter_mut().for_each(|worker| *worker = seats[*worker as usize]);
        self
    }

    /// Adds items that have no vote.
    pub fn with_more_items(mut self, n_items: usize) -> Self {
        self.starts.extend(std::iter::repeat_n(self.len() as u32, n_items));
        self
    }

    pub fn empty() -> Self {
        Self::from_lengths(Vec::new(), Vec::new(), Vec::new())
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether any vote stands for several labels.
    #[inline(always)]
    pub fn is_counted(&self) -> bool {
        !self.counts.is_empty()
    }

    /// The counts of the votes at these positions; none unless the votes [have them](Self::is_counted).
    #[inline(always)]
    pub fn counts(&self, span: Range<usize>) -> &[f64] {
        self.counts.get(span).unwrap_or_default()
    }

    pub fn count(&self, position: usize) -> f64 {
        self.counts.get(position).copied().unwrap_or(1.0)
    }

    /// The probability that a vote's worker gave their label.
    #[inline(always)]
    pub fn confidence(&self, position: usize) -> Option<f64> {
        self.statements.confidence(position, self.labels[position] as usize)
    }

    pub fn n_labels(&self) -> usize {
        self.len().max(self.n_counted)
    }

    #[inline(always)]
    pub fn n_labels_on(&self, item: usize) -> usize {
        match self.is_counted() {
            true => self.counts(self.span(item)).iter().sum::<f64>() as usize,
            false => self.span(item).len(),
        }
    }

    pub fn n_items(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    pub fn span(&self, item: usize) -> Range<usize> {
        self.starts[item] as usize..self.starts[item + 1] as usize
    }

    #[inline(always)]
    pub fn span_of_all(&self, items: Range<usize>) -> Range<usize> {
        self.starts[items.start] as usize..self.starts[items.end] as usize
    }

    /// The item, the worker and the label of one vote.
    pub fn at(&self, position: usize) -> (usize, usize, usize) {
        let item = self.starts.partition_point(|&start| start as usize <= position) - 1;
        (item, self.workers[position] as usize, self.labels[position] as usize)
    }

    /// An item's `(worker, label, count)` triples.
    #[inline(always)]
    pub fn counted(&self, item: usize) -> impl Iterator<Item = (usize, usize, f64)> + Clone {
        let span = self.span(item);
        let counts = self.counts(span.clone());
        let pairs = self.workers[span.clone()].iter().zip(&self.labels[span]).enumerate();
        pairs.map(|(at, (&worker, &label))| {
            (worker as usize, label as usize, counts.get(at).copied().unwrap_or(1.0))
        })
    }

    /// An item's `(worker, label)` pairs, for work that has ruled out [counts](Self::counted).
    #[inline(always)]
    pub fn of(&self, item: usize) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.of_all(item..item + 1)
    }

    #[inline(always)]
    pub fn of_all(
        &self,
        items: Range<usize>,
    ) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        debug_assert!(!self.is_counted(), "these votes have counts");
        let span = self.span_of_all(items);
        let pairs = self.workers[span.clone()].iter().zip(&self.labels[span]);
        pairs.map(|(&worker, &label)| (worker as usize, label as usize))
    }

    /// Each worker's `(item, label)` pairs, in the items' order.
    pub fn by_worker(&self, n_workers: usize) -> Vec<Vec<(u32, u32)>> {
        let mut loads = vec![0; n_workers];
        self.workers.iter().for_each(|&worker| loads[worker as usize] += 1);
        let mut lists: Vec<_> = loads.into_iter().map(Vec::with_capacity).collect();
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

    /// Runs `work` on parts of the items that depend on the data alone, on all threads. Each part is large enough to be
    /// worth `n_totals` totals of its own.
    pub fn map_chunks<T: Send>(
        &self,
        n_totals: usize,
        work: impl Fn(Range<usize>) -> T + Sync,
    ) -> Vec<T> {
        let chunks = self.split(parallel::n_chunks(self.len(), n_totals));
        parallel::map(chunks.len(), |chunk| work(chunks[chunk].clone()))
    }

    /// Sums over all the items. `add(items, totals)` adds the share of some to totals that start at 0.
    pub fn sum_chunks(
        &self,
        n_totals: usize,
        add: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) -> Vec<f64> {
        let parts = self.map_chunks(n_totals, |items| {
            let mut totals = vec![0.0; n_totals];
            add(items, &mut totals);
            totals
        });
        let add = |mut totals: Vec<f64>, part: Vec<f64>| {
            vector::add(&mut totals, &part);
            totals
        };
        parts.into_iter().reduce(add).expect("there is always a chunk")
    }

    /// The votes of some items, which are numbered afresh.
    pub fn select(&self, items: impl Iterator<Item = usize>) -> Self {
        let (mut kept, mut counts, mut copies) = (Self::empty(), Vec::new(), Vec::new());
        for item in items {
            copies.extend(self.copies.get(item));
            counts.extend(self.counts(self.span(item)));
            for position in self.span(item) {
                kept.push_from(self, position);
            }
            kept.end_item();
        }
        kept.with_counts(counts).with_copies(copies)
    }

    /// One copy of each of these items.
    pub fn select_copies(&self, items: impl Iterator<Item = usize>) -> Self {
        Self { copies: Vec::new(), n_counted: 0, ..self.select(items) }
    }

    /// As [`select`](Self::select), with only the votes of the workers who are kept.
    pub fn select_by(&self, items: &[usize], is_kept: impl Fn(usize) -> bool) -> Self {
        let most = items.iter().map(|&item| self.span(item).len()).sum();
        let (mut workers, mut labels, mut n_kept) = (vec![0; most], vec![0; most], 0);
        let mut starts = Vec::with_capacity(items.len() + 1);
        for &item in items {
            starts.push(n_kept as u32);
            for (worker, label) in self.of(item) {
                (workers[n_kept], labels[n_kept]) = (worker as u32, label as u32);
                n_kept += usize::from(is_kept(worker));
            }
        }
        starts.push(n_kept as u32);
        workers.truncate(n_kept);
        labels.truncate(n_kept);
        let mut statements = Statements::NONE;
        if !self.statements.is_empty() {
            let positions = items.iter().flat_map(|&item| self.span(item));
            let kept = positions.filter(|&at| is_kept(self.workers[at] as usize));
            kept.for_each(|at| statements.push_from(&self.statements, at));
        }
        Self { starts, workers, labels, statements, ..Self::empty() }
    }

    /// The votes for which `keep(item, position)` holds.
    pub fn filter(&self, mut keep: impl FnMut(usize, usize) -> bool) -> Self {
        let (mut kept, mut counts) = (Self::empty(), Vec::new());
        for item in 0..self.n_items() {
            for position in self.span(item).filter(|&position| keep(item, position)) {
                kept.push_from(self, position);
                counts.extend(self.counts.get(position));
            }
            kept.end_item();
        }
        kept.with_counts(counts).with_copies(self.copies.clone())
    }

    /// Adds another's vote, without its count, to the item that is being built.
    #[inline(always)]
    fn push_from(&mut self, other: &Self, position: usize) {
        self.workers.push(other.workers[position]);
        self.labels.push(other.labels[position]);
        self.statements.push_from(&other.statements, position);
    }

    /// Makes an item of the votes that were added since the last.
    pub(super) fn end_item(&mut self) {
        self.starts.push(self.len() as u32);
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
