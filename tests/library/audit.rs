//! What checked items prove, and what they do to a fit.

use crowdlabel::audit::{Auditor, Interval, Subset};
use crowdlabel::models::{self, Options};
use crowdlabel::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Five judges who all take some of class 0 for class 1, which their labels cannot show.
fn biased_judges(n_items: usize) -> (Annotations, Truth) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for item in 0..n_items {
        let class = rng.random_bool(0.25);
        let seems = class || rng.random_bool(0.2);
        let mut label = || usize::from(seems ^ rng.random_bool(0.08)).to_string();
        rows.extend((0..5).map(|judge| (item.to_string(), judge.to_string(), label())));
        truth.push((item.to_string(), usize::from(class).to_string()));
    }
    (Annotations::from_triples(rows).unwrap(), Truth::from_pairs(truth))
}

fn sample(truth: &Truth, n_items: usize, seed: u64) -> Truth {
    let pairs: Vec<_> = truth.iter().collect();
    Truth::from_pairs(pairs.sample(&mut ChaCha8Rng::seed_from_u64(seed), n_items).copied())
}

fn covers(interval: Interval, truth: f64) -> f64 {
    f64::from((interval.lower() - 1e-12..=interval.upper() + 1e-12).contains(&truth))
}

/// Three workers who are never wrong, with the first items checked.
fn flawless(n_items: usize, n_checked: usize) -> Fit {
    let class = |item: usize| (item.to_string(), (item % 2).to_string());
    let rows = (0..3 * n_items).map(|n| (class(n / 3).0, (n % 3).to_string(), class(n / 3).1));
    let data = Annotations::from_triples(rows).unwrap();
    fit("auto", &data.with_checked(&Truth::from_pairs((0..n_checked).map(class))).unwrap())
}

#[test]
fn claims_hold_where_the_model_is_wrong() {
    let (data, truth) = biased_judges(1200);
    let share = mean(truth.iter().map(|(_, class)| f64::from(class == "1")));
    assert!(fit("auto", &data).prevalence().unwrap()[1] > share + 0.1);
    let known: std::collections::HashMap<_, _> = truth.iter().collect();
    let rows = triples(&data);
    let first_judge = rows.iter().filter(|row| row.1 == "0");
    let of_judge =
        mean(first_judge.map(|(item, _, label)| f64::from(known[item.as_str()] == label)));

    let trials: Vec<[f64; 5]> = (0..200)
        .map(|seed| {
            let fit = fit("auto", &data.with_checked(&sample(&truth, 200, seed)).unwrap());
            let audit = Auditor::new().max_error(0.1).audit(&fit).unwrap();
            let accepted = fit.items().filter(|item| {
                audit
                    .threshold()
                    .is_some_and(|it| (it.confidence()..1.0).contains(&item.confidence()))
            });
            let n_wrong =
                accepted.clone().filter(|item| known[item.name()] != item.class()).count();
            assert_eq!(accepted.clone().count(), audit.threshold().map_or(0, |it| it.n_items()));
            [
                covers(audit.shares()[1], share),
                covers(audit.accuracy().unwrap(), accuracy(&fit, &truth)),
                covers(audit.workers()[0].unwrap(), of_judge),
                f64::from(10 * n_wrong <= accepted.clone().count()),
                accepted.count() as f64 / 1000.0,
            ]
        })
        .collect();
    let [holds @ .., accepted] =
        [0, 1, 2, 3, 4].map(|at| mean(trials.iter().map(|trial| trial[at])));
    // 200 draws at 95% fall below 91% less than once in a hundred times.
    assert!(holds.iter().all(|&share| share >= 0.91) && accepted > 0.4, "{holds:?} {accepted}");
}

#[test]
fn the_guarantee_holds_when_confidence_says_nothing_and_the_error_is_just_too_high() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let rows = (0..2000).map(|item| (item.to_string(), "w", ["a", "b"][item % 2]));
    let data = Annotations::from_triples(rows).unwrap();
    let confidences = (0..2000).map(|_| rng.random_range(0.6..1.0)).collect::<Vec<f64>>();
    let probabilities = confidences.iter().flat_map(|&p| [p, 1.0 - p]).collect();
    let result = Fit::builder("guess", &data, probabilities).build().unwrap();
    let is_wrong: Vec<bool> = (0..2000).map(|_| rng.random_bool(0.11)).collect();
    let truth =
        Truth::from_pairs((0..2000).map(|n| (n.to_string(), if is_wrong[n] { "b" } else { "a" })));
    let has_threshold = |seed| {
        let audit =
            Auditor::new().max_error(0.1).audit_against(&result, &sample(&truth, 300, seed));
        f64::from(audit.unwrap().threshold().is_some())
    };
    assert!(mean((0..400).map(has_threshold)) <= 0.05);
}

