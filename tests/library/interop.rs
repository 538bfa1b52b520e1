//! What other crates build on: indices, names, serde, approx and errors as data.

use approx::{assert_abs_diff_eq, assert_abs_diff_ne, assert_relative_eq};
use crowdlabel::models::{self, Init, Options, Penalty, Prior};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use serde_json::{from_str, from_value, json, to_string, to_value};

use crate::support::*;

#[test]
fn indices_keep_their_positions() {
    let data = Annotations::from_indices(
        [4, 3, 2],
        &[3_i64, 0, 3, 3],
        &[2_u8, 2, 0, 2],
        &[1_usize, 0, 0, 1],
    )
    .unwrap();
    let vote = fit("majority", &data);
    let expected = [[1.0, 0.0], [0.5, 0.5], [0.5, 0.5], [1.0 / 3.0, 2.0 / 3.0]];
    assert_eq!(vote.probabilities(), Matrix::from(expected));
    assert_eq!((data.n_repeats(), data.workers().len()), (1, 3));
    assert_eq!(vote.item("3").unwrap().class(), "1");

    let from = |item: i64| Annotations::from_indices([2, 1, 2], &[0, item], &[0, 0], &[0, 1]);
    assert_refused(from(2), &["index 1", "no item 2"]);
    assert_refused(from(-1), &["index 1", "no item -1"]);
    assert_refused(Annotations::from_indices([1, 1, 0], &[0], &[0], &[0]), &["classes, not 0"]);
    assert_refused(Annotations::from_indices([1; 3], &[0], &[0], &[0, 0]), &["differ in length"]);
}

#[test]
fn named_parameters_are_matched_by_name() {
    let (ann, bo) = ([[0.9, 0.1], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]);
    let mirrored = |[[a, b], [c, d]]: [[f64; 2]; 2]| [[d, c], [b, a]];
    let ours = Parameters::new([0.8, 0.2], [ann, bo]).unwrap();
    let theirs = Parameters::new([0.2, 0.8], [bo, [[0.5; 2]; 2], ann].map(mirrored)).unwrap();
    assert_refused(relabel::kl_column_summary(&ours, &theirs), &["shapes differ"]);

    let named = ours.clone().named(["ann", "bo"], ["cat", "dog"]).unwrap();
    let theirs = theirs.named(["bo", "cy", "ann"], ["dog", "cat"]).unwrap();
    assert_eq!(named, ours);
    assert_eq!(relabel::kl_column_summary(&named, &theirs).unwrap(), 0.0);
    let swap = relabel::Permutation::new([1, 0]).unwrap();
    assert!(relabel::align(&named, &theirs).unwrap().permutation().is_identity());
    assert_eq!(relabel::align(&swap.apply(&named).unwrap(), &theirs).unwrap().permutation(), &swap);
    assert_refused(ours.named(["ann"], ["cat", "dog"]), &["1 worker", "2 matrices"]);
}

#[test]
fn fits_of_reordered_rows_do_not_diverge() {
    let (data, _) = simulated(Simulation::new().items(300).workers(8));
    let reversed = Annotations::from_triples(triples(&data).into_iter().rev()).unwrap();
    assert_ne!(data.workers(), reversed.workers());
    let [ours, theirs] =
        [&data, &reversed].map(|data| fit("dawid-skene", data).parameters().unwrap());
    assert!(relabel::kl_column_summary(&ours, &theirs).unwrap() < 1e-9);
    let warm = fit_with("dawid-skene", Options::new().init(Init::parameters(theirs)), &data);
    assert!(warm.n_iterations() < 5);
}

#[test]
fn parameters_compare_within_a_tolerance() {
    let with = |x: f64| Parameters::new([0.5, 0.5], [[[0.9 + x, 0.1 - x], [0.2, 0.8]]]).unwrap();
    assert_abs_diff_eq!(with(0.0), with(1e-7), epsilon = 1e-6);
    assert_relative_eq!(with(0.0), with(1e-7), max_relative = 1e-5);
    assert_abs_diff_ne!(with(0.0), with(1e-5), epsilon = 1e-6);
    assert_abs_diff_ne!(Matrix::from([[1.0, 0.0]]), Matrix::from([[1.0], [0.0]]), epsilon = 9.0);
}

#[test]
fn settings_come_from_a_config_file() {
    let config =
        json!({"optimizer": "em", "relabel": "none", "restarts": 2, "prevalence": [0.4, 0.6]});
    let found =
        fit_with("dawid-skene", from_value(config.clone()).unwrap(), &case("integer-labels"));
    assert_eq!((found.n_starts(), found.prevalence()), (3, Some(&[0.4, 0.6][..])));
    let mut kept = to_value(found.options()).unwrap();
    kept.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    assert_eq!(kept, config);

    let options = Options::new()
        .prior(Prior::counts([1.0, 2.0], [[3.0, 1.0], [1.0, 3.0]]))
        .penalty(Penalty::cross_validated())
        .relabel(relabel::Method::Algorithm2);
    let again: Options = from_str(&to_string(&options).unwrap()).unwrap();
    assert_eq!(format!("{again:?}"), format!("{options:?}"));
    assert!(from_str::<Options>(r#"{"restart": 2}"#).is_err());
    assert!(to_string(&Options::new().init(Init::random())).is_err());
}

#[test]
fn results_pass_through_serde_and_are_checked_on_the_way_in() {
    let (data, truth) = simulated(Simulation::new().items(50).workers(4).labels_per_item(3));
    let found = fit("dawid-skene", &data);
    let again: Fit = from_str(&to_string(&found).unwrap()).unwrap();
    assert_eq!(again.probabilities(), found.probabilities());
    let parameters: Parameters = from_value(to_value(found.parameters()).unwrap()).unwrap();
    assert_eq!(Some(&parameters), found.parameters().as_ref());
    assert!(parameters.worker_names().unwrap().eq(data.workers().iter()));
    let scores = metrics::evaluate(&found, &truth).unwrap();
    let again: metrics::Scores = from_str(&to_string(&scores).unwrap()).unwrap();
    assert_eq!(again.accuracy(), scores.accuracy());

    let improper = json!({"prevalence": [0.5, 0.6], "confusion": [[[1, 0], [0, 1]]]});
    assert!(from_value::<Parameters>(improper).unwrap_err().to_string().contains("sum to 1.1"));
    assert!(from_str::<relabel::Permutation>("[0, 0]").is_err());
    assert!(from_str::<Matrix>("[[1], [1, 2]]").is_err());
}

#[test]
fn an_error_has_its_remedy_as_data() {
    let builder = AnnotationsBuilder::new(Scheme::new().classes(["cat"]));
    let error = builder.triples([("a", "ann", "\"`classes`; x")]).unwrap_err();
    assert!(error.problem().ends_with(r#""\"`classes`; x" is not one of the classes ("cat")"#));
    assert!(error.remedy().unwrap().settings().eq(["classes", "external"]));
    let described = error.describe(|setting| (setting == "classes").then(|| "--classes".into()));
    assert_eq!(described, format!("{}; add it to --classes or `external`", error.problem()));

    let short = models::DawidSkene::new().max_iterations(1).fit(&case("integer-labels")).unwrap();
    assert!(short.warnings()[0].remedy().unwrap().settings().eq(["max_iterations"]));
}
