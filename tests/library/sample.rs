use approx::assert_abs_diff_eq;
use crowdlabel::models::{Init, Prior};
use crowdlabel::sample::Sampler;
use crowdlabel::simulate::Simulation;
use crowdlabel::*;
use rand::SeedableRng;
use rand_distr::{Distribution, Gamma};

use crate::support::*;

#[test]
fn with_all_gold_the_posterior_is_the_conjugate_one() {
    let rows: Vec<_> =
        (0..8).map(|n| (format!("i{n}"), "w", if n < 6 { "x" } else { "y" })).collect();
    let gold = Truth::from_pairs(rows.iter().map(|(item, ..)| (item, "x")));
    let data = Annotations::from_triples(rows).unwrap().with_gold(&gold).unwrap();
    let posterior = Sampler::new().prior(Prior::flat()).draws(5000).sample(&data).unwrap();
    // Beta(7, 3) has mean 0.7 and variance 21 / 1100.
    let right = posterior.confusion().next().unwrap()[0];
    assert_abs_diff_eq!(
        [right.mean(), right.deviation()][..],
        [0.7, (21.0_f64 / 1100.0).sqrt()],
        epsilon = 0.004
    );
    assert_abs_diff_eq!(posterior.prevalence()[0].mean(), 0.9, epsilon = 0.004);
}

#[test]
fn alignment_brings_switched_chains_together() {
    let (data, truth) = simulated(Simulation::new().items(400).workers(6));
    let sampler = Sampler::new().prior(Prior::flat()).init(Init::random()).chains(6).draws(300);
    assert_eq!(
        sampler.clone().align(false).sample(&data).unwrap().warnings()[0].kind(),
        WarningKind::NotConverged
    );
    let posterior = sampler.sample(&data).unwrap();
    assert!(
        posterior.warnings().is_empty() && accuracy(&posterior.to_fit().unwrap(), &truth) > 0.9
    );
}

#[test]
fn every_family_centres_on_its_optimum_on_any_number_of_threads() {
    let (data, _) = simulated(Simulation::new().items(3000).workers(5).unsure(0.1));
    for model in LIKELIHOOD_MODELS {
        let [one, three] = [1, 3].map(|threads| {
            on_threads(threads, || {
                Sampler::new()
                    .model(model.parse().unwrap())
                    .warmup(50)
                    .draws(100)
                    .sample(&data)
                    .unwrap()
            })
        });
        assert_eq!(one.draws(), three.draws());
        assert_abs_diff_eq!(
            one.to_fit().unwrap().prevalence().unwrap(),
            fit(model, &data).prevalence().unwrap(),
            epsilon = 0.005
        );
    }
}

#[test]
fn ninety_percent_intervals_cover_ninety_percent() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut dirichlet = |concentrations: [f64; 3]| {
        let draws = concentrations.map(|a| Gamma::new(a, 1.0).unwrap().sample(&mut rng));
        draws.map(|draw| draw / draws.iter().sum::<f64>())
    };
    let rows = [[9.0, 1.0, 1.0], [1.0, 9.0, 1.0], [1.0, 1.0, 9.0]];
    let mut covered = Vec::new();
    for seed in 0..500 {
        let truth =
            Parameters::new(dirichlet([1.0; 3]), [(); 5].map(|()| rows.map(&mut dirichlet)))
                .unwrap();
        let (data, _) = simulated(
            Simulation::new().parameters(truth.clone()).items(100).labels_per_item(4).seed(seed),
        );
        let sampler = Sampler::new()
            .prior(Prior::diagonal(0.0, 8.0))
            .chains(2)
            .warmup(100)
            .draws(300)
            .seed(seed);
        let posterior = sampler.sample(&data).unwrap();
        let estimates = posterior.prevalence().iter().chain(posterior.confusion().flatten());
        let values =
            truth.prevalence().iter().copied().chain(truth.confusion().flat_map(Matrix::into_vec));
        covered.extend(
            estimates
                .zip(values)
                .map(|(e, x)| f64::from(e.interval().0 <= x && x <= e.interval().1)),
        );
    }
    let coverage = mean(covered);
    println!("coverage {coverage:.4}");
    assert!((0.87..=0.93).contains(&coverage));
}

#[test]
fn invalid_settings_are_refused() {
    let data = case("integer-labels");
    assert_refused(
        "majority".parse::<crowdlabel::sample::Model>(),
        &["cannot be sampled", "pooled"],
    );
    assert_refused(Sampler::new().chains(0).sample(&data), &["`chains`"]);
    assert_refused(Sampler::new().level(f64::NAN).sample(&data), &["`level`"]);
    assert_refused(Sampler::new().draws(usize::MAX).sample(&data), &["memory", "`draws`"]);
}
