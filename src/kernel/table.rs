//! Probabilities or counts, laid out for the pass.

use std::slice::{ChunksExact, ChunksExactMut};

use super::FLOOR;
use crate::data::{Annotations, ItemPrior};
use crate::numeric::aligned::Aligned;
use crate::numeric::vectorized;

/// The dimensions of a [`StateTable`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// One for each worker, or one that all share.
    pub n_matrices: usize,
    pub n_classes: usize,
    pub n_answers: usize,
    /// Hidden states for each class; more than one only where a class has subtypes.
    pub n_subtypes: usize,
}

impl Shape {
    pub fn per_worker(data: &Annotations) -> Self {
        Self { n_matrices: data.n_workers(), ..Self::shared(data) }
    }

    pub fn shared(data: &Annotations) -> Self {
        Self {
            n_matrices: 1,
            n_classes: data.n_classes(),
            n_answers: data.n_answers(),
            n_subtypes: 1,
        }
    }

    #[inline(always)]
    pub fn n_states(self) -> usize {
        self.n_classes * self.n_subtypes
    }

    /// The states, padded to whole vectors.
    #[inline(always)]
    pub fn stride(self) -> usize {
        Self::padded(self.n_states())
    }

    #[inline(always)]
    pub fn padded(n_states: usize) -> usize {
        if n_states <= 2 { 2 } else { n_states.next_multiple_of(4) }
    }

    #[inline(always)]
    pub fn n_rows(self) -> usize {
        self.n_matrices * self.n_answers
    }

    /// The row that a vote selects.
    #[inline(always)]
    pub fn row(self, worker: usize, label: usize) -> usize {
        if self.n_matrices == 1 { label } else { worker * self.n_answers + label }
    }

    /// Where a cell lies within one matrix's block.
    #[inline(always)]
    pub fn cell(self, state: usize, label: usize) -> usize {
        label * self.stride() + state
    }

    /// The values in a table, as a float so that absurd shapes cannot overflow.
    pub fn size(self) -> f64 {
        (self.n_matrices as f64 * self.n_answers as f64 + 1.0) * self.stride() as f64
    }
}

/// One row for each worker and label, holding a value for each hidden state, and a last row for
/// the states themselves.
///
/// This is the transpose of a confusion matrix, so that one vote reads one contiguous row. The
/// padding of every row stays zero.
#[derive(Clone, Debug)]
pub(crate) struct StateTable {
    pub shape: Shape,
    pub values: Aligned,
}

impl StateTable {
    pub fn zeros(shape: Shape) -> Self {
        Self { shape, values: Aligned::zeros((shape.n_rows() + 1) * shape.stride()) }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.shape.stride()..][..self.shape.n_states()]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.shape.stride()..][..self.shape.n_states()]
    }

    /// The prevalence of each state, or the expected number of items in it.
    pub fn states(&self) -> &[f64] {
        self.row(self.shape.n_rows())
    }

    #[inline(always)]
    pub fn padded_states(&self) -> &[f64] {
        &self.values[self.shape.n_rows() * self.shape.stride()..]
    }

    pub fn states_mut(&mut self) -> &mut [f64] {
        self.row_mut(self.shape.n_rows())
    }

    /// Writes an item's weight on each state, as a padded row.
    #[inline(always)]
    pub fn write_prior(&self, item: ItemPrior, row: &mut [f64]) {
        row.copy_from_slice(&self.padded_states()[..row.len()]);
        item.weigh(row, self.shape.n_subtypes);
    }

    /// Readies the table to be [`Dense`](super::Dense) rows.
    pub fn raise_to_floor(&mut self) {
        self.raise_to(FLOOR);
    }

    pub fn raise_to(&mut self, floor: f64) {
        let (stride, n_states) = (self.shape.stride(), self.shape.n_states());
        let raise = |values: &mut [f64]| {
            values.iter_mut().for_each(|p| *p = if *p > floor { *p } else { floor })
        };
        if stride == n_states {
            vectorized!(raise(&mut self.values));
        } else {
            self.values.chunks_exact_mut(stride).for_each(|row| raise(&mut row[..n_states]));
        }
    }

    /// Each matrix's rows; index one with [`Shape::cell`].
    pub fn blocks(&self) -> ChunksExact<'_, f64> {
        let (stride, shape) = (self.shape.stride(), self.shape);
        self.values[..shape.n_rows() * stride].chunks_exact(shape.n_answers * stride)
    }

    pub fn blocks_mut(&mut self) -> ChunksExactMut<'_, f64> {
        let (stride, shape) = (self.shape.stride(), self.shape);
        self.values[..shape.n_rows() * stride].chunks_exact_mut(shape.n_answers * stride)
    }

    /// Sets each cell to `value(matrix, state, label)`.
    #[inline(always)]
    pub fn fill_with(&mut self, mut value: impl FnMut(usize, usize, usize) -> f64) {
        let shape = self.shape;
        for (matrix, block) in self.blocks_mut().enumerate() {
            for (label, row) in block.chunks_exact_mut(shape.stride()).enumerate() {
                for (state, cell) in row[..shape.n_states()].iter_mut().enumerate() {
                    *cell = value(matrix, state, label);
                }
            }
        }
    }

    /// The matrices one after another, each row-major with a row for each state.
    pub fn to_matrices(&self) -> Vec<f64> {
        let mut matrices = vec![0.0; self.shape.n_rows() * self.shape.n_states()];
        self.write_matrices(&mut matrices);
        matrices
    }

    pub fn write_matrices(&self, matrices: &mut [f64]) {
        let Shape { n_answers, .. } = self.shape;
        let len = self.shape.n_states() * n_answers;
        for (matrix, block) in matrices.chunks_exact_mut(len).zip(self.blocks()) {
            for (state, row) in matrix.chunks_exact_mut(n_answers).enumerate() {
                for (label, cell) in row.iter_mut().enumerate() {
                    *cell = block[self.shape.cell(state, label)];
                }
            }
        }
    }

    /// The inverse of [`to_matrices`](Self::to_matrices). A single matrix fills every block.
    pub fn set_matrices(&mut self, matrices: &[f64]) {
        let Shape { n_answers, .. } = self.shape;
        let len = self.shape.n_states() * n_answers;
        let step = if matrices.len() == len { 0 } else { len };
        self.fill_with(|matrix, state, label| matrices[matrix * step + state * n_answers + label]);
    }
}
