//! The web and bluebird tables of Zhou's talk "Algorithmic Crowdsourcing" (2013), beside ours.
//!
//! ```text
//! cargo run --release --example minimax_tables -- DIRECTORY
//! ```
//!
//! The directory has the folders `web` and `bluebird`, each with `label.csv` and `truth.csv`.

use std::error::Error;
use std::path::Path;

use crowdlabel::io::Reader;
use crowdlabel::models::{self, Optimizer, Options, Prior};
use crowdlabel::{
    AnnotationModel, Annotations, AnnotationsBuilder, Result, Scheme, Truth, metrics,
};
use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Error rate, L1 and L2.
const WEB: [(&str, [f64; 3]); 5] = [
    ("majority", [0.269, 0.428, 0.930]),
    ("dawid-skene", [0.170, 0.205, 0.539]),
    ("latent-trait", [0.201, 0.211, 0.481]),
    ("minimax", [0.111, 0.131, 0.419]),
    ("minimax-ordinal", [0.104, 0.118, 0.384]),
];
const SUBSET_SIZES: [usize; 4] = [10, 15, 20, 25];
/// The mean error rate at each size.
const BLUEBIRD: [(&str, [f64; 4]); 4] = [
    ("majority", [0.244, 0.234, 0.240, 0.242]),
    ("dawid-skene", [0.142, 0.132, 0.114, 0.117]),
    ("belief-propagation", [0.143, 0.133, 0.117, 0.121]),
    ("minimax", [0.150, 0.122, 0.097, 0.090]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let directory = std::env::args().nth(1).ok_or("name the directory of data sets")?;
    println!("web: error, L1 and L2, with the published figure in brackets");
    let (data, truth) = read(&directory, "web")?;
    for (name, published) in WEB {
        let scores = metrics::evaluate(&model(name, &data)?.fit(&data)?, &truth)?;
        print_row(
            name,
            &[
                1.0 - scores.accuracy(),
                scores.l1().unwrap_or(f64::NAN),
                scores.l2().unwrap_or(f64::NAN),
            ],
            &published,
        );
    }
    println!("\nbluebird: mean error over random subsets of {SUBSET_SIZES:?} workers");
    let (data, truth) = read(&directory, "bluebird")?;
    for (name, published) in BLUEBIRD {
        print_row(name, &subset_errors(name, &data, &truth)?, &published);
    }
    Ok(())
}

fn read(directory: &str, name: &str) -> Result<(Annotations, Truth)> {
    let (folder, reader) =
        (Path::new(directory).join(name), Reader::new().scheme(Scheme::new().ordinal(true)));
    Ok((reader.read(folder.join("label.csv"))?, reader.read_truth(folder.join("truth.csv"))?))
}

/// The talk's Dawid-Skene has a uniform prevalence and no prior.
fn model(name: &str, data: &Annotations) -> Result<Box<dyn AnnotationModel>> {
    let n_classes = data.classes().len();
    let as_published = Options::new()
        .prior(Prior::flat())
        .optimizer(Optimizer::Em)
        .prevalence(vec![1.0 / n_classes as f64; n_classes]);
    models::by_name(name, if name == "dawid-skene" { as_published } else { Options::new() })
}

fn subset_errors(name: &str, data: &Annotations, truth: &Truth) -> Result<Vec<f64>> {
    // The vote is the cheapest to run, and varies the most between subsets.
    let n_subsets: u64 = if name == "majority" { 4000 } else { 300 };
    let error = |size: usize, seed: u64| -> Result<f64> {
        let chosen =
            index::sample(&mut ChaCha8Rng::seed_from_u64(seed), data.workers().len(), size)
                .into_vec();
        let votes = data.items().ids().flat_map(|item| {
            data.labels_on(item).filter_map(move |(worker, label)| Some((item, worker?, label)))
        });
        let kept = votes.filter(|(_, worker, _)| chosen.contains(&worker.index()));
        let subset = AnnotationsBuilder::new(data.scheme()).triples(
            kept.map(|(i, w, l)| (&data.items()[i], &data.workers()[w], &data.label_names()[l])),
        )?;
        Ok(1.0 - metrics::evaluate(&model(name, data)?.fit(&subset)?, truth)?.accuracy())
    };
    let mean = |size| {
        (0..n_subsets).into_par_iter().map(|seed| Ok(error(size, seed)? / n_subsets as f64)).sum()
    };
    SUBSET_SIZES.into_iter().map(mean).collect()
}

fn print_row(name: &str, ours: &[f64], published: &[f64]) {
    let cells: String = ours
        .iter()
        .zip(published)
        .map(|(ours, published)| format!("  {ours:.4} ({published:.3})"))
        .collect();
    println!("  {name:<20}{cells}");
}

#[test]
#[ignore = "needs the public data"]
fn bluebird_subsets_have_the_published_errors() {
    let (data, truth) = read(&std::env::var("CROWDLABEL_DATA").unwrap(), "bluebird").unwrap();
    for (name, published) in BLUEBIRD {
        approx::assert_abs_diff_eq!(
            subset_errors(name, &data, &truth).unwrap()[..],
            published,
            epsilon = 0.015
        );
    }
}
