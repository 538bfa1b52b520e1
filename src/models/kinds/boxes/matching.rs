//! Pairs the boxes of two answers, to score one by the other.

use crate::data::marks::BoundingBox;

/// The usual standard of object detection.
const LEAST_IOU: f64 = 0.5;

/// The most pairs of boxes that have one label and overlap enough, by augmenting paths.
pub(super) fn n_matched(found: &[BoundingBox], truth: &[BoundingBox]) -> usize {
    let candidates = |own: &BoundingBox| {
        Vec::from_iter(
            (0..truth.len())
                .filter(|&at| own.iou(&truth[at]) >= LEAST_IOU && own.label() == truth[at].label()),
        )
    };
    let candidates = Vec::from_iter(found.iter().map(candidates));
    let mut owners: Vec<Option<usize>> = vec![None; truth.len()];
    let mut partners: Vec<Option<usize>> = vec![None; found.len()];
    for first in 0..found.len() {
        // For each true box, the found one from which the search came to it.
        let mut sources = foldhash::HashMap::default();
        let mut pending = vec![first];
        let mut free = None;
        while let Some(own) = pending.pop().filter(|_| free.is_none()) {
            for &other in &candidates[own] {
                if let std::collections::hash_map::Entry::Vacant(source) = sources.entry(other) {
                    source.insert(own);
                    match owners[other] {
                        Some(owner) => pending.push(owner),
                        None => free = Some(other),
                    }
                }
            }
        }
        while let Some(other) = free {
            owners[other] = Some(sources[&other]);
            free = partners[sources[&other]].replace(other);
        }
    }
    partners.into_iter().flatten().count()
}
