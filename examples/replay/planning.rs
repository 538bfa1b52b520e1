//! Forecasts nine labels an item from a pilot of three, on the crowds that have nine.

use crowdlabel::models::Auto;
use crowdlabel::plan::{Forecast, Outlook};
use crowdlabel::{AnnotationModel, Result, Truth};
use rand::seq::IndexedRandom;

use crate::crowds::{Crowd, mean, stream};

const PILOT: usize = 3;
const GOAL: usize = 9;
const N_CHECKED: usize = 100;
const N_SHUFFLES: u64 = 16;
/// The interval score of an 80% range charges this much for each point by which it misses.
const PENALTY: f64 = 10.0;

struct Trial {
    real: f64,
    /// Without checked items, and with them.
    outlooks: [Outlook; 2],
}

struct Summary {
    coverage: f64,
    width: f64,
    score: f64,
    error: f64,
}

pub fn run(crowds: &[Crowd]) -> Result<()> {
    let trials = trials(crowds)?;
    for (index, name) in ["pilot alone", "with 100 checked"].into_iter().enumerate() {
        let Summary { coverage, width, score, error } = summary(&trials, index);
        println!(
            "{name:<18}holds {coverage:.3}, width {width:.3}, score {score:.3}, mean error {error:.3}"
        );
    }
    println!("the best constant range scores {:.3}", best_constant_score(&trials));
    Ok(())
}

fn trials(crowds: &[Crowd]) -> Result<Vec<Trial>> {
    let deep = crowds.iter().filter(|crowd| crowd.labels_per_item() >= GOAL as f64);
    deep.flat_map(|crowd| (0..N_SHUFFLES).map(|seed| trial(&crowd.shuffled(seed), seed))).collect()
}

fn trial(crowd: &Crowd, seed: u64) -> Result<Trial> {
    let pilot = crowd.fit(|_| PILOT)?;
    let sample = crowd
        .items
        .sample(&mut stream(seed), N_CHECKED)
        .filter(|item| pilot.data().classes().id(&item.truth).is_some());
    let checked = Truth::from_pairs(sample.map(|item| (&item.name, &item.truth)));
    let checked = Auto::new().fit(&pilot.data().with_checked(&checked)?)?;
    let outlook = |fit| Forecast::new(fit, 0)?.at(&[GOAL]).map(|outlooks| outlooks[0]);
    Ok(Trial {
        real: crowd.accuracy(&crowd.fit(|_| GOAL)?)?,
        outlooks: [outlook(&pilot)?, outlook(&checked)?],
    })
}

fn score((lower, upper): (f64, f64), real: f64) -> f64 {
    upper - lower + PENALTY * (real - real.clamp(lower, upper)).abs()
}

fn summary(trials: &[Trial], index: usize) -> Summary {
    let over = |measure: fn(Outlook, f64) -> f64| {
        mean(trials.iter().map(|trial| measure(trial.outlooks[index], trial.real)))
    };
    Summary {
        coverage: over(|outlook, real| {
            f64::from((outlook.range().0..=outlook.range().1).contains(&real))
        }),
        width: over(|outlook, _| outlook.range().1 - outlook.range().0),
        score: over(|outlook, real| score(outlook.range(), real)),
        error: over(|outlook, real| (outlook.accuracy() - real).abs()),
    }
}

/// Chosen with hindsight. The best range ends at two of the real accuracies.
fn best_constant_score(trials: &[Trial]) -> f64 {
    let ranges =
        trials.iter().flat_map(|a| trials.iter().map(|b| (a.real.min(b.real), a.real.max(b.real))));
    ranges
        .map(|range| mean(trials.iter().map(|trial| score(range, trial.real))))
        .fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "needs the public data"]
fn the_range_holds_and_beats_a_constant_one() {
    let trials = trials(&crate::public_crowds()).unwrap();
    let (alone, checked) = (summary(&trials, 0), summary(&trials, 1));
    assert!(
        alone.coverage >= 0.8 && alone.width <= 0.25 && alone.score < best_constant_score(&trials)
    );
    assert!(checked.width < alone.width && checked.error <= 0.045);
}