#[test]
fn the_accuracy_is_covered_where_many_items_are_tied() {
    let data = io::Reader::new().read(fixture("designs/audit-two-raters.csv")).unwrap();
    let truth =
        io::Reader::new().read_truth(fixture("designs/audit-two-raters.truth.csv")).unwrap();
    let blind = fit("auto", &data).probabilities().into_vec();
    let coverage = mean((0..1500).map(|seed| {
        let data = data.with_checked(&sample(&truth, 100, seed)).unwrap();
        // The model does not see the checked items, so it need not be fitted again.
        let fit = Fit::builder("auto", &data, blind.clone()).build().unwrap();
        covers(Auditor::new().audit(&fit).unwrap().accuracy().unwrap(), accuracy(&fit, &truth))
    }));
    println!("{coverage}");
    assert!(coverage >= 0.94, "{coverage}");
}

#[test]
fn the_advice_to_check_more_comes_true_four_times_in_five() {
    let (data, truth) =
        simulated(simulate::Simulation::new().items(2000).accuracy(0.7).labels_per_item(3));
    let audit = |n_items, seed| {
        let mut pairs = Vec::from_iter(truth.iter());
        pairs.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let checked =
            data.with_checked(&Truth::from_pairs(pairs.into_iter().take(n_items))).unwrap();
        Auditor::new().max_error(0.1).audit(&fit("auto", &checked)).unwrap()
    };
    let outcomes = Vec::from_iter((0..100).filter_map(|seed| {
        let n_more = audit(100, seed).n_more_needed()?;
        Some((n_more as f64, f64::from(audit(100 + n_more, seed).threshold().is_some())))
    }));
    let (sizes, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    println!("{sizes:?} {outcomes:?}");
    // Checking most of the items would also do, and be no advice.
    assert!(outcomes.len() >= 10 && mean(outcomes) >= 0.8 && mean(sizes) < 500.0);
}

/// A fifth of the items fail. Six lenient judges pass nearly all, and two strict ones catch most failures, along
/// with a third of the rest.
fn lenient_and_strict() -> (Annotations, Truth) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    let name = |fails| if fails { "fail" } else { "pass" };
    for item in 0..1000 {
        let (fails, looks_bad) = (rng.random_bool(0.2), rng.random_bool(0.1));
        for judge in 0..6 {
            rows.push((
                item.to_string(),
                format!("lenient{judge}"),
                name(looks_bad ^ rng.random_bool(0.04)),
            ));
        }
        for judge in 0..2 {
            rows.push((
                item.to_string(),
                format!("strict{judge}"),
                name(rng.random_bool(if fails { 0.9 } else { 0.33 })),
            ));
        }
        truth.push((item.to_string(), name(fails)));
    }
    (Annotations::from_triples(rows).unwrap(), Truth::from_pairs(truth))
}

#[test]
fn checked_items_decide_what_is_said_of_the_workers() {
    let (data, truth) = lenient_and_strict();
    let (known, rows): (std::collections::HashMap<_, _>, _) =
        (truth.iter().collect(), triples(&data));
    let accuracies = Vec::from_iter(data.workers().iter().map(|worker| {
        mean(
            rows.iter().filter(|row| row.1 == worker).map(|row| f64::from(known[&*row.0] == row.2)),
        )
    }));
    let (fail, mut covered, mut recalls) =
        (data.classes().id("fail").unwrap(), Vec::new(), Vec::new());
    for seed in 0..40 {
        let workers =
            quality::workers(&fit("auto", &data.with_checked(&sample(&truth, 100, seed)).unwrap()))
                .unwrap();
        assert!(workers[6..].iter().all(|strict| strict.flags().is_empty()), "{workers:?}");
        recalls.push(workers[6].recall(fail).unwrap());
        covered.extend(workers.iter().zip(&accuracies).map(|(worker, accuracy)| {
            let (lower, upper) = worker.accuracy_interval();
            f64::from((lower..=upper).contains(accuracy))
        }));
    }
    assert!(mean(covered) >= 0.92 && (mean(recalls) - 0.9).abs() < 0.05);
}

