//! The repair of Padrós Zamora (2021): workers vote on the permutation.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Permutation;
use crate::Parameters;
use crate::numeric::simplex;

/// Algorithm 2 of Padrós Zamora (2021).
///
/// Each worker lists the column of each row's maximum, and the commonest list is completed to a
/// permutation. It ignores how large the maxima are and how many labels a worker gave, so prefer
/// [`assignment`](super::assignment) unless you are reproducing that work.
pub fn algorithm2(parameters: &Parameters) -> Permutation {
    let n_classes = parameters.n_classes();
    let mut votes: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
    for matrix in parameters.confusion() {
        let list = matrix.rows().map(|row| first_maximum(&row[..n_classes])).collect();
        *votes.entry(list).or_default() += 1;
    }
    // The map is in lexicographic order, and the first of equal minima wins.
    let commonest = votes.into_iter().min_by_key(|&(_, count)| Reverse(count));
    complete(&commonest.map(|(list, _)| list).unwrap_or_default())
}

fn first_maximum(row: &[f64]) -> usize {
    let top = simplex::max(row);
    row.iter().position(|&value| value == top).unwrap_or(0)
}

/// One position keeps each value: its own position if that lists it, or else the first that does.
/// The others take the unused values in ascending order.
fn complete(list: &[usize]) -> Permutation {
    let mut keeper = vec![None; list.len()];
    for (position, &value) in list.iter().enumerate() {
        if position == value || keeper[value].is_none() {
            keeper[value] = Some(position);
        }
    }
    let mut targets = list.to_vec();
    let displaced = (0..list.len()).filter(|&position| keeper[list[position]] != Some(position));
    let unused = (0..list.len()).filter(|&value| keeper[value].is_none());
    displaced.zip(unused).for_each(|(position, value)| targets[position] = value);
    Permutation(targets)
}
