//! The models of spans, boxes and transcripts.

use std::collections::BTreeMap;

use approx::assert_abs_diff_eq;
use crowdlabel::io::{Reader, Source};
use crowdlabel::marks::{
    BoundingBox, KnownMarks, Mark, MarkAgreement, MarkFit, MarkScores, Markings, Span, Word,
};
use crowdlabel::{ErrorKind, Monitor};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{config, public};

fn span(start: usize, end: usize, label: &str) -> Span {
    Span::new(start, end, label).unwrap()
}

fn square(x: f64, label: &str) -> BoundingBox {
    BoundingBox::with_size([x, 10.0], [20.0; 2], label).unwrap()
}

/// Item by item, and worker by worker.
fn markings<M: Mark>(answers: &[Vec<Vec<M>>]) -> Markings<M> {
    let mut data = Markings::new();
    for (item, answers) in answers.iter().enumerate() {
        for (worker, marks) in answers.iter().enumerate() {
            data.push(&item.to_string(), &worker.to_string(), marks.clone()).unwrap();
        }
    }
    data
}

fn found<M: Mark>(data: &Markings<M>) -> BTreeMap<String, (Vec<M>, Vec<f64>)> {
    let fit = MarkFit::new(data).unwrap();
    fit.items()
        .map(|item| (item.name().into(), (item.marks().into(), item.confidences().into())))
        .collect()
}

fn transcript(texts: &[&str]) -> String {
    let fit =
        MarkFit::new(&markings(&[texts.iter().map(|text| Word::split(text)).collect()])).unwrap();
    fit.item("0").unwrap().text()
}

fn spans() -> impl Strategy<Value = Vec<Span>> {
    vec(
        (0..20_usize, 1..6_usize, "[ab]")
            .prop_map(|(start, length, label)| span(start, start + length, &label)),
        0..5,
    )
}

fn boxes() -> impl Strategy<Value = Vec<BoundingBox>> {
    vec((0.0..60.0, "[ab]").prop_map(|(x, label)| square(x, &label)), 0..5)
}

fn words() -> impl Strategy<Value = Vec<Word>> {
    "([abA好]{1,2}[,.]? ?){0,8}".prop_map(|text| Word::split(&text))
}

fn assert_unchanged<M: Mark>(items: Vec<Vec<M>>, n_workers: usize) {
    let data = markings(&Vec::from_iter(items.into_iter().map(|marks| vec![marks; n_workers])));
    for (item, (marks, _)) in found(&data) {
        assert_eq!(Some(&marks[..]), data.get(&item, "0"));
    }
}

fn assert_order_and_threads_change_nothing<M: Mark>(answers: &[Vec<Vec<M>>]) {
    let data = markings(answers);
    let mut backwards = Markings::new();
    for (item, worker, marks) in Vec::from_iter(data.iter()).into_iter().rev() {
        backwards.push(item, worker, marks.to_vec()).unwrap();
    }
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(found(&data), one_thread.install(|| found(&backwards)));
    assert!(
        found(&data)
            .values()
            .flat_map(|it| &it.1)
            .all(|confidence| (0.0..=1.0).contains(confidence))
    );
}

fn assert_gold_is_kept<M: Mark>(answers: &[Vec<Vec<M>>], gold: Vec<M>) {
    let known = KnownMarks::from_pairs([("0", gold)]).unwrap();
    let fit = MarkFit::new(&markings(answers).with_gold(&known).unwrap()).unwrap();
    assert_eq!(fit.item("0").map(|item| item.marks()), known.get("0"));
    assert!(fit.items().all(|item| (0.0..=1.0).contains(&item.confidence())));
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn unanimous_answers_come_back_unchanged(spans in vec(spans(), 1..5), boxes in vec(boxes(), 1..5), words in vec(words(), 1..5), n in 1..5_usize) {
        assert_unchanged(spans, n);
        assert_unchanged(boxes, n);
        assert_unchanged(words, n);
    }

    #[test]
    fn any_gold_is_kept(spans in (vec(vec(spans(), 1..5), 1..5), spans()), boxes in (vec(vec(boxes(), 1..5), 1..5), boxes()), words in (vec(vec(words(), 1..5), 1..5), words())) {
        assert_gold_is_kept(&spans.0, spans.1);
        assert_gold_is_kept(&boxes.0, boxes.1);
        assert_gold_is_kept(&words.0, words.1);
    }

    #[test]
    fn order_and_threads_change_nothing(spans in vec(vec(spans(), 1..5), 1..5), boxes in vec(vec(boxes(), 1..5), 1..5), words in vec(vec(words(), 1..5), 1..5)) {
        assert_order_and_threads_change_nothing(&spans);
        assert_order_and_threads_change_nothing(&boxes);
        assert_order_and_threads_change_nothing(&words);
    }
}

