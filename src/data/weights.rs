//! Samples in which some items were likelier to be drawn than others.
//!
//! What speaks of all the items needs each of them to have had the same chance. Such a sample has a part that did:
//! keep each item with a probability in proportion to its weight. The rest are still known, but speak for no other.

use rand::RngExt;

use crate::numeric::random;
use crate::text;

/// The column of a sample that holds the weights.
pub(crate) const COLUMN: &str = "sampling_weight";

const LEAST_WEIGHT: f64 = 1e-6;

pub(crate) fn is_valid(weight: f64) -> bool {
    weight.is_normal() && weight > 0.0
}

/// How many unchecked items each checked one stands for, if there are `n_items` in all. Equal weights stay equal and
/// above 0, even where every item is checked.
pub(crate) fn of_unchecked(weights: &[f64], n_items: usize) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| (weight / total * n_items as f64 - 1.0).max(LEAST_WEIGHT)).collect()
}

/// Whether each item is in that part. An item's name seeds its draw, so the order of the rows does not matter.
pub(super) fn even_part<'a>(items: impl Iterator<Item = (&'a str, f64)>) -> Vec<bool> {
    let items = Vec::from_iter(items);
    let greatest = items.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
    let draw = |name: &str| random::stream(text::fingerprint(name.as_bytes()), 0).random::<f64>();
    items
        .iter()
        .map(|&(name, weight)| weight == greatest || draw(name) * greatest < weight)
        .collect()
}
