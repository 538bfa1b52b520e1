//! Written by `examples/tune`. To change a value, change the tuner and run it again.

use super::Constants;

pub(super) const TUNED: Constants = Constants {
    usual_competence: 0.672,
    competence_prior: 2.64,
    habit_prior: 4.25,
    habit_variance: 0.015,
    prevalence_prior: 1.34,
    coarsening: 88.2,
    anchor: 0.323,
    exposure_power: 2.78,
    exposure_prior: 9.92,
    scale_spread: 1.61,
    usual_redundancy: 0.198,
    redundancy_prior: 81.6,
    redundancy_per_correlation: 3.04,
    panel_redundancy: 0.752,
    class_exponent: 0.3,
    tempered_prevalence: 0.657,
    untempered_prevalence: 0.225,
    saturation: 0.286,
    vote_share: 0.586,
};
