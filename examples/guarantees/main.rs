//! Tries the audit's promises on public data, as the tables of `docs/evidence/accuracy.md`.
//!
//! ```text
//! cargo run --release --example guarantees -- DIRECTORY [DRAWS]
//! ```

mod sets;

use std::error::Error;

use crowdlabel::audit::{Auditor, Interval, Subset};
use crowdlabel::models::Auto;
use crowdlabel::{AnnotationModel, Fit, Probabilities, Result, metrics};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use sets::Set;

const MAX_ERROR: f64 = 0.1;
/// The sets with fewer truths leave too few beside 200 or 300 known ones.
const LARGE: usize = 700;

fn main() -> std::result::Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let sets = sets::read(arguments.next().ok_or("give the directory of public data")?.as_ref())?;
    let n_draws: u64 = arguments.next().map_or(Ok(1000), |text| text.parse())?;
    let large = || sets.iter().filter(|set| set.classes.len() >= LARGE);
    let judges = || sets.iter().filter(|set| set.name == "llmjudge");

    let columns = [
        "shares covered",
        "the worst class",
        "width ÷ Wilson's",
        "accuracy covered",
        "workers covered",
    ];
    table("100 checked items", columns, sets.iter(), |set| coverage(set, n_draws))?;
    let columns = ["failed", "accepted", "best in hindsight"];
    let [_, accepted, best] = table("300 checked items", columns, large(), |set| {
        mean_of(n_draws, |seed| threshold(set, seed))
    })?;
    println!("\nThe threshold accepts {:.3} as many items as the best.", accepted / best);
    let columns = ["advised to check more", "and it came true"];
    let [advised, came_true] = table("100 checked items", columns, large(), |set| {
        mean_of(n_draws, |seed| advice(set, seed))
    })?;
    println!("\nThe advice to check more comes true in {:.3} of the cases.", came_true / advised);
    let crowds = large().filter(|set| set.is_crowd);
    table("200 doubtful items as gold", ["rise in calibration error"], crowds, doubtful_gold)?;
    table("Random probabilities", ["loss of accuracy"], sets.iter(), random_probabilities)?;
    table("1,000 random gold items", ["worst loss of accuracy"], judges(), |set| {
        let losses = (0..n_draws.div_ceil(10)).into_par_iter().map(|seed| random_gold(set, seed));
        Ok([losses.collect::<Result<Vec<_>>>()?.into_iter().fold(f64::MIN, f64::max)])
    })?;
    let columns = ["workers", "loss of accuracy", "the same, fitted without the checked items"];
    let panels =
        large().filter(|set| !set.is_crowd && set.data().n_labels() > 4 * set.classes.len());
    table("A subset from 300 checked items", columns, panels, |set| {
        mean_of(n_draws.div_ceil(10), |seed| subset(set, seed))
    })?;
    Ok(())
}

/// Prints a row for each set, and returns the means.
fn table<'a, const N: usize>(
    title: &str,
    columns: [&str; N],
    sets: impl Iterator<Item = &'a Set>,
    measure: impl Fn(&Set) -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    let print = |name: &str, row: [f64; N]| {
        println!("| {name} | {} |", row.map(|value| format!("{value:.3}")).join(" | "));
    };
    println!("\n| {title} | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(N));
    let rows = sets.map(|set| measure(set).inspect(|&row| print(&format!("`{}`", set.name), row)));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let means = column_means(&rows);
    print("mean", means);
    for (name, pick) in [("least", f64::min as fn(f64, f64) -> f64), ("most", f64::max)] {
        print(
            name,
            std::array::from_fn(|column| rows.iter().map(|row| row[column]).fold(f64::NAN, pick)),
        );
    }
    Ok(means)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, n) = values.fold((0.0, 0.0), |(sum, n), value| (sum + value, n + 1.0));
    sum / n
}

fn column_means<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| mean(rows.iter().map(|row| row[column])))
}