#[test]
fn marking_nothing_counts_against_a_mark_and_not_seeing_the_item_does_not() {
    let mut answers = vec![vec![vec![span(0, 2, "x")]; 5]; 10];
    answers.push(vec![vec![span(3, 4, "x")]]);
    answers.push(vec![vec![span(3, 4, "x")], vec![], vec![], vec![], vec![]]);
    let result = found(&markings(&answers));
    assert_eq!([result["10"].0.len(), result["11"].0.len()], [1, 0]);

    let answers =
        Vec::from_iter(answers.iter().map(|item| {
            Vec::from_iter(item.iter().map(|spans| vec![square(0.0, "x"); spans.len()]))
        }));
    let result = found(&markings(&answers));
    assert_eq!([result["10"].0.len(), result["11"].0.len()], [1, 0]);
}

#[test]
fn rules_that_each_find_their_own_spans_all_keep_them() {
    let labels = ["person", "place", "firm", "date"];
    let own = |rule: usize| vec![span(4 * rule, 4 * rule + 2, labels[rule])];
    let result = found(&markings(&vec![Vec::from_iter((0..4).map(own)); 30]));
    assert_eq!(result["0"].0, (0..4).flat_map(own).collect::<Vec<_>>());
}

#[test]
fn offsets_in_characters_give_the_same_spans_as_in_tokens() {
    let of = |scale: usize| {
        let answer = |item: usize, worker: usize| {
            let start = item % 5 + usize::from((item + worker).is_multiple_of(4));
            vec![
                span(scale * start, scale * (item % 5 + 3), "x"),
                span(scale * (10 + worker), scale * (11 + worker), "x"),
            ]
        };
        let answers = Vec::from_iter(
            (0..20).map(|item| Vec::from_iter((0..4).map(|worker| answer(item, worker)))),
        );
        let starts =
            |(marks, _): (Vec<Span>, _)| Vec::from_iter(marks.iter().map(|it| it.start() / scale));
        Vec::from_iter(found(&markings(&answers)).into_values().map(starts))
    };
    assert_eq!(of(6), of(1));
}

#[test]
fn a_transcript_has_the_words_case_and_punctuation_of_most() {
    assert_eq!(transcript(&["Hello, Mr Lee.", "hello, Mr Li.", "Hello mr Lee"]), "Hello, Mr Lee.");
    assert_eq!(transcript(&["今天天气很好。", "今天天汽很好。", "今天天气很号"]), "今天天气很好。");
    assert_eq!(
        transcript(&["so um we left", "so we left", "so we left", "so we went"]),
        "so we left"
    );
}

#[test]
fn a_word_that_some_write_in_parts_comes_out_once() {
    for [one, other] in [
        ["a well known man", "a well-known man"],
        ["I can not go", "I cannot go"],
        ["my son in law", "my son-in-law"],
    ] {
        for texts in [[one, other], [other, one]] {
            assert!(texts.contains(&&*transcript(&texts)), "{}", transcript(&texts));
        }
    }
}

#[test]
fn different_numbers_are_different_words() {
    assert_eq!(transcript(&["15 mg at 5", "1.5 mg at -5", "1.5 mg at -5"]), "1.5 mg at -5");
    let data = markings(&[Vec::from(["1.5 -5 1,000 go", "15 5 1000 go"].map(Word::split))]);
    assert_eq!(MarkAgreement::of(&data).overall().word_error_rate(), Some(0.5));
}

#[test]
fn workers_who_never_miss_outvote_a_stray_box() {
    let answer = |has_stray: bool| {
        Vec::from_iter(
            [0.0, 50.0, 200.0][..2 + usize::from(has_stray)].iter().map(|&x| square(x, "x")),
        )
    };
    let answers = Vec::from_iter(
        (0..40).map(|item| Vec::from_iter((0..3).map(|worker| answer(item % 3 == worker)))),
    );
    assert!(found(&markings(&answers)).values().all(|(boxes, _)| *boxes == answer(false)));
}

#[test]
fn a_thorough_worker_among_careless_ones_is_not_left_out() {
    let some = |first: usize, n: usize| (first..first + n).map(|at| at % 10);
    let boxes = |first, n| Vec::from_iter(some(first, n).map(|at| square(50.0 * at as f64, "x")));
    let data = markings(&Vec::from_iter(
        (0..20).map(|item| vec![boxes(0, 10), boxes(item, 2), boxes(3 * item, 2)]),
    ));
    assert_eq!(MarkFit::new(&data).unwrap().warnings(), []);
    let spans =
        |first, n| Vec::from_iter(some(first, n).map(|at| span(50 * at, 50 * at + 49, "x")));
    let data = markings(&Vec::from_iter(
        (0..20).map(|item| vec![spans(0, 10), spans(item, 9), spans(item, 2), spans(3 * item, 2)]),
    ));
    assert_eq!(MarkFit::new(&data).unwrap().warnings(), []);
}

