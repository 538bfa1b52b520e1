use approx::assert_abs_diff_eq;
use crowdlabel::compare::{self, Holdout};
use crowdlabel::models::{Majority, Pooled};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

#[test]
fn coin_flips_score_the_log_of_a_half() {
    let (data, _) = simulated(Simulation::new().classes(2).spammers(1.0).items(5000));
    assert_abs_diff_eq!(
        Holdout::new(&data, 0).unwrap().score(&Pooled::new()).unwrap(),
        0.5_f64.ln(),
        epsilon = 0.003
    );
}

#[test]
fn a_model_without_matrices_is_scored_too() {
    let holdout = Holdout::new(&simulated(Simulation::new()).0, 0).unwrap();
    assert!(holdout.score(&Majority::new()).unwrap() > (1.0_f64 / 3.0).ln() + 0.15);
    assert_refused(Holdout::new(&case("single-worker"), 0), &["too few"]);
}

#[test]
fn fits_agree_on_the_share_that_they_class_alike() {
    let data = case("cloned-judges");
    assert_eq!(
        compare::same_class_share(&fit("majority", &data), &fit("auto", &data)).unwrap(),
        8.0 / 12.0
    );
    let other: Fit = fit("majority", &case("single-worker"));
    assert_refused(compare::same_class_share(&fit("majority", &data), &other), &["same items"]);
}
