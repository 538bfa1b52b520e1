use crowdlabel::io::{Reader, Source};
use crowdlabel::multilabel::{self, SetFit, SetScores};
use crowdlabel::{Monitor, Scheme, Sets, Ticks, output};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const CLASSES: [&str; 5] = ["a", "b", "c", "d", "e"];

struct Tagging {
    data: Ticks,
    truth: Sets,
    /// The ticks that each class of each item got.
    tallies: Vec<[usize; 5]>,
    classes: Vec<[bool; 5]>,
}

fn names(set: [bool; 5]) -> Vec<&'static str> {
    CLASSES.into_iter().zip(set).filter_map(|(name, is_in)| is_in.then_some(name)).collect()
}

/// Five of twenty workers answer each item. Skill runs from 0 to 1 with a worker's number.
fn tagging(
    (n_items, seed): (usize, u64),
    item: impl Fn(&mut ChaCha8Rng) -> [bool; 5],
    answer: impl Fn(&mut ChaCha8Rng, [bool; 5], f64) -> [bool; 5],
) -> Tagging {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let classes: Vec<_> = (0..n_items).map(|_| item(&mut rng)).collect();
    let (mut answers, mut tallies) = (Vec::new(), vec![[0; 5]; n_items]);
    for (item, &own) in classes.iter().enumerate() {
        for worker in rand::seq::index::sample(&mut rng, 20, 5) {
            let ticks = answer(&mut rng, own, worker as f64 / 19.0);
            (0..5).for_each(|class| tallies[item][class] += usize::from(ticks[class]));
            answers.push((item.to_string(), worker.to_string(), names(ticks)));
        }
    }
    let truth = classes.iter().enumerate().map(|(item, &own)| (item.to_string(), names(own)));
    Tagging {
        data: Ticks::from_answers(answers).unwrap(),
        truth: Sets::from_pairs(truth),
        tallies,
        classes,
    }
}

fn independent(n_items: usize) -> Tagging {
    tagging(
        (n_items, 0),
        |rng| CLASSES.map(|_| rng.random_bool(0.3)),
        |rng, own, skill| {
            own.map(|has| {
                rng.random_bool(if has { 0.4 + 0.55 * skill } else { 0.3 - 0.28 * skill })
            })
        },
    )
}

#[test]
fn workers_are_measured_and_the_vote_is_beaten() {
    let Tagging { data, truth, tallies, classes } = independent(1000);
    let fit = SetFit::new(&data).unwrap();
    let by_vote =
        tallies.iter().zip(&classes).map(|(tally, own)| f64::from(tally.map(|n| n > 2) == *own));
    assert!(!fit.is_hedged());
    assert!(SetScores::of(&fit, &truth).unwrap().accuracy() > mean(by_vote) + 0.05);
    for (name, tagger) in data.workers().iter().zip(fit.workers()) {
        let recall = 0.4 + 0.55 * name.parse::<f64>().unwrap() / 19.0;
        assert!((tagger.recall().unwrap() - recall).abs() < 0.12, "{name}: {tagger:?}");
    }
}

#[test]
fn hedged_ticks_are_noticed_and_cost_nothing_against_the_vote() {
    for (seed, hedging) in [(0, 0.1), (1, 0.25), (2, 0.45)] {
        let one_of = |class| std::array::from_fn(|other| other == class);
        let Tagging { data, truth, tallies, classes } = tagging(
            (1000, seed),
            |rng| one_of(rng.random_range(0..5)),
            |rng, own, skill| {
                let guess = if rng.random_bool(0.2 + 0.5 * skill) {
                    own
                } else {
                    one_of(rng.random_range(0..5))
                };
                guess.map(|is_guess| is_guess || rng.random_bool(hedging))
            },
        );
        let by_vote = mean(tallies.iter().zip(&classes).map(|(tally, own)| {
            let leaders = (0..5).filter(|&class| Some(&tally[class]) == tally.iter().max());
            mean(leaders.map(|class| f64::from(own[class])))
        }));
        let fit = SetFit::new(&data).unwrap();
        let ours = SetScores::of(&fit, &truth).unwrap();
        println!("{hedging}: {ours:?} against {by_vote}");
        assert!(fit.is_hedged() && ours.accuracy() > by_vote - 0.02, "{ours:?} against {by_vote}");
    }
}

#[test]
fn a_rare_second_class_survives_where_most_items_have_one() {
    let Tagging { data, classes, .. } = tagging(
        (1000, 0),
        |rng| {
            let (first, has_second) = (rng.random_range(0..5), rng.random_bool(0.04));
            std::array::from_fn(|class| class == first || (has_second && class == (first + 1) % 5))
        },
        |rng, own, _| own.map(|has| rng.random_bool(if has { 0.95 } else { 0.08 })),
    );
    let fit = SetFit::new(&data).unwrap();
    let pairs = classes.iter().enumerate().filter(|(_, own)| names(**own).len() == 2);
    let kept = mean(pairs.map(|(item, &own)| f64::from(fit.labels(item) == names(own))));
    assert!(fit.is_hedged() && kept > 0.85, "{kept}");
}

#[test]
fn an_empty_answer_counts_against_a_class_and_no_answer_does_not() {
    let mut answers = vec![("x", "ann", vec!["cat"]), ("y", "ann", vec!["cat"])];
    answers.extend(["bo", "cy", "di"].map(|worker| ("y", worker, vec![])));
    answers.extend(["ann", "bo", "cy", "di"].map(|worker| ("z", worker, vec!["cat"])));
    let fit = SetFit::new(&Ticks::from_answers(answers).unwrap()).unwrap();
    assert_eq!([0, 1, 2].map(|item| fit.labels(item).len()), [1, 0, 1]);
}