#[test]
fn a_class_that_the_result_nearly_loses_is_explained() {
    let (data, truth) = lenient_and_strict();
    let data = data.without_workers(["strict0", "strict1"]);
    let lost = fit("auto", &data.with_checked(&sample(&truth, 200, 0)).unwrap());
    let note = Auditor::new().audit(&lost).unwrap().note().unwrap().to_owned();
    assert!(note.contains("\"fail\" to 0% of the items") && note.contains("likeliest"), "{note}");
    assert!(lost.notes().iter().any(|note| note.contains("likeliest")));
    assert!(Auditor::new().audit(&flawless(200, 60)).unwrap().note().is_none());
}

#[test]
fn a_sample_without_errors_gives_the_hypergeometric_bound() {
    // Of 30 items, 10 are drawn. All miss 7 errors with a chance of C(23,10) ÷ C(30,10) = 0.038, and
    // miss 8 with 0.022. So up to 7 of the other 20 may be wrong.
    let accuracy = Auditor::new().audit(&flawless(30, 10)).unwrap().accuracy().unwrap();
    assert!((accuracy.lower() - 0.65).abs() < 1e-12 && accuracy.upper() == 1.0, "{accuracy:?}");
}

#[test]
fn a_flawless_crowd_gets_a_threshold_once_the_sample_can_prove_it() {
    // ln 0.05 ÷ ln 0.95 is 58.4, so no fewer than 29 more can do.
    let few = Auditor::new().audit(&flawless(20_000, 30)).unwrap();
    let at_best = few.n_more_at_best().unwrap();
    assert!(few.threshold().is_none() && (29..33).contains(&at_best), "{few:?}");
    let enough = Auditor::new().audit(&flawless(20_000, 60)).unwrap().threshold().unwrap();
    assert_eq!((enough.share(), enough.n_items()), (1.0, 19_940));
}

#[test]
fn with_every_item_checked_the_shares_are_exact() {
    let audit = Auditor::new().audit(&flawless(15, 15)).unwrap();
    let share = audit.shares()[0];
    assert_eq!([share.lower(), share.estimate(), share.upper()], [8.0 / 15.0; 3]);
    assert!(audit.accuracy().is_none() && audit.threshold().is_none());
}

#[test]
fn checked_items_are_fixed_and_calibrate_every_model() {
    let (data, truth) = biased_judges(1000);
    let checked = sample(&truth, 150, 0);
    for model in models::names() {
        let data =
            AnnotationsBuilder::new(Scheme::new().ordinal(true)).triples(triples(&data)).unwrap();
        let [before, after] =
            [data.clone(), data.with_checked(&checked).unwrap()].map(|data| fit(model, &data));
        for (item, class) in checked.iter() {
            let item = after.item(item).unwrap();
            assert_eq!((item.class(), item.confidence()), (class, 1.0), "{model}");
        }
        let [before, after] = [before, after].map(|fit| metrics::evaluate(&fit, &truth).unwrap());
        assert_eq!(after.n_items(), 850);
        assert!(
            after.log_loss() < before.log_loss() && after.calibration_error() < 0.07,
            "{model}: {after:?}"
        );
    }
}

#[test]
fn the_correction_is_predicted_saved_and_kept_by_an_update() {
    let (data, truth) = biased_judges(400);
    let data = data.with_checked(&sample(&truth, 50, 0)).unwrap();
    for model in ["auto", "majority", "dawid-skene"] {
        let (fit, mut saved) = (fit(model, &data), Vec::new());
        fit.write_to(&mut saved).unwrap();
        let opened = Fit::read_from(&saved[..]).unwrap();
        assert_eq!(opened.probabilities(), fit.probabilities());
        let [own, again] = [&fit, &opened].map(|fit| Auditor::new().audit(fit).unwrap().accuracy());
        assert_eq!(own, again);
        let predicted =
            models::by_name(model, Options::new()).unwrap().predict(&opened, &data).unwrap();
        let pairs =
            predicted.probabilities().into_vec().into_iter().zip(fit.probabilities().into_vec());
        assert!(pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max) < 1e-6, "{model}");

        let batch = Annotations::from_triples([("new", "0", "1")]).unwrap();
        let updated = models::update(&opened, &batch, Options::new()).unwrap();
        assert!(updated.data().n_checked() == 50 && warns(&updated, WarningKind::BiasedSample));
    }
}

