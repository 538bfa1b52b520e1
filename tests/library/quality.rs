use crowdlabel::quality::{self, FlagKind, WorkerQuality};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

fn kinds(worker: &WorkerQuality) -> Vec<FlagKind> {
    worker.flags().iter().map(|flag| flag.kind()).collect()
}

#[test]
fn spammers_are_flagged_and_honest_workers_are_not() {
    for (n_classes, lowest) in [(2, 0.75), (3, 0.6), (4, 0.55), (6, 0.5)] {
        let (mut spammers, mut honest, mut covered) = (Vec::new(), Vec::new(), Vec::new());
        for seed in 0..6 {
            let simulation = Simulation::new().parameters(one_coin_workers(100, n_classes, lowest));
            let crowd = simulation.items(2000).spammers(0.2).seed(seed).crowd().unwrap();
            let workers = quality::workers(&fit("auto", &crowd.annotations().unwrap().0)).unwrap();
            for (worker, matrix) in workers.iter().zip(crowd.parameters().confusion()) {
                let group = if crowd.spammers().contains(&worker.id().index()) {
                    &mut spammers
                } else {
                    &mut honest
                };
                group.push(f64::from(!worker.flags().is_empty()));
                let truth: f64 = crowd
                    .parameters()
                    .prevalence()
                    .iter()
                    .enumerate()
                    .map(|(class, share)| share * matrix[(class, class)])
                    .sum();
                covered.push(f64::from(
                    worker.accuracy_interval().0 <= truth && truth <= worker.accuracy_interval().1,
                ));
            }
        }
        let (spammers, honest, covered) = (mean(spammers), mean(honest), mean(covered));
        println!(
            "{n_classes} classes: flagged {spammers:.3} of spammers and {honest:.4} of the honest; coverage {covered:.3}"
        );
        assert!(spammers >= 0.95 && honest <= 0.01 && covered >= 0.9);
    }
}

#[test]
fn each_kind_of_bad_worker_gets_its_own_flag() {
    let (data, truth) = simulated(Simulation::new().workers(6).items(300));
    let (mut rows, original) = (triples(&data), least_accurate_worker(&data, &truth));
    rows.extend(
        rows.clone()
            .into_iter()
            .filter(|row| row.1 == original)
            .map(|(item, _, label)| (item, "echo".into(), label)),
    );
    for (index, (item, class)) in truth.iter().enumerate() {
        let shifted = (class.parse::<u8>().unwrap() + 1) % 3;
        rows.extend([
            (item.into(), "lazy".into(), "1".into()),
            (item.into(), "contrary".into(), shifted.to_string()),
        ]);
        rows.extend((index < 4).then(|| (item.into(), "newcomer".into(), shifted.to_string())));
    }
    let data = Annotations::from_triples(rows).unwrap();
    for model in ["auto", "majority"] {
        let workers = quality::workers(&fit(model, &data)).unwrap();
        let worker = |name| &workers[data.workers().id(name).unwrap().index()];
        let found = ["lazy", "contrary", "echo", &original, "w2", "newcomer"]
            .map(|name| kinds(worker(name)));
        assert_eq!(
            found,
            [
                vec![FlagKind::Constant],
                vec![FlagKind::Adversarial],
                vec![FlagKind::Copying],
                vec![FlagKind::Copying],
                vec![],
                vec![]
            ]
        );
        assert!(
            worker("lazy").flags()[0].to_string().contains("300 of 300")
                && worker("lazy").spammer_score() > Some(0.95)
        );
        assert!(
            worker("newcomer").accuracy_interval().1 - worker("newcomer").accuracy_interval().0
                > 0.45
        );
        assert_eq!(&data.label_names()[worker("lazy").commonest_confusion().unwrap().1], "1");
    }
}

#[test]
fn a_bloc_is_said_to_dissent_and_a_careless_worker_is_not() {
    use rand::{RngExt, SeedableRng};
    let (rng, mut rows) = (&mut rand_chacha::ChaCha8Rng::seed_from_u64(0), Vec::new());
    for item in 0..400 {
        let views = [rng.random_bool(0.5), rng.random_bool(0.5)];
        for worker in 0..10 {
            let label = views[usize::from(worker >= 7)]
                ^ rng.random_bool(if worker == 9 { 0.5 } else { 0.15 });
            rows.push((item.to_string(), worker.to_string(), label.to_string()));
        }
    }
    let fit = fit("auto", &Annotations::from_triples(rows).unwrap());
    let workers = quality::workers(&fit).unwrap();
    let expected = [FlagKind::Dissenting, FlagKind::Dissenting, FlagKind::Random];
    assert_eq!(Vec::from_iter(workers.iter().flat_map(kinds)), expected);
    let advice = quality::Advice::of(&fit, &workers).unwrap();
    assert!(
        advice.dropping().unwrap().n_labels() == 400
            && advice.to_string().contains("check a random sample")
    );
}

/// Each worker's flags, where `label(item, worker, random)` is what they say of 2,000 items. `random` is from 0 to 1.
fn flags_in_panel(
    n_workers: usize,
    label: impl Fn(usize, usize, f64) -> bool,
) -> Vec<Vec<FlagKind>> {
    use rand::{RngExt, SeedableRng};
    let (rng, mut rows) = (&mut rand_chacha::ChaCha8Rng::seed_from_u64(0), Vec::new());
    for item in 0..2000 {
        for worker in 0..n_workers {
            rows.push((
                item.to_string(),
                worker.to_string(),
                label(item, worker, rng.random()).to_string(),
            ));
        }
    }
    let workers =
        quality::workers(&fit("auto", &Annotations::from_triples(rows).unwrap())).unwrap();
    workers.iter().map(|worker| Vec::from_iter(kinds(worker))).collect()
}

