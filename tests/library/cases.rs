//! Small inputs that each stand for a kind of fault.

use approx::assert_abs_diff_eq;
use crowdlabel::io::Reader;
use crowdlabel::models::{Init, Optimizer};
use crowdlabel::relabel::Method;
use crowdlabel::{Repeats, Scheme, WarningKind};

use crate::support::*;

#[test]
fn integer_labels_are_names() {
    let data = case("integer-labels");
    for model in crate::conformance::models_for(&data) {
        assert_eq!(classes(&fit(model, &data)), ["0", "1", "0", "1", "0", "1"], "{model}");
    }
}

#[test]
fn ties_are_shown_whatever_the_row_order() {
    let data = case("tie-row-order");
    let reversed = crowdlabel::Annotations::from_triples(triples(&data).into_iter().rev()).unwrap();
    for model in
        crate::conformance::models_for(&data).filter(|model| !crate::conformance::is_random(model))
    {
        for data in [&data, &reversed] {
            let fit = fit(model, data);
            let found: Vec<_> = fit.items().map(|item| (item.class(), item.is_tied())).collect();
            assert_eq!(found, [("cat", true); 2], "{model}");
        }
    }
}

#[test]
fn restarts_warn_when_equally_good_fits_disagree() {
    let fit = fit_with("dawid-skene", flat().restarts(8), &case("tie-row-order"));
    assert!(warns(&fit, WarningKind::RestartsDisagree), "{fit:?}");
}

#[test]
fn a_single_worker_is_believed_with_a_warning() {
    let data = case("single-worker");
    for model in crate::conformance::models_for(&data) {
        let fit = fit(model, &data);
        assert_eq!(classes(&fit), ["cat", "dog", "cat"], "{model}");
        assert!(warns(&fit, WarningKind::Unidentifiable), "{model}");
    }
}

#[test]
fn repeats_follow_the_policy() {
    let outcomes = [
        (Repeats::First, [1.0 / 3.0, 2.0 / 3.0]),
        (Repeats::Last, [1.0 / 3.0, 1.0 / 3.0]),
        (Repeats::All, [0.6, 0.5]),
    ];
    for (policy, cat_shares) in outcomes {
        let data = Reader::new()
            .scheme(Scheme::new().repeats(policy))
            .read(fixture("cases/repeat-votes.csv"))
            .unwrap();
        let fit = fit("majority", &data);
        assert!(data.n_repeats() == 3 && warns(&fit, WarningKind::RepeatedLabels));
        let found: Vec<f64> = fit.items().map(|item| item.probabilities()[0]).collect();
        assert_abs_diff_eq!(found[..], cat_shares, epsilon = 1e-12);
    }
}

#[test]
fn gold_overrules_the_crowd() {
    let data =
        case("gold-against-crowd").with_gold(&case_truth("gold-against-crowd.gold")).unwrap();
    for optimizer in [Optimizer::Em, Optimizer::Lbfgs] {
        let fit = fit_with("dawid-skene", flat().optimizer(optimizer), &data);
        assert_eq!(classes(&fit), ["cat", "dog", "cat", "dog", "cat", "dog"]);
        assert!(fit.items().take(4).all(|item| item.confidence() == 1.0));
    }
}

#[test]
fn twelve_shifted_classes_are_repaired() {
    let (data, shifted) = (case("label-switch-12"), case_truth("label-switch-12.init"));
    let vote = fit("majority", &data);
    let start = || flat().init(Init::classes(shifted.clone()));
    let unrepaired = fit_with("dawid-skene", start().relabel(None), &data);
    assert_eq!(classes(&unrepaired), shifted.iter().map(|(_, class)| class).collect::<Vec<_>>());
    assert_ne!(classes(&unrepaired), classes(&vote));
    for method in [Method::Assignment, Method::Algorithm2] {
        assert_eq!(
            classes(&fit_with("dawid-skene", start().relabel(method), &data)),
            classes(&vote)
        );
    }
}

#[test]
fn a_thousand_classes_are_each_found() {
    let data = case("many-classes");
    let number = |name: &str| name.trim_start_matches(char::is_alphabetic).parse::<u32>().unwrap();
    for model in ["majority", "auto"] {
        assert_eq!(
            fit(model, &data)
                .items()
                .filter(|item| number(item.name()) == number(item.class()))
                .count(),
            1000
        );
    }
}

#[test]
fn copies_count_once() {
    let (data, truth) = (case("cloned-judges"), case_truth("cloned-judges.truth"));
    let auto = fit("auto", &data);
    assert_eq!(
        (accuracy(&fit("majority", &data), &truth), accuracy(&auto, &truth)),
        (8.0 / 12.0, 1.0)
    );
    assert!(auto.warnings()[0].to_string().ends_with(r#"("k1", "k2", "k3", "k4")"#), "{auto:?}");
    assert!(!warns(&fit("auto", &case("label-switch-12")), WarningKind::Copies));
}
