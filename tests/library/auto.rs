//! The default model, and the published methods that it is measured against.

use std::collections::HashMap;

use crowdlabel::metrics::{self, Scores};
use crowdlabel::simulate::{Crowd, Simulation};
use crowdlabel::*;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

fn scores(model: &str, data: &Annotations, truth: &Truth) -> Scores {
    metrics::evaluate(&fit(model, data), truth).unwrap()
}

fn true_log_loss(crowd: &Crowd) -> f64 {
    let matrices: Vec<_> = crowd.parameters().confusion().collect();
    mean(crowd.items().map(|item| {
        let joint = |(class, share): (usize, &f64)| {
            share * item.labels().iter().map(|&(w, l)| matrices[w][(class, l)]).product::<f64>()
        };
        let joints: Vec<f64> =
            crowd.parameters().prevalence().iter().enumerate().map(joint).collect();
        (joints.iter().sum::<f64>() / joints[item.class()]).ln()
    }))
}

fn worth_of_five(fit: &Fit) -> f64 {
    fit.dependence().unwrap().worth(5)
}

#[test]
fn independent_workers_come_close_to_the_true_model() {
    let ratio = |simulation: Simulation, n_labels: usize| {
        let ratio = mean((0..4).map(|seed| {
            let crowd = simulation
                .clone()
                .items(10_000 / n_labels)
                .labels_per_item(n_labels)
                .seed(seed)
                .crowd()
                .unwrap();
            let (data, truth) = crowd.annotations().unwrap();
            scores("auto", &data, &truth).log_loss() / true_log_loss(&crowd)
        }));
        println!("log loss {ratio:.3} of the true model's");
        ratio
    };
    let one_coin = [(2, 3), (2, 5), (3, 5), (4, 5), (6, 4)].map(|(n_classes, n_labels)| {
        ratio(Simulation::new().parameters(one_coin_workers(50, n_classes, 0.5)), n_labels)
    });
    // These workers' rows differ too.
    let uneven = [(2, 0.7), (3, 0.65), (4, 0.6)].map(|(n_classes, accuracy)| {
        ratio(Simulation::new().workers(50).classes(n_classes).accuracy(accuracy), 5)
    });
    // The anchor to the vote costs this much where it is not needed, and so does having no matrices.
    assert!(one_coin.iter().all(|&ratio| ratio <= 1.25), "{one_coin:?}");
    assert!(uneven.iter().all(|&ratio| ratio <= 1.4), "{uneven:?}");
}

#[test]
fn items_that_mislead_everyone_lower_the_worth_of_labels() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for item in 0..1500 {
        let (class, accuracy) = (rng.random_range(0..2), if item % 3 == 0 { 0.5 } else { 0.92 });
        rows.extend((0..9).map(|worker| {
            (
                item.to_string(),
                worker.to_string(),
                (class ^ usize::from(!rng.random_bool(accuracy))).to_string(),
            )
        }));
        truth.push((item.to_string(), class.to_string()));
    }
    let (data, truth) = (Annotations::from_triples(rows).unwrap(), Truth::from_pairs(truth));
    assert!(worth_of_five(&fit("auto", &data)) < 3.5);
    let [auto, plain] = ["auto", "dawid-skene"].map(|model| scores(model, &data, &truth));
    assert!(auto.log_loss() < 2.0 / 3.0 * plain.log_loss());
    assert!(auto.calibration_error() < plain.calibration_error());
}

