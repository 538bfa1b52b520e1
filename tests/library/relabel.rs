use approx::assert_abs_diff_eq;
use crowdlabel::models::{DawidSkene, Init, Prior};
use crowdlabel::relabel::{self, Permutation};
use crowdlabel::simulate::{Crowd, Simulation};
use crowdlabel::{AnnotationModel, Annotations, Matrix, Parameters};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::*;

const THIRDS: [f64; 3] = [1.0 / 3.0; 3];

fn by_assignment(parameters: &Parameters) -> Permutation {
    relabel::assignment(parameters, None).unwrap().permutation().clone()
}

#[test]
fn algorithm2_gives_the_thesis_examples() {
    let matrices = [
        [[0.2, 0.3, 0.5], [0.38, 0.56, 0.06], [0.8, 0.1, 0.1]],
        [[0.1, 0.2, 0.7], [0.28, 0.66, 0.06], [0.75, 0.15, 0.1]],
        [[0.15, 0.25, 0.6], [0.2, 0.6, 0.2], [0.7, 0.2, 0.1]],
    ];
    assert_eq!(
        relabel::algorithm2(&Parameters::new(THIRDS, matrices).unwrap()).to_string(),
        "(3, 2, 1)"
    );
    let clash = [[0.8, 0.1, 0.1], [0.2, 0.3, 0.5], [0.48, 0.46, 0.06]];
    assert_eq!(
        relabel::algorithm2(&Parameters::new(THIRDS, [clash]).unwrap()).to_string(),
        "(1, 3, 2)"
    );
}

#[test]
fn a_three_cycle_is_not_confused_with_its_inverse() {
    let worker = [
        [0.09377598, 0.08709459, 0.81912943],
        [0.6434031, 0.15136465, 0.20523226],
        [0.16929417, 0.60498277, 0.22572306],
    ];
    let switched = Parameters::new([0.5903699, 0.11257069, 0.29705941], [worker]).unwrap();
    for permutation in [relabel::algorithm2(&switched), by_assignment(&switched)] {
        assert_eq!(permutation.to_string(), "(3, 1, 2)");
        assert_eq!(
            permutation.apply(&switched).unwrap().prevalence(),
            [0.11257069, 0.29705941, 0.5903699]
        );
    }
}

#[test]
fn divergences_match_hand_arithmetic() {
    let (p, q) = ([1.0 / 6.0, 2.0 / 3.0, 1.0 / 6.0], [0.36, 0.48, 0.16]);
    assert_abs_diff_eq!(relabel::kl_divergence(&p, &q).unwrap(), 0.09745, epsilon = 1e-5);
    assert_abs_diff_eq!(relabel::kl_divergence(&q, &p).unwrap(), 0.11303, epsilon = 1e-5);
    let (sure, even) = ([[1.0, 0.0], [0.5, 0.5]], [[0.5, 0.5], [0.0, 1.0]]);
    assert_eq!(
        relabel::kl_by_rows(&sure.into(), &even.into()).unwrap(),
        [2_f64.ln(), f64::INFINITY]
    );
    // Column 1 is infinite and skipped; column 2 compares (0, 1) with (1/3, 2/3).
    let [truth, fitted] = [sure, even].map(|matrix| Parameters::new([0.5, 0.5], [matrix]).unwrap());
    assert_abs_diff_eq!(
        relabel::kl_column_summary(&truth, &fitted).unwrap(),
        1.5_f64.ln(),
        epsilon = 1e-12
    );
}

#[test]
fn a_close_call_gives_a_warning_and_a_small_margin() {
    let matching = |right: f64| {
        relabel::assignment(
            &Parameters::new([0.5, 0.5], [[[right, 1.0 - right], [0.5, 0.5]]]).unwrap(),
            None,
        )
        .unwrap()
    };
    assert!(matching(0.52).warning().is_some() && matching(0.9).warning().is_none());
    assert_abs_diff_eq!(matching(0.52).margin(), 0.02, epsilon = 1e-12);
}

#[test]
fn workloads_outweigh_a_crowd_of_idle_workers() {
    let (right, wrong) = ([[0.9, 0.1], [0.1, 0.9]], [[0.1, 0.9], [0.9, 0.1]]);
    let parameters = Parameters::new([0.5, 0.5], [right, wrong, wrong]).unwrap();
    assert!(!by_assignment(&parameters).is_identity());
    assert!(
        relabel::assignment(&parameters, Some(&[100.0, 1.0, 1.0]))
            .unwrap()
            .permutation()
            .is_identity()
    );
}

