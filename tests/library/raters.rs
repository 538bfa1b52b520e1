//! Raters with no reference standard: the model check, random effects, and stated priors.

use approx::assert_abs_diff_eq;
use crowdlabel::io::Reader;
use crowdlabel::models::{DawidSkene, Init, Pooled, Prior, RandomEffects};
use crowdlabel::sample::{Model, Posterior, Sampler};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::panel::Panel;
use crate::support::*;

fn warning(warnings: &[Warning], kind: WarningKind) -> Option<String> {
    warnings.iter().find(|warning| warning.kind() == kind).map(Warning::to_string)
}

fn quick() -> Sampler {
    Sampler::new().chains(2).warmup(100).draws(200)
}

fn misfit(posterior: &Posterior) -> Option<String> {
    warning(posterior.warnings(), WarningKind::Misfit)
}

fn caries() -> Annotations {
    Reader::new().read(public("caries/patterns.csv")).unwrap()
}

#[test]
fn the_check_warns_of_dependent_panels_and_seldom_of_independent_ones() {
    let rate = |panel: &Panel, n_items: usize, kept: f64| {
        mean((0..100).map(|seed| {
            let data = panel.labels(n_items, kept, seed);
            f64::from(misfit(&quick().seed(seed).sample(&data).unwrap()).is_some())
        }))
    };
    for kept in [1.0, 0.9] {
        assert!(rate(&Panel::DEPENDENT, 3859, kept) >= 0.9, "{kept}");
        for n_items in [150, 3859] {
            assert!(rate(&Panel::INDEPENDENT, n_items, kept) <= 0.06, "{n_items}, {kept}");
        }
    }
}

#[test]
fn the_check_names_two_workers_who_copy() {
    let (data, _) = simulated(Simulation::new().items(4000).workers(8).labels_per_item(4));
    let mut rows = triples(&data);
    let copies = rows.iter().filter(|row| row.1 == "w2").step_by(2).cloned().collect::<Triples>();
    rows.extend(copies.into_iter().map(|(item, _, label)| (item, "echo".into(), label)));
    let data = Annotations::from_triples(rows).unwrap();
    let found = misfit(&quick().sample(&data).unwrap()).unwrap();
    assert!(found.contains("\"w2\" and \"echo\""), "{found}");
    assert_eq!(misfit(&quick().check(false).sample(&data).unwrap()), None);
}

#[test]
#[ignore = "needs the public data"]
fn caries_fits_random_effects_far_better_than_independence() {
    let independent = quick().sample(&caries()).unwrap();
    let (statistic, freedom) = independent.g_squared().unwrap();
    assert!((statistic - 129.8).abs() < 0.06 && freedom == 20);
    let said = misfit(&independent).unwrap();
    assert!(said.contains("100 items, where 57") && said.contains("random-effects"), "{said}");

    let likeliest = RandomEffects::new().prior(Prior::flat()).fit(&caries()).unwrap();
    assert_abs_diff_eq!(likeliest.prevalence().unwrap()[1], 0.14, epsilon = 0.005);
    // Independence has the log-likelihood −7410.942, and each unit of that is two of G².
    for fit in [likeliest, fit("random-effects", &caries())] {
        assert!(statistic - 2.0 * (fit.log_likelihood().unwrap() + 7410.942) <= 41.0);
    }
}

#[test]
fn random_effects_recover_a_large_panel() {
    let panel = Panel::DEPENDENT;
    let fit = fit("random-effects", &panel.labels(300_000, 1.0, 0));
    let correlations = panel.slopes.map(|slope| slope * slope / (1.0 + slope * slope));
    assert_abs_diff_eq!(
        fit.table("correlation").unwrap().as_slice(),
        &correlations[..],
        epsilon = 0.06
    );
    assert_abs_diff_eq!(fit.prevalence().unwrap()[1], panel.prevalence, epsilon = 0.03);
    let batch = fit.predictor().predict(&panel.labels(20, 1.0, 0)).unwrap();
    assert_abs_diff_eq!(
        batch.probabilities().as_slice(),
        &fit.probabilities().as_slice()[..40],
        epsilon = 1e-12
    );
    assert_refused(RandomEffects::new().fit(&case("label-switch-12")), &["two classes", "12"]);
}

#[test]
fn random_effects_have_intervals_that_cover_sensitivity() {
    let panel = Panel::DEPENDENT;
    // A panel's five intervals tend to miss together, so a dozen panels would say little.
    let covered = (0..100).flat_map(|seed| {
        let sampler = quick().model(Model::RandomEffects).positive("1").level(0.95).check(false);
        let posterior = sampler.seed(seed).sample(&panel.labels(3859, 1.0, seed)).unwrap();
        panel.covers(&posterior)
    });
    assert!(mean(covered) >= 0.92);
}