fn mean_of<const N: usize>(
    n_draws: u64,
    trial: impl Fn(u64) -> Result<[f64; N]> + Send + Sync,
) -> Result<[f64; N]> {
    Ok(column_means(&(0..n_draws).into_par_iter().map(trial).collect::<Result<Vec<_>>>()?))
}

fn checked_fit(set: &Set, sample: &[usize]) -> Result<Fit> {
    set.refit(&set.data().with_checked(&set.truth_of(sample.iter().copied()))?)
}

/// The confidence of each item outside the sample, and whether it is right.
fn outcomes(set: &Set, fit: &Fit, sample: &[usize]) -> Vec<(f64, bool)> {
    let items = set.others(sample).into_iter().filter_map(|index| fit.item_at(index));
    let is_right =
        |item: crowdlabel::Item<'_>| item.class_id().index() == set.classes[item.id().index()];
    items.map(|item| (item.confidence(), is_right(item))).collect()
}

fn covers(interval: Interval, truth: f64) -> f64 {
    f64::from((interval.lower() - 1e-12..=interval.upper() + 1e-12).contains(&truth))
}

fn wilson_width(share: f64, n: f64) -> f64 {
    let z_squared = 1.959_964_f64.powi(2);
    2.0 * (z_squared * (share * (1.0 - share) * n + z_squared / 4.0)).sqrt() / (n + z_squared)
}

fn coverage(set: &Set, n_draws: u64) -> Result<[f64; 5]> {
    let (data, k) = (set.data(), set.data().classes().len());
    let share_of = |class, items: &[usize]| {
        mean(items.iter().map(|&item| f64::from(set.classes[item] == class)))
    };
    let shares: Vec<f64> = (0..k).map(|class| share_of(class, &set.others(&[]))).collect();
    let mut workers = vec![[0.0; 2]; data.workers().len()];
    for (item, class) in data.items().ids().zip(&set.classes) {
        for (worker, label) in data.labels_on(item) {
            let [n_right, n_labels] = &mut workers[worker.map_or(0, |worker| worker.index())];
            (*n_right, *n_labels) =
                (*n_right + f64::from(label.index() == *class), *n_labels + 1.0);
        }
    }
    let trial = |seed| {
        let sample = set.sample(100, seed);
        let fit = checked_fit(set, &sample)?;
        let audit = Auditor::new().audit(&fit)?;
        let covered: Vec<f64> =
            audit.shares().iter().zip(&shares).map(|(&own, &truth)| covers(own, truth)).collect();
        let width = mean(audit.shares().iter().map(|share| share.upper() - share.lower()));
        let wilson = mean((0..k).map(|class| wilson_width(share_of(class, &sample), 100.0)));
        let accuracy = mean(outcomes(set, &fit, &sample).iter().map(|&(_, right)| right.into()));
        let of_workers = audit.workers().iter().zip(&workers);
        let of_workers =
            of_workers.filter_map(|(own, [n_right, n])| Some(covers((*own)?, n_right / n)));
        let of_accuracy = audit.accuracy().map_or(0.0, |own| covers(own, accuracy));
        Ok((covered, [width / wilson, of_accuracy, mean(of_workers)]))
    };
    let trials = (0..n_draws).into_par_iter().map(trial).collect::<Result<Vec<_>>>()?;
    let (covered, rest): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
    let by_class = (0..k).map(|class| mean(covered.iter().map(|draw| draw[class])));
    let [width, accuracy, workers] = column_means(&rest);
    Ok([mean(by_class.clone()), by_class.fold(1.0, f64::min), width, accuracy, workers])
}

