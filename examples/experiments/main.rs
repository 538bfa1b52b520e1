//! The four label-switching experiments of Padrós Zamora (2021), beside the published figures.
//!
//! ```text
//! cargo run --release --example experiments -- [--quick] [multinomial.json]
//! ```
//!
//! The plots go to `target/experiments`.

mod crowds;
#[path = "../support/plot.rs"]
mod plot;

use std::error::Error;
use std::fs;
use std::path::Path;

use crowdlabel::models::{DawidSkene, Hierarchical, Init, Optimizer, Prior};
use crowdlabel::simulate::Simulation;
use crowdlabel::{AnnotationModel, Annotations, Parameters, Result, relabel};
use crowds::{EXPERIMENTS, Experiment};
use rayon::prelude::*;

/// A run has failed if the KL of its prevalence is above this.
const FAILURE: f64 = 0.05;
/// The thesis fitted with Stan, whose relative-gradient rule stops near this relative gain.
const STAN_TOLERANCE: f64 = 1e-9;
const CROWD_DRAWS: u64 = 100;

/// For each number of labels an item, each run's KL of prevalence and of confusion.
struct Runs(Vec<(usize, Vec<[f64; 2]>)>);

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, files): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|arg| arg == "--quick");
    let thinning = if flags.is_empty() { 1 } else { 25 };
    let reference = crowds::reference(files.first().map(Path::new))?;
    if files.is_empty() {
        println!(
            "Without multinomial.json, all 20 reference workers have its published pooled matrix."
        );
    }
    fs::create_dir_all("target/experiments")?;

    for experiment in &EXPERIMENTS {
        let [before, after] = replicate(experiment, &reference, experiment.repeats / thinning)?;
        let [flat, ordered, informed, default, hierarchical] =
            improve(experiment, &reference, CROWD_DRAWS / thinning)?;
        let [tau, pi, tau_after, pi_after, failed] = experiment.published;
        println!("\n{:<42}{:>10}{:>10}{:>9}", experiment.name, "KL τ", "KL π", "failed");
        print_row("published, before repair", [tau, pi], None);
        print_row("ours, before repair", before.medians(|_| true), None);
        print_row("published, after Algorithm 2", [tau_after, pi_after], Some(failed));
        print_row("ours, after Algorithm 2", after.medians(|_| true), Some(after.failed()));
        print_row("  the runs that did not fail", after.medians(|kl| kl[0] <= FAILURE), None);
        for (name, runs) in [
            ("vote start and assignment", &flat),
            ("  in the order closest to the truth", &ordered),
            ("  started at the truth", &informed),
            ("  with the default prior", &default),
            ("hierarchical", &hierarchical),
        ] {
            print_row(name, runs.medians(|_| true), Some(runs.failed()));
        }

        let panel = |measure: usize| plot::Panel {
            title: format!(
                "KL of {}, {} crowd",
                ["prevalence", "confusion"][measure],
                experiment.name
            ),
            x_label: "labels an item",
            is_logarithmic: true,
            series: vec![
                before.series("no repair", measure),
                after.series("Algorithm 2", measure),
                hierarchical.series("hierarchical", measure),
            ],
        };
        fs::write(
            format!("target/experiments/{}.svg", experiment.name),
            plot::svg(&[panel(0), panel(1)])?,
        )?;
    }
    Ok(())
}

fn print_row(name: &str, [tau, pi]: [f64; 2], failed: Option<f64>) {
    let failed = failed.map(|share| format!("{:.1}%", 100.0 * share)).unwrap_or_default();
    println!("  {name:<40}{tau:>10.6}{pi:>10.6}{failed:>9}");
}

/// The thesis's protocol, on one draw of the crowd: before and after Algorithm 2.
fn replicate(experiment: &Experiment, reference: &Parameters, repeats: u64) -> Result<[Runs; 2]> {
    let truth = experiment.crowd(reference, 0)?;
    let model = DawidSkene::new()
        .prior(Prior::flat())
        .optimizer(Optimizer::Lbfgs)
        .init((experiment.start)())
        .tolerance(STAN_TOLERANCE)
        .relabel(None);
    measure(
        experiment,
        repeats,
        |_| Ok(truth.clone()),
        |data, _, seed| {
            let fitted = parameters(&model.clone().seed(seed), data)?;
            Ok([fitted.clone(), relabel::algorithm2(&fitted).apply(&fitted)?])
        },
    )
}

/// Our default start and repair with flat priors, on many draws of the crowd. Then the same fit in the
/// order closest to the truth, a fit that starts at the truth, the default prior, and `hierarchical`.
fn improve(experiment: &Experiment, reference: &Parameters, draws: u64) -> Result<[Runs; 5]> {
    let model = DawidSkene::new().prior(Prior::flat());
    measure(
        experiment,
        draws,
        |draw| experiment.crowd(reference, draw),
        |data, truth, _| {
            let flat = parameters(&model, data)?;
            let ordered = relabel::align(&flat, truth)?.permutation().apply(&flat)?;
            Ok([
                flat,
                ordered,
                parameters(&model.clone().init(Init::parameters(truth.clone())), data)?,
                parameters(&DawidSkene::new(), data)?,
                parameters(&Hierarchical::new(), data)?,
            ])
        },
    )
}

