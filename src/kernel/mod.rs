//! The log-sum-exp pass behind every model with a confusion matrix.
//!
//! Given each state's prevalence and the probability of each worker's labels under each state,
//! one pass over the votes yields the log-likelihood and the expected counts. Those counts are
//! the whole of EM's next step, and the whole gradient.

mod draw;
mod layout;
mod mace;
mod pass;
mod score;
mod sources;
mod sparse;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod worker_labels;

pub(crate) use layout::Layout;
pub(crate) use mace::Mace;
pub use pass::Pass;
#[cfg(feature = "serde")]
pub(crate) use score::item_log_joint;
pub(crate) use score::{Counted, Source, score, score_item, write_log_joints};
pub(crate) use sources::{Dense, Weighted};
pub(crate) use sparse::{Cells, Given, Sparse, Sweep, Tallies};
pub(crate) use table::{Shape, StateTable};
pub(crate) use worker_labels::WorkerLabels;

use crate::data::Annotations;
use crate::error::Result;
use crate::numeric::aligned::Aligned;

use crate::numeric::{memory, parallel, unrolled, vector, vectorized};

/// Probabilities are raised to this, so that no item is impossible and no result is NaN.
pub(crate) const FLOOR: f64 = 1e-100;

/// How many values one thread takes at a time, outside the pass itself.
const BATCH: usize = 1 << 15;

/// The working memory of passes over one [`Layout`].
pub(crate) struct Kernel {
    layout: Layout,
    /// The probabilities for the next pass, none above 1.
    pub table: StateTable,
    parts: Vec<ChunkTotals>,
    pub n_passes: usize,
}

/// One chunk's share of a pass.
struct ChunkTotals {
    counts: StateTable,
    scratch: Aligned,
    log_likelihood: f64,
}

impl Kernel {
    pub fn new(layout: &Layout) -> Self {
        let part = |_| ChunkTotals {
            counts: StateTable::zeros(layout.shape),
            scratch: Aligned::zeros(2 * layout.shape.stride()),
            log_likelihood: 0.0,
        };
        let parts = layout.chunks.iter().map(part).collect();
        Self { layout: layout.clone(), table: StateTable::zeros(layout.shape), parts, n_passes: 0 }
    }

    pub fn data(&self) -> &Annotations {
        &self.layout.data
    }

    /// Returns the log-likelihood under [`table`](Self::table), and leaves the expected counts
    /// in [`counts`](Self::counts). It allocates nothing.
    pub fn pass(&mut self) -> f64 {
        self.n_passes += 1;
        self.table.raise_to_floor();
        let (table, chunks) = (&self.table, &self.layout.chunks);
        parallel::for_each(&mut self.parts, |chunk, part| {
            part.counts.values.fill(0.0);
            let sweep = |run| sweep::sweep(run, table, &mut part.counts, &mut part.scratch);
            part.log_likelihood = chunks[chunk].iter().map(sweep).sum();
        });
        self.merge_counts();
        self.parts.iter().map(|part| part.log_likelihood).sum()
    }

    /// Sets the counts from given posteriors, which `posterior(item, states)` writes.
    pub fn tally(&mut self, posterior: impl Fn(usize, &mut [f64]) + Sync) {
        self.n_passes += 1;
        let Layout { data, shape, .. } = &self.layout;
        let ranges = data.votes.split(self.parts.len());
        parallel::for_each(&mut self.parts, |chunk, ChunkTotals { counts, scratch, .. }| {
            counts.values.fill(0.0);
            scratch.fill(0.0);
            let mut in_registers = [0.0; 4];
            vectorized!(unrolled!(n_states = shape.n_states(), [2, 3, 4], {
                let stride = Shape::padded(n_states);
                let states =
                    if stride <= 4 { &mut in_registers[..stride] } else { &mut scratch[..stride] };
                let counts = &mut counts.values[..];
                for item in ranges[chunk].clone() {
                    posterior(item, &mut states[..n_states]);
                    vector::scale(states, data.votes.copies(item).into());
                    vector::add(&mut counts[shape.n_rows() * stride..][..stride], states);
                    for (worker, label, count) in data.votes.counted(item) {
                        let row = &mut counts[shape.row(worker, label) * stride..][..stride];
                        vector::zip_with(row, states, |total, share| total + count * share);
                    }
                }
            }));
        });
        self.merge_counts();
    }

