//! Rates by group, and samples that are spread over groups.

use approx::assert_abs_diff_eq;
use crowdlabel::audit::Auditor;
use crowdlabel::estimate::{Estimator, GroupEstimate};
use crowdlabel::io::Reader;
use crowdlabel::{Annotations, Fit, ItemData, Truth, WarningKind, output};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Systems with these sizes and exact pass rates, whose answers the judges mostly pass. A pass is a 5, and a failure a 1.
fn systems(sizes_and_rates: &[(usize, f64)]) -> (Annotations, Truth) {
    let (rng, mut about) = (&mut ChaCha8Rng::seed_from_u64(1), ItemData::new());
    let (mut triples, mut truth) = (Vec::new(), Vec::new());
    for (system, &(size, rate)) in sizes_and_rates.iter().enumerate() {
        for prompt in 0..size {
            let (item, passes) =
                (format!("{system}-{prompt}"), (prompt as f64) < rate * size as f64 - 0.5);
            for judge in ["a", "b", "c"] {
                triples.push((
                    item.clone(),
                    judge,
                    if rng.random_bool(if passes { 0.9 } else { 0.6 }) { "5" } else { "1" },
                ));
            }
            for (column, value) in [("system", system), ("prompt", prompt), ("task", prompt % 2)] {
                about.insert(&item, column, &value.to_string()).unwrap();
            }
            truth.push((item, if passes { "5" } else { "1" }));
        }
    }
    (
        Annotations::from_triples(triples).unwrap().with_item_data(&about).unwrap(),
        Truth::from_pairs(truth),
    )
}

fn checked(data: &Annotations, truth: &Truth, is_checked: impl Fn(usize, &str) -> bool) -> Fit {
    let pairs = truth.iter().enumerate().filter(|&(at, (item, _))| is_checked(at, item));
    fit("auto", &data.with_checked(&Truth::from_pairs(pairs.map(|(_, pair)| pair))).unwrap())
}

fn by_system() -> Estimator {
    Estimator::new().by(["system"]).positive(["5"])
}

fn rows(estimator: Estimator, fit: &Fit) -> Vec<GroupEstimate> {
    estimator.estimate(fit).unwrap().rows().to_vec()
}

fn figures(row: &GroupEstimate) -> [f64; 3] {
    let (lower, upper) = row.interval().unwrap();
    [row.value(), lower, upper]
}

#[test]
fn with_everything_checked_the_figures_are_those_of_the_textbooks() {
    let (data, truth) = systems(&[(400, 0.5), (400, 0.6)]);
    let fit = checked(&data, &truth, |_, _| true);
    assert_abs_diff_eq!(figures(&rows(by_system(), &fit)[1])[..], [0.6; 3][..], epsilon = 1e-12);
    assert_abs_diff_eq!(
        figures(&rows(by_system().mean(), &fit)[1])[..],
        [3.4; 3][..],
        epsilon = 1e-12
    );

    // Wald's margins: 1.96 √(0.25/400 + 0.24/400) apart, and 1.96 √(0.1 × 0.9/400) in pairs.
    for (estimator, margin) in [(by_system(), 0.0686), (by_system().cluster("prompt"), 0.0294)] {
        let found = rows(estimator.against("0"), &fit);
        assert_eq!(found.len(), 1);
        assert_abs_diff_eq!(
            figures(&found[0])[..],
            [0.1, 0.1 - margin, 0.1 + margin][..],
            epsilon = 0.003
        );
    }
    let ranks = rows(by_system(), &fit)
        .into_iter()
        .map(|row| row.rank().map(|it| [it.place(), it.range().0, it.range().1]));
    assert_eq!(Vec::from_iter(ranks), [Some([2; 3]), Some([1; 3])]);
}

#[test]
fn a_few_checks_correct_kind_judges_and_shares_sum_to_one() {
    let (data, truth) = systems(&[(1000, 0.2), (1000, 0.5), (1000, 0.9)]);
    let found =
        rows(Estimator::new().by(["system"]), &checked(&data, &truth, |at, _| at % 10 == 3));
    for (pair, rate) in found.chunks(2).zip([0.2, 0.5, 0.9]) {
        let [value, lower, upper] = figures(&pair[1]);
        assert!(
            (value - rate).abs() < 0.05 && lower < rate && rate < upper && upper - lower < 0.2,
            "{pair:?}"
        );
        assert_abs_diff_eq!(pair[0].value() + value, 1.0, epsilon = 1e-12);
        assert_eq!((pair[1].class(), pair[1].n_items(), pair[1].n_checked()), ("5", 1000, 100));
    }
}

