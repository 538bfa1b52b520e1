//! The shapes that take a path of their own: counts, many classes, and many workers.

use approx::assert_abs_diff_eq;
use crowdlabel::agreement::{self, Level};
use crowdlabel::models::Options;
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

fn has_note(fit: &Fit, phrase: &str) -> bool {
    fit.notes().iter().any(|note| note.contains(phrase))
}

/// A crowd as counts, and as the same labels from a new worker each.
fn counted_and_spelled_out() -> (Annotations, Annotations) {
    let (data, _) = simulated(Simulation::new().items(200).classes(3).labels_per_item(9));
    let mut counts = vec![0; 200 * 3];
    for item in data.items().ids() {
        data.labels_on(item).for_each(|(_, label)| counts[item.index() * 3 + label.index()] += 1);
    }
    let (items, classes) =
        (Vec::from_iter(data.items().iter()), Vec::from_iter(data.classes().iter()));
    let rows = triples(&data)
        .into_iter()
        .zip(0..)
        .map(|((item, _, label), n)| (item, format!("{n}"), label));
    (
        Annotations::from_counts(&items, &classes, &counts).unwrap(),
        Annotations::from_triples(rows).unwrap(),
    )
}

#[test]
fn counts_give_what_their_labels_would() {
    let (counted, spelled_out) = counted_and_spelled_out();
    assert_eq!(counted.n_labels(), 1800);
    for model in ["majority", "pooled"] {
        let [found, expected] = [&counted, &spelled_out].map(|data| fit(model, data));
        assert_abs_diff_eq!(found.probabilities(), expected.probabilities(), epsilon = 1e-6);
    }
    let [found, expected] =
        [&counted, &spelled_out].map(|data| agreement::measure(data, Level::Nominal, 0).unwrap());
    assert_abs_diff_eq!(found.alpha().unwrap(), expected.alpha().unwrap(), epsilon = 1e-12);
}

#[test]
fn counts_of_a_hundred_million_are_fitted_and_saved_as_counts() {
    let counts = [100_000_000, 50_000_000, 25_000_000, 100_000_000];
    let data = Annotations::from_counts(&["a", "b"], &["cat", "dog"], &counts).unwrap();
    assert_abs_diff_eq!(
        fit("majority", &data).probabilities().as_slice(),
        &[2.0 / 3.0, 1.0 / 3.0, 0.2, 0.8][..],
        epsilon = 1e-12
    );
    for model in ["auto", "pooled"] {
        let mut saved = Vec::new();
        fit(model, &data).write_to(&mut saved).unwrap();
        assert!(saved.len() < 10_000);
        let loaded = Fit::read_from(&saved[..]).unwrap();
        assert_eq!((classes(&loaded), loaded.data().n_labels()), (vec!["cat", "dog"], 275_000_000));
    }
}

/// 50 × 50 cells for each of 900 workers, who give 44 labels each.
fn many_classes() -> (Annotations, Truth) {
    simulated(Simulation::new().items(8000).workers(900).classes(50))
}

/// A repair that is asked for by name keeps the matrices whole.
fn whole() -> Options {
    Options::new().relabel(relabel::Method::Assignment)
}

#[test]
fn unseen_cells_share_a_value_and_lose_no_accuracy() {
    let (data, truth) = many_classes();
    let (sparse, whole) = (fit("dawid-skene", &data), fit_with("dawid-skene", whole(), &data));
    assert!(has_note(&sparse, "never seen") && !has_note(&whole, "never seen"));
    assert!(accuracy(&sparse, &truth) > accuracy(&whole, &truth) - 0.005);

    // The plain formula, on the matrices as they are handed out.
    let matrices = Vec::from_iter(data.workers().ids().map(|id| sparse.confusion(id).unwrap()));
    for row in matrices.iter().flat_map(|matrix| matrix.as_slice().chunks(50)) {
        assert_abs_diff_eq!(row.iter().sum::<f64>(), 1.0, epsilon = 1e-9);
    }
    let mut log_likelihood = 0.0;
    for item in data.items().ids() {
        let mut joint = sparse.prevalence().unwrap().to_vec();
        for (worker, label) in data.labels_on(item) {
            let matrix = &matrices[worker.unwrap().index()];
            (0..50).for_each(|class| joint[class] *= matrix[(class, label.index())]);
        }
        let total: f64 = joint.iter().sum();
        joint.iter_mut().for_each(|share| *share /= total);
        assert_abs_diff_eq!(sparse.probabilities().row(item.index()), &joint[..], epsilon = 1e-9);
        log_likelihood += total.ln();
    }
    assert_abs_diff_eq!(sparse.log_likelihood().unwrap(), log_likelihood, epsilon = 1e-4);
}

