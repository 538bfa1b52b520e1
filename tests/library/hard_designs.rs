//! Ordinary crowds that have made a default collapse. The files in `tests/data/designs` are simulated.

use approx::assert_abs_diff_eq;
use crowdlabel::io::{Format, Reader};
use crowdlabel::live::Live;
use crowdlabel::quality::FlagKind;
use crowdlabel::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

fn design(name: &str) -> Annotations {
    let scheme = Scheme::new().ordinal(name.starts_with("ratings"));
    Reader::new().scheme(scheme).read(fixture(&format!("designs/{name}.csv"))).unwrap()
}

/// How much more accurate `auto` is than `rival`.
fn gain(name: &str, rival: &str) -> f64 {
    let truth = Reader::new().read_truth(fixture(&format!("designs/{name}.truth.csv"))).unwrap();
    let data = design(name);
    accuracy(&fit("auto", &data), &truth) - accuracy(&fit(rival, &data), &truth)
}

fn flags(fit: &Fit) -> Vec<(&str, FlagKind)> {
    let mut flags = Vec::new();
    for worker in quality::workers(fit).unwrap() {
        let name = &fit.data().workers()[worker.id()];
        flags.extend(worker.flags().iter().map(|flag| (name, flag.kind())));
    }
    flags
}

fn assert_gains(names: &[&str], rival: &str, least: f64) {
    let gains = Vec::from_iter(names.iter().map(|name| (name, gain(name, rival))));
    assert!(gains.iter().all(|&(_, gain)| gain >= least), "against {rival}: {gains:?}");
}

#[test]
fn lazy_workers_and_sorted_batches_cost_nothing_against_the_vote() {
    let names = ["lazy-worker", "constant-as-rule", "constant-many-classes", "class-batches"];
    assert_gains(&names, "majority", -1e-9);
}

#[test]
fn the_other_designs_stay_within_two_points() {
    let names = ["bloc", "pairs", "ratings1499", "ratings1500", "ratings7", "rules"];
    assert_gains(&names, "majority", -0.02);
    assert_gains(&["two", "tiebreak", "experts-as-copies"], "dawid-skene", -0.02);
}

#[test]
fn only_the_lazy_worker_is_flagged() {
    let data = design("lazy-worker");
    assert_eq!(flags(&fit("auto", &data)), [("lazy", FlagKind::Constant)]);

    let mut live = Live::new(Scheme::new(), 0.95).unwrap();
    for (item, worker, label) in triples(&data) {
        live.push(&item, &worker, &label).unwrap();
    }
    live.refit().unwrap();
    let flagged = live.workers().filter(|worker| worker.is_flagged());
    assert_eq!(Vec::from_iter(flagged.map(|worker| worker.name())), ["lazy"]);
}

#[test]
fn workers_who_agree_by_being_right_are_not_copies() {
    for name in ["lazy-worker", "minority-erased", "experts-as-copies", "rare-unanimous"] {
        let data = design(name);
        assert!(fit("auto", &data).dependence().unwrap().copies().is_empty(), "{name}");
        // The vote has not looked for copies, so `workers` does.
        assert!(flags(&fit("majority", &data)).iter().all(|flag| flag.1 != FlagKind::Copying));
    }
}

#[test]
fn two_raters_who_agree_keep_a_rare_class() {
    for (name, class, n_items) in [("minority-erased", "spam", 6), ("rare-unanimous", "rare", 2)] {
        let auto = fit("auto", &design(name));
        assert_eq!(auto.items().filter(|item| item.class() == class).count(), n_items);
    }
}

#[test]
fn two_items_in_five_hundred_are_a_small_share() {
    let auto = fit("auto", &design("rare-share"));
    let share = auto.prevalence().unwrap()[auto.data().classes().id("rare").unwrap().index()];
    assert!((0.002..0.015).contains(&share), "{share}");
}

#[test]
fn one_item_with_thousands_of_labels_barely_moves_the_rest() {
    let counts = Reader::new().format(Format::Counts).read(fixture("designs/viral.csv")).unwrap();
    let mut rows = Vec::new();
    for item in counts.items().ids() {
        for (_, label) in counts.labels_on(item) {
            let one_off = format!("w{}", rows.len());
            rows.push((&counts.items()[item], one_off, &counts.label_names()[label]));
        }
    }
    let counted = |rows: &[(&str, String, &str)]| {
        let mut builder = AnnotationsBuilder::new(Scheme::new());
        rows.iter().for_each(|(item, _, label)| builder.push_count(item, label, 1).unwrap());
        builder.build().unwrap()
    };
    let named = |rows: &[(&str, String, &str)]| Annotations::from_triples(rows.to_vec()).unwrap();
    for [all, others] in
        [[&rows[..], &rows[..100]].map(counted), [&rows[..], &rows[..100]].map(named)]
    {
        let [with, without] = [fit("auto", &all), fit("auto", &others)];
        for (before, after) in without.items().zip(with.items()) {
            assert_abs_diff_eq!(before.probabilities(), after.probabilities(), epsilon = 0.04);
        }
    }
}

#[test]
fn reversing_the_rows_changes_nothing() {
    let data = design("row-order");
    let reversed = Annotations::from_triples(triples(&data).into_iter().rev()).unwrap();
    let reversed = fit("auto", &reversed);
    for item in fit("auto", &data).items() {
        let twin = reversed.item(item.name()).unwrap();
        assert_abs_diff_eq!(item.probabilities(), twin.probabilities(), epsilon = 1e-9);
    }
}

#[test]
fn one_guesser_does_not_outvote_raters_who_see_one_class() {
    let rows = (0..200_usize).flat_map(|item| {
        let label = move |worker| if worker == 4 && item % 2 == 0 { "spam" } else { "ok" };
        (0..5).map(move |worker| (item.to_string(), worker.to_string(), label(worker)))
    });
    assert_eq!(classes(&fit("auto", &Annotations::from_triples(rows).unwrap())), ["ok"; 200]);
}

