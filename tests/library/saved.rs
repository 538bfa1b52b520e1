//! Saving, predicting and updating.

use approx::assert_abs_diff_eq;
use crowdlabel::io::Reader;
use crowdlabel::models::{self, Options};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

fn known_workers() -> Fit {
    Reader::new()
        .read_known_workers(fixture("cases/worker-history.model.csv"))
        .unwrap()
        .to_fit(None)
        .unwrap()
}

#[test]
fn a_reloaded_fit_is_whole_and_predicts_the_same_bits() {
    let crowd = |seed, workers| {
        let (data, truth) = simulated(
            Simulation::new().items(150).workers(workers).classes(2).unsure(0.1).seed(seed),
        );
        let data =
            AnnotationsBuilder::new(data.scheme().ordinal(true)).triples(triples(&data)).unwrap();
        data.with_gold(&Truth::from_pairs(truth.iter().take(3))).unwrap()
    };
    let (data, batch) = (crowd(1, 8), crowd(1, 9));
    for model in models::names() {
        let fit = fit(model, &data);
        let loaded = Fit::read_from(saved(&fit).as_bytes()).unwrap();
        assert_eq!(
            (saved(&loaded), loaded.parameters(), loaded.tables()),
            (saved(&fit), fit.parameters(), fit.tables())
        );
        if model == "bwa" {
            assert_refused(loaded.predictor().predict(&batch), &["bwa", "cannot predict"]);
            continue;
        }
        let [before, after] = [&fit, &loaded].map(|fit| fit.predictor().predict(&batch).unwrap());
        assert!(before.probabilities() == after.probabilities(), "{model}");
        assert!(model == "majority" || warns(&after, WarningKind::NewWorkers));
        let again = loaded.predictor().predict(&data).unwrap();
        assert!(compare::same_class_share(&fit, &again).unwrap() > 0.93, "{model}");
    }
}

#[test]
fn a_damaged_or_newer_file_gets_a_clear_error() {
    let text = saved(&fit("dawid-skene", &case("integer-labels")));
    let load = |text: &str| Fit::read_from(text.as_bytes());
    assert_refused(load(&text[..text.len() / 2]), &["cut off"]);
    assert_refused(load(&text.replacen("w1", "w9", 1)), &["edited"]);
    assert_refused(
        load(&text.replacen("\"version\":3", "\"version\":4", 1)),
        &["format 4", "upgrade"],
    );
    assert_refused(load("item,worker,label\n"), &["not a saved fit"]);
}

#[test]
fn saving_replaces_a_file_and_leaves_nothing_else() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("project.fit");
    for model in ["majority", "pooled"] {
        fit(model, &case("integer-labels")).save(&path).unwrap();
        assert_eq!(Fit::load(&path).unwrap().model(), model);
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
    assert_refused(known_workers().save(path.join("below")), &["project.fit"]);
}

#[test]
fn known_matrices_give_the_hand_computed_posteriors() {
    let history = known_workers().predictor().predict(&case("worker-history")).unwrap();
    assert_abs_diff_eq!(history.probabilities()[(0, 0)], 4.0 / 5.0, epsilon = 1e-12);
    let batch = known_workers().predictor().predict(&case("new-batch-unseen-worker")).unwrap();
    let cats: Vec<f64> = batch.items().map(|item| item.probabilities()[0]).collect();
    assert_abs_diff_eq!(cats[..], [27.0 / 29.0, 3.0 / 10.0, 27.0 / 34.0], epsilon = 1e-12);
    assert!(warns(&batch, WarningKind::NewWorkers));
}

#[test]
fn a_batch_is_matched_to_the_fits_classes() {
    let batch = |label| Annotations::from_triples([("new", "w1", label)]).unwrap();
    assert_abs_diff_eq!(
        known_workers().predictor().predict(&batch("dog")).unwrap().probabilities().row(0),
        &[0.1, 0.9][..],
        epsilon = 1e-12
    );
    assert_refused(known_workers().predictor().predict(&batch("eel")), &["\"eel\"", "\"cat\""]);
    let updated =
        models::update(&fit("dawid-skene", &case("single-worker")), &batch("eel"), Options::new())
            .unwrap();
    assert_eq!(classes(&updated), ["cat", "dog", "cat", "eel"]);

    let mut partial = KnownWorkers::new();
    partial.push("ann", "cat", "cat", 0.7).unwrap();
    assert_refused(partial.to_fit(None), &["worker \"ann\", class \"cat\"", "sum to 0.7"]);
}

