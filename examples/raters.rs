//! How often the model check warns, what it costs, and how often the intervals of random effects hold.
//!
//! ```text
//! cargo run --release --example raters
//! ```

#[path = "support/panel.rs"]
mod panel;

use std::time::Instant;

use crowdlabel::sample::{Model, Sampler};
use crowdlabel::simulate::Simulation;
use crowdlabel::{Annotations, Result, WarningKind};
use panel::Panel;

const N_RUNS: u64 = 200;

/// Labels, from a seed.
type Design<'a> = &'a dyn Fn(u64) -> Result<Annotations>;

fn main() -> Result<()> {
    let crowd = |n_items, n_workers, n_classes, n_labels, seed| {
        let simulation = Simulation::new().items(n_items).workers(n_workers).classes(n_classes);
        Ok(simulation.labels_per_item(n_labels).seed(seed).crowd()?.annotations()?.0)
    };
    let designs: [(&str, Design<'_>); 9] = [
        ("dependent, 3,859 items", &|seed| Ok(Panel::DEPENDENT.labels(3859, 1.0, seed))),
        ("  with a tenth missing", &|seed| Ok(Panel::DEPENDENT.labels(3859, 0.9, seed))),
        ("dependent, 1,000 items", &|seed| Ok(Panel::DEPENDENT.labels(1000, 1.0, seed))),
        ("independent, 3,859 items", &|seed| Ok(Panel::INDEPENDENT.labels(3859, 1.0, seed))),
        ("  with a tenth missing", &|seed| Ok(Panel::INDEPENDENT.labels(3859, 0.9, seed))),
        ("independent, 400 items", &|seed| Ok(Panel::INDEPENDENT.labels(400, 1.0, seed))),
        ("independent, 100 items", &|seed| Ok(Panel::INDEPENDENT.labels(100, 1.0, seed))),
        ("8 raters, 3 classes, 200 items", &|seed| crowd(200, 8, 3, 8, seed)),
        ("5 of 20 workers, 1,000 items", &|seed| crowd(1000, 20, 3, 5, seed)),
    ];
    println!("{:<32}{:>8}{:>24}", "", "warned", "time, to no check");
    for (name, design) in designs {
        let mut n_warned = 0;
        for seed in 0..N_RUNS {
            let posterior =
                Sampler::new().warmup(100).draws(100).seed(seed).sample(&design(seed)?)?;
            n_warned +=
                u32::from(posterior.warnings().iter().any(|it| it.kind() == WarningKind::Misfit));
        }
        let (warned, data) = (100.0 * f64::from(n_warned) / N_RUNS as f64, design(0)?);
        println!(
            "{name:<32}{warned:>7.1}%{:>24.2}",
            seconds(&data, true)? / seconds(&data, false)?
        );
    }

    let sampler = Sampler::new().model(Model::RandomEffects).positive("1").level(0.95).check(false);
    for n_items in [500, 3859] {
        let mut covered = Vec::new();
        for seed in 0..N_RUNS / 2 {
            let data = Panel::DEPENDENT.labels(n_items, 1.0, seed);
            let posterior =
                sampler.clone().chains(2).warmup(200).draws(400).seed(seed).sample(&data)?;
            covered.extend(Panel::DEPENDENT.covers(&posterior));
        }
        let share = 100.0 * covered.iter().sum::<f64>() / covered.len() as f64;
        println!("on {n_items} items, 95% intervals hold {share:.1}% of the sensitivities");
    }
    Ok(())
}

/// The least of five runs.
fn seconds(data: &Annotations, check: bool) -> Result<f64> {
    (0..5).try_fold(f64::INFINITY, |least, _| {
        let began = Instant::now();
        Sampler::new().check(check).sample(data)?;
        Ok(least.min(began.elapsed().as_secs_f64()))
    })
}
