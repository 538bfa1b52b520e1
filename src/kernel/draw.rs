//! The pass of a Gibbs sampler: each item's class is drawn, not averaged over.

use super::layout::Run;
use super::score::Counted;
use super::{ChunkTotals, Dense, Kernel, StateTable, score};
use crate::numeric::random::{self, Stream};
use crate::numeric::{vector, vectorized};

impl Kernel {
    /// Draws each item's state under [`table`](Self::table), and leaves the counts that result in
    /// [`counts`](Self::counts).
    pub fn draw(&mut self, stream: &mut Stream) {
        self.n_passes += 1;
        self.table.raise_to_floor();
        let ChunkTotals { counts, scratch, .. } = &mut self.parts[0];
        counts.values.fill(0.0);
        for run in self.layout.chunks.iter().flatten() {
            let table = &self.table;
            // Scratch of a known length lets the compiler unroll the usual cases.
            vectorized!(match table.shape.stride() {
                2 => draw_run(run, table, counts, &mut [0.0; 4], stream),
                4 => draw_run(run, table, counts, &mut [0.0; 8], stream),
                _ => draw_run(run, table, counts, scratch, stream),
            });
        }
    }
}

#[inline(always)]
fn draw_run(
    run: &Run,
    table: &StateTable,
    counts: &mut StateTable,
    scratch: &mut [f64],
    stream: &mut Stream,
) {
    let stride = scratch.len() / 2;
    let (prior, posterior) = scratch.split_at_mut(stride);
    table.write_prior(run.kind.prior, prior);
    let (len, states_row) = (run.kind.len as usize, table.shape.n_rows());
    let (table, counts) = (Dense(&table.values), &mut counts.values[..]);
    for item in 0..run.n_items {
        if !run.counts.is_empty() {
            score(prior, run.counted(item), &Counted(&table), posterior);
            random::multinomial(run.kind.weight.into(), posterior, stream);
            for (row, count) in run.counted(item).chain([(states_row, 1.0)]) {
                vector::add_scaled(&mut counts[row * stride..][..stride], count, posterior);
            }
            continue;
        }
        let rows = run.rows[item * len..][..len].iter().map(|&row| row as usize);
        score(prior, rows.clone(), &table, posterior);
        if run.kind.weight == 1 {
            let state = random::categorical(posterior, stream);
            counts[states_row * stride + state] += 1.0;
            rows.for_each(|row| counts[row * stride + state] += 1.0);
        } else {
            random::multinomial(run.kind.weight.into(), posterior, stream);
            for row in rows.chain([states_row]) {
                vector::add(&mut counts[row * stride..][..stride], posterior);
            }
        }
    }
}
