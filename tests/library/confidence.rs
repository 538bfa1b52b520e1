//! Labels that come with their workers' confidence.

use std::fmt::Write;

use approx::assert_abs_diff_eq;
use crowdlabel::io::{Reader, Source};
use crowdlabel::live::Live;
use crowdlabel::models::{self, Options};
use crowdlabel::{
    Annotations, AnnotationsBuilder, ConfidenceScale, Fit, Monitor, Repeats, Result, Scheme, Truth,
    WarningKind, metrics, output, quality,
};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const HEADER: &str = "item,worker,label,confidence\n";

/// An item, a judge, a label and the true probability that it is right.
type Vote = (String, String, &'static str, f64);

/// Judges who are right with a probability that they know, and that is uniform between a half and 1.
fn panel(n_items: usize, n_judges: usize) -> (Vec<Vote>, Truth) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let (mut votes, mut truth) = (Vec::new(), Vec::new());
    for item in 0..n_items {
        let class = rng.random_range(0..2);
        truth.push((format!("q{item}"), ["no", "yes"][class]));
        for judge in 0..n_judges {
            let confidence = f64::from(rng.random_range(51..100)) / 100.0;
            let label = ["no", "yes"][class ^ usize::from(!rng.random_bool(confidence))];
            votes.push((format!("q{item}"), format!("j{judge}"), label, confidence));
        }
    }
    (votes, Truth::from_pairs(truth))
}

fn table(votes: &[Vote], cell: impl Fn(&Vote) -> String) -> String {
    votes.iter().fold(HEADER.to_owned(), |mut text, vote @ (item, judge, label, _)| {
        writeln!(text, "{item},{judge},{label},{}", cell(vote)).unwrap();
        text
    })
}

fn read(text: &str) -> Result<Annotations> {
    Ok(Reader::new()
        .read_all([Source::bytes("judges.csv", text.as_bytes())], Monitor::default())?
        .0)
}

fn stated(votes: &[Vote]) -> Annotations {
    read(&table(votes, |vote| vote.3.to_string())).unwrap()
}

fn confidences(data: &Annotations) -> Vec<Option<f64>> {
    data.items().ids().flat_map(|item| data.confidences_on(item)).collect()
}

fn probabilities(fit: &Fit) -> Vec<f64> {
    fit.items().flat_map(|item| item.probabilities().to_vec()).collect()
}

