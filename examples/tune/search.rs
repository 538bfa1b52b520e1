//! An evolution strategy with mirrored samples, over the constants' logarithms or log odds.

use crowdlabel::models::tuning::Constants;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Round numbers of the right size. The search never starts from an earlier result.
const START: Constants = Constants {
    usual_competence: 0.5,
    competence_prior: 2.0,
    habit_prior: 5.0,
    habit_variance: 0.01,
    prevalence_prior: 2.0,
    coarsening: 100.0,
    anchor: 0.25,
    exposure_power: 1.0,
    exposure_prior: 10.0,
    scale_spread: 1.0,
    usual_redundancy: 0.2,
    redundancy_prior: 100.0,
    redundancy_per_correlation: 5.0,
    panel_redundancy: 0.5,
    class_exponent: 0.3,
    tempered_prevalence: 0.5,
    untempered_prevalence: 0.3,
    saturation: 0.2,
    vote_share: 0.5,
};

const N_PAIRS: usize = 6;
/// The standard deviation of the steps falls from the first to the second.
const STEP_SIZES: [f64; 2] = [0.25, 0.07];

pub fn minimize(n_generations: usize, loss: impl Fn(&Constants) -> f64) -> Constants {
    let stream = &mut ChaCha8Rng::seed_from_u64(0);
    let n_constants = START.clone().entries().len();
    // The better half of a generation moves the centre, each by the logarithm of its rank.
    let weights = (1..=N_PAIRS).map(|rank| ((N_PAIRS as f64 + 0.5) / rank as f64).ln());
    let total_weight: f64 = weights.clone().sum();
    let mut center = START;
    for generation in 0..n_generations {
        let progress = generation as f64 / n_generations as f64;
        let size = STEP_SIZES[0] * (STEP_SIZES[1] / STEP_SIZES[0]).powf(progress);
        let mut steps = Vec::new();
        for _ in 0..N_PAIRS {
            let draw = |_| size * stream.sample::<f64, _>(StandardNormal);
            let step: Vec<f64> = (0..n_constants).map(draw).collect();
            let mirrored = step.iter().map(|length| -length).collect();
            steps.extend([step, mirrored].map(|step| (loss(&moved(center, &step, 1.0)), step)));
        }
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (weight, (_, step)) in weights.clone().zip(&steps) {
            center = moved(center, step, weight / total_weight);
        }
    }
    for (_, _, value) in center.entries() {
        *value = format!("{value:.2e}").parse().expect("a float reads back");
    }
    center
}

fn moved(mut constants: Constants, step: &[f64], share: f64) -> Constants {
    for ((_, bound, value), length) in constants.entries().into_iter().zip(step) {
        // Without a bound, these odds are the value itself.
        let odds = *value / (1.0 - *value / bound) * (share * length).exp();
        *value = odds / (1.0 + odds / bound);
    }
    constants
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    #[test]
    fn it_finds_a_minimum_and_keeps_within_the_bounds() {
        let found = super::minimize(60, |it| (it.coarsening / 300.0).ln().powi(2) - it.anchor);
        assert_relative_eq!(found.coarsening, 300.0, max_relative = 0.1);
        assert!((0.8..1.0).contains(&found.anchor), "{found:?}");
    }
}
