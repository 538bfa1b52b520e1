//! Judges against people, over time, and by price.

use approx::assert_abs_diff_eq;
use crowdlabel::audit::Subset;
use crowdlabel::quality::{self, Batches, ReplacementTest};
use crowdlabel::{Annotations, AnnotationsBuilder, ItemData, Scheme, Truth, WarningKind};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

/// Each row is so many items with these labels from ann, bo, cy and the judge.
fn rated(scheme: Scheme, rows: &[(usize, [u8; 4])]) -> Annotations {
    let items = rows.iter().flat_map(|&(n, labels)| std::iter::repeat_n(labels, n)).enumerate();
    let votes = |(item, labels): (usize, [u8; 4])| {
        ["ann", "bo", "cy", "judge"]
            .into_iter()
            .zip(labels)
            .map(move |(worker, label)| (item.to_string(), worker, label.to_string()))
    };
    AnnotationsBuilder::new(scheme).triples(items.flat_map(votes)).unwrap()
}

#[test]
fn the_replacement_test_is_a_t_test_of_who_is_closer() {
    // The people agree, and the judge is further on 12 or 14 of 100 items. The t values are (0.12 − 0.2) ÷ 0.03266 = −2.45 and
    // −1.72, whose one-sided p are 0.008 and 0.044. For three equal p, the bound is 0.05 ÷ (1 + 1/2 + 1/3) = 0.027.
    let test = ReplacementTest::new(["ann", "bo", "cy"]);
    for (n_wrong, passes) in [(12, true), (14, false)] {
        let found = test
            .run(&rated(Scheme::new(), &[(100 - n_wrong, [1; 4]), (n_wrong, [1, 1, 1, 2])]))
            .unwrap();
        assert_eq!(
            (found.len(), found[0].can_replace(), found[0].n_items()),
            (1, Some(passes), 100)
        );
        assert_abs_diff_eq!(
            found[0].advantage().unwrap(),
            1.0 - n_wrong as f64 / 100.0,
            epsilon = 1e-12
        );
    }
    // On a scale, 3 is at least as close to the others' mean as each of 1, 2 and 5. As a name, it matches none.
    let rows = [(50, [1, 2, 5, 3]), (50, [2, 2, 5, 3])];
    let [ordered, named] = [true, false].map(|it| {
        test.run(&rated(Scheme::new().ordinal(it), &rows)).unwrap()[0].advantage().unwrap()
    });
    assert_abs_diff_eq!([ordered, named][..], [1.0, 2.0 / 3.0][..], epsilon = 1e-12);
}

#[test]
fn too_few_references_or_items_are_refused() {
    let data = rated(Scheme::new(), &[(29, [1; 4])]);
    assert_refused(ReplacementTest::new(["ann", "bo", "bo"]).run(&data), &["2 workers", "needs 3"]);
    assert_refused(ReplacementTest::new(["ann", "bo", "di"]).run(&data), &["\"di\"", "\"cy\""]);
    assert_refused(ReplacementTest::new(["ann", "bo", "cy"]).run(&data), &["30 items"]);
    assert_refused(
        ReplacementTest::new(["ann", "bo", "cy", "judge"]).run(&data),
        &["none to test"],
    );
}

/// Five judges and two classes. `accuracy` takes an item and a judge.
fn panel(
    n_items: usize,
    class: impl Fn(usize) -> usize,
    accuracy: impl Fn(usize, usize) -> f64,
) -> Annotations {
    let (rng, mut triples) = (&mut ChaCha8Rng::seed_from_u64(1), Vec::new());
    for (item, judge) in (0..n_items).flat_map(|item| (0..5).map(move |judge| (item, judge))) {
        let label = (class(item) + usize::from(!rng.random_bool(accuracy(item, judge)))) % 2;
        triples.push((item.to_string(), format!("j{judge}"), label.to_string()));
    }
    Annotations::from_triples(triples).unwrap()
}

fn drifting(data: &Annotations, batch: impl Fn(usize) -> String) -> Vec<String> {
    let mut about = ItemData::new();
    (0..data.items().len())
        .for_each(|item| about.insert(&item.to_string(), "batch", &batch(item)).unwrap());
    let batches =
        Batches::of(&fit("auto", &data.with_item_data(&about).unwrap()), "batch").unwrap();
    let flagged = batches.stints().iter().filter(|stint| stint.drift().is_some());
    flagged
        .map(|stint| {
            format!("{} {}", &data.workers()[stint.worker()], batches.names()[stint.batch()])
        })
        .collect()
}

