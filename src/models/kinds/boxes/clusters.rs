//! Finds which boxes of different workers are around the same object, by average linkage of their IoU.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use crate::data::marks::BoundingBox;
use crate::numeric::union_find::UnionFind;

/// Clusters whose boxes overlap less than this on average stay apart.
const LEAST_OVERLAP: f64 = 0.2;
/// A box is linked only to its nearest, which bounds the memory however crowded an image is.
const PARTNERS_PER_WORKER: usize = 3;
const MOST_PARTNERS: usize = 64;

/// A box, and the position of the answer that has it.
pub(super) type Member<'a> = (usize, &'a BoundingBox);

/// Clusters in which no answer has two boxes. Each has its members in the order of their answers.
pub(super) fn of<'a>(boxes: &[Member<'a>]) -> Vec<Vec<Member<'a>>> {
    let mut clusters = Vec::from_iter(boxes.iter().map(|&member| vec![member]));
    let mut sets = UnionFind::new(boxes.len());
    // A link has the similarity of its two boxes until it comes up, and is then lowered to that of their clusters.
    // Numbers that are not negative have the order of their bits.
    let mut links = BinaryHeap::from_iter(
        links(boxes).map(|(similarity, pair)| (similarity.to_bits(), Reverse(pair))),
    );
    let mut measured = HashSet::default();
    while let Some((bound, Reverse(pair))) = links.pop() {
        let [a, b] = pair.map(|member| sets.first(member));
        let [first, second] = [a.min(b), a.max(b)];
        if first == second {
            continue;
        }
        let state = [first, clusters[first].len(), second, clusters[second].len()];
        if !measured.insert((state, None)) && !measured.contains(&(state, Some(pair))) {
            continue;
        }
        match mean_similarity(&clusters[first], &clusters[second]) {
            ..LEAST_OVERLAP => {}
            mean if mean.to_bits() < bound => {
                measured.insert((state, Some(pair)));
                links.push((mean.to_bits(), Reverse(pair)));
            }
            _ => {
                sets.join(first, second);
                let members = std::mem::take(&mut clusters[second]);
                clusters[first].extend(members);
                clusters[first].sort_by_key(|&(answer, _)| answer);
            }
        }
    }
    clusters.retain(|cluster| !cluster.is_empty());
    clusters
}

/// The IoU. Of boxes in the same place, those with the same label are the closer.
fn similarity(a: &BoundingBox, b: &BoundingBox) -> f64 {
    match a.iou(b) {
        0.0 => 0.0,
        iou => iou + 1e-9 * f64::from(a.label() == b.label()),
    }
}

/// 0 if an answer has a box in both.
fn mean_similarity(first: &[Member<'_>], second: &[Member<'_>]) -> f64 {
    if first.iter().any(|(answer, _)| second.binary_search_by_key(answer, |other| other.0).is_ok())
    {
        return 0.0;
    }
    let total: f64 =
        first.iter().flat_map(|(_, a)| second.iter().map(|(_, b)| similarity(a, b))).sum();
    total / (first.len() * second.len()) as f64
}

fn links(boxes: &[Member<'_>]) -> impl Iterator<Item = (f64, [usize; 2])> {
    let left = |at: usize| boxes[at].1.corners()[0];
    let mut by_left = Vec::from_iter(0..boxes.len());
    by_left.sort_by(|&a, &b| left(a).total_cmp(&left(b)));
    (0..boxes.len()).flat_map(move |own| {
        let (answer, own_box) = boxes[own];
        let [x0, _, x1, _] = own_box.corners();
        // A box that starts further to the left is too wide to overlap enough.
        let first = by_left.partition_point(|&other| left(other) < x0 - (x1 - x0) / LEAST_OVERLAP);
        let near = by_left[first..].iter().copied().take_while(|&other| left(other) < x1);
        let others = near
            .filter(|&other| boxes[other].0 != answer)
            .map(|other| (similarity(own_box, boxes[other].1), other));
        let mut partners =
            Vec::from_iter(others.filter(|&(similarity, _)| similarity >= LEAST_OVERLAP));
        partners.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut n_of_answers = HashMap::<usize, usize>::default();
        partners.retain(|&(_, other)| {
            let n = n_of_answers.entry(boxes[other].0).or_default();
            *n += 1;
            *n <= PARTNERS_PER_WORKER
        });
        partners
            .into_iter()
            .take(MOST_PARTNERS)
            .map(move |(similarity, other)| (similarity, [own.min(other), own.max(other)]))
    })
}