#[test]
fn dissent_in_a_large_panel_is_found_on_whichever_items_it_falls() {
    for period in [2, 4] {
        let flags = flags_in_panel(80, |item, worker, random| {
            let dissents = worker >= 78 && item % period == 1 && item / 8 % 2 == 0;
            (item / 16 % 2 == 0) ^ dissents ^ (random < if worker == 0 { 0.2 } else { 0.05 })
        });
        assert_eq!(
            flags.concat(),
            [FlagKind::Inaccurate, FlagKind::Dissenting, FlagKind::Dissenting]
        );
    }
}

#[test]
fn a_large_panel_keeps_some_of_the_poor_workers_who_break_its_ties() {
    // The first 48 are evenly split on every tenth item, where only the other 12 know the class.
    let flags = flags_in_panel(60, |item, worker, random| {
        let is_wrong = match (item % 10 == 0, worker < 48) {
            (true, true) => (worker + item / 20) % 48 < 24,
            (true, false) => false,
            (false, is_good) => random < if is_good { 0.1 } else { 0.35 },
        };
        (item / 10 % 2 == 0) ^ is_wrong
    });
    let n_flagged = flags.iter().filter(|flags| !flags.is_empty()).count();
    assert!((1..12).contains(&n_flagged), "{flags:?}");
}

#[test]
#[ignore = "needs the public data"]
fn on_llmbar_no_judge_who_opposes_the_majority_is_to_be_dropped() {
    let workers = quality::workers(&fit("auto", &public_set("llmbar_adversarial").0)).unwrap();
    let kinds = Vec::from_iter(workers.iter().flat_map(kinds));
    assert!(
        kinds.contains(&FlagKind::Dissenting) && !kinds.contains(&FlagKind::Random),
        "{kinds:?}"
    );
}

#[test]
fn against_gold_the_interval_is_wilsons() {
    let rows: Vec<_> =
        (0..10).map(|n| (n.to_string(), "w", if n < 8 { "x" } else { "y" })).collect();
    let gold = Truth::from_pairs(rows.iter().map(|(item, ..)| (item, "x")));
    let data = Annotations::from_triples(rows).unwrap();
    let (lower, upper) = quality::workers(&fit("majority", &data.with_gold(&gold).unwrap()))
        .unwrap()[0]
        .accuracy_interval();
    approx::assert_abs_diff_eq!([lower, upper][..], [0.4902, 0.9433], epsilon = 1e-4);
    assert_eq!(
        quality::workers(&fit("majority", &data)).unwrap()[0].accuracy_interval(),
        (0.0, 1.0)
    );
}

#[test]
fn items_are_ranked_by_doubt() {
    let fit = fit("majority", &case("integer-labels"));
    assert_eq!(
        fit.items_by_doubt()[..2].iter().map(|item| item.name()).collect::<Vec<_>>(),
        ["i3", "i4"]
    );
    approx::assert_abs_diff_eq!(
        [0.9, 2.0 / 3.0].map(|confidence| fit.settled_share(confidence))[..],
        [4.0 / 6.0, 1.0]
    );
}

#[test]
fn dropping_a_worker_turns_the_items_that_they_decide() {
    let rows = [
        ("a", "ann", "y"),
        ("a", "bo", "y"),
        ("a", "cy", "x"),
        ("b", "ann", "y"),
        ("c", "bo", "x"),
        ("c", "cy", "x"),
    ];
    let fit = fit("majority", &Annotations::from_triples(rows).unwrap());
    let workers = quality::workers(&fit).unwrap();
    // A tie goes to the first class, x.
    assert_eq!(workers.iter().map(WorkerQuality::n_decided).collect::<Vec<_>>(), [2, 1, 0]);
    let dropping = quality::Dropping::of(&fit, [workers[0].id()]).unwrap();
    assert_eq!((dropping.n_labels(), dropping.n_changed(), dropping.n_emptied()), (2, 2, 1));
}

#[test]
fn the_items_that_a_worker_decides_are_those_that_dropping_them_turns() {
    for (model, per_item) in [("auto", 3), ("auto", 12), ("dawid-skene", 5), ("glad", 5)] {
        let crowd = Simulation::new().items(400).workers(12).accuracy(0.55);
        let fit = fit(model, &simulated(crowd.labels_per_item(per_item)).0);
        let workers = quality::workers(&fit).unwrap();
        assert!(workers.iter().any(|worker| worker.n_decided() > 0));
        for worker in workers {
            let turned = quality::Dropping::of(&fit, [worker.id()]).unwrap().n_changed();
            assert_eq!(worker.n_decided(), turned, "{model}");
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn on_product_the_inaccurate_are_flagged_and_a_rare_class_is_no_fault() {
    let data = public_set("product").0;
    let workers = quality::workers(&fit("auto", &data)).unwrap();
    let is_flagged = |name| !workers[data.workers().id(name).unwrap().index()].flags().is_empty();
    assert_eq!(["43", "69", "135", "136", "150"].map(is_flagged), [false, false, true, true, true]);
}