    fn merge_counts(&mut self) {
        if let [first, rest @ ..] = &mut self.parts[..] {
            parallel::for_each_chunk(&mut first.counts.values, BATCH, |start, totals| {
                for part in &*rest {
                    vectorized!(vector::add(totals, &part.counts.values[start..]));
                }
            });
        }
    }

    pub fn counts(&self) -> &StateTable {
        &self.parts[0].counts
    }

    pub fn set_counts(&mut self, counts: StateTable) {
        self.parts[0].counts = counts;
    }

    /// The counts of the last pass, beside the table to fill from them.
    pub fn counts_and_table(&mut self) -> (&StateTable, &mut StateTable) {
        (&self.parts[0].counts, &mut self.table)
    }
}

/// Each item's class probabilities, row-major, with the subtypes of a class added up.
pub(crate) fn posteriors(data: &Annotations, table: &mut StateTable) -> Vec<f64> {
    table.raise_to_floor();
    let (table, n_classes) = (&*table, table.shape.n_classes);
    let mut probabilities = vec![0.0; data.n_items() * n_classes];
    parallel::for_each_chunk(
        &mut probabilities,
        BATCH.next_multiple_of(n_classes),
        |start, rows| {
            write_posteriors(data, table, start / n_classes, rows);
        },
    );
    probabilities
}

/// Writes the class probabilities of the items from `first` on. The table must be at its floor.
pub(crate) fn write_posteriors(
    data: &Annotations,
    table: &StateTable,
    first: usize,
    rows: &mut [f64],
) {
    // Scratch of a known length lets the compiler unroll the usual cases.
    vectorized!(match table.shape.stride() {
        2 => fill_posteriors(data, table, first, rows, &mut [0.0; 4]),
        4 => fill_posteriors(data, table, first, rows, &mut [0.0; 8]),
        stride => fill_posteriors(data, table, first, rows, &mut vec![0.0; 2 * stride]),
    });
}

#[inline(always)]
fn fill_posteriors(
    data: &Annotations,
    table: &StateTable,
    first: usize,
    rows: &mut [f64],
    scratch: &mut [f64],
) {
    let (shape, source) = (table.shape, Dense(&table.values));
    let (prior, states) = scratch.split_at_mut(scratch.len() / 2);
    let mut prior_is_for = None;
    for (item, classes) in (first..).zip(rows.chunks_exact_mut(shape.n_classes)) {
        if prior_is_for.replace(data.prior(item)) != prior_is_for {
            table.write_prior(data.prior(item), prior);
        }
        score_item(prior, (data, item), |worker, label| shape.row(worker, label), &source, states);
        match shape.n_subtypes {
            1 => vector::zip_with(classes, states, |_, state| state),
            n => {
                for (class, subtypes) in classes.iter_mut().zip(states.chunks_exact(n)) {
                    *class = subtypes.iter().sum();
                }
            }
        }
    }
}

/// Refuses a fit that cannot fit in memory, naming a model that can.
///
/// `n_kernels` run at once, and each has `extra` more values to hold.
pub(crate) fn check_memory(
    model: &str,
    data: &Annotations,
    shape: Shape,
    n_kernels: usize,
    extra: f64,
) -> Result<()> {
    let result = data.n_items() as f64 * data.n_classes() as f64;
    let need = |shape: Shape, extra: f64| {
        let rows_overflow = shape.n_matrices as f64 * shape.n_answers as f64 >= f64::from(u32::MAX);
        let tables = (2 + Layout::n_chunks(data, shape)) as f64 * shape.size();
        let total = n_kernels as f64 * (tables + extra) + result + data.votes.len() as f64 / 2.0;
        if rows_overflow { total.max(u64::MAX as f64) } else { total }
    };
    memory::check(
        need(shape, extra),
        || format!("the {model} model for {}", data.size()),
        || match (
            memory::fits(need(Shape::shared(data), extra / shape.n_matrices as f64)),
            memory::fits(3.0 * result),
        ) {
            (true, _) => "the auto, pooled and majority models would fit".to_owned(),
            (_, true) => "the auto and majority models would fit".to_owned(),
            _ => "split the items".to_owned(),
        },
    )
}
