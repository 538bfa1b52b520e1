//! The pooled and Dawid-Skene models, on simulated crowds.

use approx::assert_abs_diff_eq;
use crowdlabel::models::{self, Init, Optimizer, Options, Prior};
use crowdlabel::relabel::{self, Permutation};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

#[test]
fn every_start_and_optimiser_reaches_the_same_optimum() {
    let (data, _) = simulated(Simulation::new().items(600).workers(8).unsure(0.1));
    for model in LIKELIHOOD_MODELS {
        let reference = fit(model, &data);
        let given = [
            Init::parameters(reference.parameters().unwrap()),
            Init::probabilities(reference.probabilities()),
            Init::fit(reference.clone()),
        ];
        for init in [Init::vote(), Init::random(), Init::identity(), Init::pooled()]
            .into_iter()
            .chain(given)
        {
            for optimizer in [Optimizer::Em, Optimizer::Lbfgs] {
                let fit =
                    fit_with(model, Options::new().init(init.clone()).optimizer(optimizer), &data);
                assert_abs_diff_eq!(
                    fit.probabilities().as_slice(),
                    reference.probabilities().as_slice(),
                    epsilon = 1e-4
                );
            }
        }
    }
}

#[test]
fn with_all_gold_the_fit_is_the_counts_plus_the_prior() {
    let rows = [("a", "w", "x"), ("b", "w", "x"), ("c", "w", "y"), ("d", "w", "y")];
    let gold = Truth::from_pairs([("a", "x"), ("b", "x"), ("c", "x"), ("d", "y")]);
    let data = Annotations::from_triples(rows).unwrap().with_gold(&gold).unwrap();
    let fit = fit_with("dawid-skene", Options::new().prior(Prior::diagonal(1.0, 2.0)), &data);
    let parameters = fit.parameters().unwrap();
    assert_abs_diff_eq!(parameters.prevalence(), &[4.0 / 6.0, 2.0 / 6.0][..], epsilon = 1e-9);
    let expected = [5.0 / 7.0, 2.0 / 7.0, 1.0 / 5.0, 4.0 / 5.0];
    assert_abs_diff_eq!(
        parameters.confusion().next().unwrap().as_slice(),
        &expected[..],
        epsilon = 1e-9
    );
}

#[test]
fn pooled_gives_the_same_fit_from_counts() {
    let (data, _) = simulated(Simulation::new().items(400));
    let mut counts = vec![0; 400 * 3];
    for item in data.items().ids() {
        data.labels_on(item).for_each(|(_, label)| counts[item.index() * 3 + label.index()] += 1);
    }
    let anonymous =
        Annotations::from_counts(&data.items().iter().collect::<Vec<_>>(), &[0, 1, 2], &counts)
            .unwrap();
    let (ours, theirs) = (fit("pooled", &data), fit("pooled", &anonymous));
    assert_abs_diff_eq!(
        ours.probabilities().as_slice(),
        theirs.probabilities().as_slice(),
        epsilon = 1e-9
    );
    assert_refused(models::DawidSkene::new().fit(&anonymous), &["who gave each label", "pooled"]);
}

#[test]
fn an_external_label_is_evidence() {
    let matrix = [[0.8, 0.08, 0.08, 0.04], [0.08, 0.8, 0.08, 0.04], [0.05, 0.05, 0.5, 0.4]];
    let parameters = Parameters::new([0.35, 0.35, 0.3], [matrix]).unwrap();
    let (data, _) = simulated(Simulation::new().parameters(parameters).workers(6));
    let mut rows = triples(&data);
    rows.push(("lone".into(), "w1".into(), "unsure".into()));
    let data = AnnotationsBuilder::new(data.scheme()).triples(rows).unwrap();
    for model in ["pooled", "dawid-skene", "class-conditional", "hierarchical"] {
        // 0.3 × 0.4 / (0.3 × 0.4 + 0.7 × 0.04)
        assert_abs_diff_eq!(
            fit(model, &data).item("lone").unwrap().probabilities()[2],
            0.81,
            epsilon = 0.1
        );
    }
}

#[test]
fn prevalence_can_be_held_fixed() {
    let (data, _) = simulated(Simulation::new().items(200));
    for model in LIKELIHOOD_MODELS.into_iter().chain(["hierarchical"]) {
        let fit = fit_with(model, Options::new().prevalence([0.5, 0.25, 0.25]), &data);
        assert_eq!(fit.prevalence().unwrap(), [0.5, 0.25, 0.25]);
    }
}

