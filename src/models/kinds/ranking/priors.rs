//! The priors. How far the scores and the workers differ is measured on a fit that takes all workers to be alike.
//!
//! The scores' prior is on the differences between things that were compared. One that drew every score to 0
//! would also insist that two leagues are equally good, however few comparisons link them.

use super::objective::Precisions;
use super::point::{Derivatives, Point};
use super::terms::{Term, Terms};
use crate::numeric::laplacian::Laplacian;
use crate::numeric::statistics::mean;

/// Standard deviations. Below the first a prior only slows the fit. Above the second, a few very sure workers
/// would decide alone.
const SHARPNESS: (f64, f64) = (0.05, 0.5);
const BIAS: (f64, f64) = (0.05, 2.0);
const SCORE: (f64, f64) = (0.5, 5.0);
/// Added to the scores' squares, since a few things cannot show that all are close.
const SPARE_SQUARES: f64 = 4.0;
/// The first fit only has to show how far scores and workers differ.
const FIRST_PRECISION: f64 = 0.25;
/// Each score is also drawn to 0, with this precision shared among all things. That gives the gap between two
/// halves of them a standard deviation of 4.
const RIDGE: f64 = 0.25;

/// The variance of effects, from the slope and the curvature of the likelihood in each at 0. A slope's square
/// is its curvature by chance alone.
#[derive(Default)]
pub(super) struct Moments {
    excess: f64,
    scale: f64,
    noise: f64,
}

impl Moments {
    /// Adds a worker's effect, whose evidence the likelihood counts `redundancy` times.
    fn add(&mut self, effect: Derivatives, redundancy: f64) {
        let slope = effect.slope / redundancy;
        let chance = effect.curvature / redundancy;
        self.add_excess(slope * slope - chance, chance, chance.powi(2));
    }

    /// `excess` is how far the slope's square is above what chance gives, and `growth` is what a unit of the
    /// variance adds to it.
    pub fn add_excess(&mut self, excess: f64, chance: f64, growth: f64) {
        // These weights are best at a middling variance.
        const MIDDLING: f64 = 0.25;
        if chance > 1e-9 {
            let weight = growth / (chance + MIDDLING * growth).powi(2);
            self.excess += weight * excess;
            self.scale += weight * growth;
            self.noise += 2.0 * (weight * chance).powi(2);
        }
    }

    /// The variance, plus this many standard errors.
    pub fn upper_bound(&self, margin: f64) -> f64 {
        if self.scale > 0.0 {
            (self.excess + margin * self.noise.sqrt()) / self.scale
        } else {
            f64::INFINITY
        }
    }

    /// 0 unless it is this many standard errors above that.
    pub fn variance(&self, margin: f64) -> f64 {
        if self.excess > margin * self.noise.sqrt() { self.excess / self.scale } else { 0.0 }
    }
}

pub(super) fn first_precisions(terms: &Terms) -> Precisions<'_> {
    Precisions { scores: of_scores(terms, FIRST_PRECISION), shared: 1.0, sharpness: 0.0, bias: 0.0 }
}

/// `redundancies` are the workers'. A likelihood that counts its evidence several times needs priors that do too.
pub(super) fn precisions<'a>(
    terms: &'a Terms,
    point: Point<'_>,
    redundancies: &[f64],
    has_prior: bool,
) -> Precisions<'a> {
    if !has_prior && terms.n_workers == 0 {
        return Precisions {
            scores: of_scores(terms, 0.0),
            shared: 0.0,
            sharpness: 0.0,
            bias: 0.0,
        };
    }
    let mut sharpness_moments = Moments::default();
    let mut bias_moments = Moments::default();
    let mut informations = vec![0.0; terms.n_things];
    for (worker, own) in terms.by_worker() {
        let effects = point.worker(worker);
        let mut sharpness = Derivatives::default();
        let mut bias = Derivatives::default();
        for term in own {
            let odds = point.derivatives(term, effects);
            for thing in term.ends() {
                informations[thing] += odds.curvature;
            }
            sharpness.add(odds, point.difference(term));
            bias.add(odds, term.side.into());
        }
        if let Some(&redundancy) = redundancies.get(worker) {
            sharpness_moments.add(sharpness, redundancy);
            bias_moments.add(bias, redundancy);
        }
    }
    let redundancy = if redundancies.is_empty() { 1.0 } else { mean(redundancies) };
    // With a precision of 1, the pairs' weights sum to half the number of things.
    let square = |([a, b], weight): ([usize; 2], f64)| {
        let doubt: f64 =
            [a, b].iter().map(|&it| (informations[it] / redundancy + 1.0).recip()).sum();
        weight * ((point.scores[a] - point.scores[b]).powi(2) + doubt)
    };
    let squares: f64 = of_scores(terms, 1.0).edges().map(square).sum();
    let precision = |variance: f64, (least, most): (f64, f64)| {
        redundancy * variance.sqrt().clamp(least, most).powi(-2)
    };
    let score = precision((squares + SPARE_SQUARES) / (terms.n_things - 1) as f64, SCORE);
    Precisions {
        scores: of_scores(terms, if has_prior { score } else { 0.0 }),
        shared: f64::from(has_prior),
        sharpness: precision(sharpness_moments.variance(1.0), SHARPNESS),
        bias: precision(bias_moments.variance(0.0), BIAS),
    }
}

/// Each thing spreads half the `precision` over its comparisons, and gets about as much from its opponents.
fn of_scores(terms: &Terms, precision: f64) -> Laplacian<'_> {
    if precision == 0.0 {
        return Laplacian { n_nodes: terms.n_things, pairs: &[], weights: Vec::new(), ridge: 0.0 };
    }
    let mut counts = vec![0.0; terms.n_things];
    for term in &terms.all {
        for thing in term.ends() {
            counts[thing] += term.count();
        }
    }
    let weight = |term: &Term| {
        let shares: f64 = term.ends().iter().map(|&thing| term.count() / counts[thing]).sum();
        precision / 2.0 * shares
    };
    terms.graph.laplacian(terms.all.iter().map(weight), RIDGE / terms.n_things as f64)
}
