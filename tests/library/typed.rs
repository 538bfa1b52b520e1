//! Ids and classes of the user's own types.

use crowdlabel::models::{self, Auto, DawidSkene, Majority, Options};
use crowdlabel::simulate::Simulation;
use crowdlabel::typed::{self, Labels, LabelsBuilder};
use crowdlabel::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

/// Its declared order is not that of its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Mood {
    Sad,
    Calm,
    Glad,
}
use Mood::*;
const MOODS: [Mood; 3] = [Sad, Calm, Glad];

impl std::fmt::Display for Mood {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

/// Worker by worker, so that an item's labels are scattered.
fn rows() -> Vec<(u64, u32, Mood)> {
    let crowd = Simulation::new().items(300).classes(3).crowd().unwrap();
    let mut rows = Vec::new();
    for (id, item) in (0..).zip(crowd.items()) {
        rows.extend(
            item.labels()
                .iter()
                .map(|&(worker, label)| (9000 - id, 100 - worker as u32, MOODS[label])),
        );
    }
    rows.sort_by_key(|row| row.1);
    rows
}

fn by_name(rows: &[(u64, u32, Mood)]) -> Annotations {
    let builder = AnnotationsBuilder::new(Scheme::new().classes(["Sad", "Calm", "Glad"]));
    builder
        .triples(
            rows.iter().map(|(item, worker, label)| {
                (item.to_string(), worker.to_string(), label.to_string())
            }),
        )
        .unwrap()
}

#[test]
fn a_model_finds_and_predicts_what_it_does_by_name() {
    let rows = rows();
    let batch = [(1, 99, Glad), (1, 7, Sad), (2, 100, Calm), (2, 8, Calm)];
    for name in ["auto", "majority", "dawid-skene", "mace"] {
        let model = models::by_name(name, Options::new()).unwrap();
        let [typed, named] = [
            Labels::new(MOODS, rows.clone()).unwrap().fit(&model).unwrap().to_named().unwrap(),
            fit(name, &by_name(&rows)),
        ];
        assert_eq!(saved(&typed), saved(&named), "{name}");

        let predictor = Labels::new(MOODS, rows.clone()).unwrap().fit(&model).unwrap().predictor();
        let scored = predictor.predict(&Labels::new([Glad, Sad, Calm], batch).unwrap()).unwrap();
        let expected = named.predictor().predict(&by_name(&batch)).unwrap();
        assert_eq!(scored.probabilities(), expected.probabilities(), "{name}");
        assert_eq!(Vec::from_iter(scored.labels().iter().map(|(&a, &b, &c)| (a, b, c))), batch);
        assert_eq!(scored.item(&2).map(|item| *item.class()), Some(Calm));
    }
}

#[test]
fn an_id_needs_only_hash_and_eq() {
    #[derive(PartialEq, Eq, Hash)]
    struct Opaque(u8);
    let labels =
        Labels::new([Opaque(2), Opaque(0), Opaque(1)], [(Opaque(5), Opaque(5), Opaque(1))])
            .unwrap();
    let fit = labels.fit(&Majority::new()).unwrap();
    assert!(
        fit.item(&Opaque(5)).unwrap().class() == &Opaque(1)
            && fit.probabilities().as_slice() == [0.0, 0.0, 1.0]
    );
    assert_refused(Labels::new([Sad], [(1, 1, Sad), (1, 2, Glad)]), &["index 1", "declared"]);
    assert_refused(Labels::<u8, u8, _>::new([Sad, Glad, Sad], []), &["positions 0 and 2"]);
    assert_refused(Labels::<u8, u8, _>::new(MOODS, []).unwrap().fit(&Auto::new()), &["no labels"]);
}

#[test]
fn an_enum_among_plain_columns_draws_a_warning() {
    let data = Annotations::from_columns(&[1, 1], &[1, 2], &[Sad, Glad]).unwrap();
    assert!(data.warnings()[0].to_string().contains("typed::Labels"));
    assert!(
        Annotations::from_columns(&[1, 1], &[1, 2], &["Sad", "Glad"])
            .unwrap()
            .warnings()
            .is_empty()
    );
}

#[test]
fn parts_keep_their_ids_and_join_again() {
    let rows = rows();
    let labels =
        Labels::new(MOODS, rows.clone()).unwrap().with_gold([(8999, Glad), (8800, Sad)]).unwrap();
    let (first, second) = labels.split(0.3, 1).unwrap();
    let newcomers = Labels::new([Glad, Sad], [(5, 1, Sad), (8999, 1, Glad)]).unwrap();
    let joined = second.extended(&newcomers).unwrap().extended(&first).unwrap();
    let set = |labels: &Labels<u64, u32, Mood>| {
        std::collections::HashSet::<_>::from_iter(labels.iter().map(|(&a, &b, &c)| (a, b, c)))
    };
    assert_eq!(set(&joined), rows.iter().copied().chain([(5, 1, Sad), (8999, 1, Glad)]).collect());
    assert_eq!(set(&joined.filter_workers(|&worker| worker != 1)), set(&labels));
    assert!(joined.classes().eq(&MOODS));
    let fit = joined.filter_items(|&item| item != 5).fit(&Auto::new()).unwrap();
    assert_eq!(
        [8999, 8800].map(|item| fit.item(&item).unwrap().probabilities()),
        [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]
    );
    assert!(fit.workers().unwrap().iter().all(|(worker, own)| own.n_labels()
        == fit.labels().iter().filter(|row| row.1 == *worker).count()));
    assert_refused(newcomers.extended(&labels), &["position 1"]);
    assert_refused(labels.with_gold([(1, Sad)]), &["index 0", "not in the data"]);
}

#[test]
fn stated_confidence_stays_with_its_label() {
    let mut builder = LabelsBuilder::new(MOODS).unwrap().repeats(Repeats::Last);
    builder.push_with_confidence('a', (), &Sad, 0.5).unwrap();
    builder.push_with_distribution('b', (), &Glad, &[0.1, 0.2, 0.7]).unwrap();
    builder.push_with_confidence('a', (), &Calm, 0.8).unwrap();
    assert_refused(builder.push_with_distribution('c', (), &Glad, &[0.3, 0.7]), &["2 values"]);
    let fit = builder.build().unwrap().fit(&Auto::new()).unwrap();
    approx::assert_abs_diff_eq!(
        fit.probabilities(),
        [[0.1, 0.8, 0.1], [0.1, 0.2, 0.7]].into(),
        epsilon = 1e-4
    );
}

#[test]
fn a_saved_fit_comes_back_typed_and_in_the_order_asked_for() {
    let typed = Labels::new(MOODS, rows()).unwrap().fit(&DawidSkene::new()).unwrap();
    let file = saved(&typed.to_named().unwrap());
    let load = || Fit::read_from(file.as_bytes()).unwrap();
    let loaded = typed::Fit::<u64, u32, Mood>::from_named(load(), MOODS).unwrap();
    assert_eq!(serde_json::json!(loaded), serde_json::json!(typed));
    assert_refused(typed::Fit::<u64, u32, Mood>::from_named(load(), [Glad, Calm, Sad]), &["Sad"]);
    assert_refused(typed::Fit::<u8, u32, Mood>::from_named(load(), MOODS), &["the item", "no u8"]);
    // Digits are a string where a string is asked for.
    assert!(
        typed::Fit::<String, u32, Mood>::from_named(load(), MOODS)
            .unwrap()
            .item(&"9000".to_owned())
            .is_some()
    );

    let batch = Labels::new(MOODS, [(1, 100, Sad), (1, 3, Calm)]).unwrap();
    let reversed =
        typed::Predictor::from_named(load().predictor().clone(), [Glad, Calm, Sad]).unwrap();
    let [own, other] =
        [typed.predictor(), reversed].map(|predictor| predictor.predict(&batch).unwrap());
    assert!(
        own.probabilities().as_slice().iter().eq(other.probabilities().as_slice().iter().rev())
    );
    assert!(
        MOODS.iter().all(|mood| own.item(&1).unwrap().probability(mood)
            == other.item(&1).unwrap().probability(mood))
    );
}

#[test]
fn a_live_project_does_as_one_by_name_and_survives_saving() {
    let rows = rows();
    let (early, late) = rows.split_at(1000);
    let mut named = live::Live::from_annotations(&by_name(early), 0.9).unwrap();
    let mut live =
        typed::Live::from_labels(&Labels::new(MOODS, early.to_vec()).unwrap(), 0.9).unwrap();
    assert_eq!(live.refit().unwrap().probabilities(), named.refit().unwrap().probabilities());
    let mut file = Vec::new();
    live.to_named().unwrap().write_to(&mut file).unwrap();
    let mut live = typed::Live::<u64, u32, Mood>::from_named(
        &live::Live::read_from(&file[..]).unwrap(),
        MOODS,
    )
    .unwrap();
    for &(item, worker, label) in late {
        live.push(item, worker, &label).unwrap();
        named.push(&item.to_string(), &worker.to_string(), &label.to_string()).unwrap();
    }
    assert!(
        live.items()
            .zip(named.items())
            .all(|(a, b)| a.id().to_string() == b.name() && a.probabilities() == b.probabilities())
    );
    let expected = named.ask().unwrap();
    assert_eq!(
        live.ask().map(|(item, worker)| [item.to_string(), worker.to_string()]).unwrap(),
        [expected.item(), expected.worker()]
    );

    let mut twin = live.clone();
    assert_refused(twin.finish_refit(live.start_refit().run().unwrap()), &["another project"]);
}

#[test]
fn positions_of_different_labels_are_never_matched() {
    let (first, second) = Labels::new(MOODS, rows()).unwrap().split(0.2, 0).unwrap();
    let fit = first.fit(&Auto::new()).unwrap();
    assert_refused(
        models::update(fit.untyped(), second.untyped(), Options::new()),
        &["typed::Fit::update"],
    );
    assert_refused(fit.untyped().predictor().predict(second.untyped()), &["typed::Predictor"]);
    assert!(fit.untyped().predictor().predict(first.untyped()).is_ok());

    let [updated, whole] = [
        fit.update(&second).unwrap(),
        Labels::new(MOODS, rows()).unwrap().fit(&Auto::new()).unwrap(),
    ];
    assert!(
        updated.items().len() == 300
            && whole
                .items()
                .all(|item| (updated.item(item.id()).unwrap().confidence() - item.confidence())
                    .abs()
                    < 0.02)
    );
}

#[test]
fn evidence_and_external_labels_go_to_their_own_items() {
    let named = |name: &str| Some(name.to_owned());
    let mut builder =
        LabelsBuilder::with_external([named("low"), named("high")], [None]).unwrap().ordinal(true);
    [30, 20, 10].into_iter().for_each(|item| builder.push_item(item));
    let labels = builder
        .triples([(10, 'a', named("high")), (10, 'b', None), (20, 'a', named("high"))])
        .unwrap();
    let labels = labels
        .with_checked([(20, named("low"))])
        .unwrap()
        .with_probabilities([(30, [0.1, 0.9])])
        .unwrap();
    let fit = labels.fit(&Majority::new()).unwrap();
    let loaded = typed::Fit::<u8, char, _>::from_named(
        fit.to_named().unwrap(),
        [named("low"), named("high")],
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(loaded.items().map(|item| (*item.id(), item.class().as_deref()))),
        [(30, Some("high")), (20, Some("low")), (10, Some("high"))]
    );
    assert!(
        loaded.labels().iter().any(|row| row == (&10, &'b', &None))
            && labels.untyped().is_ordinal()
    );
}
