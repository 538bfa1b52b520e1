//! Minimax entropy and its baselines.

use approx::assert_abs_diff_eq;
use crowdlabel::models::{self, Optimizer, Options, Penalty};
use crowdlabel::simulate::Simulation;
use crowdlabel::*;

use crate::support::*;

fn ordered(data: &Annotations) -> Annotations {
    AnnotationsBuilder::new(Scheme::new().ordinal(true)).triples(triples(data)).unwrap()
}

fn small_example() -> Annotations {
    let labels = [0, 0, 1, 1, 1, 1, 2, 1, 2, 2, 2, 2, 0, 1, 0];
    let (items, workers): (Vec<_>, Vec<_>) = (0..15).map(|n| (n / 3, n % 3)).unzip();
    ordered(&Annotations::from_columns(&items, &workers, &labels).unwrap())
}

#[test]
fn one_round_gives_the_worked_values() {
    let expected = [
        ("minimax", -16.162613, [0.504534, 0.342322, 0.153144]),
        ("minimax-ordinal", -15.416032, [0.547530, 0.338887, 0.113583]),
    ];
    for (model, objective, first_item) in expected {
        let options =
            Options::new().penalty(Penalty::fixed(0.25)).optimizer(Optimizer::Em).max_iterations(1);
        let fit = fit_with(model, options, &small_example());
        assert_abs_diff_eq!(fit.objective().unwrap(), objective, epsilon = 1e-6);
        assert_abs_diff_eq!(fit.probabilities().row(0), &first_item[..], epsilon = 1e-6);
    }
}

#[test]
fn a_collapse_is_reported_and_unless_the_penalty_is_fixed_mended() {
    let fixed = fit_with("minimax", Options::new().penalty(Penalty::fixed(0.25)), &small_example());
    assert!(
        warns(&fixed, WarningKind::Collapsed)
            && mean(fixed.items().map(|item| f64::from(item.confidence() < 0.4))) == 1.0
    );
    let mended = fit("minimax", &small_example());
    assert!(warns(&mended, WarningKind::Collapsed));
    assert_eq!(classes(&mended), ["0", "1", "2", "2", "0"]);
}

#[test]
fn a_class_that_nobody_chose_does_not_win() {
    let rows = (0..24).map(|n| {
        (format!("i{}", n / 3), format!("w{}", n % 3), if (n < 12) == (n == 9) { "1" } else { "0" })
    });
    let data =
        AnnotationsBuilder::new(Scheme::new().classes(["0", "1", "2"])).triples(rows).unwrap();
    assert_eq!(classes(&fit("minimax", &data)), classes(&fit("majority", &data)));
}

#[test]
fn contested_items_are_the_difficult_ones() {
    let (data, _) = simulated(Simulation::new().items(200).labels_per_item(10));
    let (vote, fit) = (fit("majority", &data), fit("minimax", &data));
    let difficulty = |wanted: fn(f64) -> bool| {
        let items = vote.items().filter(|item| wanted(item.confidence()));
        mean(items.map(|item| fit.table("difficulty").unwrap()[(item.id().index(), 0)]))
    };
    assert!(difficulty(|share| share < 0.6) > difficulty(|share| share > 0.85) + 0.03);
    assert_eq!(fit.table("worker_scores").unwrap().shape(), (20, 9));
}

#[test]
fn belief_propagation_is_exact_on_a_tree() {
    let data =
        Annotations::from_columns(&[0, 1, 2, 0, 2, 3], &[0, 0, 0, 1, 2, 2], &[1, 1, 0, 1, 1, 1])
            .unwrap();
    for (coins, expected) in [
        (1, [0.769231, 0.661538, 0.461538, 0.615385]),
        (2, [0.792453, 0.676672, 0.423671, 0.622642]),
    ] {
        let fit =
            fit_with("belief-propagation", Options::new().coins(coins).tolerance(1e-9), &data);
        let found: Vec<f64> = fit.items().map(|item| item.probabilities()[1]).collect();
        assert_abs_diff_eq!(found[..], expected, epsilon = 1e-6);
    }
}

#[test]
fn models_say_when_they_do_not_apply() {
    let (data, _) = simulated(Simulation::new().items(20));
    assert_refused(models::BeliefPropagation::new().fit(&data), &["two classes", "there are 3"]);
    assert_refused(models::MinimaxOrdinal::new().fit(&data), &["ordered classes", "`ordinal`"]);
    assert_refused(models::LatentTrait::new().fit(&data), &["ordered classes", "`ordinal`"]);
}

#[test]
#[ignore = "needs the public data"]
fn web_has_the_published_errors() {
    let (data, truth) = public_set("web");
    let data = ordered(&data);
    let vote = metrics::evaluate(&fit("majority", &data), &truth).unwrap();
    assert_abs_diff_eq!(
        [1.0 - vote.accuracy(), vote.l1().unwrap(), vote.l2().unwrap()][..],
        [0.2693, 0.4282, 0.9304],
        epsilon = 1e-4
    );
    for (model, published, objective) in
        [("minimax", 0.111, -21189.776), ("minimax-ordinal", 0.104, -19725.121)]
    {
        for options in [Options::new(), Options::new().optimizer(Optimizer::Em).tolerance(1e-9)] {
            let fit = fit_with(model, options, &data);
            assert!(1.0 - accuracy(&fit, &truth) <= published + 0.005 && fit.warnings().is_empty());
            assert_abs_diff_eq!(fit.objective().unwrap(), objective, epsilon = 0.005);
        }
    }
    assert!((0.78..=0.81).contains(&accuracy(&fit("latent-trait", &data), &truth)));
}

#[test]
#[ignore = "needs the public data"]
fn cross_validation_picks_a_quarter() {
    for name in ["bluebird", "rte", "dog"] {
        let fit = fit_with(
            "minimax",
            Options::new().penalty(Penalty::cross_validated()),
            &public_set(name).0,
        );
        assert_eq!(fit.table("penalty").unwrap()[(0, 0)], 0.25, "{name}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn minimax_recovers_on_music_genres() {
    let (data, truth) = public_set("MS");
    let minimax = fit("minimax", &data);
    println!("{:.4} {:?}", accuracy(&minimax, &truth), minimax.warnings());
    assert!(warns(&minimax, WarningKind::Collapsed));
    assert!(accuracy(&minimax, &truth) >= accuracy(&fit("majority", &data), &truth));
}

#[test]
#[ignore = "needs the public data"]
fn belief_propagation_has_the_reference_errors() {
    for (name, coins, error) in
        [("bluebird", 1, 0.2778), ("bluebird", 2, 0.1019), ("rte", 1, 0.0750), ("rte", 2, 0.0713)]
    {
        let (data, truth) = public_set(name);
        let fit = fit_with("belief-propagation", Options::new().coins(coins), &data);
        assert_abs_diff_eq!(1.0 - accuracy(&fit, &truth), error, epsilon = 1e-4);
    }
}