#[test]
fn models_with_few_parameters_have_one_optimum_however_they_are_held() {
    let (data, _) = many_classes();
    for model in ["homogeneous", "class-conditional"] {
        let [sparse, whole] = [Options::new(), whole()]
            .map(|options| fit_with(model, options.tolerance(1e-11), &data));
        assert_abs_diff_eq!(sparse.objective().unwrap(), whole.objective().unwrap(), epsilon = 0.1);
        assert!(compare::same_class_share(&sparse, &whole).unwrap() > 0.999, "{model}");
    }
}

#[test]
fn with_many_classes_the_optimum_of_lbfgs_takes_few_passes() {
    let (data, _) = simulated(Simulation::new().items(4000).workers(900).classes(150));
    let asked = fit_with("dawid-skene", Options::new().optimizer(models::Optimizer::Lbfgs), &data);
    let default = fit("dawid-skene", &data);
    assert!(default.is_converged() && 2 * default.n_passes() < asked.n_passes());
    assert_abs_diff_eq!(default.objective().unwrap(), asked.objective().unwrap(), epsilon = 0.01);
}

#[test]
fn lbfgs_finishes_what_em_is_slow_at_within_one_limit_of_iterations() {
    let weak =
        Simulation::new().items(1000).workers(10).classes(30).accuracy(0.35).labels_per_item(3);
    let (data, _) = simulated(weak);
    let em = fit_with("pooled", Options::new().optimizer(models::Optimizer::Em), &data);
    let default = fit("pooled", &data);
    assert!(default.is_converged() && 2 * default.n_iterations() < em.n_iterations());
    let heard = std::sync::Mutex::new(Vec::new());
    let hear = |progress: Progress<'_>| {
        heard.lock().unwrap().push((progress.done(), progress.total()));
        std::ops::ControlFlow::Continue(())
    };
    models::Pooled::new().fit_monitored(&data, Monitor::new(&hear)).unwrap();
    let heard = heard.into_inner().unwrap();
    assert!(heard.len() > 30 && heard.is_sorted() && heard.iter().all(|it| it.1 == Some(2000)));
    for limit in [5, 30, 35] {
        let short = fit_with("pooled", Options::new().max_iterations(limit), &data);
        assert_eq!(
            (short.n_iterations(), short.stop_reason()),
            (limit, StopReason::IterationLimit)
        );
    }
}

#[test]
fn copies_and_stated_confidence_give_the_same_bits_on_any_threads() {
    let (data, truth) =
        simulated(Simulation::new().items(6000).workers(7).labels_per_item(7).accuracy(0.7));
    let truth = std::collections::HashMap::<_, _>::from_iter(truth.iter());
    let mut builder = AnnotationsBuilder::new(Scheme::new());
    for (item, worker, label) in triples(&data) {
        let confidence = if truth[&item[..]] == label { 0.9 } else { 0.6 };
        builder.push_with_confidence(&item, &worker, &label, confidence).unwrap();
        if worker == "w1" {
            builder.push(&item, "copy", &label).unwrap();
        }
    }
    let data = builder.build().unwrap();
    let [one, three] = [1, 3].map(|n| on_threads(n, || fit("auto", &data)));
    assert!(has_note(&one, "used the stated confidence") && warns(&one, WarningKind::Copies));
    assert!(saved(&one) == saved(&three));
}

