//! Splitting, joining and reading back every kind of answer, and fits from their parts.

use approx::assert_abs_diff_eq;
use crowdlabel::lbfgs::Lbfgs;
use crowdlabel::models::{DawidSkene, Init, Minimax, Optimizer, Options, Penalty, Prior};
use crowdlabel::relabel::Permutation;
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.sort();
    values
}

#[test]
fn a_split_deals_every_item_once_with_all_that_is_known_of_it() {
    let (data, truth) = simulated(Simulation::new().items(200));
    let mut classifier = Probabilities::new(data.classes().iter());
    for (item, class) in truth.iter() {
        classifier
            .push(item, &Vec::from_iter(data.classes().iter().map(|own| f64::from(own == class))))
            .unwrap();
    }
    let known = data.with_gold(&truth.iter().take(20).collect()).unwrap();
    let known = known
        .with_checked(&truth.iter().skip(150).collect())
        .unwrap()
        .with_probabilities(&[classifier])
        .unwrap();
    let (first, second) = known.split(0.25, 3).unwrap();
    assert_eq!((first.items().len(), second.items().len()), (150, 50));
    assert_eq!(sorted(first.iter().chain(second.iter())), sorted(data.iter()));
    assert_eq!(
        (first.n_gold() + second.n_gold(), first.n_checked() + second.n_checked()),
        (20, 50)
    );
    assert!([&first, &second].iter().all(|part| accuracy(&fit("auto", part), &truth) > 0.99));

    let reversed = Annotations::from_triples(triples(&data).into_iter().rev()).unwrap();
    assert_eq!(
        sorted(reversed.split(0.25, 3).unwrap().1.items().iter()),
        sorted(second.items().iter())
    );
    assert_refused(data.split(1.0, 0), &["`share`"]);
    assert_refused(data.filter_items(|item| item == "i1").split(0.5, 0), &["at least 2"]);
    assert_refused(models::Auto::new().fit(&data.filter_items(|_| false)), &["no labels"]);
}

#[test]
fn sets_are_read_back_split_and_extended() {
    let scheme = Scheme::new().classes(["sun", "rain"]).external(["unsure"]);
    let answers =
        [("a", "ann", vec!["sun", "rain"]), ("a", "bo", vec![]), ("b", "ann", vec!["unsure"])];
    let data = Ticks::from_answers_with(scheme, answers.clone()).unwrap();
    let data = data.with_gold(&Sets::from_pairs([("b", ["rain"])])).unwrap();
    assert_eq!(Vec::from_iter(data.iter()), answers);

    let corrected = Ticks::from_answers_with(
        Scheme::new().repeats(Repeats::Last),
        [("a", "ann", ["x"]), ("a", "ann", ["y"])],
    );
    assert!(corrected.unwrap().iter().eq([("a", "ann", vec!["y"])]));

    let batch =
        Ticks::from_answers([("a", "ann", vec!["rain"]), ("c", "cy", vec!["sun"])]).unwrap();
    let joined = data.extended(&batch).unwrap();
    let expected = [
        ("a", "ann", vec!["rain"]),
        answers[1].clone(),
        answers[2].clone(),
        ("c", "cy", vec!["sun"]),
    ];
    assert_eq!(Vec::from_iter(joined.iter()), expected);
    assert!(joined.classes().iter().eq(["sun", "rain"]));
    let part = joined.filter_items(|item| item != "a");
    assert_eq!(multilabel::SetFit::new(&part).unwrap().probabilities().row(0), [0.0, 1.0]);
    let (first, second) = joined.split(0.3, 0).unwrap();
    assert_eq!(sorted(first.iter().chain(second.iter())), expected);
    assert_refused(
        data.extended(&Ticks::from_answers([("a", "bo", ["snow"])]).unwrap()),
        &["snow"],
    );
}

#[test]
fn comparisons_are_read_back_and_split_by_their_clusters() {
    let mut data = Comparisons::new();
    for row in 0..40 {
        let details = ComparisonDetails::new().count(2.0).cluster(["p", "q", "r", "s"][row % 4]);
        data.push_with("ann", ["elm", "ash"][row % 2], "oak", Winner::Left, details).unwrap();
    }
    let (first, second) = data.split(0.25, 0).unwrap();
    let held = second.iter().next().unwrap().cluster();
    assert!(second.len() == 20 && first.len() == 60 && first.iter().all(|it| it.cluster() != held));
    let rows = |data: &Comparisons| sorted(data.iter().map(|it| format!("{it:?}")));
    assert_eq!(rows(&first.extended(&second).unwrap()), rows(&data));
    assert_eq!(data.extended(&data).unwrap().warnings()[0].kind(), WarningKind::RepeatedLabels);
    assert!(data.filter(|it| it.left() == "ash").things().eq(["ash", "oak"]));
}

#[test]
fn parameters_predict_by_bayes_rule() {
    let parameters =
        Parameters::new([0.2, 0.8], [[[0.9, 0.1], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]]).unwrap();
    let batch = Annotations::from_indices([1, 2, 2], &[0, 0], &[0, 1], &[0, 1]).unwrap();
    let scored = parameters.predictor().unwrap().predict(&batch).unwrap();
    let joint = [0.2 * 0.9 * 0.4, 0.8 * 0.3 * 0.8];
    assert_abs_diff_eq!(
        scored.probabilities()[(0, 0)],
        joint[0] / (joint[0] + joint[1]),
        epsilon = 1e-12
    );

    // Someone new has the mean matrix, each time.
    let predictor = parameters.predictor().unwrap();
    for _ in 0..2 {
        let scored = predictor
            .predict(&Annotations::from_triples([("a", "new", "0"), ("a", "1", "0")]).unwrap())
            .unwrap();
        let joint = [0.2 * 0.75 * 0.6, 0.8 * 0.25 * 0.2];
        assert_abs_diff_eq!(
            scored.probabilities()[(0, 0)],
            joint[0] / (joint[0] + joint[1]),
            epsilon = 1e-12
        );
    }
}