fn switched_start(data: &Annotations) -> Init {
    let parameters = fit("dawid-skene", data).parameters().unwrap();
    Init::parameters(Permutation::new([1, 2, 0]).unwrap().apply(&parameters).unwrap())
}

#[test]
fn a_symmetric_fit_is_repaired_by_permuting_it() {
    let (data, truth) = simulated(Simulation::new());
    let options = flat().init(switched_start(&data));
    let (switched, repaired) = (
        fit_with("dawid-skene", options.clone().relabel(None), &data),
        fit_with("dawid-skene", options, &data),
    );
    assert!(accuracy(&switched, &truth) < 0.1 && accuracy(&repaired, &truth) > 0.9);
    assert_eq!(
        (switched.log_likelihood(), switched.n_passes()),
        (repaired.log_likelihood(), repaired.n_passes())
    );
    assert_abs_diff_eq!(
        switched.probabilities()[(0, 1)],
        repaired.probabilities()[(0, 0)],
        epsilon = 1e-12
    );
}

#[test]
fn an_asymmetric_fit_is_repaired_by_refitting_it() {
    let (data, truth) = simulated(Simulation::new());
    let options = Options::new().init(switched_start(&data));
    let (switched, repaired) = (
        fit_with("dawid-skene", options.clone().relabel(None), &data),
        fit_with("dawid-skene", options, &data),
    );
    assert!(accuracy(&switched, &truth) < 0.1 && accuracy(&repaired, &truth) > 0.9);
    assert!(
        repaired.objective() > switched.objective() && repaired.n_passes() > switched.n_passes()
    );
}

#[test]
fn restarts_are_reproducible_and_counted() {
    let (data, _) = simulated(Simulation::new().items(300).workers(6));
    let [first, second] =
        [(); 2].map(|()| fit_with("dawid-skene", Options::new().restarts(5).seed(3), &data));
    assert_eq!(first.probabilities(), second.probabilities());
    assert_eq!((first.n_starts(), first.n_agreeing_starts()), (6, 6));
}

#[test]
fn sharing_a_prior_brings_light_workers_closer_to_the_truth() {
    let crowd = Simulation::new().items(400).workers(100).classes(4).crowd().unwrap();
    let (data, _) = crowd.annotations().unwrap();
    let [alone, shared] = ["dawid-skene", "hierarchical"].map(|model| {
        let fitted = fit(model, &data).parameters().unwrap();
        let pairs = crowd.parameters().confusion().zip(fitted.confusion());
        mean(pairs.flat_map(|(truth, fitted)| relabel::kl_by_rows(&truth, &fitted).unwrap()))
    });
    assert!(shared < 0.8 * alone, "{shared} against {alone}");
}

#[test]
fn tables_too_large_for_memory_are_refused() {
    let ids: Vec<u32> = (0..200_000).collect();
    let (items, labels): (Vec<u32>, Vec<u32>) = ids.iter().map(|id| (id % 100, id % 3000)).unzip();
    let data = Annotations::from_columns(&items, &ids, &labels).unwrap();
    let error = assert_refused(models::DawidSkene::new().fit(&data), &["GB", "need less"]);
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert_refused(models::DawidSkene::new().restarts(1).fit(&data), &["TB", "would fit"]);
}

#[test]
fn iterations_allocate_nothing() {
    let (data, _) = simulated(Simulation::new().accuracy(0.5));
    for optimizer in [Optimizer::Em, Optimizer::Lbfgs] {
        let [_, few, many] = [10, 10, 20].map(|limit| {
            let options = Options::new().optimizer(optimizer).max_iterations(limit).relabel(None);
            let measured = allocation_counter::measure(|| {
                assert_eq!(fit_with("dawid-skene", options, &data).n_iterations(), limit)
            });
            measured.count_total
        });
        assert_eq!(few, many);
    }
}

#[test]
fn hops_find_a_higher_peak_on_a_sparse_crowd() {
    let (data, _) = simulated(Simulation::new().items(400).workers(120).classes(4).accuracy(0.55));
    let first = fit_with("dawid-skene", flat(), &data);
    let [one, three] =
        [1, 3].map(|n| on_threads(n, || fit_with("dawid-skene", flat().hops(10), &data)));
    assert!(one.objective().unwrap() > first.objective().unwrap() + 1.0);
    assert!(one.probabilities() == three.probabilities());

    let held = fit_with("dawid-skene", flat().hops(3).prevalence([0.1, 0.2, 0.3, 0.4]), &data);
    assert_eq!(held.prevalence().unwrap(), [0.1, 0.2, 0.3, 0.4]);
    assert_refused(models::by_name("majority", Options::new().hops(3)), &["hops"]);
}