fn threshold(set: &Set, seed: u64) -> Result<[f64; 3]> {
    let sample = set.sample(300, seed);
    let fit = checked_fit(set, &sample)?;
    let found = Auditor::new().max_error(MAX_ERROR).audit(&fit)?.threshold();
    let mut outcomes = outcomes(set, &fit, &sample);
    outcomes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut n_items, mut n_wrong, mut best, mut accepted, mut has_failed) =
        (0.0, 0.0, 0.0, 0.0, false);
    for tied in outcomes.chunk_by(|a, b| a.0 == b.0) {
        n_items += tied.len() as f64;
        n_wrong += tied.iter().filter(|(_, is_right)| !is_right).count() as f64;
        let holds = n_wrong <= MAX_ERROR * n_items + 1e-9;
        if holds {
            best = n_items;
        }
        if found.is_some_and(|threshold| tied[0].0 >= threshold.confidence()) {
            (accepted, has_failed) = (n_items, !holds);
        }
    }
    Ok([has_failed.into(), accepted / n_items, best / n_items])
}

/// Whether the audit says how many more items to check, and whether that many then give a threshold.
fn advice(set: &Set, seed: u64) -> Result<[f64; 2]> {
    let order = set.sample(set.classes.len(), seed);
    let audit =
        |n_items| Auditor::new().max_error(MAX_ERROR).audit(&checked_fit(set, &order[..n_items])?);
    Ok(match audit(100)?.n_more_needed() {
        Some(n_more) => [1.0, audit(100 + n_more)?.threshold().is_some().into()],
        None => [0.0; 2],
    })
}

fn doubtful_gold(set: &Set) -> Result<[f64; 1]> {
    let doubtful: Vec<_> =
        set.fit.items_by_doubt()[..200].iter().map(|item| item.id().index()).collect();
    let rest = set.truth_of(set.others(&doubtful));
    let after = Auto::new().fit(&set.data().with_gold(&set.truth_of(doubtful))?)?;
    let error =
        |fit| Ok::<_, crowdlabel::Error>(metrics::evaluate(fit, &rest)?.calibration_error());
    Ok([error(&after)? - error(&set.fit)?])
}

/// How much less accurate `after` is than `before`, outside the sample.
fn loss(set: &Set, sample: &[usize], before: &Fit, after: &Fit) -> Result<f64> {
    let rest = set.truth_of(set.others(sample));
    Ok(metrics::evaluate(before, &rest)?.accuracy() - metrics::evaluate(after, &rest)?.accuracy())
}

fn random_gold(set: &Set, seed: u64) -> Result<f64> {
    let sample = set.sample(1000, seed);
    let after = Auto::new().fit(&set.data().with_gold(&set.truth_of(sample.clone()))?)?;
    loss(set, &sample, &set.fit, &after)
}

fn random_probabilities(set: &Set) -> Result<[f64; 1]> {
    mean_of(10, |seed| {
        let (data, stream) = (set.data(), &mut ChaCha8Rng::seed_from_u64(seed));
        let mut noise = Probabilities::new(data.classes().iter());
        for item in data.items().iter() {
            let row: Vec<f64> =
                data.classes().ids().map(|_| -stream.random_range(1e-9..1.0_f64).ln()).collect();
            let total: f64 = row.iter().sum();
            noise.push(item, &row.iter().map(|value| value / total).collect::<Vec<_>>())?;
        }
        Ok([loss(set, &[], &set.fit, &set.refit(&data.with_probabilities(&[noise])?)?)?])
    })
}

fn subset(set: &Set, seed: u64) -> Result<[f64; 3]> {
    let sample = set.sample(300, seed);
    let checked = set.truth_of(sample.clone());
    let all = Auto::new().fit(&set.data().with_checked(&checked)?)?;
    let subset = Subset::choose(all.data())?;
    let chosen: Vec<&str> =
        subset.workers().iter().map(|&worker| &set.data().workers()[worker]).collect();
    let theirs = sets::keep(set.data(), set.data().scheme(), |_, worker| chosen.contains(&worker))?;
    let answered = checked.iter().filter(|(item, _)| theirs.items().id(item).is_some());
    let corrected =
        Auto::new().fit(&theirs.with_checked(&crowdlabel::Truth::from_pairs(answered))?)?;
    let blind = Auto::new().fit(&theirs)?;
    Ok([
        chosen.len() as f64,
        loss(set, &sample, &all, &corrected)?,
        loss(set, &sample, &set.fit, &blind)?,
    ])
}
