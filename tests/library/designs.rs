//! `auto` on ordinary ways of collecting labels, each at several sizes.

use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::support::*;

/// An item's class, and its workers and their labels.
type Item = (usize, Vec<(usize, usize)>);
type Design = fn(&mut ChaCha8Rng) -> Item;

fn draw(design: Design, scheme: Scheme, n_items: usize, seed: u64) -> (Annotations, Truth) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for item in 0..n_items {
        let (class, votes) = design(rng);
        truth.extend((!votes.is_empty()).then(|| (item.to_string(), class.to_string())));
        rows.extend(votes.iter().map(|(w, l)| (item.to_string(), w.to_string(), l.to_string())));
    }
    (AnnotationsBuilder::new(scheme).triples(rows).unwrap(), Truth::from_pairs(truth))
}

fn label(rng: &mut ChaCha8Rng, class: usize, accuracy: f64, n_classes: usize) -> usize {
    if rng.random_bool(accuracy) {
        class
    } else {
        (class + rng.random_range(1..n_classes)) % n_classes
    }
}

/// Eight of twenty workers give one shared answer, whatever the item.
fn ring(rng: &mut ChaCha8Rng) -> Item {
    let (class, agreed) = (rng.random_range(0..3), rng.random_range(0..3));
    let workers = sample(rng, 20, 3);
    let vote = |worker| (worker, if worker < 8 { agreed } else { label(rng, class, 0.8, 3) });
    (class, workers.iter().map(vote).collect())
}

/// Every error names the one look-alike of the class.
fn look_alikes(rng: &mut ChaCha8Rng) -> Item {
    let (class, workers) = (rng.random_range(0..24), sample(rng, 20, 3));
    let vote = |worker| (worker, class ^ usize::from(rng.random_bool(0.1 + worker as f64 / 50.0)));
    (class, workers.iter().map(vote).collect())
}

/// Seven steps, with strict and lenient workers.
fn ratings(rng: &mut ChaCha8Rng) -> Item {
    let step = |value: f64| value.round().clamp(0.0, 6.0) as usize;
    let class = step(3.0 + 1.5 * rng.sample::<f64, _>(StandardNormal));
    let workers = sample(rng, 15, 3);
    let vote = |worker: usize| {
        let noise: f64 = rng.sample(StandardNormal);
        (worker, step(class as f64 + (worker as f64 - 7.0) / 8.0 + noise))
    };
    (class, workers.iter().map(vote).collect())
}

/// Each of twelve rules has one label, and fires mostly on that class.
fn rules(rng: &mut ChaCha8Rng) -> Item {
    let class = rng.random_range(0..3);
    let fires =
        |rule: &usize| rng.random_bool(if rule % 3 == class { 0.3 } else { 0.01 * *rule as f64 });
    (class, (0..12).filter(fires).map(|rule| (rule, rule % 3)).collect())
}

/// An expert is asked only when two workers disagree.
fn tiebreak(rng: &mut ChaCha8Rng) -> Item {
    let class = usize::from(rng.random_bool(0.2));
    let mut votes = vec![(0, label(rng, class, 0.84, 2)), (1, label(rng, class, 0.8, 2))];
    if votes[0].1 != votes[1].1 {
        votes.push((2, label(rng, class, 0.97, 2)));
    }
    (class, votes)
}

fn two_workers(rng: &mut ChaCha8Rng) -> Item {
    let class = usize::from(rng.random_bool(0.1));
    (class, vec![(0, label(rng, class, 0.95, 2)), (1, label(rng, class, 0.75, 2))])
}

/// Five experts among fifty guessers, who like one wrong answer best.
fn quiz(rng: &mut ChaCha8Rng) -> Item {
    let class = rng.random_range(0..6);
    let decoy = label(rng, class, 0.0, 6);
    let vote = |worker| match worker < 5 {
        true => (worker, label(rng, class, 0.98, 6)),
        false if rng.random_bool(0.12) => (worker, decoy),
        false => (worker, label(rng, class, 0.2, 6)),
    };
    (class, (0..55).map(vote).collect())
}

/// How much more accurate `auto` is than `rival`, on average over enough seeds for 6,000 items.
fn gain(design: Design, scheme: &Scheme, n_items: usize, rival: &str) -> f64 {
    mean((0..6000_u64.div_ceil(n_items as u64)).map(|seed| {
        let (data, truth) = draw(design, scheme.clone(), n_items, seed);
        let auto = fit("auto", &data);
        assert!(auto.is_converged());
        accuracy(&auto, &truth) - accuracy(&fit(rival, &data), &truth)
    }))
}

#[test]
fn no_design_falls_two_points_below_the_vote() {
    let (plain, scale) = (Scheme::new(), Scheme::new().ordinal(true));
    let designs: [(&str, Design, &Scheme); 7] = [
        ("ring", ring, &plain),
        ("look-alikes", look_alikes, &plain),
        ("ratings", ratings, &scale),
        ("rules", rules, &plain),
        ("tiebreak", tiebreak, &plain),
        ("two workers", two_workers, &plain),
        ("quiz", quiz, &plain),
    ];
    let gains = designs.map(|(name, design, scheme)| {
        (name, [100, 400, 2500].map(|n_items| gain(design, scheme, n_items, "majority")))
    });
    println!("{gains:+.3?}");
    assert!(gains.iter().flat_map(|(_, gains)| gains).all(|&gain| gain >= -0.02));
}