#[test]
fn alpha_is_that_of_hand_arithmetic() {
    // {a} and {a, b} are 1 − ½ × ⅔ = ⅔ apart. Observed: 2 × ⅔. Expected: 2 × 3 × ⅔ ÷ 3.
    let pairs = [
        ("x", "ann", vec!["a"]),
        ("x", "bo", vec!["a", "b"]),
        ("y", "ann", vec!["a"]),
        ("y", "bo", vec!["a"]),
    ];
    assert!(
        multilabel::alpha(&Ticks::from_answers(pairs.clone()).unwrap()).0.unwrap().abs() < 1e-12
    );
    // Two answers of {b, c} are 1 from each {a}, and 1 − ⅓ × ⅓ from {a, b}: 2 × (2 + 6 + 16/9) ÷ 5 is expected.
    let more = pairs.into_iter().chain(["ann", "bo"].map(|worker| ("z", worker, vec!["b", "c"])));
    let (alpha, n_items) = multilabel::alpha(&Ticks::from_answers(more).unwrap());
    assert!((alpha.unwrap() - (1.0 - (4.0 / 3.0) / (176.0 / 45.0))).abs() < 1e-12 && n_items == 3);
}

#[test]
fn threads_and_saving_change_no_bit() {
    let data = independent(20_000).data.with_gold(&Sets::from_pairs([("0", CLASSES)])).unwrap();
    let [one, three] = [1, 3].map(|n| on_threads(n, || SetFit::new(&data).unwrap()));
    let mut file = Vec::new();
    three.write_to(&mut file).unwrap();
    let opened = SetFit::read_from(file.as_slice()).unwrap();
    assert!(one.probabilities() == opened.probabilities());
    assert!(one.probabilities() == opened.predict(&data).unwrap().probabilities());
    assert_eq!(opened.labels(0), CLASSES);
}

#[test]
#[ignore = "needs the public data"]
fn the_public_sets_reach_their_marks() {
    for (name, least) in [("football", 0.80), ("frogs3", 0.80), ("frogs4", 0.88)] {
        let (reader, folder) = (Reader::new(), public(name));
        let source = Source::path(folder.join("label.csv"));
        let (data, _) = reader.read_ticks([source], None, Monitor::default()).unwrap();
        let truth = reader.read_sets(folder.join("truth.csv")).unwrap();
        let scores = SetScores::of(&SetFit::new(&data).unwrap(), &truth).unwrap();
        assert!(scores.micro_f1() >= least, "{name}: {scores:?}");
    }
}

/// Each answer as `item,worker,classes`.
fn listed(data: &Ticks) -> Vec<String> {
    let mut text = Vec::new();
    output::TableWriter::csv().write(&output::ticks(data), &mut text).unwrap();
    String::from_utf8(text).unwrap().lines().skip(1).map(String::from).collect()
}

fn update(reader: &Reader, text: &str, earlier: Option<&Ticks>) -> Ticks {
    let source = Source::stream("batch", text.as_bytes());
    reader.read_ticks([source], earlier, Monitor::default()).unwrap().0
}

fn reopened(data: &Ticks) -> Ticks {
    let mut file = Vec::new();
    SetFit::new(data).unwrap().write_to(&mut file).unwrap();
    SetFit::read_from(&file[..]).unwrap().data().clone()
}

#[test]
fn a_class_may_be_called_the_empty_set() {
    let data = update(&Reader::new(), "item,worker,label\nx,ann,∅\nx,bo,∅|a\ny,ann,\n", None);
    let data = update(&Reader::new(), "item,worker,label\ny,bo,∅\n", Some(&reopened(&data)));
    assert!(data.classes().iter().eq(["a", "∅"]));
    assert_eq!(listed(&data), ["x,ann,∅", "x,bo,a|∅", "y,ann,", "y,bo,∅"]);
}

#[test]
fn external_labels_alone_are_no_answer_until_they_become_classes() {
    let reader = Reader::new().scheme(Scheme::new().external(["unsure"]));
    let data = update(&reader, "item,worker,label\nx,ann,unsure\nx,bo,a|unsure\nx,cy,\n", None);
    assert_eq!(listed(&data), ["x,bo,a", "x,cy,"]);
    let reader = Reader::new().scheme(Scheme::new().classes(["unsure", "a"]));
    let (data, _) = reader.read_ticks([], Some(&reopened(&data)), Monitor::default()).unwrap();
    assert_eq!(listed(&data), ["x,ann,unsure", "x,bo,unsure|a", "x,cy,"]);
}

#[test]
fn the_blanks_of_format_2_become_answers_with_no_tick() {
    let fit = SetFit::load(fixture("format-2-kinds/sets.fit")).unwrap();
    let answers = listed(fit.data());
    // The file has the labels 0 1 2, 0 1 2, 0 1 2, 3 for its first item, and 3, 3, 2, 1 for its second.
    assert_eq!(
        answers[2..8],
        ["i1,w3,beach|city|people", "i1,w4,", "i2,w1,", "i2,w2,", "i2,w3,people", "i2,w4,city"]
    );
    assert_eq!(answers.len(), 30 * 4);
    assert_eq!(listed(&reopened(fit.data())), answers);

    let data = update(&Reader::new(), "item,worker,label\ni2,w3,∅\n", Some(fit.data()));
    assert!(data.classes().iter().eq(["beach", "city", "people", "∅"]));
    assert_eq!(listed(&data)[4..7], ["i2,w1,", "i2,w2,", "i2,w3,∅"]);
}
