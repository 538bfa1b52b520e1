//! Tells items that have one class each, whose workers tick more when unsure, from items that have several.

use super::sheet::Sheet;
use crate::Ticks;
use crate::numeric::statistics::mean;

/// A worker who hedges still ticks something.
const MOST_EMPTY: f64 = 0.1;
/// Either sign at this level rules hedging out alone, and both do at half of it.
const CONCORD: f64 = 0.18;
const SECOND_LEAD: f64 = 0.9;

pub(super) fn is_hedged(data: &Ticks, sheet: &Sheet, shares: &[f64]) -> bool {
    let sizes = sheet.sizes();
    let n_empty = sizes.iter().filter(|&&size| size == 0.0).count();
    sheet.ticks.len() > 1
        && data.gold.values().all(|classes| classes.len() == 1)
        && n_empty as f64 <= MOST_EMPTY * sizes.len() as f64
        && concord(sheet, &sizes).is_some_and(|concord| {
            concord.max(0.0) / CONCORD + second_lead(sheet, shares) / SECOND_LEAD < 1.0
        })
}

/// Frees from the rule of one class each item on which several workers all tick the same several classes, or
/// none, and returns those items. Their `scores`, classes × items, then count as one answer beside the workers'.
pub(super) fn release_agreed(sheet: &Sheet, scores: &mut [f64]) -> Vec<usize> {
    let (n, shares) = (sheet.n_items(), sheet.shares());
    let cells = |item: usize| (item..shares.len()).step_by(n);
    let is_agreed = |&item: &usize| {
        let n_answers = sheet.n_answers[item];
        let n_unanimous =
            cells(item).filter(|&at| shares[at] * n_answers > n_answers - 0.5).count();
        n_answers > 1.0 && (n_unanimous > 1 || cells(item).all(|at| shares[at] == 0.0))
    };
    let agreed: Vec<usize> = (0..n).filter(is_agreed).collect();
    for &item in &agreed {
        let n_answers = sheet.n_answers[item];
        cells(item)
            .for_each(|at| scores[at] = (scores[at] + n_answers * shares[at]) / (1.0 + n_answers));
    }
    agreed
}

/// The correlation between two workers' numbers of ticks on one item, beyond their habits. Where items
/// differ in their numbers of classes, it is high.
fn concord(sheet: &Sheet, sizes: &[f64]) -> Option<f64> {
    let (mut habits, mut sums) = (vec![(0.0, 0.0); sheet.n_workers], vec![0.0; sheet.n_items()]);
    let answers = || {
        sheet
            .answers
            .iter()
            .zip(sizes)
            .map(|(&(item, worker), size)| (item as usize, worker as usize, size))
    };
    // A worker with one answer has no habit of their own yet.
    let usual = mean(sizes);
    answers().for_each(|(_, worker, size)| {
        habits[worker] = (habits[worker].0 + 1.0, habits[worker].1 + size)
    });
    let mut squares = 0.0;
    for (item, worker, size) in answers() {
        let excess = size - (habits[worker].1 - size + 2.0 * usual) / (habits[worker].0 + 1.0);
        sums[item] += excess;
        squares += excess * excess;
    }
    let n_pairs: f64 = sheet.n_answers.iter().map(|n| n * (n - 1.0)).sum();
    let covariance = (sums.iter().map(|sum| sum * sum).sum::<f64>() - squares) / n_pairs;
    (n_pairs > 0.0).then(|| covariance / (squares / sizes.len() as f64).max(1e-9))
}

/// The lead of an item's second class over its third, against that of its first over its second. Where
/// all items have two classes, it is high.
fn second_lead(sheet: &Sheet, shares: &[f64]) -> f64 {
    let mut tops = vec![[0.0; 3]; sheet.n_items()];
    for (at, mut share) in shares.iter().copied().enumerate() {
        for top in &mut tops[at % sheet.n_items()] {
            (*top, share) = (share.max(*top), share.min(*top));
        }
    }
    let lead = |place: usize| tops.iter().map(|top| top[place] - top[place + 1]).sum::<f64>();
    // Of two classes, the second has no third to lead.
    lead(1) / lead(0).max(1e-9) * if sheet.ticks.len() > 2 { 1.0 } else { 0.25 }
}
