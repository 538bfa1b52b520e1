//! Accuracy against budget for each allocation policy, after Chen, Lin and Zhou (2013).
//!
//! ```text
//! cargo run --release --example budget -- [FOLDER OF THE RTE DATA]
//! ```
//!
//! The plot goes to `target/budget.svg`.

#[path = "support/plot.rs"]
mod plot;

use std::error::Error;
use std::path::Path;

use crowdlabel::Result;
use crowdlabel::allocate::{AllocatorBuilder, Policy};
use crowdlabel::io::Reader;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const POLICIES: [(&str, Policy); 3] =
    [("uniform", Policy::Uniform), ("Opt-KG", Policy::Optimistic), ("KG", Policy::Expected)];

/// Each item's class, and the labels that it has in store.
type Items = Vec<(usize, Vec<usize>)>;

struct Setting {
    name: &'static str,
    budget: usize,
    n_runs: u64,
    draw: Box<dyn Fn(&mut ChaCha8Rng) -> Items + Sync>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let replay = std::env::args().nth(1).map(|folder| replay(Path::new(&folder))).transpose()?;
    let mut panels = Vec::new();
    for setting in std::iter::once(simulation()).chain(replay) {
        let curves = POLICIES
            .iter()
            .map(|&(_, policy)| setting.curve(policy))
            .collect::<Result<Vec<_>>>()?;
        println!("{}, {} labels", setting.name, setting.budget);
        let mut series = Vec::new();
        for ((name, _), curve) in POLICIES.into_iter().zip(&curves) {
            let needed =
                labels_to_match(curve, &curves[0]).map_or("more".to_owned(), |n| n.to_string());
            println!(
                "  {name:<8} accuracy {:.3}; matches uniform with {needed} labels",
                curve[setting.budget]
            );
            let points = curve
                .iter()
                .enumerate()
                .step_by(setting.budget / 100)
                .map(|(n, &accuracy)| (n as f64, [accuracy; 3]));
            series.push(plot::Series { name, points: points.collect() });
        }
        panels.push(plot::Panel {
            title: format!("Accuracy, {}", setting.name),
            x_label: "labels bought",
            is_logarithmic: false,
            series,
        });
    }
    std::fs::create_dir_all("target")?;
    Ok(std::fs::write("target/budget.svg", plot::svg(&panels)?)?)
}

fn labels_to_match(curve: &[f64], rival: &[f64]) -> Option<usize> {
    curve.iter().position(|accuracy| Some(accuracy) >= rival.last())
}

/// Fifty items, each giving label 1 with its own uniformly drawn probability.
fn simulation() -> Setting {
    let item = |rng: &mut ChaCha8Rng| {
        let share: f64 = rng.random();
        (usize::from(share >= 0.5), (0..500).map(|_| usize::from(rng.random_bool(share))).collect())
    };
    Setting {
        name: "simulation",
        budget: 500,
        n_runs: 1000,
        draw: Box::new(move |rng| (0..50).map(|_| item(rng)).collect()),
    }
}

/// Real labels, drawn without replacement.
fn replay(folder: &Path) -> Result<Setting> {
    let (data, truth) = (
        Reader::new().read(folder.join("label.csv"))?,
        Reader::new().read_truth(folder.join("truth.csv"))?,
    );
    let item = |(item, class)| {
        Some((
            data.classes().id(class)?.index(),
            data.labels_on(data.items().id(item)?).map(|(_, label)| label.index()).collect(),
        ))
    };
    let items: Items = truth.iter().filter_map(item).collect();
    let draw = move |rng: &mut ChaCha8Rng| {
        let mut items = items.clone();
        items.iter_mut().for_each(|(_, labels)| labels.shuffle(rng));
        items
    };
    Ok(Setting { name: "rte replayed", budget: 4000, n_runs: 200, draw: Box::new(draw) })
}

impl Setting {
    /// The mean accuracy after each label. A tie earns half.
    fn curve(&self, policy: Policy) -> Result<Vec<f64>> {
        let runs = (0..self.n_runs)
            .into_par_iter()
            .map(|seed| self.run(policy, seed))
            .collect::<Result<Vec<_>>>()?;
        Ok((0..=self.budget)
            .map(|n| runs.iter().map(|run| run[n]).sum::<f64>() / runs.len() as f64)
            .collect())
    }

    fn run(&self, policy: Policy, seed: u64) -> Result<Vec<f64>> {
        let mut items = (self.draw)(&mut ChaCha8Rng::seed_from_u64(seed));
        let mut allocator =
            AllocatorBuilder::new().policy(policy).seed(seed).start(items.len(), 2)?;
        let (mut leads, mut curve) = (vec![0_i32; items.len()], vec![0.5]);
        for bought in 0..self.budget {
            let Some(item) = allocator.ask().map(|request| request.item()) else { break };
            let (class, labels) = &mut items[item];
            let (label, before) = (labels.pop().unwrap_or_default(), leads[item].signum());
            allocator.record(item, None, label)?;
            if labels.is_empty() {
                allocator.retire(item)?;
            }
            leads[item] += if label == *class { 1 } else { -1 };
            curve.push(
                curve[bought] + f64::from(leads[item].signum() - before) / 2.0 / leads.len() as f64,
            );
        }
        curve.resize(self.budget + 1, curve[curve.len() - 1]);
        Ok(curve)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share_needed(setting: Setting) -> f64 {
        let [uniform, optimistic] =
            [Policy::Uniform, Policy::Optimistic].map(|policy| setting.curve(policy).unwrap());
        labels_to_match(&optimistic, &uniform).unwrap() as f64 / setting.budget as f64
    }

    #[test]
    fn opt_kg_needs_about_half_the_labels_in_simulation() {
        assert!(share_needed(simulation()) <= 0.55);
    }

    #[test]
    #[ignore = "needs the public data"]
    fn opt_kg_saves_labels_on_rte() {
        let directory = std::env::var("CROWDLABEL_DATA").unwrap();
        assert!(share_needed(replay(&Path::new(&directory).join("rte")).unwrap()) <= 0.7);
    }
}
