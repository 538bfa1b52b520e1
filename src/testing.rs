//! Random data for the unit tests.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use crate::fitting::effects::{Effects, PenalizedLoss};
use crate::numeric::random;
use crate::{Annotations, AnnotationsBuilder, Scheme, Truth};

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CrowdShape {
    pub n_items: usize,
    pub n_workers: usize,
    pub n_classes: usize,
    pub n_external: usize,
    pub max_labels: usize,
    pub gold: bool,
    pub seed: u64,
}

pub(crate) fn crowd_shapes(classes: Range<usize>) -> impl Strategy<Value = CrowdShape> {
    (1..40_usize, 1..6_usize, classes, 0..3_usize, 1..9_usize, any::<bool>(), any::<u64>())
        .prop_map(|(n_items, n_workers, n_classes, n_external, max_labels, gold, seed)| {
            CrowdShape { n_items, n_workers, n_classes, n_external, max_labels, gold, seed }
        })
}

impl CrowdShape {
    /// Has repeats, items without labels, and classes that nobody chose.
    pub fn draw(self) -> Annotations {
        let mut rng = random::stream(self.seed, 0);
        let n_answers = self.n_classes + self.n_external;
        let names = |range: Range<usize>| range.map(|n| n.to_string());
        let scheme = Scheme::new()
            .classes(names(0..self.n_classes))
            .external(names(self.n_classes..n_answers));
        let mut builder = AnnotationsBuilder::new(scheme.ordinal(true));
        let mut gold = Vec::new();
        for (index, item) in names(0..self.n_items).enumerate() {
            let class = rng.random_range(0..self.n_classes);
            builder.push_item(&item).unwrap();
            for _ in 0..rng.random_range(usize::from(index == 0)..=self.max_labels) {
                let label =
                    if rng.random_bool(0.6) { class } else { rng.random_range(0..n_answers) };
                let worker = rng.random_range(0..self.n_workers);
                builder.push(&item, &worker.to_string(), &label.to_string()).unwrap();
            }
            if index % 5 == 0 {
                gold.push((item, class.to_string()));
            }
        }
        let data = builder.build().unwrap();
        if self.gold { data.with_gold(&Truth::from_pairs(gold)).unwrap() } else { data }
    }
}

/// Checks an objective's gradient at a random point against central differences.
pub(crate) fn assert_gradient(
    objective: &mut impl crate::numeric::lbfgs::Objective,
    dimension: usize,
    seed: u64,
) {
    const STEP: f64 = 1e-5;
    let mut rng = random::stream(seed, 1);
    // Near a root of zero the objective bends too sharply for differences.
    let entry = |_| rng.random_range(0.05..1.0) * if rng.random() { 1.0 } else { -1.0 };
    let mut point: Vec<f64> = (0..dimension).map(entry).collect();
    let (mut gradient, mut unused) = (vec![0.0; dimension], vec![0.0; dimension]);
    objective.evaluate(&point, &mut gradient);
    for index in 0..dimension {
        let center = point[index];
        let [above, below] = [STEP, -STEP].map(|offset| {
            point[index] = center + offset;
            objective.evaluate(&point, &mut unused)
        });
        point[index] = center;
        let slope = (above - below) / (2.0 * STEP);
        approx::assert_relative_eq!(gradient[index], slope, epsilon = 1e-6, max_relative = 1e-6);
    }
}

/// Checks both the marginal objective and that of EM's M-step.
pub(crate) fn assert_effects_gradient(effects: &impl Effects, data: &Annotations, seed: u64) {
    let mut surface = PenalizedLoss::new(effects, data);
    let dimension = surface.center().len();
    assert_gradient(&mut surface, dimension, seed);
    surface.hold(data.all_vote_shares().unwrap());
    assert_gradient(&mut surface, dimension, seed);
}
