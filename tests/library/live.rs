use approx::assert_abs_diff_eq;
use crowdlabel::live::Live;
use crowdlabel::simulate::Simulation;
use crowdlabel::{Fit, Scheme};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::support::*;

fn pets() -> Live {
    Live::new(Scheme::new().classes(["cat", "dog"]).external(["?"]), 0.95).unwrap()
}

fn shuffled(simulation: Simulation) -> Triples {
    let mut labels = triples(&simulated(simulation).0);
    labels.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
    labels
}

fn feed(live: &mut Live, labels: &[(String, String, String)]) {
    labels.iter().for_each(|(item, worker, label)| live.push(item, worker, label).unwrap());
}

fn bytes(live: &Live) -> Vec<u8> {
    let mut bytes = Vec::new();
    live.write_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn labels_can_be_corrected_withdrawn_and_overruled() {
    let mut live = pets();
    let cat = |live: &Live| live.item("a").unwrap().probabilities()[0];
    live.push("a", "ann", "cat").unwrap();
    // A worker of whom nothing is known is 80% right on two classes.
    assert_abs_diff_eq!(cat(&live), 0.8, epsilon = 1e-9);
    live.push("a", "ann", "dog").unwrap();
    live.push("a", "bo", "?").unwrap();
    assert_abs_diff_eq!(cat(&live), 0.2, epsilon = 1e-9);
    assert_eq!((live.n_labels(), live.worker("ann").unwrap().n_labels()), (2, 1));

    live.set_class("a", Some("cat")).unwrap();
    assert!(cat(&live) == 1.0 && live.item("a").unwrap().is_settled());
    assert!(live.worker("ann").unwrap().accuracy() < live.worker("bo").unwrap().accuracy());
    live.set_class("a", None).unwrap();
    assert_eq!(
        [live.withdraw("a", "ann"), live.withdraw("a", "ann"), live.withdraw("z", "ann")],
        [true, false, false]
    );
    assert_abs_diff_eq!(cat(&live), 0.5, epsilon = 1e-9);
    assert_eq!(triples(&live.annotations().unwrap()), [("a".into(), "bo".into(), "?".into())]);
}

#[test]
fn what_is_refused_changes_nothing() {
    let mut live = pets();
    let before = bytes(&live);
    assert_refused(live.push("a", "ann", "fox"), &["fox", "not one of the classes"]);
    assert_refused(live.push("a", "", "cat"), &["worker is empty"]);
    assert_refused(live.set_class("a", Some("?")), &["external"]);
    assert_refused(live.refit(), &["no labels"]);
    assert_eq!(bytes(&live), before);
    assert_refused(Live::new(Scheme::new(), 1.5), &["confidence"]);
    assert_refused(Live::new(Scheme::new().ordinal(true), 0.9), &["classes"]);
}

#[test]
fn a_crowded_item_finds_each_workers_label() {
    let mut live = pets();
    for label in ["cat", "dog"] {
        (0..100).for_each(|worker| live.push("a", &worker.to_string(), label).unwrap());
        live = Live::read_from(&bytes(&live)[..]).unwrap();
    }
    assert!(live.withdraw("a", "70"));
    assert_eq!((live.n_labels(), live.item("a").unwrap().class()), (99, Some("dog")));
}

#[test]
fn a_refit_gives_the_probabilities_and_later_news_is_taken_in() {
    let mut live = Live::new(Scheme::new(), 0.95).unwrap();
    live.push("first", "ann", "0").unwrap();
    assert!(!live.item("first").unwrap().is_settled(), "one class is no certainty");
    feed(&mut live, &shuffled(Simulation::new().items(400)));
    let fit = live.refit().unwrap();
    for (ours, fitted) in live.items().zip(fit.items()) {
        assert_abs_diff_eq!(ours.probabilities(), fitted.probabilities(), epsilon = 1e-9);
    }

    for item in fit.items().take(100) {
        live.push(item.name(), "sound", item.class()).unwrap();
        live.push(item.name(), "lazy", "1").unwrap();
    }
    for (item, worker, label) in
        [("x", "sound", "0"), ("x", "lazy", "1"), ("y", "w1", "new"), ("y", "w2", "new")]
    {
        live.push(item, worker, label).unwrap();
    }
    assert_eq!(["x", "y"].map(|item| live.item(item).unwrap().class()), [Some("0"), Some("new")]);
    assert!(live.items().all(|item| item.probabilities().len() == 4));
    live.refit().unwrap();
    assert!(live.worker("lazy").unwrap().is_flagged() && live.ask_for("lazy").unwrap().is_none());
}

#[test]
fn requests_spread_over_open_items_and_never_repeat() {
    let mut live = pets();
    ["a", "b", "known"].iter().for_each(|item| live.add_item(item).unwrap());
    ["ann", "bo", "gone"].iter().for_each(|worker| live.add_worker(worker).unwrap());
    live.set_class("known", Some("cat")).unwrap();
    assert!(live.dismiss("gone"));
    let drain = |live: &mut Live| -> Vec<String> {
        std::iter::from_fn(|| live.ask())
            .map(|it| format!("{} {}", it.item(), it.worker()))
            .collect()
    };
    assert_eq!(drain(&mut live), ["a ann", "b bo", "a bo", "b ann"]);
    live.add_worker("gone").unwrap();
    assert_eq!(drain(&mut live), ["a gone", "b gone"]);
}

#[test]
fn a_resumed_project_ends_with_the_same_bits() {
    let labels = shuffled(Simulation::new().items(600).spammers(0.1));
    let run = |pauses: bool| {
        let (mut live, mut asked) = (Live::new(Scheme::new(), 0.99).unwrap(), Vec::new());
        for (round, batch) in labels.chunks(333).enumerate() {
            feed(&mut live, batch);
            asked.extend([live.ask(), live.ask()]);
            live.withdraw(&batch[0].0, &batch[0].1);
            if round.is_power_of_two() {
                live.refit().unwrap();
            }
            if pauses {
                live = Live::read_from(&bytes(&live)[..]).unwrap();
            }
        }
        let probabilities: Vec<_> =
            live.items().map(|item| item.probabilities().to_vec()).collect();
        (asked, probabilities, bytes(&live))
    };
    assert!(run(true) == run(false));
}

#[test]
fn a_project_and_a_fit_are_not_taken_for_each_other() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("project.live");
    pets().save(&path).unwrap();
    assert_eq!(Live::load(&path).unwrap().classes(), ["cat", "dog"]);
    assert_refused(Fit::load(&path), &["this is a live project"]);
    fit("auto", &case("integer-labels")).save(&path).unwrap();
    assert_refused(Live::load(&path), &["this is a fit"]);
    let whole = bytes(&pets());
    assert_refused(Live::read_from(&whole[..whole.len() - 20]), &["cut off"]);
}
