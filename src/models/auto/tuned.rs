//! Written by `examples/tune`. To change a value, change the tuner and run it again.

use super::Constants;

pub(super) const TUNED: Constants = Constants {
    usual_competence: 0.571,
    competence_prior: 2.61,
    habit_prior: 6.53,
    habit_variance: 0.0116,
    prevalence_prior: 1.61,
    coarsening: 63.8,
    anchor: 0.328,
    exposure_power: 1.97,
    exposure_prior: 9.29,
    scale_spread: 1.26,
    usual_redundancy: 0.149,
    redundancy_prior: 79.8,
    redundancy_per_correlation: 3.06,
    panel_redundancy: 0.961,
    class_exponent: 0.263,
    tempered_prevalence: 0.689,
    untempered_prevalence: 0.256,
    saturation: 0.233,
    vote_share: 0.615,
};