#[test]
fn bad_parameters_name_their_place() {
    let good = Matrix::from([[0.9, 0.1], [0.2, 0.8]]);
    let with = |second: Matrix<'static>| Parameters::new([0.5, 0.5], [good.clone(), second]);
    assert_refused(with([[0.9, 0.1], [0.2, 0.7]].into()), &["matrix 2, row 2", "sum to 0.9"]);
    assert_refused(with([THIRDS, THIRDS].into()), &["matrix 2 is 2 × 3"]);
    let (two, one) =
        (with(good.clone()).unwrap(), Parameters::new([0.5, 0.5], [good.clone()]).unwrap());
    assert_refused(relabel::align(&two, &one), &["shapes differ"]);
    assert_refused(Permutation::new([0, 0]), &["index 1"]);
}

fn permutations(n: usize) -> impl Strategy<Value = Permutation> {
    Just((0..n).collect::<Vec<_>>())
        .prop_shuffle()
        .prop_map(|targets| Permutation::new(targets).unwrap())
}

/// Rectangular parameters from few distinct weights, so that ties are common.
fn parameters(n: usize, diagonal: f64) -> impl Strategy<Value = Parameters> {
    let normalized = |weights: Vec<f64>| {
        weights.iter().map(|w| w / weights.iter().sum::<f64>()).collect::<Vec<_>>()
    };
    let weights = move |len| vec((1..4).prop_map(f64::from), len);
    (weights(n), vec(vec(weights(n + 1), n), 1..4)).prop_map(move |(prevalence, matrices)| {
        let matrices = matrices.into_iter().map(|rows| {
            let rows = rows.into_iter().enumerate().flat_map(|(class, mut row)| {
                row[class] += diagonal;
                normalized(row)
            });
            Matrix::new(n, n + 1, rows.collect::<Vec<_>>()).unwrap()
        });
        Parameters::new(normalized(prevalence), matrices).unwrap()
    })
}

fn log_likelihood(parameters: &Parameters, crowd: &Crowd) -> f64 {
    let matrices: Vec<_> = parameters.confusion().collect();
    let item = |item: crowdlabel::simulate::DrawnItem| {
        let joint = |(class, share): (usize, &f64)| {
            share
                * item
                    .labels()
                    .iter()
                    .map(|&(worker, label)| matrices[worker % matrices.len()][(class, label)])
                    .product::<f64>()
        };
        parameters.prevalence().iter().enumerate().map(joint).sum::<f64>().ln()
    };
    crowd.items().map(item).sum()
}

fn agreement(parameters: &Parameters, targets: &[usize]) -> f64 {
    let matrix = |m: Matrix<'_>| targets.iter().enumerate().map(|(c, &t)| m[(c, t)]).sum::<f64>();
    parameters.confusion().map(matrix).sum()
}

/// Workers who are barely better than chance and favour some labels heavily, under a prevalence that
/// may span ten orders of magnitude. Each label is likelier under its own class than under any other.
fn barely_sound(n: usize) -> impl Strategy<Value = (Parameters, Vec<f64>)> {
    let shares = move |least: f64| {
        vec(least..0.0, n).prop_map(|logs| {
            let total: f64 = logs.iter().map(|log| log.exp()).sum();
            logs.iter().map(|log| log.exp() / total).collect::<Vec<_>>()
        })
    };
    // Row c moves some of each other label's share to label c.
    let worker = (shares(-5.0), vec(0.001..0.9, n * n)).prop_map(move |(habit, moved)| {
        let mut cells: Vec<f64> =
            (0..n * n).map(|cell| habit[cell % n] * (1.0 - moved[cell])).collect();
        for (class, row) in cells.chunks_mut(n).enumerate() {
            row[class] += 1.0 - row.iter().sum::<f64>();
        }
        Matrix::new(n, n, cells).unwrap()
    });
    (shares(-23.0), vec((worker, 1.0..1e4), 1..6)).prop_map(|(prevalence, workers)| {
        let (matrices, loads): (Vec<_>, _) = workers.into_iter().unzip();
        (Parameters::new(prevalence, matrices).unwrap(), loads)
    })
}