#[test]
#[ignore = "needs the public data"]
fn the_best_language_models_are_not_taken_for_copies() {
    let (data, truth) = public_set("stated_lsat");
    let auto = fit("auto", &data);
    assert!(!warns(&auto, WarningKind::Copies));
    assert!(accuracy(&auto, &truth) > accuracy(&fit("majority", &data), &truth) + 0.1);
}

/// A thousand items of two classes, of which `minority` are of the second. `label` is given the
/// worker, the class, and whether the item is one of the 30% that are hard.
fn panel(
    minority: f64,
    n_workers: usize,
    seed: u64,
    label: impl Fn(usize, bool, bool, &mut ChaCha8Rng) -> Option<bool>,
) -> (Annotations, Truth) {
    let stream = &mut ChaCha8Rng::seed_from_u64(seed);
    let (mut rows, mut truth) = (Vec::new(), Vec::new());
    for item in 0..1000 {
        let (class, is_hard) = (stream.random_bool(minority), stream.random_bool(0.3));
        let n_before = rows.len();
        for worker in 0..n_workers {
            let label = label(worker, class, is_hard, stream);
            rows.extend(label.map(|it| (item.to_string(), worker.to_string(), it.to_string())));
        }
        truth.extend((rows.len() > n_before).then(|| (item.to_string(), class.to_string())));
    }
    (Annotations::from_triples(rows).unwrap(), Truth::from_pairs(truth))
}

#[test]
fn experts_are_not_copies_where_hard_items_make_the_others_guess() {
    for (minority, n_experts, n_others) in [(0.1, 2, 3), (0.5, 2, 3), (0.1, 2, 5), (0.1, 3, 2)] {
        let (data, _) =
            panel(minority, n_experts + n_others, 0, |worker, class, is_hard, stream| {
                let accuracy = if is_hard { 0.5 } else { 0.95 };
                Some(class ^ (worker >= n_experts && !stream.random_bool(accuracy)))
            });
        assert!(
            !warns(&fit("auto", &data), WarningKind::Copies),
            "{minority} {n_experts} {n_others}"
        );
    }
}

#[test]
fn rules_for_a_rare_class_do_not_outvote_those_for_a_common_one() {
    for minority in [0.1, 0.3, 0.7, 0.9] {
        let (data, truth) = panel(minority, 6, 0, |rule, class, _, stream| {
            let label = rule < 3;
            stream.random_bool(if class == label { 0.4 } else { 0.04 }).then_some(label)
        });
        let gain =
            accuracy(&fit("auto", &data), &truth) - accuracy(&fit("majority", &data), &truth);
        assert!(gain > -0.03, "{minority}: {gain}");
    }
}

#[test]
fn gold_lets_one_good_worker_outweigh_two_poor_ones() {
    for accuracies in [[0.95, 0.6, 0.6], [0.99, 0.7, 0.7], [0.9, 0.2, 0.2]] {
        let (data, truth) = panel(0.5, 3, 0, |worker, class, _, stream| {
            Some(class ^ !stream.random_bool(accuracies[worker]))
        });
        let taught =
            fit("auto", &data.with_gold(&Truth::from_pairs(truth.iter().take(200))).unwrap());
        let found = accuracy(&taught, &Truth::from_pairs(truth.iter().skip(200)));
        assert!(found > accuracies[0] - 0.03, "{accuracies:?}: {found}");
    }
}

#[test]
fn a_good_worker_is_not_swept_up_with_the_copies_that_they_agree_with() {
    let (data, _) = panel(0.5, 7, 0, |worker, class, _, stream| {
        Some(class ^ (worker > 0 && stream.random_bool(0.12)))
    });
    let mut rows = triples(&data);
    for (item, _, label) in rows.clone().into_iter().filter(|row| row.1 == "1") {
        rows.extend((0..9).map(|copy| (item.clone(), format!("copy{copy}"), label.clone())));
    }
    let auto = fit("auto", &Annotations::from_triples(rows).unwrap());
    let [group] = auto.dependence().unwrap().copies() else { panic!("{auto:?}") };
    assert_eq!((&auto.data().workers()[group[0]], group.len()), ("1", 10));
}

#[test]
fn classes_that_nobody_names_barely_move_the_confidence() {
    let data = design("class-batches");
    let unused = (0..98).map(|class| format!("unused{class}"));
    let scheme = Scheme::new().classes(data.classes().iter().map(String::from).chain(unused));
    let declared = fit("auto", &AnnotationsBuilder::new(scheme).triples(triples(&data)).unwrap());
    for (plain, declared) in fit("auto", &data).items().zip(declared.items()) {
        assert_abs_diff_eq!(plain.confidence(), declared.confidence(), epsilon = 0.05);
    }
}

#[test]
fn copies_of_a_worker_who_contradicts_themselves_are_found() {
    let (data, _) = panel(0.5, 6, 0, |_, class, _, stream| Some(class ^ stream.random_bool(0.25)));
    let mut rows = Vec::new();
    for (index, (item, worker, label)) in triples(&data).into_iter().enumerate() {
        let is_split = worker == "0" && index % 30 == 0;
        let labels =
            if is_split { vec!["true".to_owned(), "false".to_owned()] } else { vec![label] };
        let workers = if worker == "0" { vec![worker, "copy".to_owned()] } else { vec![worker] };
        for worker in workers {
            rows.extend(labels.iter().map(|label| (item.clone(), worker.clone(), label.clone())));
        }
    }
    assert!(warns(&fit("auto", &Annotations::from_triples(rows).unwrap()), WarningKind::Copies));
}
