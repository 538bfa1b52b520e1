//! Finds the order that a fit's classes should have.

use crate::kernel::StateTable;
use crate::relabel::{self, Matching, Method, Permutation};
use crate::{Parameters, Warning, WarningKind};

/// The permutation that `method` chooses, and a warning if the choice is doubtful.
pub(crate) fn choose(
    method: Method,
    counts: &StateTable,
    parameters: impl FnOnce() -> Parameters,
) -> (Permutation, Option<Warning>) {
    match method {
        Method::Algorithm2 => (relabel::algorithm2(&parameters()), None),
        Method::Assignment => {
            let matching = matching(counts, 0..counts.shape.n_matrices);
            (matching.permutation().clone(), matching.warning())
        }
    }
}

/// The warning for a permutation that the workers favour and the objective does not.
pub(crate) fn overruled(permutation: &Permutation) -> Warning {
    let problem = format!(
        "the workers would look better with the classes in the order {permutation}, which fits less \
         well, so they may be switched"
    );
    Warning::new(WarningKind::DoubtfulRelabelling, problem)
}

fn matching(counts: &StateTable, matrices: impl Iterator<Item = usize>) -> Matching {
    let shape = counts.shape;
    let n_classes = shape.n_classes;
    let mut totals = vec![0.0; n_classes * n_classes];
    for matrix in matrices {
        for label in 0..n_classes {
            let by_class = totals[label..].iter_mut().step_by(n_classes);
            for (total, n) in by_class.zip(counts.row(shape.row(matrix, label))) {
                *total += n;
            }
        }
    }
    Matching::from_counts(totals, n_classes)
}

/// A table of counts with its classes moved.
pub(crate) fn permuted(counts: &StateTable, permutation: &Permutation) -> StateTable {
    let mut moved = counts.clone();
    for row in 0..=counts.shape.n_rows() {
        permutation.move_rows(moved.row_mut(row), 1);
    }
    moved
}

/// The counts with each group's classes in order, unless they all are.
///
/// Workers who share no item can each have the classes switched in their own way.
pub(crate) fn permuted_by_group(counts: &StateTable, groups: &[Vec<usize>]) -> Option<StateTable> {
    let shape = counts.shape;
    let mut moved = None;
    for group in groups {
        let matching = matching(counts, group.iter().copied());
        if !matching.permutation().is_identity() && matching.warning().is_none() {
            let moved = moved.get_or_insert_with(|| counts.clone());
            for &worker in group {
                for label in 0..shape.n_answers {
                    matching.permutation().move_rows(moved.row_mut(shape.row(worker, label)), 1);
                }
            }
        }
    }
    // The old prevalence mixed the groups' orders.
    moved.as_mut()?.states_mut().fill(1.0);
    moved
}
