//! The tables that the manual shows, in Markdown.

use crate::grid::{self, Cell};
use crate::public::Variant;
use crate::trial::{Outcomes, Source};

/// A public trial has collapsed if it is this far below the vote.
const COLLAPSE: f64 = 0.1;
/// A calibration error needs this many truths.
const ENOUGH_TRUTHS: usize = 200;

type Figure = fn(&Outcomes<'_>) -> String;

const FIGURES: [(&str, Figure); 15] = [
    ("Accuracy", |all| accuracy(&all.of(Variant::Published))),
    ("of crowds", |all| accuracy_of_kind(all, "crowd")),
    ("of language models", |all| accuracy_of_kind(all, "llm")),
    ("of rules", |all| accuracy_of_kind(all, "weak")),
    ("Log loss", |all| log_loss(&all.of(Variant::Published))),
    ("Calibration error", |all| {
        let large = all.of(Variant::Published).only(|trial| trial.n_truths >= ENOUGH_TRUTHS);
        format!("{:.3}", large.mean(|score| score.calibration_error))
    }),
    ("Sure items", |all| percent(all.of(Variant::Published).mean(|score| score.sure))),
    ("wrong among them", |all| wrong_when_sure(&all.of(Variant::Published))),
    ("Accuracy, thinned", |all| accuracy(&all.of(Variant::Thin))),
    ("Accuracy, skewed", |all| accuracy(&all.of(Variant::Skew))),
    ("Accuracy, small panels", |all| accuracy(&all.of(Variant::Panel))),
    ("their log loss", |all| log_loss(&all.of(Variant::Panel))),
    ("wrong among their sure items", |all| wrong_when_sure(&all.of(Variant::Panel))),
    ("Accuracy, with a lazy worker", |all| accuracy(&all.of(Variant::Lazy))),
    ("Collapses", |all| format!("{} of {}", n_collapses(all), all.shortfalls().count())),
];

pub fn scoreboard(columns: &[(&str, &Outcomes<'_>)]) {
    header("", columns.iter().map(|column| column.0));
    for (name, figure) in FIGURES {
        row(name, columns.iter().map(|column| figure(column.1)));
    }
}

pub fn studies(outcomes: &Outcomes<'_>) {
    let published = outcomes.of(Variant::Published);
    let ours = published.by_group(|_, score| score.accuracy);
    let vote = published.by_group(|trial, _| trial.vote.accuracy);
    let log_loss = published.by_group(|_, score| score.log_loss);
    header("Study", ["`auto`", "Vote", "Points gained", "Log loss"]);
    for (study, accuracy) in ours {
        let gain = format!("{:+.1}", 100.0 * (accuracy - vote[study]));
        let gain = if gain.starts_with('-') { format!("**{gain}**") } else { gain };
        let [accuracy, vote] = [accuracy, vote[study]].map(|share| format!("{share:.3}"));
        row(&format!("`{study}`"), [accuracy, vote, gain, format!("{:.2}", log_loss[study])]);
    }
}

/// The published sets that are three points below the vote, and the collapses in any variant.
pub fn losses(outcomes: &Outcomes<'_>) {
    header("Set", ["Variant", "Truths", "Points below the vote"]);
    for (trial, shortfall) in outcomes.shortfalls() {
        let Source::Public(variant) = trial.source else { continue };
        if shortfall > if variant == Variant::Published { 0.03 } else { COLLAPSE } {
            let variant = format!("{variant:?}").to_lowercase();
            let cells = [variant, trial.n_truths.to_string(), format!("{:.1}", 100.0 * shortfall)];
            row(&format!("`{}`", trial.name), cells);
        }
    }
}

pub fn ablation_header() {
    let columns = ["Objective", "Accuracy", "Log loss", "Collapses", "Simulations below the vote"];
    header("Without", columns);
}

pub fn ablation(part: &str, outcomes: &Outcomes<'_>, added_loss: f64) {
    let published = outcomes.of(Variant::Published);
    let shortfalls = outcomes.simulated_shortfalls();
    let n_failures = shortfalls.values().filter(|&&loss| loss >= grid::TOLERATED_LOSS).count();
    let counts = [n_collapses(outcomes), n_failures].map(|count| count.to_string());
    let figures = [format!("{added_loss:+.3}"), accuracy(&published), log_loss(&published)];
    row(part, figures.into_iter().chain(counts));
}

pub fn grid(cells: &[Cell], gains: &[f64]) {
    let mut outcomes: Vec<(&Cell, &f64)> = cells.iter().zip(gains).collect();
    outcomes.sort_by(|a, b| a.1.total_cmp(b.1));
    let n_failures = gains.iter().filter(|&&gain| gain <= -grid::TOLERATED_LOSS).count();
    let mean = 100.0 * gains.iter().sum::<f64>() / gains.len() as f64;
    println!(
        "\nOf {} cells, {n_failures} are three points below the vote. The mean is {mean:+.1} points.",
        cells.len()
    );
    header("Worst cells", ["Points gained"]);
    for (cell, gain) in outcomes.into_iter().take(n_failures.max(5)) {
        row(&cell.to_string(), [format!("{:+.1}", 100.0 * gain)]);
    }
}

fn n_collapses(outcomes: &Outcomes<'_>) -> usize {
    outcomes.shortfalls().filter(|&(_, shortfall)| shortfall > COLLAPSE).count()
}

fn accuracy(outcomes: &Outcomes<'_>) -> String {
    format!("{:.3}", outcomes.mean(|score| score.accuracy))
}

fn accuracy_of_kind(outcomes: &Outcomes<'_>, kind: &str) -> String {
    accuracy(&outcomes.of(Variant::Published).only(|trial| trial.kind == kind))
}

fn log_loss(outcomes: &Outcomes<'_>) -> String {
    format!("{:.3}", outcomes.mean(|score| score.log_loss))
}

fn wrong_when_sure(outcomes: &Outcomes<'_>) -> String {
    percent(outcomes.mean(|score| score.sure_and_wrong) / outcomes.mean(|score| score.sure))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn header<'a>(first: &str, columns: impl IntoIterator<Item = &'a str>) {
    let columns = Vec::from_iter(columns);
    println!("\n| {first} | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
}

fn row(first: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {first} | {} |", Vec::from_iter(cells).join(" | "));
}
