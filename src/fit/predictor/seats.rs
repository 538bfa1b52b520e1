//! Lets workers share the rows of a form.

use std::ops::Range;

use super::Roster;
use crate::Annotations;

/// For each worker, the one that they are to the form inside.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Seats {
    pub of_workers: Vec<u32>,
    /// The seat of anyone new, which is the last.
    pub stranger: u32,
}

impl Seats {
    pub fn new(of_workers: Vec<u32>, stranger: u32) -> Self {
        Self { of_workers, stranger }
    }

    #[cfg(feature = "serde")]
    pub fn len(&self) -> usize {
        self.stranger as usize + 1
    }

    /// Whether each worker's seat is their own position, so that the form inside can read them as they are.
    pub(super) fn are_own(&self) -> bool {
        self.of_workers.iter().copied().eq(0..self.of_workers.len() as u32)
    }

    pub(super) fn for_roster(&self, roster: &Roster) -> Self {
        let seat =
            |position: &Option<usize>| position.map_or(self.stranger, |at| self.of_workers[at]);
        Self::new(roster.positions.iter().map(seat).collect(), self.stranger)
    }

    /// Some items, numbered afresh, as the form inside reads them.
    pub(super) fn batch(&self, data: &Annotations, items: Range<usize>) -> Annotations {
        data.with_votes(data.votes.select(items).reseated(&self.of_workers))
    }
}
