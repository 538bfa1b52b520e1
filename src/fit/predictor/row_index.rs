//! Parameter tying: lets workers share the rows of a form.

use std::ops::Range;

use super::WorkerMap;
use crate::Annotations;

/// For each worker, the row of the form inside that scores their labels.
#[derive(Clone, Debug)]
pub(crate) struct RowIndex {
    pub of_workers: Vec<u32>,
    /// The row of anyone new, which is the last.
    pub stranger: u32,
}

impl RowIndex {
    pub fn new(of_workers: Vec<u32>, stranger: u32) -> Self {
        Self { of_workers, stranger }
    }

    #[cfg(feature = "serde")]
    pub fn len(&self) -> usize {
        self.stranger as usize + 1
    }

    /// Whether each worker's row is their own position, so that the form inside can read them as they are.
    pub(super) fn are_own(&self) -> bool {
        self.of_workers.iter().copied().eq(0..self.of_workers.len() as u32)
    }

    pub(super) fn for_workers(&self, worker_map: &WorkerMap) -> Self {
        let row =
            |position: &Option<usize>| position.map_or(self.stranger, |at| self.of_workers[at]);
        Self::new(worker_map.positions.iter().map(row).collect(), self.stranger)
    }

    /// Some items, numbered afresh, as the form inside reads them.
    pub(super) fn batch(&self, data: &Annotations, items: Range<usize>) -> Annotations {
        data.with_votes(data.votes.select(items).reseated(&self.of_workers))
    }
}
