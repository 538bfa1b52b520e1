//! A pass over all the items with sparse matrices.
//!
//! The matrices are far larger than the cache, so the time goes to waiting for memory. Items of one
//! class, which read the same cells, are therefore taken together, and cells are fetched ahead.

use std::hint::black_box;
use std::ops::Range;

use super::{Cells, Sparse};
use crate::Annotations;
use crate::kernel::{Source, score};
use crate::numeric::log_product::LogProduct;
use crate::numeric::{vector, vectorized};

/// The cells of this many items are fetched at once.
const LOOKAHEAD: usize = 16;
const CACHE_LINE: u32 = 8;
/// This many shared probabilities, if none is smaller than this, cannot underflow a class that matters.
const SAFE_PRODUCT: (usize, f64) = (8, 1e-12);

pub(crate) struct Sweep<'a> {
    data: &'a Annotations,
    /// Each item, and where its votes are.
    items: Vec<(u32, Range<u32>)>,
    votes: Vec<Vote>,
}

#[derive(Clone, Copy)]
struct Vote {
    worker: u32,
    label: u32,
    /// Where its column's cells begin and end.
    cells: [u32; 2],
}

/// Writes an item's posterior.
pub(crate) type Given<'a> = &'a (dyn Fn(usize, &mut [f64]) + Sync);

/// Expected counts.
pub(crate) struct Tallies<'a> {
    pub classes: &'a mut [f64],
    /// For each worker and class.
    pub rows: &'a mut [f64],
    pub listed: &'a mut [f64],
}

impl<'a> Sweep<'a> {
    pub fn new(data: &'a Annotations, cells: &Cells) -> Self {
        let (mut order, mut labels) = (Vec::from_iter(0..data.n_items() as u32), Vec::new());
        order.sort_by_cached_key(|&item| {
            data.votes.labels[data.votes.span(item as usize)].clone_into(&mut labels);
            labels.sort_unstable();
            labels.chunk_by(u32::eq).max_by_key(|run| run.len()).map(|run| run[0])
        });
        let mut votes = Vec::with_capacity(data.votes.len());
        let gather = |item: u32| {
            let first = votes.len() as u32;
            votes.extend(data.votes.of(item as usize).map(|(worker, label)| {
                let Range { start, end } = cells.of_column(worker, label);
                Vote {
                    worker: worker as u32,
                    label: label as u32,
                    cells: [start as u32, end as u32],
                }
            }));
            (item, first..votes.len() as u32)
        };
        let items = order.into_iter().map(gather).collect();
        Self { data, items, votes }
    }

    /// Adds one of `n_parts` of the items to the tallies, and returns their log-likelihood. With
    /// `given`, each item's posterior is what that writes, and there is no likelihood.
    pub fn run(
        &self,
        (part, n_parts): (usize, usize),
        (prevalence, matrices): (&[f64], &Sparse),
        given: Option<Given<'_>>,
        Tallies { classes, rows, listed }: Tallies<'_>,
    ) -> f64 {
        let k = prevalence.len();
        let mut parts = self.items.chunks(self.items.len().div_ceil(n_parts));
        let is_smooth = matrices.shared.iter().all(|&p| p >= SAFE_PRODUCT.1);
        let source = Runs { matrices, len: if is_smooth { SAFE_PRODUCT.0 } else { 1 } };
        let (mut prior, mut posterior) = (vec![0.0; k], vec![0.0; k]);
        let mut likelihood = LogProduct::ONE;
        vectorized!(for items in parts.nth(part).unwrap_or_default().chunks(LOOKAHEAD) {
            fetch(self.votes_in(items[0].1.start..items[items.len() - 1].1.end), matrices, listed);
            for (item, span) in items {
                let (item, votes) = (*item as usize, self.votes_in(span.clone()));
                if let Some(given) = given {
                    given(item, &mut posterior);
                } else {
                    prior.copy_from_slice(prevalence);
                    self.data.prior(item).weigh(&mut prior, 1);
                    likelihood.include(score(
                        &prior,
                        votes.chunks(source.len),
                        &source,
                        &mut posterior,
                    ));
                }
                vector::add(classes, &posterior);
                for vote in votes {
                    vector::add(&mut rows[vote.worker as usize * k..][..k], &posterior);
                }
                for vote in votes {
                    let cells =
                        listed[vote.cells()].iter_mut().zip(&matrices.cells.classes[vote.cells()]);
                    cells.for_each(|(count, &class)| *count += posterior[class as usize]);
                }
            }
        });
        likelihood.ln()
    }

    #[inline(always)]
    fn votes_in(&self, span: Range<u32>) -> &[Vote] {
        &self.votes[span.start as usize..span.end as usize]
    }
}

impl Vote {
    #[inline(always)]
    fn cells(&self) -> Range<usize> {
        self.cells[0] as usize..self.cells[1] as usize
    }
}

/// In a short loop without branches, the waits overlap.
#[inline(always)]
fn fetch(votes: &[Vote], matrices: &Sparse, counts: &[f64]) {
    let mut seen = 0;
    for &Vote { cells: [start, end], .. } in votes {
        for at in [start, (start + CACHE_LINE).min(end - 1), end - 1].map(|at| at as usize) {
            seen ^= matrices.ratios[at].to_bits()
                ^ counts[at].to_bits()
                ^ u64::from(matrices.cells.classes[at]);
        }
    }
    black_box(seen);
}

/// Takes votes in runs, and all their shared probabilities before any listed cell: a vector cannot be
/// loaded until the single values that were stored into it have landed.
struct Runs<'a> {
    matrices: &'a Sparse,
    len: usize,
}

impl<'a> Source for Runs<'a> {
    type Label = &'a [Vote];

    fn add_logs(&self, runs: impl Iterator<Item = &'a [Vote]> + Clone, logs: &mut [f64]) {
        runs.for_each(|run| self.add_counted(run, 1.0, logs));
    }

    fn add_counted(&self, run: &[Vote], count: f64, logs: &mut [f64]) {
        vectorized!(for vote in run {
            self.matrices.add_counted((vote.worker as usize, vote.label as usize), count, logs);
        });
    }

    #[inline(always)]
    fn multiply(&self, runs: impl Iterator<Item = &'a [Vote]>, joint: &mut [f64]) -> bool {
        let Sparse { cells, ratios, .. } = self.matrices;
        for run in runs {
            for vote in run {
                vector::multiply(joint, self.matrices.shared_of(vote.worker as usize));
            }
            for vote in run {
                for (&class, ratio) in cells.classes[vote.cells()].iter().zip(&ratios[vote.cells()])
                {
                    joint[class as usize] *= ratio;
                }
            }
        }
        true
    }
}
