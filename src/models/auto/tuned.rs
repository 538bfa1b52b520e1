//! Written by `examples/tune`. To change a value, change the tuner and run it again.

use super::Constants;

pub(super) const TUNED: Constants = Constants {
    usual_competence: 0.576,
    competence_prior: 2.77,
    habit_prior: 3.83,
    habit_variance: 0.0201,
    prevalence_prior: 1.87,
    coarsening: 77.4,
    anchor: 0.31,
    exposure_power: 0.967,
    exposure_prior: 10.8,
    scale_spread: 1.51,
    usual_redundancy: 0.137,
    redundancy_prior: 61.9,
    redundancy_per_correlation: 3.11,
    panel_redundancy: 1.03,
    class_exponent: 0.233,
    tempered_prevalence: 0.575,
    untempered_prevalence: 0.258,
    saturation: 0.234,
    vote_share: 0.6,
};