#[test]
fn doubtful_items_as_gold_leave_the_others_confidence_alone() {
    let (data, truth) = biased_judges(1000);
    let (before, known) = (fit("auto", &data), truth.iter().collect::<Vec<_>>());
    let by_doubt = before.items_by_doubt();
    let (doubtful, rest) = by_doubt.split_at(150);
    let reviewed = Truth::from_pairs(doubtful.iter().map(|item| known[item.id().index()]));
    let after = fit("auto", &data.with_gold(&reviewed).unwrap());
    let rise =
        rest.iter().map(|item| after.item(item.name()).unwrap().confidence() - item.confidence());
    let rise = mean(rise);
    assert!(rise.abs() < 0.02, "{rise}");

    assert!(warns(&fit("auto", &data.with_checked(&reviewed).unwrap()), WarningKind::BiasedSample));
    let random = data.with_checked(&sample(&truth, 150, 0)).unwrap();
    assert!(!warns(&fit("auto", &random), WarningKind::BiasedSample));
}

#[test]
fn a_sample_that_is_also_given_as_gold_stays_hidden_from_the_model() {
    let (data, truth) = biased_judges(400);
    let checked = sample(&truth, 100, 0);
    let alone = data.with_checked(&checked).unwrap();
    let gold_first = data.with_gold(&checked).unwrap().with_checked(&checked).unwrap();
    for both in [alone.with_gold(&checked).unwrap(), gold_first] {
        assert_eq!(fit("auto", &both).probabilities(), fit("auto", &alone).probabilities());
        assert_eq!(both.warnings()[0].kind(), WarningKind::UnusedInput);
    }
}

#[test]
fn a_draw_is_even_grows_by_extension_and_passes_over_known_items() {
    let (fit, auditor) = (flawless(40, 10), Auditor::new());
    let mut counts = [0; 40];
    for seed in 0..3000 {
        let [few, more] = [5, 10].map(|n_items| auditor.draw(&fit, n_items, seed).unwrap());
        assert_eq!(few.items(), &more.items()[..5]);
        more.items().iter().for_each(|item| counts[item.index()] += 1);
    }
    // Each of 30 is drawn 1,000 ± 26 times.
    assert!(
        counts[..10] == [0; 10] && counts[10..].iter().all(|n| (890..1110).contains(n)),
        "{counts:?}"
    );
    assert_refused(auditor.draw(&fit, 31, 0), &["31 of the 30 items"]);
}

#[test]
fn a_subset_keeps_the_judges_who_matter() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for item in 0..300 {
        let class = rng.random_bool(0.5);
        for judge in 0..12 {
            let label = class ^ rng.random_bool(if judge % 4 == 1 { 0.12 } else { 0.48 });
            rows.push((item.to_string(), judge.to_string(), label.to_string()));
        }
        truth.push((item.to_string(), class.to_string()));
    }
    let (data, truth) = (Annotations::from_triples(rows).unwrap(), Truth::from_pairs(truth));
    let subset = Subset::choose(&data.with_checked(&truth).unwrap()).unwrap();
    let mut chosen: Vec<_> = subset.workers().iter().map(|worker| worker.index()).collect();
    chosen.sort_unstable();
    assert_eq!(chosen, [1, 5, 9]);
    assert_refused(
        Subset::choose(&data.with_checked(&sample(&truth, 29, 0)).unwrap()),
        &["needs 30"],
    );
}

#[test]
fn bad_samples_are_refused() {
    let (data, truth) = biased_judges(200);
    assert_refused(
        data.with_checked(&Truth::from_pairs([("0", "1"), ("zz", "1")])),
        &["\"zz\"", "not in the data"],
    );
    assert_refused(
        data.with_checked(&Truth::from_pairs([("0", "7")])),
        &["\"7\"", "not one of the classes"],
    );
    assert_refused(data.with_checked(&Truth::default()), &["no checked items"]);
    assert_refused(Auditor::new().audit(&flawless(50, 9)), &["9 checked items", "needs 10"]);
    assert_refused(Auditor::new().level(f64::NAN).audit(&flawless(50, 20)), &["level"]);

    let checked = sample(&truth, 30, 0);
    let told = fit("auto", &data.with_gold(&checked).unwrap());
    let result = Fit::builder("result", &data, told.probabilities().into_vec()).build().unwrap();
    assert_refused(Auditor::new().audit_against(&result, &checked), &["it was told them"]);
}