fn parameters(model: &dyn AnnotationModel, data: &Annotations) -> Result<Parameters> {
    Ok(model.fit(data)?.parameters().expect("these models have parameters"))
}

fn measure<const N: usize>(
    experiment: &Experiment,
    repeats: u64,
    crowd: impl Fn(u64) -> Result<Parameters> + Sync,
    fit: impl Fn(&Annotations, &Parameters, u64) -> Result<[Parameters; N]> + Sync,
) -> Result<[Runs; N]> {
    let mut runs = [const { Runs(Vec::new()) }; N];
    for n_labels in (experiment.fewest_labels..=experiment.most_labels).step_by(2) {
        let run = |repeat: u64| {
            let (truth, seed) = (crowd(repeat)?, 100 * repeat + n_labels as u64);
            let simulation = Simulation::new()
                .parameters(truth.clone())
                .items(experiment.n_items)
                .labels_per_item(n_labels)
                .seed(seed);
            let fits = fit(&simulation.crowd()?.annotations()?.0, &truth, seed)?;
            fits.iter().map(|fitted| divergences(&truth, fitted)).collect::<Result<Vec<_>>>()
        };
        let results = (0..repeats).into_par_iter().map(run).collect::<Result<Vec<_>>>()?;
        for (method, runs) in runs.iter_mut().enumerate() {
            runs.0.push((n_labels, results.iter().map(|result| result[method]).collect()));
        }
    }
    Ok(runs)
}

fn divergences(truth: &Parameters, fitted: &Parameters) -> Result<[f64; 2]> {
    Ok([
        relabel::kl_divergence(truth.prevalence(), fitted.prevalence())?,
        relabel::kl_column_summary(truth, fitted)?,
    ])
}

impl Runs {
    /// The median over the runs that count, averaged over the numbers of labels.
    fn medians(&self, counts: fn(&[f64; 2]) -> bool) -> [f64; 2] {
        [0, 1].map(|measure| {
            let median = |(_, runs): &(_, Vec<[f64; 2]>)| {
                Some(quartiles(runs.iter().filter(|kl| counts(kl)).map(|kl| kl[measure]))?[1])
            };
            let medians: Vec<f64> = self.0.iter().filter_map(median).collect();
            medians.iter().sum::<f64>() / medians.len() as f64
        })
    }

    fn failed(&self) -> f64 {
        let runs = self.0.iter().flat_map(|(_, runs)| runs);
        runs.clone().filter(|kl| kl[0] > FAILURE).count() as f64 / runs.count() as f64
    }

    fn series(&self, name: &'static str, measure: usize) -> plot::Series {
        let point = |(n_labels, runs): &(usize, Vec<[f64; 2]>)| {
            Some((*n_labels as f64, quartiles(runs.iter().map(|kl| kl[measure]))?))
        };
        plot::Series { name, points: self.0.iter().filter_map(point).collect() }
    }
}

fn quartiles(values: impl Iterator<Item = f64>) -> Option<[f64; 3]> {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)?;
    Some(
        [1, 2, 3].map(|quarter| {
            sorted[last * quarter / 4].midpoint(sorted[(last * quarter).div_ceil(4)])
        }),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference() -> Parameters {
        let directory =
            std::env::var("CROWDLABEL_DATA").expect("CROWDLABEL_DATA names the public data");
        crowds::reference(Some(&Path::new(&directory).join("multinomial.json"))).unwrap()
    }

    #[test]
    #[ignore = "needs the public data"]
    fn the_reference_experiment_gives_the_published_medians() {
        let [_, after] = replicate(&EXPERIMENTS[0], &reference(), 150).unwrap();
        let medians = after.medians(|kl| kl[0] <= FAILURE);
        approx::assert_relative_eq!(medians[..], [0.000912, 0.013486], max_relative = 0.2);
    }

    #[test]
    #[ignore = "needs the public data"]
    fn our_defaults_rarely_fail() {
        let limits = [(0.005, 0.008), (0.35, 0.15), (0.005, 0.02), (0.005, 0.02)];
        for (experiment, (failed, confusion)) in EXPERIMENTS.iter().zip(limits) {
            let [flat, .., hierarchical] =
                improve(experiment, &reference(), CROWD_DRAWS / 10).unwrap();
            assert!(flat.failed() <= failed, "{}", experiment.name);
            assert!(hierarchical.medians(|_| true)[1] <= confusion, "{}", experiment.name);
        }
    }
}