#[test]
fn near_copies_are_found_and_good_workers_are_not_accused() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for accuracy in [0.7, 0.97] {
        let (data, _) = simulated(
            Simulation::new().workers(12).labels_per_item(8).accuracy(accuracy).spammers(0.25),
        );
        assert!(!warns(&fit("auto", &data), WarningKind::Copies));
    }
    let (data, truth) = simulated(Simulation::new().workers(8).accuracy(0.8));
    let (mut rows, original) = (triples(&data), least_accurate_worker(&data, &truth));
    for (item, _, label) in rows.clone().into_iter().filter(|(_, worker, _)| *worker == original) {
        rows.push((
            item,
            "echo".into(),
            if rng.random_bool(0.1) { rng.random_range(0..3).to_string() } else { label },
        ));
    }
    let fit = fit("auto", &Annotations::from_triples(rows).unwrap());
    assert!(
        fit.warnings()[0].to_string().ends_with(&format!(r#"("{original}", "echo")"#)),
        "{fit:?}"
    );
}

#[test]
fn many_classes_need_no_matrices() {
    let (data, truth) =
        simulated(Simulation::new().classes(200).accuracy(0.5).spammers(0.3).items(2000));
    let auto = fit("auto", &data);
    assert!(auto.parameters().is_none());
    let scores = metrics::evaluate(&auto, &truth).unwrap();
    assert!(
        scores.accuracy() > accuracy(&fit("majority", &data), &truth) + 0.05
            && scores.calibration_error() < 0.1,
        "{scores:?}"
    );
}

#[test]
fn few_labels_for_many_classes_do_not_fall_below_the_vote() {
    for (n_classes, n_items) in [(10, 100), (10, 300), (10, 600), (30, 100)] {
        let outcomes: Vec<[f64; 2]> = (0..12)
            .map(|seed| {
                let (data, truth) = simulated(
                    Simulation::new()
                        .items(n_items)
                        .workers(5)
                        .classes(n_classes)
                        .labels_per_item(3)
                        .accuracy(0.6)
                        .seed(seed),
                );
                let auto = scores("auto", &data, &truth);
                [
                    auto.accuracy() - scores("majority", &data, &truth).accuracy(),
                    auto.calibration_error(),
                ]
            })
            .collect();
        println!("{n_classes} classes, {n_items} items: {outcomes:.2?}");
        assert!(
            mean(outcomes.iter().map(|outcome| outcome[0])) > 0.0
                && outcomes.iter().all(|outcome| outcome[0] > -0.09)
        );
    }
}

#[test]
fn many_ordered_classes_meet_in_the_middle() {
    let rows = (0..60).flat_map(|item| {
        (0..3).map(move |turn| {
            (item.to_string(), ((item + turn) % 3).to_string(), (item + turn).to_string())
        })
    });
    let data = AnnotationsBuilder::new(Scheme::new().ordinal(true)).triples(rows).unwrap();
    let fit = fit("auto", &data);
    assert!(fit.items().map(|item| item.class_id().index()).eq(1..=60));
}

#[test]
fn counts_need_no_workers() {
    let data =
        Annotations::from_counts(&["a", "b", "c"], &["x", "y"], &[9, 1, 2, 8, 10, 0]).unwrap();
    assert_eq!(classes(&fit("auto", &data)), ["x", "y", "x"]);
}

#[test]
#[ignore = "needs the public data"]
fn the_published_methods_keep_up_with_their_baselines() {
    let text = std::fs::read_to_string(public("baselines.csv")).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    for (model, method) in [
        ("ibcc", "IBCC"),
        ("ebcc", "EBCC"),
        ("bwa", "BWA"),
        ("glad", "crowd-kit GLAD"),
        ("mace", "crowd-kit MACE"),
    ] {
        let gaps: Vec<f64> = rows
            .iter()
            .filter(|row| row[1] == method)
            .map(|row| {
                let (data, truth) = public_set(row[0]);
                scores(model, &data, &truth).accuracy() - row[2].parse::<f64>().unwrap()
            })
            .collect();
        println!("{model}: {:+.4} {gaps:+.3?}", mean(gaps.clone()));
        assert!(mean(gaps) >= -0.01);
    }
}

#[test]
#[ignore = "needs the public data"]
fn copies_and_spammers_cost_at_most_a_point() {
    let costs = TEN_SETS.map(|name| {
        let (data, truth) = public_set(name);
        let (rows, known): (_, HashMap<_, _>) = (triples(&data), truth.iter().collect());
        let mut workers: HashMap<&str, Vec<f64>> = HashMap::new();
        for (item, worker, label) in &rows {
            workers
                .entry(worker)
                .or_default()
                .extend(known.get(item.as_str()).map(|class| f64::from(class == label)));
        }
        let mut busy: Vec<_> = workers.into_iter().collect();
        busy.sort_by_key(|(worker, outcomes)| (std::cmp::Reverse(outcomes.len()), *worker));
        let (worst, _) = busy
            .into_iter()
            .take(10)
            .map(|(worker, outcomes)| (worker, mean(outcomes)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap();
        let theirs = rows.iter().filter(|row| row.1 == worst);
        let copies = theirs.flat_map(|(item, _, label)| {
            (0..5).map(move |n| (item.clone(), format!("copy{n}"), label.clone()))
        });

        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let (items, labels): (Vec<_>, Vec<_>) =
            (data.items().iter().collect(), data.label_names().iter().collect());
        let n_spam = rows.len() * 3 / 10;
        let spam = (0..n_spam).map(|n| {
            let (item, label) = (
                items[rng.random_range(0..items.len())],
                labels[rng.random_range(0..labels.len())],
            );
            (item.to_owned(), format!("spammer{}", n / 100), label.to_owned())
        });
        let before = scores("auto", &data, &truth).accuracy();
        [copies.collect::<Triples>(), spam.collect()].map(|added| {
            before
                - scores(
                    "auto",
                    &Annotations::from_triples([rows.clone(), added].concat()).unwrap(),
                    &truth,
                )
                .accuracy()
        })
    });
    let [copies, spammers] = [0, 1].map(|attack| mean(costs.map(|cost| cost[attack])));
    println!("copies cost {copies:.4}, spammers {spammers:.4}: {costs:.3?}");
    assert!(copies <= 0.01 && spammers <= 0.01);
}

#[test]
#[ignore = "needs the public data"]
fn a_hundred_checked_items_calibrate_the_rest() {
    let sets = TEN_SETS.map(public_set).into_iter().filter(|(_, truth)| truth.iter().len() >= 500);
    let errors: Vec<f64> = sets
        .map(|(data, truth)| {
            mean((0..3).map(|seed| {
                let mut pairs: Vec<_> = truth.iter().collect();
                pairs.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
                let checked =
                    data.with_checked(&Truth::from_pairs(pairs.into_iter().take(100))).unwrap();
                scores("auto", &checked, &truth).calibration_error()
            }))
        })
        .collect();
    println!("calibration error with checked items {:.4} {errors:.3?}", mean(errors.clone()));
    assert!(mean(errors) <= 0.05);
}

#[test]
fn every_pattern_of_two_workers_on_a_few_items_converges() {
    for (n_items, n_classes) in [(2, 3_usize), (3, 2), (3, 3), (4, 2)] {
        for pattern in 0..n_classes.pow(2 * n_items) {
            let label = |vote: u32| pattern / n_classes.pow(vote) % n_classes;
            let votes = (0..2 * n_items).map(|vote| {
                [vote / 2, vote % 2, label(vote) as u32].map(|it| it.to_string()).into()
            });
            let data = Annotations::from_triples(Vec::<(String, String, String)>::from_iter(votes))
                .unwrap();
            assert!(fit("auto", &data).is_converged(), "{:?}", triples(&data));
        }
    }
}
