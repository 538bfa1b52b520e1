//! The Dawid-Skene family on public data, against published and independently computed values.

use approx::assert_abs_diff_eq;
use crowdlabel::io::Reader;
use crowdlabel::models::{Init, Optimizer, Options, Prior};
use crowdlabel::sample::Sampler;
use crowdlabel::*;

use crate::support::*;

const OPTIMIZERS: [Optimizer; 2] = [Optimizer::Em, Optimizer::Lbfgs];

fn exact(optimizer: Optimizer) -> Options {
    flat().optimizer(optimizer).tolerance(0.0).max_iterations(20_000)
}

#[test]
#[ignore = "needs the public data"]
fn all_four_models_reach_the_reference_values() {
    let expected = [
        (-8371.357523, [0.1144776, 0.2965074, 0.5890149], [0.6829296, 0.5943675, 0.8017993]),
        (-8309.331641, [0.1125469, 0.2970831, 0.5903700], [0.6434117, 0.6049599, 0.8191305]),
        (-8355.890384, [0.1163869, 0.2906774, 0.5929357], [0.6299239, 0.6093727, 0.8200070]),
        (-8532.036165, [0.1198815, 0.2583148, 0.6218037], [0.7362016; 3]),
    ];
    let data = multinomial();
    for (model, (log_likelihood, prevalence, diagonal)) in
        LIKELIHOOD_MODELS.into_iter().zip(expected)
    {
        for optimizer in OPTIMIZERS {
            let fit = fit_with(model, exact(optimizer), &data);
            let matrix = fit.confusion(data.workers().id("6").unwrap()).unwrap();
            assert!(fit.is_converged());
            assert_abs_diff_eq!(fit.log_likelihood().unwrap(), log_likelihood, epsilon = 1e-6);
            assert_abs_diff_eq!(fit.prevalence().unwrap(), &prevalence[..], epsilon = 1e-6);
            assert_abs_diff_eq!([0, 1, 2].map(|c| matrix[(c, c)])[..], diagonal, epsilon = 1e-6);
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn caries_reaches_the_reference_values() {
    let mut builder = AnnotationsBuilder::default();
    for (number, line) in
        std::fs::read_to_string(public("caries/patterns.csv")).unwrap().lines().enumerate().skip(1)
    {
        let (labels, n) = line.rsplit_once(',').unwrap();
        for copy in 0..n.parse().unwrap() {
            for (worker, label) in labels.split(',').enumerate() {
                builder.push(&format!("{number}/{copy}"), &worker.to_string(), label).unwrap();
            }
        }
    }
    let data = builder.build().unwrap();
    for optimizer in OPTIMIZERS {
        let fit = fit_with("dawid-skene", exact(optimizer), &data);
        assert_abs_diff_eq!(fit.log_likelihood().unwrap(), -7410.941976, epsilon = 1e-6);
        assert_abs_diff_eq!(fit.prevalence().unwrap(), &[0.800341, 0.199659][..], epsilon = 1e-6);
    }
}

#[test]
#[ignore = "needs the public data"]
fn anesthesia_reaches_the_reference_values() {
    let data = Reader::new().read(public("anesthesia/label.csv")).unwrap();
    let [em, lbfgs] = OPTIMIZERS.map(|optimizer| fit_with("dawid-skene", exact(optimizer), &data));
    assert_abs_diff_eq!(em.log_likelihood().unwrap(), -190.730997, epsilon = 1e-6);
    assert_abs_diff_eq!(
        em.prevalence().unwrap(),
        &[0.399969, 0.421576, 0.111788, 0.066667][..],
        epsilon = 1e-6
    );
    assert!(lbfgs.log_likelihood().unwrap() >= -190.730998, "{:?}", lbfgs.log_likelihood());
}

#[test]
#[ignore = "needs the public data"]
fn an_external_label_gets_its_share() {
    let mut rows = triples(&multinomial());
    let mut rng = <rand_chacha::ChaCha8Rng as rand::SeedableRng>::seed_from_u64(1);
    rand::seq::index::sample(&mut rng, rows.len(), 150)
        .into_iter()
        .for_each(|row| rows[row].2 = "?".into());
    let data = AnnotationsBuilder::new(Scheme::new().external(["?"])).triples(rows).unwrap();
    for model in LIKELIHOOD_MODELS {
        let fit = fit_with(model, flat(), &data);
        let shares = fit.items().flat_map(|item| {
            let matrices = data
                .labels_on(item.id())
                .map(|(worker, _)| fit.confusion(worker.unwrap()).unwrap());
            matrices.map(move |matrix| {
                assert_eq!(matrix.shape(), (3, 4));
                matrix.rows().zip(item.probabilities()).map(|(row, p)| p * row[3]).sum()
            })
        });
        assert_abs_diff_eq!(mean(shares), 0.015, epsilon = 1e-4);
    }
}

#[test]
#[ignore = "needs the public data"]
fn defaults_converge_and_are_accurate_on_ten_crowds() {
    let accuracy = mean(TEN_SETS.map(|name| {
        let (data, truth) = public_set(name);
        let fit = fit("dawid-skene", &data);
        assert!(fit.is_converged(), "{name}");
        accuracy(&fit, &truth)
    }));
    println!("mean accuracy {accuracy:.4}");
    assert!(accuracy >= 0.825);
}

#[test]
#[ignore = "needs the public data"]
fn lbfgs_needs_at_most_twice_the_passes_of_em() {
    let sets = TEN_SETS.map(|name| public_set(name).0);
    let [em, lbfgs] = OPTIMIZERS.map(|optimizer| {
        let passes = |data: &Annotations| {
            let run = |limit| {
                fit_with(
                    "dawid-skene",
                    Options::new().optimizer(optimizer).max_iterations(limit),
                    data,
                )
            };
            let end = run(2000);
            let target = end.objective().unwrap() * (1.0 + 1e-6);
            let limits: Vec<usize> = (1..=end.n_iterations()).collect();
            run(1 + limits.partition_point(|&limit| run(limit).objective().unwrap() < target))
                .n_passes()
        };
        sets.iter().map(passes).sum::<usize>()
    });
    println!("passes: EM {em}, L-BFGS {lbfgs}");
    assert!(lbfgs <= 2 * em);
}

#[test]
#[ignore = "needs the public data"]
fn assignment_nearly_matches_the_best_permutation_on_web() {
    let (data, truth) = public_set("web");
    let (mut repaired, mut best) = (Vec::new(), Vec::new());
    for seed in 0..8 {
        let fit = fit_with("dawid-skene", flat().init(Init::random()).seed(seed), &data);
        let scores = metrics::evaluate(&fit, &truth).unwrap();
        let hits = |order: Vec<usize>| {
            order.iter().enumerate().map(|(class, &other)| scores.count(class, other)).sum::<f64>()
        };
        repaired.push(scores.accuracy());
        best.push(
            crate::relabel::all_orders(5).into_iter().map(hits).fold(0.0, f64::max)
                / scores.n_items() as f64,
        );
    }
    let (repaired, best) = (mean(repaired), mean(best));
    println!("assignment {repaired:.4}, best permutation {best:.4}");
    assert!(repaired >= best - 0.01);
}

#[test]
#[ignore = "needs the public data"]
fn the_sampler_agrees_with_stan() {
    let posterior = Sampler::new().prior(Prior::flat()).sample(&multinomial()).unwrap();
    let stan = [(0.1134, 0.0107), (0.2966, 0.0150), (0.5900, 0.0156)];
    assert_eq!(posterior.prevalence().len(), stan.len());
    for (estimate, (mean, deviation)) in posterior.prevalence().iter().zip(stan) {
        // Three standard errors of Stan's 400 draws.
        println!("{estimate:?}");
        assert_abs_diff_eq!(estimate.mean(), mean, epsilon = 3.0 * deviation / 20.0);
        assert_abs_diff_eq!(
            estimate.deviation(),
            deviation,
            epsilon = 3.0 * deviation / 800_f64.sqrt()
        );
    }
}

#[test]
#[ignore = "needs the public data"]
fn with_a_flat_prior_lbfgs_converges_as_high_as_em_on_sparse_crowds() {
    for name in ["web", "adult"] {
        let (data, _) = public_set(name);
        let [lbfgs, em] = [Optimizer::Lbfgs, Optimizer::Em]
            .map(|optimizer| fit_with("dawid-skene", flat().optimizer(optimizer), &data));
        assert!(lbfgs.is_converged(), "{name}");
        // They may end on neighbouring peaks, of which there are many.
        let [lbfgs, em] = [lbfgs, em].map(|fit| fit.log_likelihood().unwrap());
        assert!(lbfgs > 1.001 * em, "{name}: {lbfgs} and {em}");
    }
}
