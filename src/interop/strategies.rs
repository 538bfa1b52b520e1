//! [proptest](mod@proptest) strategies, to test your own code on our types.
//!
//! Each takes strategies for its sizes: a range such as `2..6_usize`, or `Just(3)`. Values shrink
//! towards small sizes. `examples/relabel_properties.rs` tests a repair of label switching.
//!
//! ```
//! use crowdlabel::strategies;
//! use proptest::prelude::*;
//!
//! proptest!(|(permutation in strategies::permutations(1..9_usize))| {
//!     prop_assert!(permutation.then(&permutation.inverse())?.is_identity());
//! });
//! ```

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::numeric::simplex;
use crate::relabel::Permutation;
use crate::{Annotations, Parameters};

/// An item has up to this many labels.
const MAX_LABELS: usize = 8;
/// No probability is less than about a thousandth of another.
const WEIGHTS: RangeInclusive<f64> = 0.001..=1.0;

/// Any order of this many classes.
pub fn permutations(n_classes: impl Strategy<Value = usize>) -> impl Strategy<Value = Permutation> {
    let in_order = n_classes.prop_map(|n| (0..n).collect::<Vec<_>>());
    in_order.prop_shuffle().prop_map(Permutation)
}

/// Any prevalence and square confusion matrices. A size of zero counts as one.
pub fn parameters(
    n_classes: impl Strategy<Value = usize>,
    n_workers: impl Strategy<Value = usize>,
) -> impl Strategy<Value = Parameters> {
    with_diagonal(n_classes, n_workers, WEIGHTS)
}

/// As [`parameters`], for workers who are right more often than not, whatever the class. Their
/// classes have one right order, which a repair must find.
pub fn reliable_parameters(
    n_classes: impl Strategy<Value = usize>,
    n_workers: impl Strategy<Value = usize>,
) -> impl Strategy<Value = Parameters> {
    with_diagonal(n_classes, n_workers, 0.55..=0.999)
}

/// Any labels, up to eight an item, with repeats, and with items, workers and classes that have
/// none. There is at least one label. A size of zero counts as one.
pub fn annotations(
    n_items: impl Strategy<Value = usize>,
    n_workers: impl Strategy<Value = usize>,
    n_classes: impl Strategy<Value = usize>,
) -> impl Strategy<Value = Annotations> {
    (n_items, n_workers, n_classes).prop_flat_map(|sizes| {
        let sizes @ [n_items, n_workers, n_classes] = <[usize; 3]>::from(sizes).map(|n| n.max(1));
        let on_item = |fewest| vec((0..n_workers, 0..n_classes), fewest..=MAX_LABELS);
        let items: Vec<_> = (0..n_items).map(|item| on_item(usize::from(item == 0))).collect();
        items.prop_filter_map("the sizes are too large", move |items| {
            let votes = items.iter().enumerate().flat_map(|(item, votes)| {
                votes.iter().map(move |&(worker, label)| (item, worker, label))
            });
            let (items, workers, labels): (Vec<_>, Vec<_>, Vec<_>) = votes.collect();
            Annotations::from_indices(sizes, &items, &workers, &labels).ok()
        })
    })
}

fn with_diagonal(
    n_classes: impl Strategy<Value = usize>,
    n_workers: impl Strategy<Value = usize>,
    accuracy: RangeInclusive<f64>,
) -> impl Strategy<Value = Parameters> {
    (n_classes, n_workers).prop_flat_map(move |(n_classes, n_workers)| {
        let (n_classes, n_workers) = (n_classes.max(1), n_workers.max(1));
        let row = (accuracy.clone(), vec(WEIGHTS, n_classes - 1));
        let rows = vec(row, n_workers * n_classes);
        (vec(WEIGHTS, n_classes), rows).prop_map(move |(mut prevalence, rows)| {
            simplex::normalize(&mut prevalence);
            let mut confusion = Vec::new();
            for ((right, mut row), class) in rows.into_iter().zip((0..n_classes).cycle()) {
                simplex::normalize(&mut row);
                row.iter_mut().for_each(|wrong| *wrong *= 1.0 - right);
                row.insert(class, if n_classes == 1 { 1.0 } else { right });
                confusion.extend(row);
            }
            Parameters::unnamed(prevalence, confusion, n_classes)
        })
    })
}