#[test]
fn two_workers_and_a_tiebreak_keep_up_with_dawid_skene() {
    for design in [two_workers, tiebreak] {
        for n_items in [400, 2500] {
            let gain = gain(design, &Scheme::new(), n_items, "dawid-skene");
            assert!(gain >= -0.02, "{n_items} items: {gain}");
        }
    }
}

#[test]
fn experts_on_a_short_quiz_are_not_taken_for_copies() {
    for seed in 0..5 {
        let (data, truth) = draw(quiz, Scheme::new(), 25, seed);
        let auto = fit("auto", &data);
        assert!(!warns(&auto, WarningKind::Copies));
        assert!(accuracy(&auto, &truth) >= accuracy(&fit("majority", &data), &truth));
    }
}

#[test]
fn rules_are_named_and_predict_as_they_were_fitted() {
    let (data, _) = draw(rules, Scheme::new(), 500, 0);
    let auto = fit("auto", &data);
    assert!(auto.notes()[0].contains("rules"), "{:?}", auto.notes());
    assert_eq!(auto.predictor().predict(&data).unwrap().probabilities(), auto.probabilities());
}

#[test]
fn a_fit_far_from_the_vote_draws_a_warning_and_an_ordinary_crowd_does_not() {
    // Most workers nearly always say 0, so the vote loses the other class.
    let biased: Design = |rng| {
        let class = rng.random_range(0..2);
        let vote = |worker| match worker < 4 {
            true => (worker, label(rng, class, 0.9, 2)),
            false => (worker, usize::from(class == 1 && rng.random_bool(0.1))),
        };
        (class, (0..10).map(vote).collect())
    };
    let auto = fit("auto", &draw(biased, Scheme::new(), 500, 0).0);
    let warning = auto.warnings().iter().find(|w| w.kind() == WarningKind::NeedsChecking);
    assert!(warning.unwrap().to_string().contains("draw a sample"));
    assert!(fit("auto", &simulated(Simulation::new()).0).warnings().is_empty());
}

#[test]
fn one_more_label_changes_little() {
    let scheme = Scheme::new().classes((0..7).map(|step| step.to_string())).ordinal(true);
    let rows = triples(&draw(ratings, scheme.clone(), 260, 0).0);
    let fits = (720..750).map(|n_labels| {
        let data = AnnotationsBuilder::new(scheme.clone()).triples(rows[..n_labels].to_vec());
        fit("auto", &data.unwrap()).probabilities().as_slice()[..200 * 7].to_vec()
    });
    for pair in fits.collect::<Vec<_>>().windows(2) {
        let moved: f64 = pair[0].iter().zip(&pair[1]).map(|(a, b)| (a - b).abs() / 2.0).sum();
        assert!(moved / 200.0 < 0.03, "{}", moved / 200.0);
    }
}

#[test]
fn a_label_that_stands_for_two_classes_counts_for_them() {
    // Label 3 means 0 or 1, and on some items it is the only one.
    let coarse: Design = |rng| {
        let class = rng.random_range(0..5).min(2);
        let mut votes = vec![(9, if class < 2 { 3 } else { 2 })];
        if rng.random_bool(0.85) {
            votes.extend((0..3).map(|worker| (worker, label(rng, class, 0.85, 3))));
        }
        (class, votes)
    };
    let (data, _) = draw(coarse, Scheme::new().external(["3"]), 400, 0);
    let auto = fit("auto", &data);
    let rows = triples(&data);
    let only_coarse =
        rows.chunk_by(|a, b| a.0 == b.0).filter(|rows| rows.len() == 1 && rows[0].2 == "3");
    let doubts: Vec<f64> =
        only_coarse.map(|rows| auto.item(&rows[0].0).unwrap().probabilities()[2]).collect();
    assert!(doubts.len() > 10 && doubts.iter().all(|&doubt| doubt < 0.2), "{doubts:?}");
    assert_eq!(auto.predictor().predict(&data).unwrap().probabilities(), auto.probabilities());
}

#[test]
fn items_without_labels_change_nothing() {
    let (data, _) = draw(tiebreak, Scheme::new(), 300, 0);
    let mut builder = AnnotationsBuilder::new(Scheme::new());
    triples(&data)
        .iter()
        .for_each(|(item, worker, label)| builder.push(item, worker, label).unwrap());
    (0..5000).for_each(|item| builder.push_item(&format!("empty{item}")).unwrap());
    let (plain, padded) = (fit("auto", &data), fit("auto", &builder.build().unwrap()));
    assert_eq!(plain.probabilities().as_slice(), &padded.probabilities().as_slice()[..600]);
    assert_eq!(Some(padded.item("empty0").unwrap().probabilities()), plain.prevalence());
}

#[test]
fn a_class_of_one_in_a_thousand_is_reported_as_rare() {
    let designs: [Design; 2] = [
        |rng| {
            let (class, workers) = (usize::from(rng.random_bool(0.001)), sample(rng, 20, 3));
            (
                class,
                workers
                    .iter()
                    .map(|w| (w, label(rng, class, 0.75 + w as f64 / 100.0, 2)))
                    .collect(),
            )
        },
        |rng| {
            let class = usize::from(rng.random_bool(0.001));
            (class, (0..5).map(|worker| (worker, label(rng, class, 0.8, 2))).collect())
        },
    ];
    let mut shares = Vec::new();
    for (design, n_items) in
        designs.into_iter().flat_map(|design| [(design, 5000), (design, 20_000)])
    {
        for seed in 0..3 {
            shares.push(
                fit("auto", &draw(design, Scheme::new(), n_items, seed).0).prevalence().unwrap()[1],
            );
        }
    }
    assert!(shares.iter().all(|&share| share < 0.01), "{shares:.4?}");
}