#[test]
fn mixed_units_are_told_from_rules_with_longer_spans() {
    let with =
        |label: &str| markings(&vec![vec![vec![span(2, 4, "date")], vec![span(12, 26, label)]]; 5]);
    assert!(
        MarkFit::new(&with("date")).unwrap_err().to_string().contains("seems to count characters")
    );
    assert!(MarkFit::new(&with("clause")).is_ok());

    let known = |corners| {
        KnownMarks::from_pairs([("i", [BoundingBox::new(corners, "x").unwrap()])]).unwrap()
    };
    assert!(
        MarkScores::of(&known([0.1, 0.1, 0.5, 0.5]), &known([10.0, 10.0, 50.0, 50.0])).is_err()
    );
    assert!(MarkScores::of(&known([0.0, 0.0, 1.0, 1.0]), &known([10.0, 10.0, 50.0, 50.0])).is_ok());
}

#[test]
fn gold_fixes_its_item_and_shows_who_is_right() {
    let answers =
        vec![Vec::from(["a b c d e f", "a x y z e f", "a x y z e f"].map(Word::split)); 40];
    let data = markings(&answers);
    let gold =
        KnownMarks::from_pairs((0..38).map(|item| (item.to_string(), Word::split("a b c d e f"))))
            .unwrap();
    let text = |data: &Markings<Word>, item: &str| Word::join(&found(data)[item].0);
    assert_eq!(text(&data, "39"), "a x y z e f");
    let data = data.with_gold(&gold).unwrap();
    assert_eq!([text(&data, "0"), text(&data, "39")], ["a b c d e f"; 2]);
}

#[test]
fn scores_and_agreement_are_those_of_hand_arithmetic() {
    let known = |marks: Vec<BoundingBox>| KnownMarks::from_pairs([("i", marks)]).unwrap();
    // Squares of 20 have an IoU of a half at a shift of 6⅔. Only one pairing matches both.
    let truth = known(vec![square(0.0, "x"), square(6.0, "x"), square(90.0, "x")]);
    let scores = MarkScores::of(&known(vec![square(1.0, "x"), square(-3.0, "x")]), &truth).unwrap();
    assert_eq!([scores.precision(), scores.recall(), scores.f1()], [1.0, 2.0 / 3.0, 0.8].map(Some));

    let data =
        markings(&[vec![vec![span(0, 1, "x"), span(2, 3, "x")], vec![span(0, 1, "x")], vec![]]]);
    assert_abs_diff_eq!(MarkAgreement::of(&data).overall().f1().unwrap(), 2.0 / 6.0);
    let data = markings(&[Vec::from(["a b c d e", "A b, x"].map(Word::split))]);
    assert_eq!(MarkAgreement::of(&data).overall().word_error_rate(), Some(0.75));
}

#[test]
fn answers_past_a_limit_are_refused() {
    let words = Word::split(&"a ".repeat(30_001));
    assert_eq!(Markings::new().push("i", "w", words).unwrap_err().kind(), ErrorKind::TooLarge);
    let boxes = || (0..5000).map(|at| square(at.into(), "x"));
    let mut data = Markings::new();
    ["a", "b", "c", "d"].into_iter().for_each(|worker| data.push("i", worker, boxes()).unwrap());
    assert!(data.push("i", "e", boxes()).unwrap_err().to_string().contains("20,000 boxes"));
    assert_eq!(data.n_answers(), 4);
}

#[test]
fn a_saved_fit_opens_whole() {
    let data =
        markings(&[vec![vec![square(0.1, "x")], vec![square(1.7, "x")], vec![]], vec![vec![]]]);
    let data =
        data.with_gold(&KnownMarks::from_pairs([("1", [square(5.0, "y")])]).unwrap()).unwrap();
    let mut bytes = Vec::new();
    MarkFit::new(&data).unwrap().write_to(&mut bytes).unwrap();
    let opened = MarkFit::<BoundingBox>::read_from(&bytes[..]).unwrap();
    assert!(opened.data().iter().eq(data.iter()) && opened.data().gold().eq(data.gold()));
    assert_eq!(opened.item("0").unwrap().confidences(), found(&data)["0"].1);
    assert!(MarkFit::<Span>::read_from(&bytes[..]).unwrap_err().to_string().contains("boxes"));
}

macro_rules! read {
    ($mark:ty, $name:expr) => {{
        let labels = Source::path(public($name).join("label.csv"));
        let (data, _) =
            Reader::new().read_markings::<$mark>([labels], None, Monitor::default()).unwrap();
        (
            data,
            Reader::new()
                .read_known_marks::<$mark>(Source::path(public($name).join("truth.csv")))
                .unwrap(),
        )
    }};
}