fn csv(records: &output::Records<'_>) -> String {
    let mut text = Vec::new();
    output::TableWriter::csv().write(records, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn honest_confidence_gains_most_of_what_bayes_rule_does() {
    let (votes, truth) = panel(4000, 3);
    let is_right = |(own, (_, class)): (&[Vote], (&str, &str))| {
        let log_odds =
            |vote: &Vote| (vote.3 / (1.0 - vote.3)).ln() * if vote.2 == class { 1.0 } else { -1.0 };
        f64::from(own.iter().map(log_odds).sum::<f64>() > 0.0)
    };
    let best = mean(votes.chunks(3).zip(truth.iter()).map(is_right));
    let data = stated(&votes);
    let [with, without] =
        [&data, &data.without_confidence()].map(|data| accuracy(&fit("auto", data), &truth));
    assert!(best - without > 0.02 && with > best - 0.01, "{without} {with} {best}");
}

#[test]
fn a_constant_confidence_changes_nothing_and_a_shuffled_one_little() {
    let (mut votes, truth) = panel(4000, 5);
    let plain = fit("auto", &stated(&votes).without_confidence());
    let constant = fit("auto", &read(&table(&votes, |_| "0.99".into())).unwrap());
    assert_eq!(probabilities(&constant), probabilities(&plain));

    let mut shuffled = Vec::from_iter(votes.iter().map(|vote| vote.3));
    shuffled.shuffle(&mut ChaCha8Rng::seed_from_u64(2));
    votes.iter_mut().zip(shuffled).for_each(|(vote, confidence)| vote.3 = confidence);
    assert!(accuracy(&fit("auto", &stated(&votes)), &truth) > accuracy(&plain, &truth) - 0.005);
}

#[test]
fn each_worker_may_have_their_own_scale_or_none_in_any_order_of_rows() {
    // Enough rows to be read in blocks.
    let (mut votes, _) = panel(4000, 5);
    let expected = Vec::from_iter(votes.iter().map(|vote| (vote.1 != "j4").then_some(vote.3)));
    let cell = |(_, judge, _, confidence): &Vote| match judge.as_str() {
        "j0" => format!("{:.0}", 100.0 * confidence),
        "j1" => format!("{:.0}%", 100.0 * confidence),
        "j2" => confidence.ln().to_string(),
        "j3" => format!("\"{}\"", confidence.to_string().replace('.', ",")),
        _ => String::new(),
    };
    assert_eq!(confidences(&read(&table(&votes, cell)).unwrap()), expected);
    votes.sort_by(|a, b| a.1.cmp(&b.1));
    assert_eq!(confidences(&read(&table(&votes, cell)).unwrap()), expected);
}

#[test]
fn scores_and_words_are_log_odds_of_half_their_value() {
    let data =
        read(&format!("{HEADER}a,ann,x,1\nb,ann,y,4\na,bo,x,Low\nb,bo,y,very sure\n")).unwrap();
    let found = Vec::from_iter(confidences(&data).into_iter().flatten());
    assert_abs_diff_eq!(
        found[..],
        [0.622_459, 0.731_059, 0.880_797, 0.924_142][..],
        epsilon = 1e-6
    );

    // One later number could be on any scale.
    let reader = Reader::new().scheme(fit("auto", &data).predictor().scheme());
    let later = reader.read_from("later.csv", format!("{HEADER}c,ann,x,1\n").as_bytes()).unwrap();
    assert_abs_diff_eq!(confidences(&later)[0].unwrap(), 0.622_459, epsilon = 1e-6);
}

#[test]
fn a_fault_is_named_with_its_line_however_far_down_it_is() {
    let (votes, _) = panel(4000, 3);
    let text = table(&votes, |vote| vote.3.to_string());
    for cell in ["NaN", "inf", "1.2", "-0.3", "85", "150", "3", "sure?!x", "120%"] {
        let faulty =
            format!("{text}late,j1,no,{cell}\n{}", &text[HEADER.len()..].replace('q', "r"));
        assert_refused(read(&faulty), &["line 12002, column 4", cell]);
    }
    let told = Reader::new().confidence_scale(ConfidenceScale::Log);
    assert_refused(told.read_from("pipe", text.as_bytes()), &["label number 1:", "logarithms"]);
    let piped = format!("{text}late,j1,no,1.2\n");
    assert_refused(
        Reader::new().read_from("pipe", piped.as_bytes()),
        &["label number 12001", "1.2", "j1"],
    );
    let ignored = Reader::new()
        .ignore_confidence(true)
        .read_from("a.csv", format!("{text}late,j1,no,NaN\n").as_bytes());
    assert!(!ignored.unwrap().has_confidence());

    let header = "item,worker,label,p_no,p_yes\na,ann,no,0.9,0.1\n";
    assert_refused(read(&format!("{header}a,bo,no,0.6,0.2\n")), &["line 3", "sum to 0.8"]);
    assert_refused(read(&format!("{header}a,bo,no,1.2,-0.2\n")), &["line 3", "below 0"]);
    assert_refused(read(&format!("{header}a,bo,no,1,nan\n")), &["line 3, column 5"]);
    let of_yes =
        table(&votes, |vote| if vote.2 == "yes" { vote.3 } else { 1.0 - vote.3 }.to_string());
    assert_refused(read(&of_yes), &["probability of that class", "\"yes\""]);
}

#[test]
fn a_distribution_over_two_classes_is_its_label_s_confidence() {
    let (votes, _) = panel(4000, 3);
    let expected = probabilities(&fit("auto", &stated(&votes)));
    let forms: [fn(f64) -> f64; 3] = [|share| share, |share| 100.0 * share, f64::ln];
    for form in forms {
        let cells = |vote: &Vote| {
            let yes = if vote.2 == "yes" { vote.3 } else { 1.0 - vote.3 };
            format!("{},{}", form(yes), form(1.0 - yes))
        };
        let text = table(&votes, cells).replacen("confidence", "p_Yes,p_no", 1);
        let without_labels = text
            .replacen("label,", "", 1)
            .replace(",yes,", ",")
            .replace(",no,", ",")
            .replacen("Yes", "yes", 1);
        for text in [text, without_labels] {
            assert_abs_diff_eq!(
                probabilities(&fit("auto", &read(&text).unwrap()))[..],
                expected[..],
                epsilon = 1e-6
            );
        }
    }
}

#[test]
fn a_runner_up_counts_for_its_class() {
    // Each judge sees a noisy sign of each class, and states what Bayes' rule makes of those.
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let classes = ["a", "b", "c", "d"];
    let [mut whole, mut top] = [(); 2].map(|()| AnnotationsBuilder::default());
    for (item, judge) in (0..4000).flat_map(|item| ["x", "y", "z"].map(|judge| (item, judge))) {
        let mut sign =
            |class| f64::from(class == item % 4) + rng.sample::<f64, _>(rand_distr::StandardNormal);
        let odds = [0, 1, 2, 3].map(|class| sign(class).exp());
        let shares =
            Vec::from_iter(classes.into_iter().zip(odds.map(|it| it / odds.iter().sum::<f64>())));
        let &(label, confidence) = shares.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        whole.push_with_distribution(&item.to_string(), judge, label, &shares).unwrap();
        top.push_with_confidence(&item.to_string(), judge, label, confidence).unwrap();
    }
    let truth = Truth::from_pairs((0..4000).map(|item| (item.to_string(), classes[item % 4])));
    let [whole, top] = [whole, top].map(|it| accuracy(&fit("auto", &it.build().unwrap()), &truth));
    assert!(whole > top + 0.02, "{whole} {top}");
}

/// The accuracy with the statements, without them, and of their plain mean, for three judges who state what Bayes' rule
/// makes of the `likelihoods` that they draw for a class.
fn against_the_mean(
    scheme: Scheme,
    prior: &[f64],
    is_whole: bool,
    likelihoods: impl Fn(usize, &mut ChaCha8Rng) -> Vec<f64>,
) -> [f64; 3] {
    let (rng, names) = (
        &mut ChaCha8Rng::seed_from_u64(1),
        Vec::from_iter((0..prior.len()).map(|it| it.to_string())),
    );
    let winner = |row: &[f64]| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
    let (mut builder, mut truth, mut n_right) = (AnnotationsBuilder::new(scheme), Vec::new(), 0.0);
    for item in (0..4000).map(|item| item.to_string()) {
        let class = rng.sample(rand::distr::weighted::WeightedIndex::new(prior).unwrap());
        let mut total = vec![0.0; prior.len()];
        for judge in ["x", "y", "z"] {
            let odds =
                Vec::from_iter(likelihoods(class, rng).iter().zip(prior).map(|(a, b)| a * b));
            let row = Vec::from_iter(odds.iter().map(|it| it / odds.iter().sum::<f64>()));
            let (label, shares) = (
                winner(&row),
                Vec::from_iter(names.iter().map(String::as_str).zip(row.iter().copied())),
            );
            match is_whole {
                true => {
                    builder.push_with_distribution(&item, judge, &names[label], &shares).unwrap()
                }
                false => {
                    builder.push_with_confidence(&item, judge, &names[label], row[label]).unwrap()
                }
            }
            total.iter_mut().zip(row).for_each(|(total, share)| *total += share);
        }
        n_right += f64::from(winner(&total) == class);
        truth.push((item, &names[class]));
    }
    let (data, truth) = (builder.build().unwrap(), Truth::from_pairs(truth));
    let [with, without] =
        [&data, &data.without_confidence()].map(|data| accuracy(&fit("auto", data), &truth));
    [with, without, n_right / 4000.0]
}

#[test]
fn honest_statements_do_no_harm_on_ratings_and_on_rare_classes() {
    let noise = |rng: &mut ChaCha8Rng| rng.sample::<f64, _>(rand_distr::StandardNormal);
    let rating = |class: usize, rng: &mut ChaCha8Rng| {
        let seen = class as f64 + 0.6 * noise(rng);
        (0..5).map(|other| (-(seen - f64::from(other)).powi(2) / 0.72).exp()).collect()
    };
    let signs = |class: usize, rng: &mut ChaCha8Rng| {
        (0..3).map(|it| (1.2 * (1.2 * f64::from(it == class) + noise(rng))).exp()).collect()
    };
    for is_whole in [true, false] {
        for [with, without, mean] in [
            against_the_mean(Scheme::new().ordinal(true), &[0.2; 5], is_whole, rating),
            against_the_mean(
                Scheme::new().ordinal(true),
                &[0.05, 0.05, 0.1, 0.3, 0.5],
                is_whole,
                rating,
            ),
            against_the_mean(Scheme::new(), &[0.8, 0.2], is_whole, signs),
            against_the_mean(Scheme::new(), &[0.8, 0.15, 0.05], is_whole, signs),
        ] {
            assert!(
                with > without - 0.01 && (with > mean - 0.02 || !is_whole),
                "{is_whole}: {with} {without} {mean}"
            );
        }
    }
}

#[test]
fn numbers_below_chance_still_order_a_worker_s_labels() {
    let (votes, truth) = panel(4000, 3);
    let plain = accuracy(&fit("auto", &stated(&votes).without_confidence()), &truth);
    let forms: [fn(f64) -> f64; 3] =
        [|it| 0.3 * it, |it| 200.0 * it - 100.0, |it| (180.0 * it - 80.0).round() / 10.0];
    for form in forms {
        let data = read(&table(&votes, |vote| form(vote.3).to_string())).unwrap();
        assert!(accuracy(&fit("auto", &data), &truth) > plain + 0.015);
    }
}

#[test]
fn a_column_that_was_named_is_remembered_and_a_name_may_give_the_scale() {
    let text = table(&panel(100, 3).0, |vote| vote.3.to_string()).replacen("confidence", "sure", 1);
    let data = Reader::new().confidence("sure").read_from("a.csv", text.as_bytes()).unwrap();
    let loaded = Fit::read_from(saved(&fit("auto", &data)).as_bytes()).unwrap();
    for reader in
        [Reader::new().scheme(loaded.predictor().scheme()), Reader::new().after(loaded.data())]
    {
        let later = reader
            .read_from("b.csv", "item,worker,label,sure\nnew,j0,no,0.7\n".as_bytes())
            .unwrap();
        assert_eq!(confidences(&later).last(), Some(&Some(0.7)));
    }
    assert_eq!(
        confidences(&read("item,worker,label,logprob\na,j,x,0\nb,j,y,0\n").unwrap()),
        [Some(1.0); 2]
    );
    let beside =
        read("item,worker,label,p_x,p_y,p_value\na,j,x,.8,.2,.3\nb,j,y,.4,.6,.1\n").unwrap();
    assert_eq!(confidences(&beside), [Some(0.8), Some(0.6)]);
}

#[test]
fn each_question_of_an_export_has_its_own_confidence() {
    let export = "HITId,WorkerId,Answer.mood,Answer.topic,Answer.mood.confidence,Answer.topic.confidence\n1,ann,glad,x,90,20\n1,bo,sad,y,80,30\n";
    let of = |reader: Reader| confidences(&reader.read_from("export", export.as_bytes()).unwrap());
    assert_eq!(of(Reader::new().label("mood")), [Some(0.9), Some(0.8)]);
    assert_eq!(of(Reader::new().label("topic")), [Some(0.2), Some(0.3)]);
    let sole = read("HITId,WorkerId,Answer.confidence\n1,ann,low\n1,bo,high\n").unwrap();
    assert_eq!((sole.n_labels(), sole.has_confidence()), (2, false));
}

#[test]
fn a_second_worker_is_asked_about_what_a_lone_one_was_sure_of() {
    let mut live = Live::new(Scheme::new().classes(["no", "yes"]), 0.95).unwrap();
    live.push_with_confidence("a", "first", "yes", 0.99).unwrap();
    assert!(live.ask().is_none());
    live.add_worker("second").unwrap();
    assert_eq!(live.ask().unwrap().item(), "a");
}

#[test]
fn it_is_kept_through_files_updates_predictions_and_live_projects() {
    let (votes, _) = panel(300, 3);
    let (data, first) = (stated(&votes), stated(&votes[..450]));
    let whole = fit("auto", &data);
    assert_eq!(confidences(&read(&csv(&output::labels(&data))).unwrap()), confidences(&data));
    let second = table(&votes[450..], |vote| vote.3.to_string());
    let after = Reader::new().after(&first).read_from("second.csv", second.as_bytes()).unwrap();
    let updated =
        models::update(&fit("auto", &first), &read(&second).unwrap(), Options::new()).unwrap();
    let loaded = Fit::read_from(saved(&whole).as_bytes()).unwrap();
    for other in [&after, updated.data(), loaded.data()] {
        assert_eq!(confidences(other), confidences(&data));
    }
    assert_eq!(probabilities(&loaded.predictor().predict(&data).unwrap()), probabilities(&whole));

    let mut live = Live::new(Scheme::new().classes(["no", "yes"]), 0.99).unwrap();
    for (item, judge, label, confidence) in &votes {
        live.push_with_confidence(item, judge, label, *confidence).unwrap();
    }
    assert_eq!(confidences(live.refit().unwrap().data()), confidences(&data));
    let mut bytes = Vec::new();
    live.write_to(&mut bytes).unwrap();
    let mut live = Live::read_from(&bytes[..]).unwrap();
    assert_eq!(confidences(&live.annotations().unwrap()), confidences(&data));
    for (item, sure, unsure) in [("new", "j0", "j1"), ("newer", "j1", "j0")] {
        live.push_with_confidence(item, sure, "yes", 0.98).unwrap();
        live.push_with_distribution(item, unsure, "no", &[("no", 0.55), ("yes", 0.45)]).unwrap();
        assert!(live.item(item).unwrap().probabilities()[1] > 0.6);
    }
    live.push("new", "j0", "yes").unwrap();
    assert_eq!(confidences(&live.annotations().unwrap())[900..902], [None, Some(0.55)]);
}

#[test]
fn it_follows_its_label_when_others_are_dropped_or_classes_reordered() {
    let text = "item,worker,label,p_x,p_y\na,ann,x,.6,.4\na,bo,y,.3,.7\na,ann,x,.8,.2\nb,bo,x,,\nb,ann,y,.1,.9\n";
    let last = Reader::new()
        .scheme(Scheme::new().repeats(Repeats::Last))
        .read_from("a.csv", text.as_bytes())
        .unwrap();
    assert_eq!(confidences(&last), [Some(0.7), Some(0.8), None, Some(0.9)]);
    assert_eq!(confidences(&last.without_workers(["bo"])), [Some(0.8), Some(0.9)]);
    let reversed =
        fit("auto", &last).predictor().under(&Scheme::new().classes(["y", "x"])).unwrap();
    assert_eq!(confidences(reversed.predict(&last).unwrap().data()), confidences(&last));
}

#[test]
fn other_models_and_their_fits_say_that_they_ignore_it() {
    let data = stated(&panel(100, 3).0);
    for model in ["majority", "dawid-skene", "glad"] {
        let (with, without) = (fit(model, &data), fit(model, &data.without_confidence()));
        assert_eq!(probabilities(&with), probabilities(&without));
        assert!(
            warns(&with, WarningKind::UnusedInput) && !warns(&without, WarningKind::UnusedInput)
        );
        assert!(warns(&without.predictor().predict(&data).unwrap(), WarningKind::UnusedInput));
    }
    assert!(!warns(&fit("auto", &data), WarningKind::UnusedInput));
}

#[test]
fn one_judge_is_taken_at_their_word_until_items_are_checked() {
    let alone = fit("auto", &read("id,label,confidence\na,x,0.8\nb,y,0.6\nc,y,\n").unwrap());
    assert_abs_diff_eq!(
        probabilities(&alone)[..],
        [0.8, 0.2, 0.4, 0.6, 0.3, 0.7][..],
        epsilon = 1e-12
    );
    assert_eq!(alone.warnings().len(), 1);
    assert!(alone.warnings()[0].to_string().contains("only one worker"));

    // This judge claims a tenth of their true chance of error.
    let (votes, truth) = panel(3000, 1);
    let boastful = read(&table(&votes, |vote| (1.0 - (1.0 - vote.3) / 10.0).to_string())).unwrap();
    let sample = Truth::from_pairs(truth.iter().take(200));
    let rest = Truth::from_pairs(truth.iter().skip(200));
    let error = |fit: &Fit| metrics::evaluate(fit, &rest).unwrap().calibration_error();
    let checked = fit("auto", &boastful.with_checked(&sample).unwrap());
    assert!(error(&fit("auto", &boastful)) > 0.2 && error(&checked) < 0.07, "{}", error(&checked));
    assert!(!warns(&checked, WarningKind::Unidentifiable));
    let judge = &quality::workers(&checked).unwrap()[0];
    assert_eq!((judge.is_confidence_informative(), judge.is_too_sure()), (Some(true), Some(true)));
}

#[test]
fn workers_are_told_apart_by_what_their_confidence_means() {
    let (votes, _) = panel(1000, 6);
    let cell = |(item, judge, _, confidence): &Vote| match judge.as_str() {
        "j0" => (1.0 - (1.0 - confidence) / 10.0).to_string(),
        "j1" => "0.99".to_owned(),
        "j2" => format!("0.7{}", item.chars().last().unwrap()),
        "j3" => String::new(),
        _ => confidence.to_string(),
    };
    let workers = quality::workers(&fit("auto", &read(&table(&votes, cell)).unwrap())).unwrap();
    let found =
        Vec::from_iter(workers.iter().map(|it| (it.is_confidence_informative(), it.is_too_sure())));
    let [yes, no] = [Some(true), Some(false)];
    assert_eq!(found, [(yes, yes), (no, yes), (no, no), (None, None), (yes, no), (yes, no)]);
    assert_abs_diff_eq!(workers[1].mean_confidence().unwrap(), 0.99);
}

#[test]
fn an_export_s_question_of_confidence_goes_with_its_answer() {
    let mturk = "HITId,WorkerId,Input.text,Answer.confidence,Answer.mood\n1,ann,a,80,glad\n1,bo,a,,sad\n2,ann,b,55,sad\n";
    let toloka = "INPUT:text\tOUTPUT:mood\tOUTPUT:confidence\tASSIGNMENT:worker_id\na\tglad\t0.8\tann\na\tsad\t\tbo\nb\tsad\t0.55\tann\n";
    let annotation = |worker: u32, mood: &str, confidence: &str| {
        let sure = format!(r#"{{"from_name": "confidence", "value": {{"number": {confidence}}}}}"#);
        format!(
            r#"{{"completed_by": {worker}, "result": [{{"from_name": "mood", "value": {{"choices": ["{mood}"]}}}}, {sure}]}}"#
        )
    };
    let label_studio = format!(
        r#"[{{"id": 1, "data": {{}}, "annotations": [{}, {}]}}, {{"id": 2, "data": {{}}, "annotations": [{}]}}]"#,
        annotation(1, "glad", "0.8"),
        annotation(2, "sad", "null"),
        annotation(1, "sad", "0.55")
    );
    for export in [mturk, toloka, &label_studio] {
        for reader in [Reader::new(), Reader::new().label("mood")] {
            let data = reader.read_from("export", export.as_bytes()).unwrap();
            assert_eq!(confidences(&data), [Some(0.8), None, Some(0.55)], "{export}");
        }
    }
    assert_refused(read(&mturk.replace("55", "555")), &["line 4", "555"]);
}

#[test]
fn a_judge_s_own_probabilities_are_not_counted_twice() {
    let (votes, _) = panel(500, 3);
    let data = stated(&votes);
    let yes = |vote: &Vote| if vote.2 == "yes" { vote.3 } else { 1.0 - vote.3 };
    type Form<'a> = &'a dyn Fn(&[Vote]) -> f64;
    let forms: [Form<'_>; 3] = [&|own| yes(&own[1]), &|own| mean(own.iter().map(yes)), &|own| {
        mean(own.iter().map(|vote| f64::from(vote.2 == "yes")))
    }];
    for form in forms {
        let rows =
            votes.chunks(3).map(|own| format!("{},{},{}\n", own[0].0, 1.0 - form(own), form(own)));
        let table = format!("item,no,yes\n{}", rows.collect::<String>());
        let classifier = Reader::new()
            .read_probabilities(Source::bytes("own.csv", table.as_bytes()), &data)
            .unwrap();
        let twice = fit("auto", &data.with_probabilities(&[classifier]).unwrap());
        assert!(twice.warnings().iter().any(|warning| warning.to_string().contains("repeats")));
        assert_abs_diff_eq!(
            probabilities(&twice)[..],
            probabilities(&fit("auto", &data))[..],
            epsilon = 1e-3
        );
    }
}

#[test]
fn ratings_have_their_mean_last() {
    let triples = [("a", "x", "1"), ("a", "y", "2"), ("a", "z", "2"), ("a", "w", "5")];
    let ordinal = fit(
        "majority",
        &AnnotationsBuilder::new(Scheme::new().ordinal(true)).triples(triples).unwrap(),
    );
    assert_eq!(ordinal.item("a").unwrap().expected(), Some(2.5));
    assert_eq!(output::items(&ordinal).columns().last().unwrap(), "expected");
    assert_eq!(
        fit("majority", &Annotations::from_triples(triples).unwrap()).item("a").unwrap().expected(),
        None
    );
}
