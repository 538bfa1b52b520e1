use approx::assert_abs_diff_eq;
use crowdlabel::Parameters;
use crowdlabel::simulate::Simulation;

use crate::support::*;

#[test]
fn labels_follow_the_parameters() {
    let parameters = Parameters::new([0.25, 0.75], [[[0.7, 0.2, 0.1], [0.0, 0.6, 0.4]]]).unwrap();
    let crowd = Simulation::new().parameters(parameters).items(40_000).crowd().unwrap();
    let mut joint = [0.0; 6];
    for item in crowd.items() {
        item.labels()
            .iter()
            .for_each(|&(_, label)| joint[item.class() * 3 + label] += 1.0 / 200_000.0);
    }
    assert_abs_diff_eq!(joint[..], [0.175, 0.05, 0.025, 0.0, 0.45, 0.3], epsilon = 0.006);
    assert_eq!(joint[3], 0.0);
}

#[test]
fn workloads_follow_the_skew_and_nobody_labels_twice() {
    let crowd =
        Simulation::new().workers(3).labels_per_item(1).skew(1.0).items(22_000).crowd().unwrap();
    let load = |worker| crowd.items().filter(|item| item.labels()[0].0 == worker).count() as f64;
    assert_abs_diff_eq!([0, 1, 2].map(load)[..], [12_000.0, 6000.0, 4000.0], epsilon = 250.0);
    assert_eq!(
        simulated(Simulation::new().workers(30).labels_per_item(30).skew(4.0)).0.n_repeats(),
        0
    );
}

#[test]
fn spammers_ignore_the_class() {
    let crowd = Simulation::new().workers(10).classes(2).spammers(0.3).crowd().unwrap();
    let matrices = crowd.parameters().confusion().enumerate();
    let uniform: Vec<usize> =
        matrices.filter(|(_, m)| m.as_slice() == [0.5; 4]).map(|(worker, _)| worker).collect();
    assert!(uniform.len() == 3 && uniform == crowd.spammers());
}

#[test]
fn the_seed_decides_the_crowd() {
    let [a, b, c] =
        [1, 1, 2].map(|seed| triples(&simulated(Simulation::new().items(50).seed(seed)).0));
    assert!(a == b && a != c);
}

#[test]
fn impossible_settings_are_refused() {
    assert_refused(
        Simulation::new().workers(3).labels_per_item(4).crowd(),
        &["`labels_per_item`", "`workers`"],
    );
    assert_refused(Simulation::new().accuracy(f64::NAN).crowd(), &["`accuracy`"]);
    assert_refused(Simulation::new().items(0).crowd(), &["`items`"]);
    assert_refused(Simulation::new().workers(usize::MAX).crowd(), &["memory"]);
}

#[test]
fn a_simulated_fit_keeps_its_names() {
    let (data, _) = simulated(Simulation::new().workers(6).items(500));
    // Both orders are reversed, so that a match by position or by `w1`, `w2` … would be wrong.
    let renamed = triples(&data).into_iter().map(|(item, worker, label)| {
        let number = |text: &str| text.trim_start_matches('w').parse::<usize>().unwrap();
        (item, format!("w{}", 7 - number(&worker)), ["cow", "bee", "ant"][number(&label)])
    });
    let given = fit("dawid-skene", &crowdlabel::Annotations::from_triples(renamed).unwrap())
        .parameters()
        .unwrap();
    let (again, _) = simulated(Simulation::new().parameters(given.clone()).items(20_000));
    assert_eq!(Vec::from_iter(again.classes().iter()), ["ant", "bee", "cow"]);
    let refitted = fit("dawid-skene", &again).parameters().unwrap();
    assert!(crowdlabel::relabel::kl_column_summary(&given, &refitted).unwrap() < 0.002);
}
