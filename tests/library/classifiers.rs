//! A classifier's probabilities as each item's prior.

use crowdlabel::models::{self, Options};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::support::*;

fn crowd() -> (Annotations, Truth) {
    simulated(Simulation::new().items(2000).classes(3).accuracy(0.65).labels_per_item(2))
}

/// It sees the class through normal noise, and reports the posterior raised to `power`.
fn classifier(truth: &Truth, signal: f64, power: f64, seed: u64) -> Probabilities {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut probabilities = Probabilities::new(["0", "1", "2"]);
    for (item, class) in truth.iter() {
        let row = ["0", "1", "2"].map(|own| {
            let seen = signal * f64::from(own == class) + rng.sample::<f64, _>(StandardNormal);
            (power * signal.max(1.0) * seen).exp()
        });
        probabilities.push(item, &row.map(|weight| weight / row.iter().sum::<f64>())).unwrap();
    }
    probabilities
}

fn weights(fit: &Fit) -> Vec<f64> {
    let weight = |note: &String| note.split_once("a weight of ")?.1.split(',').next()?.parse().ok();
    fit.notes().iter().filter_map(weight).collect()
}

#[test]
fn the_weight_undoes_a_classifiers_boasting_and_never_outdoes_its_word() {
    let (data, truth) = crowd();
    let [shy, honest, boastful] = [0.5, 1.0, 2.0].map(|power| {
        let fit = fit(
            "dawid-skene",
            &data.with_probabilities(&[classifier(&truth, 1.2, power, 0)]).unwrap(),
        );
        (weights(&fit)[0], metrics::evaluate(&fit, &truth).unwrap().log_loss())
    });
    assert!(shy.0 == 1.0 && (0.75..=1.0).contains(&honest.0), "{shy:?}, {honest:?}");
    // Twice the log odds call for half the weight, but the floor under its probabilities has undone some of that.
    assert!((0.4..0.75).contains(&boastful.0), "{boastful:?}");
    let alone = metrics::evaluate(&fit("dawid-skene", &data), &truth).unwrap().log_loss();
    assert!(alone - boastful.1 > 0.9 * (alone - honest.1), "{alone}, {boastful:?}, {honest:?}");
}

#[test]
fn a_good_classifier_helps_and_noise_beside_it_is_ignored() {
    let (data, truth) = crowd();
    let [good, noise] = [classifier(&truth, 1.8, 1.0, 0), classifier(&truth, 0.0, 1.0, 1)];
    for model in ["auto", "dawid-skene"] {
        let with = |classifiers: &[Probabilities]| {
            fit(model, &data.with_probabilities(classifiers).unwrap())
        };
        let (plain, both) = (accuracy(&with(&[]), &truth), with(&[noise.clone(), good.clone()]));
        assert!(accuracy(&both, &truth) > plain + 0.1 && weights(&both)[0] < 0.1, "{both:?}");
        assert!(accuracy(&with(std::slice::from_ref(&noise)), &truth) > plain - 0.005);
    }
}

#[test]
fn a_classifier_with_its_columns_mixed_up_draws_a_warning() {
    let (data, truth) = crowd();
    let next = |class: &str| ((class.parse::<usize>().unwrap() + 1) % 3).to_string();
    let rotated = Truth::from_pairs(truth.iter().map(|(item, class)| (item, next(class))));
    let fit = fit("auto", &data.with_probabilities(&[classifier(&rotated, 1.8, 1.0, 0)]).unwrap());
    assert_eq!(weights(&fit), [0.0]);
    assert!(fit.warnings().iter().any(|warning| warning.problem().contains("goes against")));
}

#[test]
fn items_without_labels_get_an_answer_that_is_saved_predicted_and_updated() {
    let (data, truth) = crowd();
    let mut probabilities = classifier(&truth, 1.8, 1.0, 0);
    probabilities.push("unlabelled", &[0.02, 0.03, 0.95]).unwrap();
    let informed = data.with_probabilities(&[probabilities]).unwrap();
    for model in ["auto", "majority", "dawid-skene"] {
        let (fit, mut saved) = (fit(model, &informed), Vec::new());
        let item = fit.item("unlabelled").unwrap();
        assert!(
            (item.class(), item.n_labels()) == ("2", 0) && item.confidence() > 0.6,
            "{model}: {item:?}"
        );

        fit.write_to(&mut saved).unwrap();
        let predictor = Predictor::read_from(&saved[..]).unwrap();
        let predicted = predictor.predict(&informed).unwrap().probabilities().into_vec();
        assert!(
            predicted.iter().zip(fit.probabilities().as_slice()).all(|(a, b)| (a - b).abs() < 1e-6)
        );
        assert!(warns(&predictor.predict(&data).unwrap(), WarningKind::SuspectInput));

        let batch = Annotations::from_triples([("new", "w1", "0")]).unwrap();
        let updated = models::update(&Fit::read_from(&saved[..]).unwrap(), &batch, Options::new());
        assert_eq!(updated.unwrap().item("unlabelled").unwrap().class(), "2");
    }
    assert_refused(fit("auto", &data).predictor().predict(&informed), &["0 classifiers"]);
}

#[test]
fn review_starts_where_the_classifier_and_the_workers_confidently_differ() {
    let (data, truth) = simulated(Simulation::new().classes(3).accuracy(0.85));
    let by_doubt = fit("auto", &data).items_by_doubt().last().map(|item| item.name().to_owned());
    let surest = by_doubt.unwrap();
    let mut probabilities = Probabilities::new(["0", "1", "2"]);
    for (item, class) in truth.iter() {
        let mut row = [0.02; 3];
        row[(class.parse::<usize>().unwrap() + usize::from(item == surest)) % 3] = 0.96;
        probabilities.push(item, &row).unwrap();
    }
    let fit = fit("auto", &data.with_probabilities(&[probabilities]).unwrap());
    assert_eq!(fit.items_to_review(0.0)[0].name(), surest);
    assert_eq!(fit.items_to_review(0.99)[0].name(), surest);
}

#[test]
fn bad_probabilities_are_refused_and_rounding_is_not() {
    let mut probabilities = Probabilities::new(["0", "1", "7"]);
    assert_refused(probabilities.push("i1", &[0.5, 0.2, 0.2]), &["\"i1\"", "sum to 0.9000"]);
    assert_refused(probabilities.push("i1", &[f64::NAN, 0.5, 0.5]), &["NaN for \"0\""]);
    assert_refused(probabilities.push("i1", &[1.5, -0.5, 0.0]), &["not a probability"]);
    assert_refused(probabilities.push("i1", &[0.5, 0.5]), &["2 values, for 3 classes"]);
    assert_refused(crowd().0.with_probabilities(&[probabilities.clone()]), &["no probabilities"]);
    probabilities.push("i1", &[0.33; 3]).unwrap();
    assert_refused(probabilities.push("i1", &[0.33; 3]), &["twice"]);
    assert_refused(
        crowd().0.with_probabilities(&[probabilities]),
        &["\"7\"", "not one of the classes"],
    );
}
