//! Forecasts up to nine labels an item from a pilot of three, and derives the forecast's constants.

use crowdlabel::models::Auto;
use crowdlabel::plan::tuning::{self, Constants, Projection};
use crowdlabel::{AnnotationModel, Result, Truth};
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::choice::{Choice, best};
use crate::crowds::{Crowd, by_study, stream};

const PILOT: usize = 3;
const GOAL: usize = 9;
/// Or half of a smaller set's items.
const N_CHECKED: usize = 100;
const N_SHUFFLES: u64 = 8;
/// The interval score of a 90% range charges this much for each point by which it misses. A range that is
/// chosen for 90% can still keep a promise of 80% on a study that it has not seen.
const PENALTY: f64 = 20.0;

struct Trial<'a> {
    crowd: &'a Crowd,
    /// The real accuracy of the pilot, and that with more labels.
    start: f64,
    real: f64,
    /// Without checked items, and with them.
    projections: [Projection; 2],
}

/// Of the forecast and the two ends of its range, against the real accuracy.
type Measure = fn([f64; 3], f64) -> f64;

const HOLDS: Measure = |[_, lower, upper], real| f64::from((lower..=upper).contains(&real));
const WIDTH: Measure = |[_, lower, upper], _| upper - lower;
const SCORE: Measure =
    |[_, lower, upper], real| upper - lower + PENALTY * (real - real.clamp(lower, upper)).abs();
const ERROR: Measure = |[forecast, ..], real| (forecast - real).abs();

pub fn run(crowds: &[Crowd]) -> Result<()> {
    let trials = trials(crowds)?;
    let choice = Choice::new(crowds, |is_seen| derive(&trials, is_seen));
    println!(
        "all studies choose {:?}\nforecasts use      {:?}",
        choice.of_all(),
        Constants::CURRENT
    );
    for (index, name) in ["pilot alone", "with checked items"].into_iter().enumerate() {
        let [holds, width, score, error] =
            [HOLDS, WIDTH, SCORE, ERROR].map(|it| left_out(&trials, &choice, index, it));
        println!(
            "{name:<20}holds {holds:.3}, width {width:.3}, score {score:.3}, mean error {error:.3}"
        );
    }
    let gains = trials.iter().map(|it| (it.crowd, growth_error(it, choice.without(it.crowd))));
    println!("from the pilot's real accuracy, the mean error would be {:.3}", by_study(gains));
    println!("the best constant range scores {:.3}", best_constant_score(&trials));
    Ok(())
}

fn trials(crowds: &[Crowd]) -> Result<Vec<Trial<'_>>> {
    let pilots: Vec<_> =
        crowds.iter().flat_map(|crowd| (0..N_SHUFFLES).map(move |seed| (crowd, seed))).collect();
    pilots.into_par_iter().map(|(crowd, seed)| trial(crowd, seed)).collect()
}

fn trial(crowd: &Crowd, seed: u64) -> Result<Trial<'_>> {
    let (shuffled, goal) = (crowd.shuffled(seed), GOAL.min(crowd.labels_per_item() as usize));
    let pilot = shuffled.fit(|_| PILOT)?;
    let sample = (crowd.items.sample(&mut stream(seed), N_CHECKED.min(crowd.items.len() / 2)))
        .filter(|item| pilot.data().classes().id(&item.truth).is_some());
    let checked = Truth::from_pairs(sample.map(|item| (&item.name, &item.truth)));
    let checked = Auto::new().fit(&pilot.data().with_checked(&checked)?)?;
    Ok(Trial {
        crowd,
        start: crowd.accuracy(&pilot)?,
        real: crowd.accuracy(&shuffled.fit(|_| goal)?)?,
        projections: [tuning::projection(&pilot, goal)?, tuning::projection(&checked, goal)?],
    })
}

/// First the growth, as if the pilot's accuracy were known. Then the range.
/// Chosen together, a slow growth would make up for a pilot that is too sure.
fn derive(trials: &[Trial<'_>], is_seen: &dyn Fn(&Crowd) -> bool) -> Constants {
    let loss = |of: &dyn Fn(&Trial<'_>) -> f64| {
        by_study(trials.iter().filter(|it| is_seen(it.crowd)).map(|it| (it.crowd, of(it))))
    };
    let steps = |last: u32, unit: f64| (0..=last).map(move |step| f64::from(step) / unit);
    let found = Constants { growth: 0.0, redundancy: 0.0, growth_reach: 0.0, reach: [0.0; 2] };

    let growths = steps(20, 10.0).flat_map(|growth| {
        steps(8, 20.0).skip(1).map(move |redundancy| Constants { growth, redundancy, ..found })
    });
    let found = best(growths, |constants| loss(&|trial| growth_error(trial, constants)));

    let reaches =
        || steps(8, 4.0).flat_map(move |below| steps(8, 4.0).map(move |above| [below, above]));
    let ranges = steps(8, 2.0).flat_map(|growth_reach| {
        reaches().map(move |reach| Constants { growth_reach, reach, ..found })
    });
    best(ranges, |constants| {
        loss(&|trial| {
            trial.projections.iter().map(|it| SCORE(it.accuracy(constants), trial.real)).sum()
        })
    })
}

/// How far off the forecast would be, if it started from the pilot's real accuracy.
fn growth_error(trial: &Trial<'_>, constants: &Constants) -> f64 {
    let (start, factor) = (trial.start, trial.projections[0].growth(constants).exp());
    (start * factor / (start * factor + 1.0 - start) - trial.real).abs()
}

/// The mean of a measure, where each study has the constants that the others choose.
fn left_out(
    trials: &[Trial<'_>],
    choice: &Choice<'_, Constants>,
    index: usize,
    measure: Measure,
) -> f64 {
    by_study(trials.iter().map(|trial| {
        let forecast = trial.projections[index].accuracy(choice.without(trial.crowd));
        (trial.crowd, measure(forecast, trial.real))
    }))
}

/// Chosen with hindsight, to the nearest point.
fn best_constant_score(trials: &[Trial<'_>]) -> f64 {
    let ranges = (0..100).flat_map(|lower| {
        (lower..=100).map(move |upper| [0, lower, upper].map(|it| f64::from(it) / 100.0))
    });
    ranges
        .map(|range| by_study(trials.iter().map(|it| (it.crowd, SCORE(range, it.real)))))
        .fold(f64::MAX, f64::min)
}

#[test]
#[ignore = "needs the public data"]
fn with_each_study_left_out_the_range_holds_and_beats_a_constant_one() {
    let crowds = crate::public_crowds();
    let trials = trials(&crowds).unwrap();
    let choice = Choice::new(&crowds, |is_seen| derive(&trials, is_seen));
    let of = |index, measure| left_out(&trials, &choice, index, measure);
    assert_eq!(*choice.of_all(), Constants::CURRENT);
    assert!(
        of(0, HOLDS) >= 0.8 && of(1, HOLDS) >= 0.8 && of(0, SCORE) < best_constant_score(&trials)
    );
    assert!(of(1, WIDTH) < of(0, WIDTH) && of(1, ERROR) < of(0, ERROR));
}
