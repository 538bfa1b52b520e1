use approx::{assert_abs_diff_eq, assert_relative_eq};
use crowdlabel::Fit;
use crowdlabel::plan::{ErrorBounds, Forecast};
use crowdlabel::simulate::Simulation;

use crate::support::*;

fn accuracies(fit: &Fit, labels_per_item: &[usize]) -> crowdlabel::Result<Vec<f64>> {
    Ok(Forecast::new(fit, 0)?.at(labels_per_item)?.iter().map(|it| it.accuracy()).collect())
}

#[test]
fn bounds_have_their_worked_values() {
    let mixed = [0.9, 0.8, 0.7, 0.6, 0.55];
    for (accuracies, expected) in [
        (mixed, [0.242, 0.71, 0.376061, 0.121, 3.872]),
        ([0.99; 5], [0.9604, 0.99, 4.503217, 0.562902, 18.01287]),
    ] {
        let bounds = ErrorBounds::new(&accuracies).unwrap();
        let found = [
            bounds.wisdom(),
            bounds.mean_accuracy(),
            bounds.divergence(),
            bounds.exponents().0,
            bounds.exponents().1,
        ];
        assert_abs_diff_eq!(found[..], expected, epsilon = 1e-6);
    }
    let twenty = ErrorBounds::new(&mixed.repeat(4)).unwrap();
    assert_relative_eq!(
        [twenty.upper(), twenty.lower()][..],
        [0.088922, 2.3347e-34],
        epsilon = 0.0,
        max_relative = 1e-4
    );
}

#[test]
fn bounds_handle_extreme_crowds() {
    assert_eq!(ErrorBounds::new(&[1.0]).unwrap().upper(), 0.0);
    assert!(ErrorBounds::new(&[0.4, 0.5]).unwrap().warning().is_some());
    assert_refused(ErrorBounds::new(&[0.9, f64::NAN]), &["accuracy 2"]);
}

#[test]
fn the_bounds_of_a_fit_count_the_workers_on_one_item() {
    let crowd = Simulation::new().classes(2).workers(200).accuracy(0.8).labels_per_item(3);
    let (data, truth) = simulated(crowd.items(4000));
    for model in ["auto", "class-conditional"] {
        let fit = fit(model, &data);
        let (bounds, error) =
            (ErrorBounds::of(&fit).unwrap().unwrap(), 1.0 - accuracy(&fit, &truth));
        assert!(bounds.lower() < error && error < bounds.upper(), "{error} {bounds:?}");
    }
}

#[test]
fn equal_workers_are_forecast_as_a_binomial_vote() {
    let data = case("integer-labels");
    let known = Fit::builder("given", &data, vec![0.5; 12])
        .prevalence(vec![0.5; 2])
        .confusion(vec![0.7, 0.3, 0.3, 0.7]);
    let forecast = accuracies(&known.build().unwrap(), &[0, 1, 3, 5]).unwrap();
    assert_abs_diff_eq!(forecast[..], [0.5, 0.7, 0.784, 0.83692], epsilon = 0.003);
    assert_refused(accuracies(&fit("majority", &data), &[1]), &["confusion matrices"]);
}

#[test]
fn a_pilot_without_overlap_supports_no_forecast() {
    let data = crowdlabel::Annotations::from_triples([("1", "a", "x"), ("2", "b", "y")]).unwrap();
    for model in ["auto", "dawid-skene"] {
        assert_refused(accuracies(&fit(model, &data), &[3]), &["two workers"]);
    }
}

#[test]
fn the_range_holds_for_an_independent_crowd() {
    let crowd = |n: usize| {
        simulated(
            Simulation::new()
                .parameters(one_coin_workers(20, 3, 0.5))
                .items(3000)
                .labels_per_item(n),
        )
    };
    // Three labels an item could not show that the workers are independent.
    let pilot = fit("auto", &crowd(5).0);
    let outlooks = Forecast::new(&pilot, 0).unwrap().at(&[1, 3, 9]).unwrap();
    for outlook in outlooks {
        let (data, truth) = crowd(outlook.labels_per_item() as usize);
        let (real, (lower, upper)) = (accuracy(&fit("auto", &data), &truth), outlook.range());
        assert!(lower < real && real < upper, "{real} {outlook:?}");
    }
}

#[test]
fn a_target_and_a_budget_are_two_ends_of_one_curve() {
    let pilot = fit("auto", &simulated(Simulation::new().items(200).labels_per_item(3)).0);
    let forecast = Forecast::new(&pilot, 0).unwrap().for_items(1000).unwrap();
    let [five, six] = forecast.at(&[5, 6]).unwrap()[..] else { panic!() };
    assert_eq!(five.n_more_labels(), 4400);
    assert_eq!(
        forecast.for_target(five.accuracy() - 1e-4).unwrap().unwrap().expected().labels_per_item(),
        5.0
    );
    let halfway = five.accuracy().midpoint(six.accuracy());
    assert_abs_diff_eq!(forecast.for_budget(4900).unwrap().accuracy(), halfway, epsilon = 1e-12);
    assert_refused(forecast.for_items(10), &["total_items", "200"]);
}

#[test]
fn a_fit_without_matrices_has_a_forecast() {
    let pilot = fit("auto", &simulated(Simulation::new().classes(150).items(500)).0);
    assert!(pilot.parameters().is_none());
    let accuracy = accuracies(&pilot, &[1, 3, 9]).unwrap();
    assert!(accuracy.is_sorted() && accuracy[0] > 0.3);
}