pub fn all_orders(n: usize) -> Vec<Vec<usize>> {
    (0..n).fold(vec![vec![]], |orders, next| {
        let insertions = |order: Vec<usize>| {
            (0..=next).map(move |at| [&order[..at], &[next], &order[at..]].concat())
        };
        orders.into_iter().flat_map(insertions).collect()
    })
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn repairs_undo_any_permutation_and_keep_the_likelihood(
        (original, shuffle) in (2..=12_usize).prop_flat_map(|n| (parameters(n, 3.0), permutations(n))),
    ) {
        let switched = shuffle.apply(&original).unwrap();
        let aligned = relabel::align(&switched, &original).unwrap().permutation().clone();
        let crowd = Simulation::new().parameters(original.clone()).items(20).crowd().unwrap();
        for repair in [relabel::algorithm2(&switched), by_assignment(&switched), aligned] {
            prop_assert_eq!(&repair, &shuffle.inverse());
            prop_assert!(shuffle.then(&repair).unwrap().is_identity());
            let repaired = repair.apply(&switched).unwrap();
            prop_assert_eq!(&repaired, &original);
            prop_assert!((log_likelihood(&repaired, &crowd) - log_likelihood(&switched, &crowd)).abs() < 1e-9);
        }
    }

    #[test]
    fn workers_who_beat_chance_decide_whatever_the_prevalence(
        ((right, loads), shuffle) in (2..=8_usize).prop_flat_map(|n| (barely_sound(n), permutations(n))),
    ) {
        for loads in [None, Some(&loads[..])] {
            prop_assert!(relabel::assignment(&right, loads).unwrap().permutation().is_identity());
            let repair = relabel::assignment(&shuffle.apply(&right).unwrap(), loads).unwrap();
            prop_assert_eq!(repair.permutation(), &shuffle.inverse());
        }
    }

    #[test]
    fn any_fit_gives_a_permutation_and_assignment_is_idempotent(fit in (2..=12_usize).prop_flat_map(|n| parameters(n, 0.0))) {
        let repair = by_assignment(&fit);
        for permutation in [&relabel::algorithm2(&fit), &repair] {
            prop_assert!(Permutation::new(permutation.as_slice()).is_ok());
        }
        prop_assert!(by_assignment(&repair.apply(&fit).unwrap()).is_identity());
    }

    #[test]
    fn assignment_and_its_margin_equal_brute_force(fit in (2..=6_usize).prop_flat_map(|n| parameters(n, 0.0))) {
        let n = fit.prevalence().len();
        let mut scores: Vec<f64> = all_orders(n).iter().map(|order| agreement(&fit, order)).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let matching = relabel::assignment(&fit, None).unwrap();
        prop_assert!((agreement(&fit, matching.permutation().as_slice()) - scores[0]).abs() < 1e-12);
        let all_class_labels: f64 = (0..n).map(|label| agreement(&fit, &vec![label; n])).sum();
        prop_assert!((matching.margin() - (scores[0] - scores[1]) / all_class_labels).abs() < 1e-12);
    }
}

#[test]
fn groups_that_share_no_item_are_each_repaired() {
    let (mut triples, mut classes) = (Vec::new(), Vec::new());
    for group in 0..2 {
        let crowd = Simulation::new().items(300).workers(8).classes(3).accuracy(0.8).seed(group);
        for (index, item) in crowd.crowd().unwrap().items().enumerate() {
            let name = format!("{group}-{index}");
            let triple = |(worker, label): &(usize, usize)| {
                (name.clone(), format!("{group}-{worker}"), label.to_string())
            };
            triples.extend(item.labels().iter().map(triple));
            classes.push(item.class().to_string());
        }
    }
    let data = Annotations::from_triples(triples).unwrap();
    for (seed, prior) in (0..8).zip([Prior::default(), Prior::flat()].iter().cycle()) {
        let model = DawidSkene::new().init(Init::random()).prior(prior.clone()).seed(seed);
        let fit = model.fit(&data).unwrap();
        let n_right = fit.items().zip(&classes).filter(|(item, class)| item.class() == *class);
        // One switched pair of classes in one group would cost a third of the items.
        assert!(n_right.count() > 510, "seed {seed}");
    }
}
