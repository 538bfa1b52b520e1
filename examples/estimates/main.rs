//! Prints how well rates by group, and the tests of judges, keep their promises.
//!
//!     cargo run --release --example estimates -- DATA [DRAWS]

mod public;
mod simulated;

use std::path::PathBuf;

use crowdlabel::Result;
use rayon::prelude::*;

type Fallible<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Fallible<()> {
    let mut arguments = std::env::args().skip(1);
    let directory = PathBuf::from(arguments.next().ok_or("give the directory of public data")?);
    let n_draws: u64 = arguments.next().map_or(Ok(500), |text| text.parse())?;
    public::print(&directory, n_draws)?;
    println!("\n| Simulation | Share of the runs |\n|---|--:|");
    for (name, trial) in simulated::TRIALS {
        println!("| {name} | {:.3} |", mean_of(n_draws, |seed| Ok(vec![trial(seed)?]))?[0]);
    }
    Ok(())
}

/// The mean of each figure over the seeds.
fn mean_of(n_seeds: u64, figures: impl Fn(u64) -> Result<Vec<f64>> + Sync) -> Result<Vec<f64>> {
    let rows = (0..n_seeds).into_par_iter().map(&figures).collect::<Result<Vec<_>>>()?;
    Ok((0..rows[0].len()).map(|at| mean(rows.iter().map(|row| row[at]))).collect())
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (n, total) =
        values.into_iter().fold((0.0, 0.0), |(n, total), value| (n + 1.0, total + value));
    total / n
}

fn covers(interval: Option<(f64, f64)>, truth: f64) -> f64 {
    f64::from(interval.is_some_and(|(lower, upper)| (lower - 1e-9..=upper + 1e-9).contains(&truth)))
}
