//! The variance of each score, about the mean of its group.

use super::objective::Point;
use super::spread::Moments;
use super::terms::{Term, Terms};
use crate::numeric::cholesky;

/// Past this many things the curvature is not inverted, and each score's opponents stand in for the rest.
const MAX_INVERTED: usize = 2000;

pub(super) fn variances(terms: &Terms, point: Point<'_>, prior: f64, groups: &[usize]) -> Vec<f64> {
    let mut informations = vec![0.0; terms.n_things];
    for_each(terms, point, |term, _, bend| {
        term.things.iter().for_each(|&thing| informations[thing as usize] += bend)
    });
    let inverted = (terms.n_things <= MAX_INVERTED)
        .then(|| by_inversion(terms, point, prior, groups))
        .flatten();
    let mut variances =
        inverted.unwrap_or_else(|| by_opponents(terms, point, prior, &informations));
    crate::numeric::vector::add(&mut variances, &of_tastes(terms, point, &informations));
    variances
}

/// Hands `take` each term, with its slope and curvature in the difference of the scores.
fn for_each(terms: &Terms, point: Point<'_>, mut take: impl FnMut(&Term, f64, f64)) {
    for (worker, own) in terms.by_worker() {
        let habits @ (sharpness, _) = point.worker(worker);
        for term in own {
            let (slope, bend) = point.slopes(term, habits);
            take(term, sharpness * slope, sharpness * sharpness * bend);
        }
    }
}

/// The control takes part, since it may go with the scores.
fn by_inversion(terms: &Terms, point: Point<'_>, prior: f64, groups: &[usize]) -> Option<Vec<f64>> {
    let (n, len) = (terms.n_things, terms.n_things + 1);
    let (mut matrix, mut sizes) = (vec![0.0; len * len], vec![0.0; n]);
    for_each(terms, point, |term, _, bend| {
        let [a, b] = term.things.map(|thing| thing as usize);
        for (at, value) in [
            (a * len + a, 1.0),
            (b * len + b, 1.0),
            (a.max(b) * len + a.min(b), -1.0),
            (n * len + a, term.control),
            (n * len + b, -term.control),
            (n * len + n, term.control.powi(2)),
        ] {
            matrix[at] += bend * value;
        }
    });
    matrix[n * len + n] += 1e-3;
    // A group's mean is free. Tying it down changes no difference, and its variance is then known.
    for (thing, &group) in groups.iter().enumerate() {
        sizes[group] += 1.0;
        matrix[thing * len + thing] += prior;
        (0..=thing)
            .filter(|&other| groups[other] == group)
            .for_each(|other| matrix[thing * len + other] += 1.0);
    }
    let diagonal = cholesky::inverse_diagonal(matrix, len)?;
    let centred = |(variance, &group): (f64, &usize)| {
        variance - (sizes[group] * (prior + sizes[group])).recip()
    };
    Some(diagonal.into_iter().zip(groups).map(centred).map(|variance| variance.max(0.0)).collect())
}

fn by_opponents(terms: &Terms, point: Point<'_>, prior: f64, informations: &[f64]) -> Vec<f64> {
    let own = |thing: u32| (informations[thing as usize] + prior).max(1e-9).recip();
    let mut variances: Vec<f64> = (0..terms.n_things as u32).map(own).collect();
    for_each(terms, point, |term, _, bend| {
        for [thing, other] in [term.things, [term.things[1], term.things[0]]] {
            variances[thing as usize] += (bend * own(thing)).powi(2) * own(other);
        }
    });
    variances
}

/// Workers may each like some things better than the crowd does. However often one compares a thing, that is
/// one opinion of it.
fn of_tastes(terms: &Terms, point: Point<'_>, informations: &[f64]) -> Vec<f64> {
    const CLEAR: f64 = 2.0;
    let (mut cells, mut places): (Vec<(u32, usize, f64, f64)>, _) =
        (Vec::new(), vec![usize::MAX; terms.n_things]);
    for_each(terms, point, |term, slope, bend| {
        for (thing, slope) in
            term.things.into_iter().map(|thing| thing as usize).zip([slope, -slope])
        {
            if cells.get(places[thing]).is_none_or(|cell| cell.0 != term.worker) {
                places[thing] = cells.len();
                cells.push((term.worker, thing, 0.0, 0.0));
            }
            cells[places[thing]].2 += slope;
            cells[places[thing]].3 += bend;
        }
    });
    cells.retain(|cell| (cell.0 as usize) < terms.n_workers && cell.3 > 0.0);
    let (mut concentrations, mut moments) = (vec![0.0; terms.n_things], Moments::default());
    cells.iter().for_each(|&(_, thing, _, bend)| {
        concentrations[thing] += (bend / informations[thing]).powi(2)
    });
    for &(_, thing, slope, bend) in &cells {
        let share = bend / informations[thing];
        moments.add(
            slope,
            bend * (1.0 - share),
            bend * bend * (1.0 - 2.0 * share + concentrations[thing]),
        );
    }
    crate::numeric::vector::scale(&mut concentrations, moments.variance(CLEAR));
    concentrations
}