#[test]
fn what_is_not_checked_is_not_claimed() {
    let (data, truth) = systems(&[(200, 0.2), (200, 0.5)]);
    let unchecked = by_system().estimate(&fit("auto", &data)).unwrap();
    assert!(unchecked.rows().iter().all(|row| row.interval().is_none() && row.rank().is_none()));
    assert!(unchecked.warnings()[0].to_string().contains("only the judges' view"));

    let fit = checked(&data, &truth, |at, item| item.starts_with('1') && at % 2 == 0);
    let found = by_system().estimate(&fit).unwrap();
    assert_eq!(found.rows()[0].interval(), Some((0.0, 1.0)));
    assert_eq!(found.warnings()[0].kind(), WarningKind::NeedsChecking);
    assert!(found.rows().iter().all(|row| row.rank().is_some_and(|it| it.range() == (1, 2))));
    let [_, lower, upper] = figures(&rows(by_system().against("1"), &fit)[0]);
    assert!(lower < -0.5 && upper > 0.5, "{lower} {upper}");
}

#[test]
fn gold_counts_as_itself_and_speaks_for_no_other_item() {
    let (data, truth) = systems(&[(400, 0.5)]);
    let passes = Truth::from_pairs(truth.iter().filter(|&(_, class)| class == "5").take(190));
    let fit = checked(&data.with_gold(&passes).unwrap(), &truth, |at, _| at >= 190 && at % 4 == 0);
    let [value, lower, upper] = figures(&rows(by_system(), &fit)[0]);
    assert!(
        (value - 0.5).abs() < 0.03 && (0.475..0.5).contains(&lower) && (0.5..0.6).contains(&upper),
        "{value} {lower} {upper}"
    );
}

#[test]
fn systems_are_compared_within_each_task() {
    let (data, truth) = systems(&[(100, 0.2), (100, 0.8)]);
    let (fit, by_both) = (checked(&data, &truth, |_, _| true), by_system().by(["system", "task"]));
    assert_eq!(
        Vec::from_iter(rows(by_both.clone(), &fit).iter().map(|it| it.rank().unwrap().place())),
        [2, 2, 1, 1]
    );
    let found = by_both.clone().against("0").estimate(&fit).unwrap();
    assert_eq!(Vec::from_iter(found.rows().iter().map(|it| it.group().join(","))), ["1,0", "1,1"]);
    assert_eq!(
        output::estimates(&found).columns().join(","),
        "system,task,class,estimate,lower,upper,n_items,n_checked"
    );
    assert_eq!(rows(by_both.against("0,1"), &fit).len(), 3);
}

#[test]
fn thousands_of_groups_are_sorted_by_number_and_covered() {
    let (data, truth) = systems(&[(4, 0.5); 2000]);
    let found = rows(by_system(), &checked(&data, &truth, |at, _| at % 7 == 0));
    assert_eq!(found[10].group(), ["10"]);
    assert!(found.iter().map(figures).all(|[_, lower, upper]| lower <= 0.5 && 0.5 <= upper));
    assert!(found.iter().all(|row| row.rank().is_some_and(|it| it.range() == (1, 2000))));
}

#[test]
fn unknown_names_are_refused_with_the_known_ones() {
    let (data, truth) = systems(&[(20, 0.5), (20, 0.5)]);
    let fit = checked(&data, &truth, |at, _| at % 2 == 0);
    assert_refused(by_system().by(["model"]).estimate(&fit), &["\"model\"", "\"system\""]);
    assert_refused(by_system().cluster("doc").estimate(&fit), &["\"doc\"", "\"prompt\""]);
    assert_refused(by_system().against("2").estimate(&fit), &["\"2\"", "\"0\", \"1\""]);
    assert_refused(by_system().positive(["4"]).estimate(&fit), &["\"4\"", "\"1\", \"5\""]);
    let mut about = ItemData::new();
    about.insert("0-0", "size", "big").unwrap();
    let gaps = crate::support::fit("auto", &data.with_item_data(&about).unwrap());
    assert_refused(by_system().by(["size"]).estimate(&gaps), &["empty for 39 items", "0-1"]);
    let words =
        crate::support::fit("auto", &Annotations::from_triples([("a", "x", "good")]).unwrap());
    assert_refused(Estimator::new().mean().estimate(&words), &["\"good\""]);
}