#[test]
fn a_warm_start_saves_work() {
    let (data, _) = simulated(Simulation::new().accuracy(0.55));
    let (rows, options) =
        (triples(&data), || Options::new().optimizer(models::Optimizer::Em).tolerance(1e-8));
    let [most, rest] = [&rows[..4950], &rows[4950..]]
        .map(|rows| Annotations::from_triples(rows.to_vec()).unwrap());
    let warm = models::update(&fit("dawid-skene", &most), &rest, options()).unwrap();
    let cold = fit_with("dawid-skene", options(), &data);
    assert!(warm.n_iterations() < cold.n_iterations());
    assert_abs_diff_eq!(
        warm.probabilities().as_slice(),
        cold.probabilities().as_slice(),
        epsilon = 0.02
    );
}

#[test]
#[ignore = "needs the public data"]
fn ten_batches_end_where_one_fit_does() {
    let (data, truth) = public_set("dog");
    let rows = triples(&data);
    for model in ["auto", "dawid-skene"] {
        let mut batches =
            rows.chunks(807).map(|rows| Annotations::from_triples(rows.to_vec()).unwrap());
        let first = fit(model, &batches.next().unwrap());
        let last =
            batches.fold(first, |fit, batch| models::update(&fit, &batch, Options::new()).unwrap());
        let (ours, full) = (accuracy(&last, &truth), accuracy(&fit(model, &data), &truth));
        println!("{model} in batches {ours:.4}, at once {full:.4}");
        assert_abs_diff_eq!(ours, full, epsilon = 0.01);
    }
}

#[test]
fn every_model_keeps_its_settings() {
    let (data, _) = simulated(Simulation::new().items(30).classes(2));
    let data =
        AnnotationsBuilder::new(data.scheme().ordinal(true)).triples(triples(&data)).unwrap();
    for model in models::names() {
        let loaded =
            Fit::read_from(saved(&fit_with(model, Options::new().seed(7), &data)).as_bytes());
        assert_eq!(serde_json::to_value(loaded.unwrap().options()).unwrap()["seed"], 7, "{model}");
    }
}

#[test]
fn a_predictor_loads_without_the_labels() {
    let data = case("cloned-judges");
    let original = fit("auto", &data);
    let text = saved(&original);
    let start: String = text.split_inclusive('\n').take(2).collect();
    assert!(!start.contains("\"i1\""));
    let predictor = Predictor::read_from(start.as_bytes()).unwrap();
    let expected = original.predictor().predict(&data).unwrap();
    assert_eq!(predictor.predict(&data).unwrap().probabilities(), expected.probabilities());

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text.replace('\n', "\r\n")).unwrap();
    assert_eq!(Predictor::load(&file).unwrap().model(), "auto");
    assert_eq!(saved(&Fit::load(&file).unwrap()), text);
    std::fs::write(&file, start).unwrap();
    assert_refused(Predictor::load(&file), &["cut off"]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let text = saved(&fit("dawid-skene", &case("single-worker")));
    for len in 30..text.len() - 1 {
        assert_refused(Fit::read_from(&text.as_bytes()[..len]), &["cut off"]);
    }
}

#[test]
fn a_batch_brings_its_scheme_and_its_gold_for_earlier_items() {
    let batch =
        Reader::new().scheme(Scheme::new().repeats(Repeats::Last)).read(fixture("cases/r2.csv"));
    let gold = Truth::from_pairs([("a", "dog"), ("b", "cat")]);
    let earlier = fit("majority", &case("r1"));
    let updated =
        models::update(&earlier, &batch.unwrap().with_gold(&gold).unwrap(), Options::new())
            .unwrap();
    assert_eq!((classes(&updated), updated.data().n_labels()), (vec!["dog", "cat"], 4));
    assert_refused(case("w1").extended(&case("w2")), &["column of items"]);
}
