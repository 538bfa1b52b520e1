//! How far the scores and the workers differ, measured on a fit that takes all workers to be alike.

use super::objective::{Point, Precisions};
use super::terms::Terms;

/// Standard deviations. Below the first a prior only slows the fit. Above the second, a few very sure workers
/// would decide alone.
const SHARPNESS: (f64, f64) = (0.05, 0.5);
const BIAS: (f64, f64) = (0.05, 2.0);
const SCORE: (f64, f64) = (0.5, 5.0);

/// The variance of effects, from the slope and the curvature of the likelihood in each at 0. A slope's square
/// is its curvature by chance alone.
#[derive(Default)]
pub(super) struct Moments {
    excess: f64,
    scale: f64,
    noise: f64,
}

impl Moments {
    /// `growth` is what a unit of the variance adds to the slope's expected square.
    pub fn add(&mut self, slope: f64, chance: f64, growth: f64) {
        // These weights are best at a middling variance.
        const MIDDLING: f64 = 0.25;
        if chance > 1e-9 {
            let weight = growth / (chance + MIDDLING * growth).powi(2);
            self.excess += weight * (slope * slope - chance);
            self.scale += weight * growth;
            self.noise += 2.0 * (weight * chance).powi(2);
        }
    }

    /// 0 unless it is this many standard errors above that.
    pub fn variance(&self, margin: f64) -> f64 {
        if self.excess > margin * self.noise.sqrt() { self.excess / self.scale } else { 0.0 }
    }
}

pub(super) fn precisions(terms: &Terms, point: Point<'_>) -> Precisions {
    let (mut moments, mut informations) =
        ([Moments::default(), Moments::default()], vec![0.0; terms.n_things]);
    for (worker, own) in terms.by_worker() {
        let (mut sums, habits) = ([(0.0, 0.0); 2], point.worker(worker));
        for term in own {
            let (slope, bend) = point.slopes(term, habits);
            term.things.iter().for_each(|&thing| informations[thing as usize] += bend);
            for (sum, rate) in sums.iter_mut().zip([point.difference(term), term.side.into()]) {
                *sum = (sum.0 + slope * rate, sum.1 + bend * rate * rate);
            }
        }
        if worker < terms.n_workers {
            moments
                .iter_mut()
                .zip(sums)
                .for_each(|(moments, (slope, bend))| moments.add(slope, bend, bend * bend));
        }
    }
    let squares = point
        .scores
        .iter()
        .zip(informations)
        .map(|(score, information)| score * score + (information + 1.0).recip());
    let precision =
        |variance: f64, (least, most): (f64, f64)| variance.sqrt().clamp(least, most).powi(-2);
    Precisions {
        score: precision(squares.sum::<f64>() / terms.n_things as f64, SCORE),
        sharpness: precision(moments[0].variance(0.0), SHARPNESS),
        bias: precision(moments[1].variance(0.0), BIAS),
    }
}