/// In points: F1, or the word error rate less than nothing.
fn points<M: Mark>(data: &Markings<M>, truth: &KnownMarks<M>) -> f64 {
    let scores = MarkFit::new(data).unwrap().evaluate(truth).unwrap();
    100.0 * scores.f1().or(scores.word_error_rate().map(|rate| -rate)).unwrap()
}

/// Each study lists its sets, with the points of a plain vote on them. `everything` is the answer of a worker who marks all.
fn mean_by_study<M: Mark>(
    studies: &[&[(&str, f64)]],
    read: impl Fn(&str) -> (Markings<M>, KnownMarks<M>),
    allowance: f64,
    everything: impl Fn(Vec<&M>) -> Vec<M>,
) -> f64 {
    let mean = |figures: Vec<f64>| figures.iter().sum::<f64>() / figures.len() as f64;
    let right_when_sure = |&(name, _): &(&str, f64)| {
        let (data, truth) = read(name);
        let sure = found(&data).into_iter().map(|(item, (marks, confidences))| {
            (
                item,
                marks
                    .into_iter()
                    .zip(confidences)
                    .filter(|&(_, confidence)| confidence >= 0.9)
                    .map(|(mark, _)| mark),
            )
        });
        MarkScores::of(&KnownMarks::from_pairs(sure).unwrap(), &truth).unwrap().precision()
    };
    // Words have no precision.
    let precisions = Vec::from_iter(
        studies.iter().map(|sets| mean(sets.iter().filter_map(right_when_sure).collect())),
    );
    assert!(allowance < 1.0 || mean(precisions) >= 0.8);

    let of_set = |&(name, vote): &(&str, f64)| {
        let (data, truth) = read(name);
        let own = points(&data, &truth);
        assert!(own > vote - allowance, "{name}: {own}");
        let mut given = BTreeMap::<&str, Vec<&M>>::new();
        data.iter().for_each(|(item, _, marks)| given.entry(item).or_default().extend(marks));
        for is_silent in [true, false] {
            let mut joined = data.clone();
            for (item, marks) in &given {
                joined
                    .push(
                        item,
                        "blind",
                        if is_silent { Vec::new() } else { everything(marks.clone()) },
                    )
                    .unwrap();
            }
            assert!(points(&joined, &truth) > own - 2.0, "{name}, silent: {is_silent}");
        }
        own
    };
    studies.iter().map(|sets| sets.iter().map(of_set).sum::<f64>() / sets.len() as f64).sum::<f64>()
        / studies.len() as f64
}

#[test]
#[ignore = "needs the public data"]
fn public_spans() {
    let medical = [
        ("pico", 43.9),
        ("dexa_participants", 48.6),
        ("dexa_interventions", 60.2),
        ("dexa_outcomes", 35.5),
        ("ebm_interventions", 24.7),
        ("ebm_outcomes", 10.1),
    ];
    let studies: [&[_]; 3] =
        [&[("conll_val", 65.3), ("conll_test", 60.0)], &medical, &[("wikigold", 8.1)]];
    let everything = |spans: Vec<&Span>| {
        Vec::from_iter(
            spans.iter().max_by_key(|it| it.end()).map(|last| span(0, last.end(), last.label())),
        )
    };
    assert!(mean_by_study(&studies, |name| read!(Span, name), 3.0, everything) >= 61.0);
}

#[test]
#[ignore = "needs the public data"]
fn public_boxes() {
    let studies: [&[_]; 2] = [
        &[("braylan_boxes", 74.5)],
        &[("cells_asthma", 94.2), ("cells_eiph", 64.5), ("cells_mitosis", 76.6)],
    ];
    let everything = |boxes: Vec<&BoundingBox>| {
        let Some(first) = boxes.first() else { return Vec::new() };
        let size =
            [2, 3].map(|side| boxes.iter().map(|it| it.corners()[side]).fold(0.0, f64::max) / 20.0);
        let tile = |at: u32| [f64::from(at % 20) * size[0], f64::from(at / 20) * size[1]];
        (0..400).map(|at| BoundingBox::with_size(tile(at), size, first.label()).unwrap()).collect()
    };
    assert!(mean_by_study(&studies, |name| read!(BoundingBox, name), 3.0, everything) >= 79.5);
}

#[test]
#[ignore = "needs the public data"]
fn public_transcripts() {
    let studies: [&[_]; 2] =
        [&[("crowdspeech_clean", -7.04), ("crowdspeech_other", -12.99)], &[("earnings21", -11.08)]];
    let babble = |words: Vec<&Word>| words.into_iter().rev().step_by(3).cloned().collect();
    assert!(mean_by_study(&studies, |name| read!(Word, name), 0.5, babble) >= -9.6);
}
