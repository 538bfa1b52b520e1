//! The pass of a Gibbs sampler: each item's class is drawn, not averaged over.

use super::layout::Run;
use super::{Kernel, Part, Table, raise_to_floor, sweep};
use crate::numeric::log_product::LogProduct;
use crate::numeric::random::{self, Stream};
use crate::numeric::{vector, vectorized};

impl Kernel<'_> {
    /// Draws each item's state under [`table`](Self::table), and leaves the counts that result in
    /// [`counts`](Self::counts).
    pub fn draw(&mut self, stream: &mut Stream) {
        self.n_passes += 1;
        raise_to_floor(&mut self.table);
        let Part { counts, scratch, .. } = &mut self.parts[0];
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
    table: &Table,
    counts: &mut Table,
    scratch: &mut [f64],
    stream: &mut Stream,
) {
    let stride = scratch.len() / 2;
    let (prior, posterior) = scratch.split_at_mut(stride);
    sweep::set_prior(table, run.kind.gold.map(|class| class as usize), prior);
    let (len, states_row) = (run.kind.len as usize, table.shape.n_rows());
    let (table, counts, mut unused) = (&table.values[..], &mut counts.values[..], LogProduct::ONE);
    for item in 0..run.n_items {
        let rows = run.rows[item * len..][..len].iter().map(|&row| row as usize);
        sweep::infer(rows.clone(), table, prior, posterior, &mut unused);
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
