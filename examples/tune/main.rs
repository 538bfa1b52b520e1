//! Chooses the constants of `auto`, and prints the figures of `docs/evidence/accuracy.md`.
//!
//! ```sh
//! cargo run --release --features tuning --example tune -- DATA          # search, and write tuned.rs
//! cargo run --release --features tuning --example tune -- DATA score    # score today's constants
//! cargo run --release --features tuning --example tune -- DATA evidence # the same search, for confidence and classifiers
//! cargo run --release --features tuning --example tune -- grid          # the whole grid of simulations
//! ```

mod designs;
mod evidence;
mod grid;
mod labels;
mod objective;
mod public;
mod report;
mod score;
mod search;
mod trial;

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::path::Path;

use crowdlabel::models::tuning::{CURRENT, Constants, Part};
use public::Set;
use trial::{Outcomes, Trial};

const N_GENERATIONS: usize = 30;
/// The studies are dealt into this many folds, and each fold is scored by a search that never saw it.
const N_FOLDS: usize = 4;
const TUNED_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/models/auto/tuned.rs");

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["grid"] => {
            let cells = grid::cells();
            report::grid(&cells, &grid::gains(&cells)?);
            Ok(())
        }
        [data] => tune(&public::read(Path::new(data))?),
        [data, "score"] => score(&public::read(Path::new(data))?),
        [data, "evidence"] => evidence::tune(Path::new(data)),
        _ => Err("usage: tune DATA, tune DATA score, tune DATA evidence, or tune grid".into()),
    }
}

fn tune(sets: &[Set]) -> Result<(), Box<dyn Error>> {
    let trials = trial::all(sets, None)?;
    let trials = Vec::from_iter(&trials);
    let search = |trials: &[&Trial]| {
        search::minimize(N_GENERATIONS, |constants| {
            objective::loss(&Outcomes::new(trials, |_| *constants))
        })
    };
    let tuned = search(&trials);
    write_constants(tuned)?;
    eprintln!("wrote {TUNED_FILE}");

    let studies = BTreeSet::from_iter(sets.iter().map(|set| set.study.as_str()));
    let mut without_study = HashMap::new();
    for fold in 0..N_FOLDS {
        let left_out: Vec<&str> = studies.iter().copied().skip(fold).step_by(N_FOLDS).collect();
        let mut seen = trials.clone();
        seen.retain(|trial| !left_out.contains(&trial.group.as_str()));
        let constants = search(&seen);
        eprintln!("without {left_out:?}: {constants:?}");
        without_study.extend(left_out.into_iter().map(|study| (study, constants)));
    }

    let vote = Outcomes(trials.iter().map(|&trial| (trial, trial.vote)).collect());
    let seen = Outcomes::new(&trials, |_| tuned);
    let unseen =
        Outcomes::new(&trials, |trial| *without_study.get(trial.group.as_str()).unwrap_or(&tuned));
    report::scoreboard(&[("Vote", &vote), ("Studies left out", &unseen), ("Studies seen", &seen)]);
    report::studies(&unseen);
    report::losses(&unseen);
    ablate(sets, &trials, tuned)
}

fn score(sets: &[Set]) -> Result<(), Box<dyn Error>> {
    let trials = trial::all(sets, None)?;
    let trials = Vec::from_iter(&trials);
    let outcomes = Outcomes::new(&trials, |_| CURRENT);
    report::scoreboard(&[("Studies seen", &outcomes)]);
    report::losses(&outcomes);
    ablate(sets, &trials, CURRENT)
}

/// Prints what it costs to remove each part of the model, with the other constants left as they are.
fn ablate(sets: &[Set], trials: &[&Trial], tuned: Constants) -> Result<(), Box<dyn Error>> {
    const HUGE: f64 = 1e9;
    let whole = objective::loss(&Outcomes::new(trials, |_| tuned));
    let print = |part: &str, trials: &[&Trial], constants: Constants| {
        let outcomes = Outcomes::new(trials, |_| constants);
        report::ablation(part, &outcomes, objective::loss(&outcomes) - whole);
    };
    report::ablation_header();
    for (part, constants) in [
        ("nothing", tuned),
        ("each worker's competence", Constants { competence_prior: HUGE, ..tuned }),
        ("each worker's habit", Constants { habit_prior: HUGE, ..tuned }),
        ("the crowd's habit", Constants { habit_variance: HUGE, ..tuned }),
        ("the prevalence", Constants { prevalence_prior: HUGE, ..tuned }),
        ("coarsening", Constants { coarsening: HUGE, ..tuned }),
        ("the anchor", Constants { anchor: 0.0, ..tuned }),
        ("exposure", Constants { exposure_power: 0.0, ..tuned }),
        ("the order of classes", Constants { scale_spread: 0.0, ..tuned }),
        ("measured redundancy", Constants { redundancy_prior: HUGE, ..tuned }),
        ("a small panel's redundancy", Constants { panel_redundancy: 0.0, ..tuned }),
        ("the allowance for many classes", Constants { class_exponent: 0.0, ..tuned }),
        ("saturation", Constants { saturation: 0.0, ..tuned }),
        ("the vote's share", Constants { vote_share: 0.0, ..tuned }),
    ] {
        print(part, trials, constants);
    }
    for (name, part) in [("rules", Part::Rules), ("copies", Part::Copies)] {
        print(name, &Vec::from_iter(&trial::all(sets, Some(part))?), tuned);
    }
    Ok(())
}

fn write_constants(mut constants: Constants) -> std::io::Result<()> {
    let mut source = "//! Written by `examples/tune`. To change a value, change the tuner and run it \
                      again.\n\nuse super::Constants;\n\npub(super) const TUNED: Constants = Constants {\n"
        .to_owned();
    for (name, _, value) in constants.entries() {
        source += &format!("    {name}: {value:?},\n");
    }
    std::fs::write(TUNED_FILE, source + "};\n")
}
