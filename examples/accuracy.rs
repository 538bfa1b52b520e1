//! Scores the models on public data sets, as the Markdown tables of `docs/evidence/accuracy.md`.
//!
//! ```text
//! cargo run --release --example accuracy -- DIRECTORY [MODEL...]
//! ```
//!
//! Each data set is a folder in the directory, with `label.csv` and `truth.csv`.

use std::error::Error;
use std::path::Path;

use crowdlabel::io::Reader;
use crowdlabel::metrics::{self, Scores};
use crowdlabel::models::{self, Options};
use crowdlabel::{Annotations, Fit, Truth};

/// The means are over the first ten, whose workers are people.
const SETS: [&str; 11] = [
    "bluebird",
    "web",
    "dog",
    "rte",
    "CF",
    "MS",
    "ZenCrowd_in",
    "product",
    "trec",
    "adult",
    "llmjudge",
];
const MODELS: [&str; 11] = [
    "auto",
    "majority",
    "dawid-skene",
    "homogeneous",
    "hierarchical",
    "minimax",
    "ibcc",
    "ebcc",
    "bwa",
    "glad",
    "mace",
];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (directory, chosen) = arguments.split_first().ok_or("name the directory of data sets")?;
    let chosen: Vec<&str> =
        if chosen.is_empty() { MODELS.into() } else { chosen.iter().map(String::as_str).collect() };
    let sets = SETS
        .iter()
        .map(|name| read(&Path::new(directory).join(name)))
        .collect::<Result<Vec<_>, _>>()?;

    let mut results = Vec::new();
    for &name in &chosen {
        let model = models::by_name(name, Options::new())?;
        let score = |(data, truth): &(Annotations, Truth)| -> crowdlabel::Result<_> {
            let fit = model.fit(data)?;
            Ok((metrics::evaluate(&fit, truth)?, sure(&fit, truth)))
        };
        results.push((name, sets.iter().map(score).collect::<Result<Vec<_>, _>>()?));
    }

    type Measure = fn(&Scores) -> f64;
    let measures: [(&str, Measure); 3] = [
        ("Accuracy", Scores::accuracy),
        ("Log loss", Scores::log_loss),
        ("Calibration error", Scores::calibration_error),
    ];
    for (title, measure) in measures {
        print_header(title, "mean");
        for (name, scores) in &results {
            let values: Vec<f64> = scores.iter().map(|(scores, _)| measure(scores)).collect();
            let mean = values[..10].iter().sum::<f64>() / 10.0;
            print_row(
                name,
                format!("**{mean:.4}**"),
                values.iter().map(|value| format!("{value:.3}")),
            );
        }
    }
    print_header("Wrong / sure", "total");
    for (name, scores) in &results {
        let [wrong, sure] =
            [0, 1].map(|index| scores[..10].iter().map(|(_, counts)| counts[index]).sum::<usize>());
        print_row(
            name,
            format!("**{wrong}/{sure}**"),
            scores.iter().map(|(_, [wrong, sure])| format!("{wrong}/{sure}")),
        );
    }
    Ok(())
}

fn read(folder: &Path) -> crowdlabel::Result<(Annotations, Truth)> {
    Ok((
        Reader::new().read(folder.join("label.csv"))?,
        Reader::new().read_truth(folder.join("truth.csv"))?,
    ))
}

/// Of the items with a truth and a confidence of 0.99 or more: how many are wrong, and how many
/// there are.
fn sure(fit: &Fit, truth: &Truth) -> [usize; 2] {
    let sure = truth.iter().filter_map(|(item, class)| {
        Some((fit.item(item).filter(|item| item.confidence() >= 0.99)?, class))
    });
    sure.fold([0, 0], |[wrong, all], (item, class)| {
        [wrong + usize::from(item.class() != class), all + 1]
    })
}

fn print_header(title: &str, summary: &str) {
    println!(
        "\n| {title} | {summary} | {} |\n|---|{}",
        SETS.join(" | "),
        "--:|".repeat(SETS.len() + 1)
    );
}

fn print_row(name: &str, summary: String, cells: impl Iterator<Item = String>) {
    println!("| `{name}` | {summary} | {} |", cells.collect::<Vec<_>>().join(" | "));
}
