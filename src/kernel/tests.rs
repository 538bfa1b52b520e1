//! The fast pass against a plain log-domain one.

use approx::assert_relative_eq;
use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::numeric::{random, simplex};
use crate::testing::{CrowdShape, config, crowd_shapes};

/// The log-likelihood, expected counts and class probabilities, straight from the formula.
fn oracle(data: &Annotations, table: &StateTable) -> (f64, StateTable, Vec<f64>) {
    let shape = table.shape;
    let (mut log_likelihood, mut counts, mut classes) = (0.0, StateTable::zeros(shape), Vec::new());
    for item in 0..data.n_items() {
        let rows: Vec<_> =
            data.votes.of(item).map(|(worker, label)| shape.row(worker, label)).collect();
        let log_joint =
            |state: usize| match data.gold(crate::ItemId(item as u32)).map(|class| class.index()) {
                Some(gold) if gold != state / shape.n_subtypes => f64::NEG_INFINITY,
                _ => {
                    table.states()[state].ln()
                        + rows.iter().map(|&row| table.row(row)[state].ln()).sum::<f64>()
                }
            };
        let logs: Vec<f64> = (0..shape.n_states()).map(log_joint).collect();
        let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let log_total = top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln();
        let posterior: Vec<f64> = logs.iter().map(|log| (log - log_total).exp()).collect();
        log_likelihood += log_total;
        for row in rows.iter().copied().chain([shape.n_rows()]) {
            counts.row_mut(row).iter_mut().zip(&posterior).for_each(|(count, q)| *count += q);
        }
        classes.extend(
            posterior.chunks(shape.n_subtypes).map(|subtypes| subtypes.iter().sum::<f64>()),
        );
    }
    (log_likelihood, counts, classes)
}

fn assert_matches_oracle(data: &Annotations, table: StateTable) {
    let (log_likelihood, counts, classes) = oracle(data, &table);
    let layout = Layout::new(data, table.shape);
    let mut kernel = Kernel::new(&layout);
    kernel.table = table;
    assert_relative_eq!(kernel.pass(), log_likelihood, epsilon = 1e-10, max_relative = 1e-11);
    assert_relative_eq!(
        kernel.counts().values[..],
        counts.values[..],
        epsilon = 1e-9,
        max_relative = 1e-7
    );
    assert_relative_eq!(posteriors(data, &mut kernel.table)[..], classes[..], epsilon = 1e-8);
}

/// `sharpness` spreads the entries over that many orders of magnitude.
fn random_table(shape: Shape, sharpness: f64, seed: u64) -> StateTable {
    let mut rng = random::stream(seed, 0);
    let mut table = StateTable::zeros(shape);
    table.fill_with(|_, _, _| 0.1_f64.powf(sharpness * rng.random::<f64>()));
    table.states_mut().fill_with(|| rng.random_range(0.1..1.0));
    simplex::normalize(table.states_mut());
    table
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn matches_the_oracle(
        crowd in crowd_shapes(1..22), shared: bool, n_subtypes in 1..3_usize, sharpness in 0.5..60.0,
    ) {
        let data = crowd.draw();
        let shape = if shared { Shape::shared(&data) } else { Shape::per_worker(&data) };
        assert_matches_oracle(&data, random_table(Shape { n_subtypes, ..shape }, sharpness, crowd.seed));
    }

    #[test]
    fn matches_the_oracle_with_thousands_of_labels_on_an_item(crowd in crowd_shapes(2..20)) {
        let data = CrowdShape { n_items: 3, max_labels: 5000, ..crowd }.draw();
        assert_matches_oracle(&data, random_table(Shape::per_worker(&data), 1.0, crowd.seed));
    }
}

#[test]
fn matches_the_oracle_across_chunks() {
    let crowd = CrowdShape {
        n_items: 50_000,
        n_workers: 30,
        n_classes: 3,
        n_external: 1,
        max_labels: 9,
        gold: true,
        seed: 1,
    };
    let data = crowd.draw();
    for shape in [Shape::per_worker(&data), Shape::shared(&data)] {
        assert!(Layout::n_chunks(&data, shape) > 2);
        assert_matches_oracle(&data, random_table(shape, 2.0, 1));
    }
}

#[test]
fn a_class_that_falls_far_behind_can_still_win() {
    let votes = (0..4001).map(|n| ("item", "worker", if n < 2000 { "a" } else { "b" }));
    let data = Annotations::from_triples(votes).unwrap();
    let mut table = StateTable::zeros(Shape::shared(&data));
    table.set_matrices(&[0.9, 0.1, 0.1, 0.9]);
    table.states_mut().fill(0.5);
    assert_relative_eq!(posteriors(&data, &mut table)[..], [0.1, 0.9], epsilon = 1e-9);
    assert_matches_oracle(&data, table);
}
