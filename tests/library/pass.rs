//! The public pass, against its formula.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

#[allow(dead_code, reason = "its main function")]
#[path = "../../examples/own_model.rs"]
mod own_model;

/// The log-likelihood, the class counts, the label counts and the posteriors.
fn formula(data: &Annotations, prevalence: &[f64], confusion: &[f64]) -> (f64, [Vec<f64>; 3]) {
    let k = prevalence.len();
    let (mut total, mut posteriors) = (0.0, Vec::new());
    let (mut classes, mut labels) = (vec![0.0; k], vec![0.0; confusion.len()]);
    for item in data.items().ids() {
        let cells = |class| {
            let votes = data.labels_on(item);
            votes.map(move |(worker, label)| {
                (worker.unwrap().index() * k + class) * k + label.index()
            })
        };
        let joint = |class| match data.gold(item) {
            Some(gold) if gold.index() != class => f64::NEG_INFINITY,
            _ => prevalence[class] + cells(class).map(|cell| confusion[cell]).sum::<f64>(),
        };
        let top = (0..k).map(joint).fold(f64::NEG_INFINITY, f64::max);
        let evidence = top + (0..k).map(|class| (joint(class) - top).exp()).sum::<f64>().ln();
        total += evidence;
        for (class, count) in classes.iter_mut().enumerate() {
            let posterior = (joint(class) - evidence).exp();
            *count += posterior;
            cells(class).for_each(|cell| labels[cell] += posterior);
            posteriors.push(posterior);
        }
    }
    (total, [classes, labels, posteriors])
}

fn inputs() -> impl Strategy<Value = (Annotations, Vec<f64>, Vec<f64>)> {
    let scales = prop::sample::select(vec![1.0, 30.0, 2000.0]);
    (strategies::annotations(1..20_usize, 1..5_usize, 1..20_usize), scales).prop_flat_map(
        |(data, scale)| {
            let (k, logs) = (data.classes().len(), -scale..0.1 * scale);
            let confusion = vec(logs.clone(), data.workers().len() * k * k);
            (Just(data), vec(logs, k), confusion)
        },
    )
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn any_logarithms_give_the_formula((data, prevalence, confusion) in inputs(), has_gold: bool) {
        let data = if has_gold { data.with_gold(&Truth::from_pairs([("0", "0")]))? } else { data };
        let (log_likelihood, [classes, labels, posteriors]) = formula(&data, &prevalence, &confusion);
        let mut pass = Pass::per_worker(&data)?;
        assert_relative_eq!(pass.run(&prevalence, &confusion)?, log_likelihood, epsilon = 1e-9, max_relative = 1e-11);
        assert_abs_diff_eq!(pass.class_counts(), &classes[..], epsilon = 1e-9);
        assert_abs_diff_eq!(pass.label_counts(), &labels[..], epsilon = 1e-9);
        assert_abs_diff_eq!(pass.posteriors()[..], posteriors[..], epsilon = 1e-9);
    }
}

#[test]
fn impossible_items_and_bad_values_are_named() {
    let data = Annotations::from_triples([("a", "ann", "cat"), ("a", "bo", "dog")]).unwrap();
    let mut pass = Pass::shared(&data).unwrap();
    let [zero, half] = [0.0, 0.5].map(f64::ln);
    let only_dogs_confuse = pass.run(&[half; 2], &[0.0, zero, half, half]).unwrap();
    assert_abs_diff_eq!(only_dogs_confuse, 3.0 * half, epsilon = 1e-12);
    assert_abs_diff_eq!(pass.posteriors()[..], [0.0, 1.0], epsilon = 1e-12);
    assert_refused(pass.run(&[half; 2], &[0.0, zero, zero, 0.0]), &["every class of item \"a\""]);
    assert_refused(pass.run(&[half; 2], &[half; 8]), &["8 values", "4 are needed"]);
    assert_refused(pass.run(&[half, f64::NAN], &[half; 4]), &["log-prevalence", "NaN", "index 1"]);
}

#[test]
fn the_example_model_beats_the_vote_and_predicts() {
    let (data, truth) = simulated(Simulation::new().spammers(0.3));
    let own = own_model::Shrunk(5.0).fit(&data).unwrap();
    assert!(accuracy(&own, &truth) > accuracy(&fit("majority", &data), &truth) + 0.03);
    let again = own.predictor().predict(&data).unwrap();
    assert_abs_diff_eq!(again.probabilities(), own.probabilities(), epsilon = 1e-12);
}

#[test]
fn the_example_model_is_updated_and_compared() {
    let (data, truth) = simulated(Simulation::new().spammers(0.3));
    let (own, rows) = (own_model::Shrunk(5.0), triples(&data));
    let [first, later] = [&rows[..3000], &rows[3000..]]
        .map(|rows| Annotations::from_triples(rows.to_vec()).unwrap());
    let earlier = own.fit(&first).unwrap();
    let updated = own.update(&earlier, &later, Monitor::default()).unwrap();
    assert_abs_diff_eq!(
        updated.probabilities(),
        own.fit(&data).unwrap().probabilities(),
        epsilon = 1e-9
    );
    assert_refused(
        models::update(&earlier, &later, models::Options::new()),
        &["my/shrunk", "its own update"],
    );

    let comparison = compare::ModelComparison::of(
        &data,
        &[&own, &models::Pooled::new()],
        Some(&truth),
        0,
        Monitor::default(),
    );
    assert_eq!(
        Vec::from_iter(comparison.unwrap().fits().map(|fit| fit.model().to_owned())),
        ["my/shrunk", "pooled"]
    );
}
