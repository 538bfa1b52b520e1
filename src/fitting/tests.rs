use proptest::prelude::*;

use super::*;
use crate::StopReason;
use crate::settings::{Limits, Prior};
use crate::testing::{assert_gradient, config, crowd_shapes};

const FAMILIES: [&dyn Family; 4] = [
    &Unrestricted::POOLED,
    &Unrestricted::PER_WORKER,
    &EvenErrors::PER_CLASS,
    &EvenErrors::PER_WORKER,
];

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn gradients_match_finite_differences(crowd in crowd_shapes(2..6), strength in 0..3_u8) {
let data = crowd.draw();
let options = Options::new().prior(Prior::default().scaled(strength.into()));
        for family in FAMILIES {
            let problem = Problem::new("test", family, &data, &options, (1, 1)).unwrap();
let evaluator = &mut Evaluator::new(&problem);
let point = vec![0.0; problem.dimension()];
            assert_gradient(&mut roots::Roots::new(evaluator, point), problem.dimension(), crowd.seed);
        }
    }

    #[test]
    fn em_never_lowers_the_objective(crowd in crowd_shapes(1..6), strength in 0..3_u8) {
let data = crowd.draw();
let options = Options::new().prior(Prior::default().scaled(strength.into()));
        let optimization = Optimization::new(&options, Monitor::default()).unwrap();
        for family in FAMILIES {
            let problem = Problem::new("test", family, &data, &options, (1, 1)).unwrap();
            let mut evaluator = Evaluator::new(&problem);
            let mut point = start::starting_point(&mut evaluator, &Start::Random, optimization, &mut options.settings.stream(0)).unwrap();
            let mut objective = evaluator.evaluate(&point);
            for _ in 0..30 {
                let one_step = Limits { max_iterations: 1, tolerance: 0.0 };
                let climb = em::climb(&mut evaluator, point, one_step, Monitor::default()).unwrap();
                prop_assert!(climb.objective >= objective - 1e-10);
point = climb.point;
objective = climb.objective;
            }
        }
    }
}

#[test]
fn a_falling_objective_is_not_convergence() {
    assert_eq!(em::judge(-100.0, -100.001, 1e-3), Some(StopReason::Stalled));
    assert_eq!(em::judge(-100.001, -100.0, 1e-3), Some(StopReason::RelativeObjective));
}