#[test]
fn a_sample_that_is_spread_over_groups_still_speaks_for_all_the_items() {
    let (data, truth) = systems(&[(3000, 0.9), (300, 0.1), (300, 0.1), (10, 0.1)]);
    let (blind, truth) =
        (fit("auto", &data), std::collections::HashMap::<_, _>::from_iter(truth.iter()));
    let share = (2700.0 + 61.0) / 3610.0;
    let mut errors = Vec::new();
    for seed in 0..40 {
        let draw = Auditor::new().draw_by(&blind, 310, ["system"], seed).unwrap();
        let drawn = Vec::from_iter(
            draw.items().iter().map(|&item| &data.items()[item]).zip(draw.weights().unwrap()),
        );
        assert_eq!(
            ['0', '1', '2', '3']
                .map(|it| drawn.iter().filter(|(item, _)| item.starts_with(it)).count()),
            [100, 100, 100, 10]
        );
        let file: String = drawn
            .iter()
            .map(|(item, weight)| format!("{item},{},{weight}\n", truth[item]))
            .collect();
        let file = crowdlabel::io::Source::bytes(
            "sample.csv",
            format!("item,truth,sampling_weight\n{file}").into_bytes(),
        );
        let sample = Reader::new().read_truth(file).unwrap();
        let fit =
            Fit::read_from(saved(&fit("auto", &data.with_checked(&sample).unwrap())).as_bytes())
                .unwrap();
        let audited = [Auditor::new().audit(&fit), Auditor::new().audit_against(&blind, &sample)]
            .map(|it| it.unwrap().shares()[1]);
        let [estimated, lower, upper] = figures(&rows(Estimator::new().positive(["5"]), &fit)[0]);
        let corrected = mean(fit.items().map(|item| item.probabilities()[1]));
        assert!(upper - lower < 0.15);
        errors.push(
            [audited[0].estimate(), audited[1].estimate(), estimated, corrected]
                .map(|it| it - share),
        );
    }
    // Taken as a plain sample, it would be 20 points low or more. The 130 items that speak for all give a standard
    // error of 0.037 in one draw, so three standard errors of the mean of 40 are 0.018.
    for at in 0..4 {
        assert!(
            mean(errors.iter().map(|it| it[at])).abs() < 0.018,
            "{at}: {}",
            mean(errors.iter().map(|it| it[at]))
        );
    }
    assert_refused(Truth::from_weighted([("a", "x", 0.0)]), &["above 0"]);
}

#[test]
fn a_draw_says_what_width_it_will_buy() {
    let blind = fit("auto", &systems(&[(10_000, 0.5); 2]).0);
    // Wilson's interval for 50 of 100 is 0.4038 to 0.5962.
    assert_abs_diff_eq!(
        Auditor::new().draw_by(&blind, 200, ["system"], 0).unwrap().group_margin().unwrap(),
        0.0962,
        epsilon = 0.001
    );
}

#[test]
fn gold_that_a_sample_meets_by_chance_does_not_speak_for_the_rest() {
    let (data, truth) = systems(&[(2000, 0.5)]);
    let failures = Truth::from_pairs(truth.iter().filter(|&(_, class)| class == "1").take(800));
    let fit = checked(&data.with_gold(&failures).unwrap(), &truth, |at, _| at % 5 == 0);
    assert_eq!((fit.data().n_gold(), fit.data().n_checked()), (800, 240));
    assert_abs_diff_eq!(rows(by_system(), &fit)[0].value(), 0.5, epsilon = 0.02);
}

#[test]
fn empty_rows_pass_their_weight_to_their_group_and_counts_are_estimated_too() {
    let counts =
        Annotations::from_counts(&Vec::from_iter(0..1200), &["no", "yes"], &[1; 2400]).unwrap();
    // 1,000 items that pass, of which 100 were drawn and 20 answered, and 200 that fail, of which 100 were both.
    let row = |item: usize| match item {
        0..20 => format!("{item},yes,10\n"),
        20..100 => format!("{item},,10\n"),
        _ => format!("{item},no,2\n"),
    };
    let file = format!("item,truth,sampling_weight\n{}", String::from_iter((0..200).map(row)));
    let sample = Reader::new()
        .read_truth(crowdlabel::io::Source::bytes("sample.csv", file.into_bytes()))
        .unwrap();
    let found = rows(
        Estimator::new().positive(["yes"]),
        &fit("majority", &counts.with_checked(&sample).unwrap()),
    );
    assert_abs_diff_eq!(found[0].value(), 1000.0 / 1200.0, epsilon = 0.02);
}
