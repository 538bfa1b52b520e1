//! What every model in the registry must do.

use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};

use approx::assert_abs_diff_eq;
use crowdlabel::models::{self, Options};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use proptest::prelude::*;

use crate::support::*;

/// The models that apply to this data.
pub fn models_for(data: &Annotations) -> impl Iterator<Item = &'static str> + use<> {
    let (is_ordinal, is_binary) = (data.is_ordinal(), data.classes().len() <= 2);
    models::names().filter(move |&model| match model {
        "minimax-ordinal" | "latent-trait" => is_ordinal,
        "belief-propagation" | "random-effects" => is_binary,
        _ => true,
    })
}

/// Whether the model's default start is random.
pub fn is_random(model: &str) -> bool {
    matches!(model, "ebcc" | "mace")
}

/// Two ordered classes suit every model.
fn ordered(
    rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)>,
) -> Annotations {
    AnnotationsBuilder::new(Scheme::new().classes(["0", "1"]).external(["unsure"]).ordinal(true))
        .triples(rows)
        .unwrap()
}

fn crowd(simulation: Simulation) -> (Annotations, Truth) {
    let (data, truth) = simulated(simulation.classes(2));
    (ordered(triples(&data)), truth)
}

#[test]
fn every_model_recovers_a_simulated_crowd() {
    let (data, truth) = crowd(Simulation::new().accuracy(0.8).unsure(0.05).spammers(0.2));
    let vote = accuracy(&fit("majority", &data), &truth);
    for model in models::names() {
        let fit = fit(model, &data);
        assert!(fit.model() == model && fit.is_converged(), "{fit:?}");
        assert!(accuracy(&fit, &truth) >= vote - 0.01, "{model}");
    }
}

#[test]
fn every_model_obeys_gold() {
    let (data, truth) = crowd(Simulation::new().items(100));
    let wrong =
        truth.iter().take(5).map(|(item, class)| (item, if class == "0" { "1" } else { "0" }));
    let gold = Truth::from_pairs(wrong);
    for model in models::names() {
        let fit = fit(model, &data.with_gold(&gold).unwrap());
        for (item, class) in gold.iter() {
            let item = fit.item(item).unwrap();
            assert_eq!(item.class(), class, "{model}");
            assert_abs_diff_eq!(item.confidence(), 1.0, epsilon = 1e-12);
        }
    }
}

#[test]
fn every_model_survives_degenerate_data() {
    let row = |item: usize, worker: usize, label: &str| {
        (format!("i{item}"), format!("w{worker}"), label.to_owned())
    };
    let grid = |label: &dyn Fn(usize, usize) -> &'static str| {
        (0..30).map(|n| row(n / 3, n % 3, label(n / 3, n % 3))).collect::<Triples>()
    };
    let huge =
        (0..6000).map(|n| row(n % 2, n / 2, if n % 2 == 0 || n % 7 == 0 { "0" } else { "1" }));
    let islands = (0..60).map(|n| row(n / 3, n % 3 + 3 * (n / 30), ["0", "1"][n / 3 % 2]));
    let one_class =
        AnnotationsBuilder::new(Scheme::new().ordinal(true)).triples(grid(&|_, _| "7")).unwrap();
    let expectations = [
        (ordered([row(0, 0, "1")]), vec!["1"]),
        (ordered((0..5).map(|worker| row(0, worker, "1"))), vec!["1"]),
        (ordered(grid(&|_, _| "1")), vec!["1"; 10]),
        (ordered(grid(&|item, _| ["0", "1"][item % 2])), ["0", "1"].repeat(5)),
        (ordered(huge), vec!["0", "1"]),
        (ordered(islands), ["0", "1"].repeat(10)),
        (one_class, vec!["7"; 10]),
    ];
    for model in models::names() {
        for (index, (data, expected)) in expectations.iter().enumerate() {
            assert_eq!(&classes(&fit(model, data)), expected, "{model} on input {index}");
        }
        let silent = fit(model, &ordered(grid(&|_, _| "unsure")));
        assert_eq!(silent.items().filter(|item| item.is_tied()).count(), 10, "{model}");
        assert!(model == "majority" || warns(&silent, WarningKind::Unidentifiable), "{model}");
        assert!(!warns(&silent, WarningKind::DoubtfulRelabelling), "{model}");
    }
}

