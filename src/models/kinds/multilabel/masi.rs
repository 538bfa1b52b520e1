//! Krippendorff's alpha for sets, with the MASI distance of Passonneau (2006).

use std::collections::BTreeMap;

use crate::Ticks;

type Counts<'a> = BTreeMap<&'a [usize], f64>;

/// Alpha, and the number of items with two answers or more. It is `None` if all their answers are the same.
///
/// The distance is 1 − Jaccard × m, where m is 1 for equal sets, ⅔ if one is within the other, and ⅓ if they
/// only overlap.
pub fn alpha(data: &Ticks) -> (Option<f64>, usize) {
    let answers = Vec::from_iter(data.answers());
    let (mut all, mut observed, mut n_items) = (Counts::new(), 0.0, 0);
    for own in answers.chunk_by(|a, b| a.item == b.item).filter(|own| own.len() > 1) {
        let mut counts = Counts::new();
        for answer in own {
            *counts.entry(answer.classes).or_default() += 1.0;
            *all.entry(answer.classes).or_default() += 1.0;
        }
        observed += distances(&counts) / (own.len() - 1) as f64;
        n_items += 1;
    }
    let expected = distances(&all) / (all.values().sum::<f64>() - 1.0);
    ((all.len() > 1).then(|| 1.0 - observed / expected), n_items)
}

/// The sum over all ordered pairs. Only sets that share a class are closer than 1, so only those are visited.
fn distances(counts: &Counts<'_>) -> f64 {
    let sets = Vec::from_iter(counts.iter().map(|(&set, &count)| (set, count)));
    let mut holders: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let (mut n_shared, mut met, mut likeness) = (vec![0; sets.len()], Vec::new(), 0.0);
    for (at, &(set, count)) in sets.iter().enumerate() {
        for &class in set {
            let earlier = holders.entry(class).or_default();
            for &other in earlier.iter() {
                met.extend((n_shared[other] == 0).then_some(other));
                n_shared[other] += 1;
            }
            earlier.push(at);
        }
        for other in met.drain(..) {
            let (shared, (theirs, their_count)) =
                (std::mem::take(&mut n_shared[other]), sets[other]);
            let nesting = if shared == set.len().min(theirs.len()) { 2.0 / 3.0 } else { 1.0 / 3.0 };
            likeness += 2.0 * count * their_count * nesting * shared as f64
                / (set.len() + theirs.len() - shared) as f64;
        }
        likeness += count * count;
    }
    counts.values().sum::<f64>().powi(2) - likeness
}