#[test]
fn with_all_gold_the_diagnostics_follow_from_the_counts() {
    // Of 1,000 ill, 800 test so. Of 3,000 well and 1,000 frail, 300 and 200 do, and 500 get no result.
    let cells = [
        ("ill", "ill", 800),
        ("ill", "well", 200),
        ("well", "ill", 300),
        ("well", "well", 2200),
        ("well", "?", 500),
        ("frail", "ill", 200),
        ("frail", "well", 800),
    ];
    let rows = cells.iter().flat_map(|&(class, label, n)| vec![(class, label); n]).enumerate();
    let scheme = Scheme::new().classes(["well", "ill", "frail"]).external(["?"]);
    let votes = rows.clone().map(|(item, (_, label))| (item.to_string(), "test", label));
    let gold = Truth::from_pairs(rows.map(|(item, (class, _))| (item.to_string(), class)));
    let data = AnnotationsBuilder::new(scheme).triples(votes).unwrap().with_gold(&gold).unwrap();
    let test = quick().prior(Prior::flat()).positive("ill").sample(&data).unwrap().diagnostics()[0];
    assert_abs_diff_eq!(
        [test.sensitivity(), test.specificity(), test.ppv(), test.npv()].map(|it| it.mean())[..],
        [0.8, 3000.0 / 4000.0, 800.0 / 1300.0, 3000.0 / 3200.0],
        epsilon = 0.005
    );
    assert_refused(quick().positive("?").sample(&data), &["`positive`", "\"frail\""]);
}

#[test]
fn designs_that_cannot_identify_a_model_say_so() {
    let complaint = |model: &str, turns: &[&[usize]]| {
        let votes = (0..60).flat_map(|item| {
            let label = move |turn: usize| (item % 7 < 3) ^ ((item + turn).is_multiple_of(5));
            let workers = turns[item % turns.len()].iter().enumerate();
            workers.map(move |(turn, worker)| {
                (item.to_string(), worker.to_string(), label(turn).to_string())
            })
        });
        let fit = fit(model, &Annotations::from_triples(votes).unwrap());
        warning(fit.warnings(), WarningKind::Unidentifiable).unwrap_or_default()
    };
    assert!(
        complaint("dawid-skene", &[&[0, 1]]).contains("5 parameters cannot come from 3 degrees")
    );
    assert!(complaint("pooled", &[&[0, 1]]).contains("3 parameters cannot come from 2 degrees"));
    assert!(complaint("random-effects", &[&[0, 1, 2]]).contains("9 parameters cannot come from 7"));
    let all_pairs: [&[usize]; 6] = [&[0, 1], &[0, 2], &[0, 3], &[1, 2], &[1, 3], &[2, 3]];
    assert!(complaint("dawid-skene", &all_pairs).contains("three labels"));
    let sound: [(&str, &[&[usize]]); 4] = [
        ("dawid-skene", &[&[0, 1, 2]]),
        ("dawid-skene", &[&[0, 0, 1]]),
        ("homogeneous", &all_pairs),
        ("random-effects", &[&[0, 1, 2, 3]]),
    ];
    for (model, turns) in sound {
        assert_eq!(complaint(model, turns), "");
    }
}

#[test]
fn a_stated_accuracy_counts_as_labels_already_seen() {
    // On ten gold items of class x, both workers are right six times.
    let rows = (0..20)
        .map(|n| ((n / 2).to_string(), ["ann", "bo"][n % 2], if n < 12 { "x" } else { "y" }));
    let gold = Truth::from_pairs((0..10).map(|item| (item.to_string(), "x")));
    let data = Annotations::from_triples(rows).unwrap().with_gold(&gold).unwrap();
    let prior = Prior::flat().accuracy(0.8, 10.0).accuracy_of("bo", 0.9, 30.0);
    let fit = DawidSkene::new().prior(prior.clone()).init(Init::pooled()).fit(&data).unwrap();
    assert_abs_diff_eq!(
        fit.parameters()
            .unwrap()
            .confusion()
            .flat_map(|it| [it[(0, 0)], it[(1, 1)]])
            .collect::<Vec<_>>()[..],
        [14.0 / 20.0, 0.8, 33.0 / 40.0, 0.9],
        epsilon = 1e-6
    );
    let mut file = Vec::new();
    fit.write_to(&mut file).unwrap();
    let options = Fit::read_from(&file[..]).unwrap().options();
    let again = fit_with("dawid-skene", options, &data);
    assert_abs_diff_eq!(again.parameters().unwrap(), fit.parameters().unwrap(), epsilon = 1e-6);

    assert_refused(Pooled::new().prior(prior).fit(&data), &["one matrix"]);
    let refused = |prior: Prior| DawidSkene::new().prior(prior).fit(&data);
    assert_refused(refused(Prior::flat().accuracy_of("cy", 0.9, 1.0)), &["\"cy\"", "\"ann\""]);
    assert_refused(refused(Prior::flat().accuracy(90.0, 1.0)), &["between 0 and 1"]);
}