#[test]
fn every_model_can_be_cancelled() {
    let (data, _) = crowd(Simulation::new().items(50));
    for model in models::names() {
        let model = models::by_name(model, Options::new()).unwrap();
        let outcome = model.fit_monitored(&data, Monitor::new(&|_| ControlFlow::Break(())));
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn every_model_refuses_settings_that_are_invalid_or_not_its_own() {
    let (data, _) = crowd(Simulation::new().items(50));
    let invalid = [
        ("`tolerance`", Options::new().tolerance(f64::NAN)),
        ("`max_iterations`", Options::new().max_iterations(0)),
        ("`prior`", Options::new().prior(models::Prior::default().scaled(f64::NAN))),
        ("`prior`", Options::new().prior(models::Prior::diagonal(-1.0, 0.0))),
        ("`prevalence`", Options::new().prevalence([0.5, f64::NAN])),
        ("`prevalence`", Options::new().prevalence([1.0])),
        ("`penalty`", Options::new().penalty(models::Penalty::fixed(0.0))),
        ("`coins`", Options::new().coins(3)),
        ("`restarts`", Options::new().restarts(usize::MAX)),
        ("`init`", Options::new().init(models::Init::probabilities([[0.5, 0.5]]))),
    ];
    for model in models::names() {
        for (setting, options) in &invalid {
            let outcome =
                models::by_name(model, options.clone()).and_then(|model| model.fit(&data));
            assert_eq!(assert_refused(outcome, &[setting]).kind(), ErrorKind::Setting);
        }
    }
}

#[test]
fn running_out_of_iterations_gives_a_fit_with_a_warning() {
    let (data, _) = crowd(Simulation::new().items(300));
    let limited = models::names()
        .filter_map(|model| models::by_name(model, Options::new().max_iterations(1)).ok());
    assert_eq!(limited.clone().count(), models::names().len() - 1);
    for model in limited {
        let fit = model.fit(&data).unwrap();
        assert!(
            fit.stop_reason() == StopReason::IterationLimit
                && warns(&fit, WarningKind::NotConverged),
            "{fit:?}"
        );
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let (data, _) = crowd(Simulation::new().items(26_000).workers(60).skew(0.5));
    for model in models::names() {
        let short = models::by_name(model, Options::new().max_iterations(5));
        let model = short.or_else(|_| models::by_name(model, Options::new())).unwrap();
        let [one, three] = [1, 3].map(|threads| on_threads(threads, || model.fit(&data).unwrap()));
        assert!(one.probabilities() == three.probabilities(), "{}", model.name());
        assert_eq!(one.parameters(), three.parameters());
    }
}

proptest! {
    #![proptest_config(config(6))]

    #[test]
    fn row_order_and_names_do_not_matter(seed: u64, n_classes in 2..5_usize) {
        let (data, _) = simulated(Simulation::new().items(150).workers(8).classes(n_classes).seed(seed));
        let mut rows = triples(&data);
        rows.sort_by_key(|(item, worker, _)| (worker.clone(), std::cmp::Reverse(item.clone())));
        let rename = |label: &str| format!("{}", 90 - label.parse::<u32>().unwrap());
        let renamed = rows.iter().map(|(item, worker, label)| (format!("x{item}"), format!("{worker}!"), rename(label)));
        let renamed = Annotations::from_triples(renamed).unwrap();
        for model in models_for(&data).filter(|model| !is_random(model)) {
            let (ours, theirs) = (fit(model, &data), fit(model, &renamed));
            for item in ours.items() {
                let other = theirs.item(&format!("x{}", item.name())).unwrap();
                for (p, q) in item.probabilities().iter().zip(other.probabilities().iter().rev()) {
                    prop_assert!((p - q).abs() <= 1e-4, "{model}: {p} and {q}");
                }
            }
        }
    }
}

#[test]
fn results_cross_threads_and_panics() {
    fn check<T: Send + Sync + UnwindSafe + RefUnwindSafe + 'static>() {}
    check::<(
        Annotations,
        Fit,
        Parameters,
        Predictor,
        Truth,
        Error,
        Options,
        models::DawidSkene,
        sample::Posterior,
    )>();
}
