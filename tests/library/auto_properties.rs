//! What holds for `auto` on any crowd.

use approx::assert_abs_diff_eq;
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use proptest::prelude::*;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

fn crowds() -> impl Strategy<Value = Simulation> {
    (2..12_usize, 2..6_usize, 2..7_usize, 0.6..0.95, 20..200_usize).prop_map(
        |(n_workers, n_labels, n_classes, accuracy, n_items)| {
            let crowd = Simulation::new().workers(n_workers).classes(n_classes).items(n_items);
            crowd.labels_per_item(n_labels.min(n_workers)).accuracy(accuracy)
        },
    )
}

/// The accuracy that is lost on average when one more worker gives every item `label(stream, seed)`.
fn cost_of_adding(crowd: &Simulation, label: impl Fn(&mut ChaCha8Rng, usize) -> usize) -> f64 {
    let n_items = simulated(crowd.clone()).0.items().len();
    mean((0..6000 / n_items).map(|seed| {
        let (data, truth) = simulated(crowd.clone().seed(seed as u64));
        let classes = Vec::from_iter(data.classes().iter());
        let stream = &mut ChaCha8Rng::seed_from_u64(1000 + seed as u64);
        let mut rows = triples(&data);
        for item in data.items().iter() {
            rows.push((
                item.into(),
                "new".into(),
                classes[label(stream, seed) % classes.len()].into(),
            ));
        }
        let larger = Annotations::from_triples(rows).unwrap();
        accuracy(&fit("auto", &data), &truth) - accuracy(&fit("auto", &larger), &truth)
    }))
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn order_and_names_change_nothing(crowd in crowds(), seed: u64, n_copies in 0..3_usize) {
        let mut rows = triples(&simulated(crowd.seed(seed)).0);
        for (item, _, label) in rows.clone().into_iter().filter(|row| row.1 == "w1") {
            rows.extend((0..n_copies).map(|copy| (item.clone(), format!("copy{copy}"), label.clone())));
        }
        let plain = fit("auto", &Annotations::from_triples(rows.clone()).unwrap());

        // A hash sorts the names in another order.
        let renamed = |name: &str| {
            let hash = name.bytes().fold(seed, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15));
            format!("n{hash:x}-{name}")
        };
        rows.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let rows = rows.iter().map(|row| (renamed(&row.0), renamed(&row.1), renamed(&row.2)));
        let changed = fit("auto", &Annotations::from_triples(rows).unwrap());
        for item in plain.items() {
            let twin = changed.item(&renamed(item.name())).unwrap();
            for (class, &share) in plain.data().classes().iter().zip(item.probabilities()) {
                let column = changed.data().classes().id(&renamed(class)).unwrap().index();
                assert_abs_diff_eq!(share, twin.probabilities()[column], epsilon = 1e-9);
            }
        }
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn a_constant_worker_costs_at_most_two_points(crowd in crowds()) {
        let cost = cost_of_adding(&crowd, |_, seed| seed);
        prop_assert!(cost <= 0.02, "{cost}");
    }

    #[test]
    fn a_random_worker_costs_at_most_two_points(crowd in crowds()) {
        let cost = cost_of_adding(&crowd, |stream, _| stream.random_range(0..60));
        prop_assert!(cost <= 0.02, "{cost}");
    }
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn raters_who_never_disagree_are_never_overruled(
        n_items in prop_oneof![2..30_usize, 30..3000_usize],
        n_workers in prop_oneof![2..6_usize, 6..500_usize],
        n_classes in 2..12_usize,
        minority in prop_oneof![0.0..0.02, 0.0..1.0],
        fewest_labels in 1..3_usize,
        is_ordinal: bool,
        seed: u64,
    ) {
        let stream = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut rows, mut given) = (Vec::new(), Vec::new());
        for item in 0..n_items {
            let is_rare = item == 0 || stream.random_bool(minority);
            let class = if is_rare { stream.random_range(1..n_classes) } else { 0 }.to_string();
            let n_labels = stream.random_range(fewest_labels..=n_workers.min(3));
            for worker in rand::seq::index::sample(stream, n_workers, n_labels) {
                rows.push((item.to_string(), worker.to_string(), class.clone()));
            }
            given.push(class);
        }
        let data = AnnotationsBuilder::new(Scheme::new().ordinal(is_ordinal)).triples(rows).unwrap();
        let auto = fit("auto", &data);
        let n_overruled = auto.items().zip(&given).filter(|(item, class)| item.class() != *class).count();
        prop_assert_eq!(n_overruled, 0);
    }
}