#[test]
fn a_fit_says_how_it_was_repaired_and_that_can_be_undone() {
    let (data, truth) = simulated(Simulation::new().items(300).classes(3));
    let cycle = Permutation::new([1, 2, 0]).unwrap();
    let sound = fit_with("dawid-skene", flat(), &data);
    assert!(
        sound.permutation().unwrap().is_identity()
            && fit("majority", &data).permutation().is_none()
    );

    let model = DawidSkene::new()
        .prior(Prior::flat())
        .init(Init::parameters(cycle.apply(&sound.parameters().unwrap()).unwrap()));
    let switched = model.clone().relabel(None).fit(&data).unwrap();
    let repaired = Fit::read_from(saved(&model.fit(&data).unwrap()).as_bytes()).unwrap();
    assert!(switched.permutation().is_none() && accuracy(&switched, &truth) < 0.1);
    assert_eq!(repaired.permutation(), Some(cycle.inverse()));

    let moved = switched.permuted(&cycle.inverse()).unwrap();
    assert_abs_diff_eq!(moved.probabilities(), repaired.probabilities(), epsilon = 1e-9);
    assert_abs_diff_eq!(
        moved.parameters().unwrap(),
        repaired.parameters().unwrap(),
        epsilon = 1e-9
    );
    assert_abs_diff_eq!(
        moved.predictor().predict(&data).unwrap().probabilities(),
        repaired.probabilities(),
        epsilon = 1e-6
    );
    for model in ["auto", "majority"] {
        let moved =
            Fit::read_from(saved(&fit(model, &data).permuted(&cycle).unwrap()).as_bytes()).unwrap();
        assert_abs_diff_eq!(
            moved.predictor().predict(&data).unwrap().probabilities(),
            moved.probabilities(),
            epsilon = 1e-9
        );
    }
    assert!(repaired.permuted(&cycle).unwrap().permutation().unwrap().is_identity());
    assert_refused(
        fit("auto", &data.with_gold(&truth.iter().take(1).collect()).unwrap()).permuted(&cycle),
        &["gold"],
    );
}

#[test]
fn minimax_takes_its_two_penalties_apart() {
    let (data, _) = simulated(Simulation::new().items(100).workers(10).classes(3));
    let with = |penalty| Minimax::new().penalty(penalty).fit(&data).unwrap();
    // γ = ¼ is α = 9 ÷ 4, and β = α × 100 ÷ 10.
    assert_eq!(
        with(Penalty::apart(2.25, 22.5)).probabilities(),
        with(Penalty::fixed(0.25)).probabilities()
    );
    let rigid = with(Penalty::apart(2.25, 1e9));
    assert!(rigid.table("item_scores").unwrap().as_slice().iter().all(|score| score.abs() < 1e-6));

    let usual = with(Penalty::fixed(0.25));
    let matrices = usual.table("item_confusion").unwrap();
    assert!(matrices.as_slice().chunks(3).all(|row| (row.iter().sum::<f64>() - 1.0).abs() < 1e-12));
    assert!(
        matrices.row(0) != matrices.row(1) && matrices.rows().all(|matrix| matrix[0] > matrix[1])
    );
    assert_refused(Minimax::new().penalty(Penalty::apart(1.0, 0.0)).fit(&data), &["`penalty`"]);
}

#[test]
fn a_model_takes_every_setting_of_lbfgs() {
    let (data, _) = simulated(Simulation::new().items(200).classes(2));
    for model in ["dawid-skene", "minimax", "glad", "random-effects"] {
        let with = |lbfgs| fit_with(model, Options::new().lbfgs(lbfgs), &data);
        assert_eq!(with(Lbfgs::new()).probabilities(), fit(model, &data).probabilities());
        assert_eq!(
            with(Lbfgs::new().gradient_tolerance(1e9)).stop_reason(),
            StopReason::Gradient,
            "{model}"
        );
        let short = Fit::read_from(
            saved(&with(Lbfgs::new().max_iterations(2).max_step(f64::INFINITY))).as_bytes(),
        )
        .unwrap();
        assert_eq!(fit_with(model, short.options(), &data).n_iterations(), 2, "{model}");
        assert!(
            models::refit(&short, &data, Options::new().max_iterations(500), Monitor::default())
                .unwrap()
                .is_converged()
        );
        for (lbfgs, reason) in [
            (Lbfgs::new().parameter_tolerance(1e9), StopReason::Parameters),
            (Lbfgs::new().objective_tolerance(1e9), StopReason::Objective),
            (Lbfgs::new().relative_tolerance(1e9), StopReason::RelativeObjective),
        ] {
            assert_eq!(with(lbfgs).stop_reason(), reason, "{model}");
        }
    }
    assert_refused(DawidSkene::new().lbfgs(Lbfgs::new().history(2)).fit(&data), &["`history`"]);
    assert_refused(
        DawidSkene::new().lbfgs(Lbfgs::new()).optimizer(Optimizer::Em).fit(&data),
        &["`lbfgs`", "em"],
    );
}
