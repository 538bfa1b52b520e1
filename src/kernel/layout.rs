//! The votes, rearranged once so that every pass over them is a tight loop.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::Shape;
use crate::data::{Annotations, ItemPrior};
use crate::numeric::parallel;

/// Below this many votes, waking a thread costs more than it saves.
const MIN_CHUNK_VOTES: usize = 30_000;
/// Each chunk clears and merges its own counts, which must stay cheap beside its votes.
const VOTES_PER_ROW: usize = 32;
const MAX_CHUNKS: usize = 64;
/// How many items are tried to see whether identical ones are common.
const SAMPLE: usize = 4096;

/// What the items of a [`Run`] have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub prior: ItemPrior,
    /// How many identical items each one stands for.
    pub weight: u32,
    /// Votes on each item. A constant here lets the CPU predict every loop.
    pub len: u32,
}

#[derive(Debug)]
pub(super) struct Run {
    pub kind: Kind,
    pub n_items: usize,
    /// The table row of each vote, item after item.
    pub rows: Vec<u32>,
    /// The count of each, if they have counts.
    pub counts: Vec<f64>,
}

impl Run {
    /// One item's rows, with their counts.
    #[inline(always)]
    pub fn counted(&self, item: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let len = self.kind.len as usize;
        let count = |at: usize| self.counts.get(at).copied().unwrap_or(1.0);
        (item * len..(item + 1) * len).map(move |at| (self.rows[at] as usize, count(at)))
    }
}

/// The votes as table rows, in chunks that depend on the data alone.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub data: Annotations,
    pub shape: Shape,
    pub(super) chunks: Arc<[Vec<Run>]>,
}

impl Layout {
    pub fn new(data: &Annotations, shape: Shape) -> Self {
        let ranges = data.votes.split(Self::n_chunks(data, shape));
        let chunks = parallel::map(ranges.len(), |chunk| {
            Arranger { data, shape }.arrange(ranges[chunk].clone())
        });
        Self { data: data.clone(), shape, chunks: chunks.into() }
    }

    /// How many votes a pass reads, once identical items are merged.
    pub fn n_votes(&self) -> usize {
        self.chunks.iter().flatten().map(|run| run.rows.len()).sum()
    }

    /// A power of two, so that the usual numbers of threads share the chunks evenly.
    pub fn n_chunks(data: &Annotations, shape: Shape) -> usize {
        let votes_per_row = data.votes.len() / shape.n_matrices / shape.n_answers;
        let affordable = (votes_per_row / VOTES_PER_ROW).max(votes_per_row.min(2));
        1 << affordable.min(data.votes.len() / MIN_CHUNK_VOTES).clamp(1, MAX_CHUNKS).ilog2()
    }
}

#[derive(Clone, Copy)]
struct Arranger<'a> {
    data: &'a Annotations,
    shape: Shape,
}

impl<'a> Arranger<'a> {
    fn arrange(self, items: Range<usize>) -> Vec<Run> {
        let sample = items.start..items.end.min(items.start + SAMPLE);
        let repetitive = self.data.votes.is_folded()
            || 8 * self.distinct(sample.clone()).len() < 7 * sample.len();
        let len = |item| self.data.votes.span(item).len();
        if !repetitive
            && let Some(first) = items.clone().next()
            && items.clone().all(|item| {
                len(item) == len(first) && self.data.prior(item) == self.data.prior(first)
            })
        {
            let kind = Kind { prior: self.data.prior(first), weight: 1, len: len(first) as u32 };
            let (n_items, counts) = (items.len(), self.counts(items.clone()).to_vec());
            return vec![Run { kind, n_items, rows: self.rows(items).collect(), counts }];
        }
        let mut weighted =
            if repetitive { self.distinct(items) } else { items.map(|item| (item, 1)).collect() };

        let kind = |&(item, weight): &(usize, u32)| Kind {
            prior: self.data.prior(item),
            weight,
            len: len(item) as u32,
        };
        if !weighted.is_sorted_by_key(kind) {
            weighted.sort_by_cached_key(kind);
        }
        let run = |members: &[(usize, u32)]| {
            let kind = kind(&members[0]);
            let mut rows = Vec::with_capacity(members.len() * kind.len as usize);
            members.iter().for_each(|&(item, _)| rows.extend(self.rows(item..item + 1)));
            let counts = members.iter().flat_map(|&(item, _)| self.counts(item..item + 1));
            Run { kind, n_items: members.len(), rows, counts: counts.copied().collect() }
        };
        weighted.chunk_by(|a, b| kind(a) == kind(b)).map(run).collect()
    }

    /// The first of each set of items with the same votes and prior, and the size of that set.
    fn distinct(self, items: Range<usize>) -> Vec<(usize, u32)> {
        let hasher = FixedState::default();
        let mut found: Vec<(usize, u32)> = Vec::new();
        let mut sorted_rows: Vec<u32> = Vec::new();
        let mut seen: HashTable<(u64, usize, Range<usize>)> = HashTable::new();
        for item in items {
            let start = sorted_rows.len();
            sorted_rows.extend(self.rows(item..item + 1));
            match self.counts(item..item + 1) {
                [] => sorted_rows[start..].sort_unstable(),
                counts => sorted_rows.extend(counts.iter().flat_map(|&count| halves(count))),
            }
            let (rows, prior) = (&sorted_rows[start..], self.data.prior(item));
            let hash = hasher.hash_one((rows, prior));
            let twin = seen.find(hash, |(_, index, span)| {
                sorted_rows[span.clone()] == *rows && self.data.prior(found[*index].0) == prior
            });
            if let Some(&(_, index, _)) = twin {
                found[index].1 += self.data.votes.copies(item);
                sorted_rows.truncate(start);
            } else {
                seen.insert_unique(hash, (hash, found.len(), start..sorted_rows.len()), |entry| {
                    entry.0
                });
                found.push((item, self.data.votes.copies(item)));
            }
        }
        found
    }

    #[inline(always)]
    fn rows(self, items: Range<usize>) -> impl Iterator<Item = u32> {
        let Self { data, shape } = self;
        let span = data.votes.span_of_all(items);
        let votes = data.votes.workers[span.clone()].iter().zip(&data.votes.labels[span]);
        votes.map(move |(&worker, &label)| shape.row(worker as usize, label as usize) as u32)
    }

    #[inline(always)]
    fn counts(self, items: Range<usize>) -> &'a [f64] {
        self.data.votes.counts(self.data.votes.span_of_all(items))
    }
}

fn halves(count: f64) -> [u32; 2] {
    [count.to_bits() as u32, (count.to_bits() >> 32) as u32]
}
