use approx::assert_abs_diff_eq;
use crowdlabel::StopReason;
use crowdlabel::lbfgs::Lbfgs;

use crate::support::assert_refused;

fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    gradient.fill(0.0);
    let term = |i: usize| {
        let (valley, slope) = (x[i + 1] - x[i] * x[i], 1.0 - x[i]);
        gradient[i] -= 400.0 * x[i] * valley + 2.0 * slope;
        gradient[i + 1] += 200.0 * valley;
        100.0 * valley * valley + slope * slope
    };
    (0..x.len() - 1).map(term).sum()
}

#[test]
fn finds_rosenbrocks_minimum_with_any_history() {
    for history in [3, 7, 20] {
        let mut x = [-1.2, 1.0].repeat(10);
        let minimum = Lbfgs::new().history(history).minimize(&mut rosenbrock, &mut x).unwrap();
        assert!(minimum.stop_reason().is_converged() && minimum.n_evaluations() < 250);
        assert_abs_diff_eq!(x[..], [1.0; 20], epsilon = 1e-4);
    }
}

#[test]
fn reports_the_rule_that_stopped_it() {
    let never = || {
        Lbfgs::new()
            .parameter_tolerance(0.0)
            .objective_tolerance(0.0)
            .relative_tolerance(0.0)
            .gradient_tolerance(0.0)
    };
    let rules = [
        (never().parameter_tolerance(1e-3), StopReason::Parameters),
        (never().objective_tolerance(1e-6), StopReason::Objective),
        (never().relative_tolerance(1e-6), StopReason::RelativeObjective),
        (never().gradient_tolerance(1e-3), StopReason::Gradient),
        (never().max_iterations(5), StopReason::IterationLimit),
    ];
    for (settings, rule) in rules {
        assert_eq!(
            settings.minimize(&mut rosenbrock, &mut [-1.2, 1.0]).unwrap().stop_reason(),
            rule
        );
    }
}

#[test]
fn backs_off_from_points_outside_the_domain() {
    let mut barrier = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 100.0 - x[0].recip();
        100.0 * x[0] - x[0].ln()
    };
    let mut x = [1.0];
    Lbfgs::new().minimize(&mut barrier, &mut x).unwrap();
    assert_abs_diff_eq!(x[0], 0.01, epsilon = 1e-7);
    assert_refused(Lbfgs::new().minimize(&mut barrier, &mut [-1.0]), &["not finite at the start"]);
}

#[test]
fn a_wrong_gradient_is_a_stall_not_convergence() {
    let mut liar = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = -2.0 * x[0];
        x[0] * x[0]
    };
    assert_eq!(
        Lbfgs::new().minimize(&mut liar, &mut [1.0]).unwrap().stop_reason(),
        StopReason::Stalled
    );
}

#[test]
fn refuses_invalid_settings() {
    let run = |settings: Lbfgs| settings.minimize(&mut rosenbrock, &mut [0.0, 0.0]);
    assert_refused(run(Lbfgs::new().history(2)), &["`history`"]);
    assert_refused(run(Lbfgs::new().max_step(f64::NAN)), &["`max_step`"]);
    assert_refused(run(Lbfgs::new().gradient_tolerance(f64::NAN)), &["`gradient_tolerance`"]);
}

#[test]
fn one_far_parameter_does_not_hold_back_the_others() {
    // The first is 1,000 steps from its minimum, and the second needs only one.
    let mut bowl = |x: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(&[x[0] - 1000.0, x[1] - 1.0]);
        0.5 * (gradient[0].powi(2) + gradient[1].powi(2))
    };
    let mut x = [0.0; 2];
    Lbfgs::new().max_step(1.0).max_iterations(1).minimize(&mut bowl, &mut x).unwrap();
    assert_eq!(x, [1.0, 1.0]);
}

#[test]
fn a_step_that_was_cut_short_is_no_convergence() {
    let mut bowl = |x: &[f64], gradient: &mut [f64]| {
        gradient[0] = 2.0 * (x[0] - 3.0);
        (x[0] - 3.0).powi(2)
    };
    let minimum = Lbfgs::new().max_step(1e-9).minimize(&mut bowl, &mut [0.0]).unwrap();
    assert!(!minimum.stop_reason().is_converged());
}
