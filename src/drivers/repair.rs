//! Finds the order that a fit's classes should have.

use crate::kernel::Table;
use crate::relabel::{self, Matching, Method, Permutation};
use crate::{Parameters, Warning};

/// The permutation that `method` chooses, and a warning if the choice is doubtful.
pub(crate) fn choose(
    method: Method,
    counts: &Table,
    parameters: impl FnOnce() -> Parameters,
) -> (Permutation, Option<Warning>) {
    match method {
        Method::Algorithm2 => (relabel::algorithm2(&parameters()), None),
        Method::Assignment => {
            let (shape, n_classes) = (counts.shape, counts.shape.n_classes);
            let mut totals = vec![0.0; n_classes * n_classes];
            for block in counts.blocks() {
                for (class, row) in totals.chunks_exact_mut(n_classes).enumerate() {
                    row.iter_mut()
                        .enumerate()
                        .for_each(|(label, n)| *n += block[shape.cell(class, label)]);
                }
            }
            let matching = Matching::from_counts(totals, n_classes);
            (matching.permutation().clone(), matching.warning())
        }
    }
}

/// A table of counts with its classes moved.
pub(crate) fn permuted(counts: &Table, permutation: &Permutation) -> Table {
    let mut moved = counts.clone();
    for row in 0..=counts.shape.n_rows() {
        let target = moved.row_mut(row);
        counts
            .row(row)
            .iter()
            .zip(permutation.as_slice())
            .for_each(|(&count, &class)| target[class] = count);
    }
    moved
}
