//! Property-tests a repair of label switching, as you might in your own CI.
//!
//! ```text
//! cargo run --features approx,proptest --example relabel_properties
//! ```

use approx::abs_diff_eq;
use crowdlabel::relabel::{self, Permutation};
use crowdlabel::{Parameters, strategies};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestError, TestRunner};

/// Sound workers, and an order to scramble their classes into.
fn switched_crowds() -> impl Strategy<Value = (Parameters, Permutation)> {
    (2..7_usize).prop_flat_map(|n_classes| {
        let truth = strategies::reliable_parameters(Just(n_classes), 1..6_usize);
        (truth, strategies::permutations(Just(n_classes)))
    })
}

/// Whatever the order that a fit comes in, `repair` must bring back the true one.
fn check(
    repair: impl Fn(&Parameters) -> crowdlabel::Result<Permutation>,
) -> Result<(), Box<TestError<(Parameters, Permutation)>>> {
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&switched_crowds(), |(truth, scramble)| {
        let switched = scramble.apply(&truth)?;
        let repaired = repair(&switched)?.apply(&switched)?;
        prop_assert!(abs_diff_eq!(repaired, truth, epsilon = 1e-12));
        Ok(())
    });
    outcome.map_err(Box::new)
}

fn main() {
    check(|fit| Ok(relabel::assignment(fit, None)?.permutation().clone())).expect("assignment");
    check(|fit| Ok(relabel::algorithm2(fit))).expect("Algorithm 2");
    println!("both of the crate's repairs restore every order");

    // A repair that assumes the first class to be the commonest is caught, on a small case.
    let by_prevalence = check(|fit| {
        let mut order: Vec<usize> = (0..fit.prevalence().len()).collect();
        order.sort_by(|&a, &b| fit.prevalence()[b].total_cmp(&fit.prevalence()[a]));
        Ok(Permutation::new(order)?.inverse())
    });
    println!("sorting by prevalence does not: {}", by_prevalence.expect_err("it is no repair"));
}

#[test]
fn sound_repairs_pass_and_an_unsound_one_fails() {
    main();
}
