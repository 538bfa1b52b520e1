//! The batch sweep: the fast path of [`score`] for a run of like items, with their counts.
//!
//! Up to 16 states stay in registers from an item's first label to its last count.

use fearless_simd::{Level, Simd, SimdBase, dispatch, f64x2, f64x4};

use super::layout::Run;
use super::score::{Counted, score_by_logs};
use super::{Dense, StateTable, score};
use crate::numeric::log_product::{LogProduct, SMALLEST_FACTOR};
use crate::numeric::{simplex, vector};

/// Adds a run's expected counts to `counts` and returns its log-likelihood.
///
/// `scratch` holds two rows.
pub(super) fn sweep(
    run: &Run,
    table: &StateTable,
    counts: &mut StateTable,
    scratch: &mut [f64],
) -> f64 {
    let stride = table.shape.stride();
    let (prior, posterior) = scratch.split_at_mut(stride);
    table.write_prior(run.kind.prior, prior);
    let weight = f64::from(run.kind.weight);
    if run.kind.len == 0 {
        let log_likelihood = simplex::normalize(prior).ln();
        let n_items = weight * run.n_items as f64;
        vector::add_scaled(counts.states_mut(), n_items, prior);
        return n_items * log_likelihood;
    }
    let sweep = Sweep { run, weight, prior, table: &table.values, counts: &mut counts.values };
    let likelihood = dispatch!(Level::new(), simd => match stride {
        _ if !run.counts.is_empty() => sweep.counted(posterior),
        2 => sweep.in_registers::<_, f64x2<_>, 1, 2>(simd),
        4 => sweep.in_registers::<_, f64x4<_>, 1, 4>(simd),
        8 => sweep.in_registers::<_, f64x4<_>, 2, 8>(simd),
        12 => sweep.in_registers::<_, f64x4<_>, 3, 12>(simd),
        16 => sweep.in_registers::<_, f64x4<_>, 4, 16>(simd),
        _ => sweep.in_memory(posterior),
    });
    weight * likelihood.ln()
}

struct Sweep<'a> {
    run: &'a Run,
    weight: f64,
    prior: &'a [f64],
    table: &'a [f64],
    counts: &'a mut [f64],
}

impl Sweep<'_> {
    /// For rows of `WIDTH` values, held as `N` vectors of type `V`.
    #[inline(always)]
    fn in_registers<S: Simd, V: SimdBase<S, Element = f64>, const N: usize, const WIDTH: usize>(
        self,
        simd: S,
    ) -> LogProduct {
        let (table, _) = self.table.as_chunks::<WIDTH>();
        // Equal lengths let one bounds check serve both.
        let counts = &mut self.counts.as_chunks_mut::<WIDTH>().0[..table.len()];
        let prior = Row::<V, N>::load(simd, self.prior);
        let mut totals = prior.scaled(0.0);
        let mut likelihood = LogProduct::ONE;

        // An item is counted while the next is read, so that nothing waits for its division.
        let len = self.run.kind.len as usize;
        let (mut uncounted, mut posterior) = (&self.run.rows[..len], prior.scaled(0.0));
        for rows in self.run.rows.chunks_exact(len) {
            let mut joint = prior;
            for (&row, &earlier) in rows.iter().zip(uncounted) {
                joint = joint.times(Row::load(simd, &table[row as usize]));
                posterior.add_to(simd, &mut counts[earlier as usize]);
            }
            let total = joint.sum();
            posterior = if total >= SMALLEST_FACTOR {
                likelihood.multiply(total);
                joint.scaled(self.weight / total)
            } else {
                let (rows, mut posterior) = (rows.iter().map(|&row| row as usize), [0.0; WIDTH]);
                likelihood.add_log(score_by_logs(
                    self.prior,
                    rows,
                    &Dense(self.table),
                    &mut posterior,
                ));
                Row::load(simd, &posterior).scaled(self.weight)
            };
            totals = totals.plus(posterior);
            uncounted = rows;
        }
        for &row in uncounted {
            posterior.add_to(simd, &mut counts[row as usize]);
        }
        totals.add_to(simd, &mut counts[table.len() - 1]);
        likelihood
    }

    /// For votes with counts, which are too many to multiply.
    #[inline(always)]
    fn counted(self, posterior: &mut [f64]) -> LogProduct {
        let (stride, source) = (self.prior.len(), Dense(self.table));
        let states_row = self.table.len() / stride - 1;
        let mut likelihood = LogProduct::ONE;
        for rows in (0..self.run.n_items).map(|item| self.run.counted(item)) {
            likelihood.include(score(self.prior, rows.clone(), &Counted(&source), posterior));
            for (row, count) in rows.chain([(states_row, 1.0)]) {
                let row = &mut self.counts[row * stride..][..stride];
                vector::zip_with(row, posterior, |total, p| total + self.weight * count * p);
            }
        }
        likelihood
    }

    /// For rows of any width.
    #[inline(always)]
    fn in_memory(self, posterior: &mut [f64]) -> LogProduct {
        let stride = self.prior.len();
        let states_row = self.table.len() / stride - 1;
        let mut likelihood = LogProduct::ONE;
        for rows in self.run.rows.chunks_exact(self.run.kind.len as usize) {
            let rows = rows.iter().map(|&row| row as usize);
            likelihood.include(score(self.prior, rows.clone(), &Dense(self.table), posterior));
            if self.run.kind.weight > 1 {
                vector::scale(posterior, self.weight);
            }
            vector::add(&mut self.counts[states_row * stride..], posterior);
            for row in rows {
                vector::add(&mut self.counts[row * stride..][..stride], posterior);
            }
        }
        likelihood
    }
}

/// A table row in registers. The vectors have a fixed width, so sums round alike on every CPU.
#[derive(Clone, Copy)]
struct Row<V, const N: usize>([V; N]);

impl<S: Simd, V: SimdBase<S, Element = f64> + fearless_simd::ExtractToken<S = S>, const N: usize>
    Row<V, N>
{
    #[inline(always)]
    fn load(simd: S, values: &[f64]) -> Self {
        let mut row = [V::splat(simd, 0.0); N];
        for (index, vector) in row.iter_mut().enumerate() {
            *vector = V::from_slice(simd, &values[index * V::LEN..][..V::LEN]);
        }
        Self(row)
    }

    #[inline(always)]
    fn add_to(self, simd: S, values: &mut [f64]) {
        for (index, vector) in self.plus(Self::load(simd, values)).0.into_iter().enumerate() {
            vector.store_slice(&mut values[index * V::LEN..][..V::LEN]);
        }
    }

    #[inline(always)]
    fn plus(mut self, other: Self) -> Self {
        for index in 0..N {
            self.0[index] += other.0[index];
        }
        self
    }

    #[inline(always)]
    fn times(mut self, other: Self) -> Self {
        for index in 0..N {
            self.0[index] *= other.0[index];
        }
        self
    }

    #[inline(always)]
    fn scaled(mut self, factor: f64) -> Self {
        for vector in &mut self.0 {
            *vector *= factor;
        }
        self
    }

    #[inline(always)]
    fn sum(self) -> f64 {
        let mut total = self.0[0];
        for &vector in &self.0[1..] {
            total += vector;
        }
        total.reduce_sum()
    }
}