#[test]
fn a_sparse_fit_has_the_same_bits_on_any_threads_and_after_saving() {
    let (data, _) = many_classes();
    let [one, three] = [1, 3].map(|n| on_threads(n, || fit("dawid-skene", &data)));
    assert!(one.probabilities() == three.probabilities());
    let mut saved = Vec::new();
    one.write_to(&mut saved).unwrap();
    let again = Predictor::read_from(&saved[..]).unwrap().predict(&data).unwrap();
    assert!(again.probabilities() == one.probabilities());
}

#[test]
fn a_long_tail_of_workers_is_judged_together() {
    // Two regulars label each item, and so do three strangers, who either all know or all guess.
    let (regulars, truth) = simulated(Simulation::new().items(1500).classes(3).labels_per_item(2));
    let with_strangers = |label: &dyn Fn(usize, usize) -> usize| {
        let mut rows = triples(&regulars);
        for (at, (item, class)) in truth.iter().enumerate() {
            let class = regulars.classes().id(class).unwrap().index();
            for n in 3 * at..3 * at + 3 {
                let label = regulars.classes().iter().nth(label(n, class)).unwrap();
                rows.push((item.into(), format!("stranger {n}"), label.into()));
            }
        }
        let data = Annotations::from_triples(rows).unwrap();
        ["auto", "majority"].map(|model| accuracy(&fit(model, &data), &truth))
    };
    let guess = |n: usize| ((n * n * 2_654_435_761) >> 13) % 3;
    let alone = accuracy(&fit("auto", &regulars), &truth);
    assert!(with_strangers(&|n, class| if n % 7 == 0 { guess(n) } else { class })[0] > 0.95);
    let [auto, vote] = with_strangers(&|n, _| guess(n));
    assert!(alone - auto < (alone - vote) / 2.0, "{auto} and {vote}, against {alone}");
}

#[test]
fn the_mean_kappa_of_sampled_pairs_is_that_of_all() {
    let (data, _) = simulated(Simulation::new().items(20).workers(1200).labels_per_item(1200));
    let pairs = agreement::pairs(&data, 10).unwrap();
    let exact = mean(pairs.iter().filter_map(agreement::Pair::kappa));
    let measured = agreement::measure(&data, Level::Nominal, 0).unwrap();
    for seed in 0..3 {
        let sampled = measured.clone().with_cohen(&data, 10, seed);
        assert_ne!(sampled.mean_cohen_kappa(), Some(exact), "the pairs are sampled");
        assert_abs_diff_eq!(sampled.mean_cohen_kappa().unwrap(), exact, epsilon = 0.002);
    }
}

#[test]
fn test_items_do_not_count_as_labels_that_every_item_has() {
    let crowd = Simulation::new().items(1000).workers(500).labels_per_item(3);
    let (data, _) = simulated(crowd);
    let mut rows = triples(&data);
    for (test, worker) in (0..5).flat_map(|test| data.workers().iter().map(move |it| (test, it))) {
        rows.push((format!("test {test}"), worker.into(), (test % 2).to_string()));
    }
    let tested = Annotations::from_triples(rows).unwrap();
    let fit = fit("auto", &tested);
    let [now, doubled] = plan::Forecast::new(&fit, 0).unwrap().verdict().unwrap().outlooks();
    assert_eq!((now.labels_per_item(), doubled.n_more_labels()), (3.0, 3 * 1005));
    assert_abs_diff_eq!(
        now.accuracy(),
        mean(fit.items().map(|item| item.confidence())),
        epsilon = 0.01
    );
    let caveat = |data| agreement::measure(data, Level::Nominal, 0).unwrap().caveat().is_some();
    assert!(caveat(&tested) && !caveat(&data));
}

#[test]
fn a_forecast_for_hundreds_of_classes_follows_independent_workers() {
    let crowd = |n| simulated(Simulation::new().items(4000).classes(200).labels_per_item(n));
    let (pilot, (larger, truth)) = (fit("auto", &crowd(2).0), crowd(6));
    let forecast = plan::Forecast::new(&pilot, 0).unwrap().at(&[6]).unwrap()[0];
    let real = accuracy(&fit("auto", &larger), &truth);
    assert!(real > 0.99 && real - forecast.accuracy() < 0.05, "{forecast:?} {real}");
}