#[test]
fn a_worker_who_gets_worse_is_flagged_and_one_who_gets_better_is_not() {
    let accuracy = |item, judge| if judge == 2 && item >= 2700 { 0.6 } else { 0.9 };
    let data = panel(3000, |item| item % 2, accuracy);
    assert_eq!(drifting(&data, |item| format!("week {}", item / 300 + 1)), ["j2 week 10"]);
    assert_eq!(drifting(&data, |item| ["Oct", "Nov", "Dec"][item / 1350].to_owned()), ["j2 Dec"]);
    assert_eq!(drifting(&data, |item| format!("2026-1-{}", 10 - item / 300)), [""; 0]);
    // No day of five labels shows it alone.
    let days = drifting(&data, |item| (item / 5).to_string());
    assert!(
        (50..70).contains(&days.len()) && days.iter().all(|it| it.starts_with("j2")),
        "{days:?}"
    );

    let (earlier, steady) =
        (panel(2700, |item| item % 2, accuracy), panel(3000, |item| item % 2, |_, _| 0.9));
    let warnings = quality::drift_since(&earlier, &fit("auto", &data)).unwrap();
    assert!(
        matches!(&warnings[..], [only] if only.kind() == WarningKind::Drift && only.to_string().contains("j2"))
    );
    assert_eq!(quality::drift_since(&earlier, &fit("auto", &steady)).unwrap(), []);
}

#[test]
fn a_batch_full_of_a_worker_s_weak_class_is_no_drift() {
    let class = |item: usize| {
        usize::from(if item >= 2700 { !item.is_multiple_of(10) } else { item.is_multiple_of(5) })
    };
    let data =
        panel(3000, class, |item, judge| if judge == 2 && class(item) == 1 { 0.55 } else { 0.92 });
    assert_eq!(drifting(&data, |item| (item / 300).to_string()), [""; 0]);
}

#[test]
fn the_cheapest_panel_depends_on_the_prices() {
    // Two judges are each nearly perfect. The three others are 89.6% accurate together.
    let data = panel(3000, |item| item % 2, |_, judge| if judge < 2 { 0.999 } else { 0.8 });
    let truth = Truth::from_pairs((0..300).map(|item| (item.to_string(), (item % 2).to_string())));
    let fit = fit("auto", &data.with_checked(&truth).unwrap());
    let priced = |first: f64| {
        [("j0", first), ("j1", 5.0), ("j2", 0.1), ("j3", 0.1), ("j4", 0.1), ("other", 0.0)]
    };
    for (first, expected) in [(4.0, 0), (6.0, 1)] {
        let subset = Subset::cheapest(&fit, priced(first)).unwrap();
        assert_eq!((subset.workers()[0].index(), subset.cost()), (expected, Some(first.min(5.0))));
        let curve = subset.curve();
        assert!(curve.is_sorted_by(|a, b| a.cost() < b.cost() && a.accuracy() < b.accuracy()));
        let cheap = curve.iter().rfind(|panel| panel.cost() < 1.0).unwrap();
        assert_abs_diff_eq!(cheap.accuracy(), 0.896, epsilon = 0.02);
    }
    assert_refused(Subset::cheapest(&fit, [("j0", 1.0)]), &["no cost", "j1"]);
    assert_refused(Subset::cheapest(&fit, priced(-1.0)), &["j0", "0 or more"]);
}

#[test]
fn costs_are_read_as_people_write_them() {
    let read = |text: &str| {
        crowdlabel::io::Reader::new()
            .read_costs(crowdlabel::io::Source::bytes("costs.csv", text.as_bytes()))
    };
    for text in
        ["worker,cost\na,$0.5\nb,1200\n", "price;model\n0,500 €;a\n1200;b\n", "a,.5\nb,1.2e3\n"]
    {
        assert_eq!(
            read(text).unwrap(),
            [("a".to_owned(), 0.5), ("b".to_owned(), 1200.0)],
            "{text}"
        );
    }
    assert_refused(read("worker,cost\na,\"1,200\"\n"), &["line 2", "thousands"]);
}

#[test]
fn an_update_warns_when_most_workers_get_worse() {
    let accuracy = |item, judge| if judge < 4 && item >= 2700 { 0.55 } else { 0.9 };
    let [earlier, all] = [2700, 3000].map(|n_items| panel(n_items, |item| item % 2, accuracy));
    let warnings = quality::drift_since(&earlier, &fit("auto", &all)).unwrap();
    assert!(
        !warnings.is_empty() && warnings.iter().all(|it| !it.to_string().contains("j4")),
        "{warnings:?}"
    );
}
