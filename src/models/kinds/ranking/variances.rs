//! The variance of each score about the mean of its group, if the comparisons are independent.

use nalgebra::{Matrix2, Vector2};

use super::graph::{centre, sizes};
use super::objective::Precisions;
use super::point::Point;
use super::terms::Terms;
use crate::numeric::laplacian::{Laplacian, add_flow};
use crate::numeric::{cholesky, parallel, vector, vectorized};
use crate::{Comparisons, text};

/// Past this many things the curvature's inverse is estimated by simulation.
const MAX_INVERTED: usize = 1000;
/// The simulated data sets are solved in batches of this many, and take a bit each of one word.
const LANES: usize = 16;
const N_DRAWS: usize = u64::BITS as usize;

pub(super) fn variances(
    data: &Comparisons,
    terms: &Terms,
    point: Point<'_>,
    precisions: &Precisions,
    curvature: &Laplacian<'_>,
    groups: &[usize],
) -> Vec<f64> {
    // How the shared bias and the control's effect enter the curvature: with each score, and with each other.
    let mut crossed = vec![[0.0; 2]; terms.n_things];
    let mut shared = Matrix2::zeros();
    let has_either = terms.units.side > 0.0 || terms.units.control > 0.0;
    for (worker, own) in terms.by_worker().filter(|_| has_either) {
        let effects = point.worker(worker);
        let sharpness = effects.sharpness;
        for term in own {
            let information = point.derivatives(term, effects).curvature;
            let rates = [term.side.into(), sharpness * term.control];
            add_flow(&mut crossed, term.ends(), rates.map(|rate| sharpness * information * rate));
            shared += Matrix2::from_fn(|row, column| information * rates[row] * rates[column]);
        }
    }

    let inverted =
        || if terms.n_things <= MAX_INVERTED { by_inversion(curvature, groups) } else { None };
    let (mut variances, (mut moves, drifts)) = parallel::meanwhile(
        || inverted().unwrap_or_else(|| by_simulation(data, curvature, groups)),
        || {
            (
                curvature.solve(&crossed),
                squared_drifts(curvature, &precisions.scores, point, groups),
            )
        },
    );

    // Each score moves by this much when those two do, whose variance is the inverse of a Schur complement.
    for (moves, crossed) in moves.iter().zip(&crossed) {
        shared -= Vector2::from(*moves) * Vector2::from(*crossed).transpose();
    }
    shared += Matrix2::identity() * precisions.shared.max(1e-3);
    let covariance = shared.try_inverse().unwrap_or_default();
    centre(&mut moves, groups);
    for (variance, moves) in variances.iter_mut().zip(moves.into_iter().map(Vector2::from)) {
        *variance = (*variance + moves.dot(&(covariance * moves))).max(0.0);
    }
    vector::add(&mut variances, &drifts);
    variances
}

/// The prior draws each score a little towards its opponents'. The curvature allows for that, but not for its
/// adding up, as along a ladder whose every rung is drawn in. This is the square of what adds up.
fn squared_drifts(
    curvature: &Laplacian<'_>,
    prior: &Laplacian<'_>,
    point: Point<'_>,
    groups: &[usize],
) -> Vec<f64> {
    let mut scores: Vec<[f64; 1]> = point.scores.iter().map(|&score| [score]).collect();
    centre(&mut scores, groups);
    let pulls = prior.times(&scores);
    let mut shifts = curvature.solve(&pulls);
    centre(&mut shifts, groups);
    let own = pulls.iter().zip(curvature.diagonal()).map(|([pull], diagonal)| pull / diagonal);
    // Where two things only meet each other, its own pull would move a score further than it goes.
    shifts
        .iter()
        .zip(own)
        .map(|([shift], own)| (shift.abs() - own.abs()).max(0.0).powi(2))
        .collect()
}

fn by_inversion(curvature: &Laplacian<'_>, groups: &[usize]) -> Option<Vec<f64>> {
    let n = groups.len();
    let diagonal = curvature.diagonal();
    let sizes = sizes(groups);
    let mut matrix = vec![0.0; n * n];
    for ([lower, higher], weight) in curvature.edges() {
        matrix[higher * n + lower] = -weight;
    }
    // A group's mean is free. Tying it down changes no difference, and its variance is then known.
    for (thing, &group) in groups.iter().enumerate() {
        matrix[thing * n + thing] = diagonal[thing];
        for other in (0..=thing).filter(|&other| groups[other] == group) {
            matrix[thing * n + other] += diagonal[group];
        }
    }
    let centred = |(variance, &group): (f64, &usize)| {
        variance - (sizes[group] * (curvature.ridge + sizes[group] * diagonal[group])).recip()
    };
    Some(cholesky::inverse_diagonal(matrix, n)?.into_iter().zip(groups).map(centred).collect())
}

/// Each pair's result is perturbed by its own noise, and the scores are solved for again. What a score's own noise
/// adds to its variance is known, so only what reaches it through its opponents is estimated (Sidén, Lindgren,
/// Bolin and Villani 2018).
///
/// The noise is drawn from the things' names, so that the order of the rows does not matter.
fn by_simulation(data: &Comparisons, curvature: &Laplacian<'_>, groups: &[usize]) -> Vec<f64> {
    let diagonal = curvature.diagonal();
    let sizes = sizes(groups);
    let keys: Vec<u64> =
        data.things().map(|name| scramble(text::fingerprint(name.as_bytes()))).collect();
    let batches = parallel::map(N_DRAWS / LANES, |batch| {
        let skipped = batch * LANES;
        let mut totals: Vec<_> =
            keys.iter().map(|key| noise(key >> skipped, curvature.ridge)).collect();
        centre(&mut totals, groups);
        vectorized!(for ([a, b], weight) in curvature.edges() {
            let signs = scramble(keys[a].wrapping_add(keys[b])) >> skipped;
            add_flow(
                &mut totals,
                [a, b],
                noise(if keys[a] < keys[b] { signs } else { !signs }, weight),
            );
        });
        let mut scores = curvature.solve(&totals);
        centre(&mut scores, groups);
        let squares = |thing: usize| {
            let own = totals[thing].map(|total| total / diagonal[thing]);
            vector::sum_pairs(&scores[thing], &own, |score, own| (score - own).powi(2))
        };
        (0..groups.len()).map(squares).collect::<Vec<f64>>()
    });
    let variance = |thing: usize| {
        let through_opponents: f64 = batches.iter().map(|squares| squares[thing]).sum();
        through_opponents / N_DRAWS as f64 + (1.0 - 2.0 / sizes[groups[thing]]) / diagonal[thing]
    };
    (0..groups.len()).map(variance).collect()
}

/// A draw with this variance for each lane, whose sign is a bit of `signs`.
#[inline(always)]
fn noise(signs: u64, variance: f64) -> [f64; LANES] {
    let mut draws = [variance.sqrt(); LANES];
    for (lane, draw) in draws.iter_mut().enumerate() {
        *draw = f64::from_bits(draw.to_bits() | signs >> lane << 63);
    }
    draws
}

/// The last step of SplitMix64.
#[inline(always)]
fn scramble(key: u64) -> u64 {
    let key = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ (key >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    key ^ (key >> 31)
}
