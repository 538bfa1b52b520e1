//! Trials on simulated judges. Each gives 1 if the thing that it names has happened, or the share of its cases.

use crowdlabel::audit::Auditor;
use crowdlabel::estimate::{Estimates, Estimator};
use crowdlabel::models::Auto;
use crowdlabel::quality::{Batches, ReplacementTest, drift_since};
use crowdlabel::{AnnotationModel, Annotations, Fit, ItemData, Result, Truth};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{covers, mean};

type Trial = fn(u64) -> Result<f64>;

pub const TRIALS: [(&str, Trial); 14] = [
    ("two equal systems, and judges who favour one: a difference is claimed", |seed| {
        claims(seed, false)
    }),
    ("the same, paired by prompt", |seed| claims(seed, true)),
    ("ten equal systems: some rank is ruled out", rules_out_a_rank),
    (
        "the judges are right but on one system of ten: its interval covers the truth",
        covers_the_unusual,
    ),
    (
        "20 prompts of 25 items each: the interval covers the rate on new prompts",
        covers_new_prompts,
    ),
    (
        "the judges are right but on the largest system, and the draw is by system: the overall rate is covered",
        covers_the_whole,
    ),
    ("a judge as good as the three people passes, on 100 items", |seed| passes(seed, 0.8)),
    ("one who is right on 50% where they are on 80% passes", |seed| passes(seed, 0.5)),
    ("half of one judge's last 100 labels of 800 are random: they are flagged", |seed| {
        Ok(drifts(seed, 5, 0.5, 0.0)?[0])
    }),
    ("the same among three judges", |seed| Ok(drifts(seed, 3, 0.5, 0.0)?[0])),
    ("a steady judge beside them is flagged", |seed| {
        Ok(mean(drifts(seed, 5, 0.5, 0.0)?.split_off(1)))
    }),
    ("a judge is flagged where all are steady", |seed| Ok(mean(drifts(seed, 5, 0.0, 0.0)?))),
    ("a judge is flagged where the last batch is harder for all", |seed| {
        Ok(mean(drifts(seed, 5, 0.0, 0.4)?))
    }),
    ("a steady judge is flagged when worse ones replace the others", outlasts_the_panel),
];

/// Systems that answer the same prompts, and three judges.
#[derive(Clone, Copy)]
struct Contest {
    n_systems: usize,
    n_prompts: usize,
    /// The items of one system on one prompt.
    n_repeats: usize,
    /// The chance that the first system passes, where that of the others is 0.6.
    first_rate: f64,
    /// The chance that the judges pass one of its failures all together.
    favour: f64,
    accuracy: f64,
}

const EQUALS: Contest = Contest {
    n_systems: 2,
    n_prompts: 500,
    n_repeats: 1,
    first_rate: 0.6,
    favour: 0.5,
    accuracy: 0.85,
};

impl Contest {
    /// The estimates from 200 checked items, and the first system's true rate on its items.
    fn estimate(self, estimator: Estimator, seed: u64) -> Result<(Estimates, f64)> {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut triples, mut truth, mut about) = (Vec::new(), Vec::new(), ItemData::new());
        for prompt in 0..self.n_prompts {
            // Most items go as their prompt does.
            let difficulty: f64 = rng.random();
            for (system, repeat) in (0..self.n_systems)
                .flat_map(|it| (0..self.n_repeats).map(move |repeat| (it, repeat)))
            {
                let item = format!("{system}-{prompt}-{repeat}");
                let difficulty = if rng.random_bool(0.7) { difficulty } else { rng.random() };
                let passes = difficulty < if system == 0 { self.first_rate } else { 0.6 };
                let seems = passes || (system == 0 && rng.random_bool(self.favour));
                for judge in ["a", "b", "c"] {
                    triples.push((
                        item.clone(),
                        judge,
                        (seems == rng.random_bool(self.accuracy)).to_string(),
                    ));
                }
                about.insert(&item, "system", &system.to_string())?;
                about.insert(&item, "prompt", &prompt.to_string())?;
                truth.push((item, passes));
            }
        }
        let sample = rand::seq::index::sample(rng, truth.len(), 200);
        let checked =
            Truth::from_pairs(sample.iter().map(|at| (&truth[at].0, truth[at].1.to_string())));
        let data =
            Annotations::from_triples(triples)?.with_item_data(&about)?.with_checked(&checked)?;
        let rate = mean(
            truth
                .iter()
                .filter(|(item, _)| item.starts_with("0-"))
                .map(|&(_, passes)| f64::from(passes)),
        );
        Ok((estimator.by(["system"]).positive(["true"]).estimate(&Auto::new().fit(&data)?)?, rate))
    }
}

fn claims(seed: u64, is_paired: bool) -> Result<f64> {
    let estimator = if is_paired { Estimator::new().cluster("prompt") } else { Estimator::new() };
    Ok(1.0 - covers(EQUALS.estimate(estimator.against("1"), seed)?.0.rows()[0].interval(), 0.0))
}

fn rules_out_a_rank(seed: u64) -> Result<f64> {
    let (found, _) =
        Contest { n_systems: 10, n_prompts: 100, ..EQUALS }.estimate(Estimator::new(), seed)?;
    Ok(found.rows().iter().filter_map(|it| it.rank()).any(|rank| rank.range() != (1, 10)).into())
}

fn covers_the_unusual(seed: u64) -> Result<f64> {
    let contest = Contest {
        n_systems: 10,
        n_prompts: 200,
        first_rate: 0.45,
        favour: 0.27,
        accuracy: 0.99,
        ..EQUALS
    };
    let (found, rate) = contest.estimate(Estimator::new(), seed)?;
    Ok(covers(found.rows()[0].interval(), rate))
}

fn covers_new_prompts(seed: u64) -> Result<f64> {
    let (found, _) = Contest { n_prompts: 20, n_repeats: 25, ..EQUALS }
        .estimate(Estimator::new().cluster("prompt"), seed)?;
    Ok(covers(found.rows()[0].interval(), 0.6))
}

fn covers_the_whole(seed: u64) -> Result<f64> {
    let (rng, mut about) = (&mut ChaCha8Rng::seed_from_u64(seed), ItemData::new());
    let (mut triples, mut truth) = (Vec::new(), Vec::new());
    for item in 0..3000 {
        let (system, passes) = (if item < 1000 { 0 } else { item / 200 }, rng.random_bool(0.5));
        about.insert(&item.to_string(), "system", &system.to_string())?;
        triples.extend(["a", "b"].map(|judge| {
            (item.to_string(), judge, (passes == (system > 0 || rng.random_bool(0.55))).to_string())
        }));
        truth.push(passes);
    }
    let data = Annotations::from_triples(triples)?.with_item_data(&about)?;
    let draw = Auditor::new().draw_by(&Auto::new().fit(&data)?, 330, ["system"], seed)?;
    let rows = draw.items().iter().zip(draw.weights().unwrap_or_default());
    let checked =
        Truth::from_weighted(rows.map(|(&item, &weight)| {
            (&data.items()[item], truth[item.index()].to_string(), weight)
        }))?;
    let found = Estimator::new()
        .positive(["true"])
        .estimate(&Auto::new().fit(&data.with_checked(&checked)?)?)?;
    Ok(covers(found.rows()[0].interval(), mean(truth.into_iter().map(f64::from))))
}

fn outlasts_the_panel(seed: u64) -> Result<f64> {
    let all = panel(seed, [1200, 5], |_, judge| if judge < 3 { 0.9 } else { 0.75 })?;
    let earlier = all.without_workers(["3", "4"]);
    let of = |data: &Annotations, items: std::ops::Range<usize>| {
        let triples =
            data.items().ids().filter(|item| items.contains(&item.index())).flat_map(|item| {
                data.labels_on(item).filter_map(move |(worker, label)| {
                    Some((
                        &data.items()[item],
                        &data.workers()[worker?],
                        &data.label_names()[label],
                    ))
                })
            });
        Annotations::from_triples(triples)
    };
    let (earlier, later) =
        (of(&earlier, 0..800)?, of(&all.without_workers(["1", "2"]), 800..1200)?);
    Ok((!drift_since(&earlier, &Auto::new().fit(&earlier.extended(&later)?)?)?.is_empty()).into())
}

/// Labels of three classes. `accuracy` takes an item and a worker.
fn panel(
    seed: u64,
    [n_items, n_workers]: [usize; 2],
    accuracy: impl Fn(usize, usize) -> f64,
) -> Result<Annotations> {
    let (rng, mut triples) = (&mut ChaCha8Rng::seed_from_u64(seed), Vec::new());
    for (item, worker) in
        (0..n_items).flat_map(|item| (0..n_workers).map(move |worker| (item, worker)))
    {
        let slip = if rng.random_bool(accuracy(item, worker)) { 0 } else { rng.random_range(1..3) };
        triples.push((item.to_string(), worker.to_string(), ((item + slip) % 3).to_string()));
    }
    Annotations::from_triples(triples)
}

fn passes(seed: u64, accuracy: f64) -> Result<f64> {
    let data = panel(seed, [100, 4], |_, worker| if worker == 3 { accuracy } else { 0.8 })?;
    Ok((ReplacementTest::new(["0", "1", "2"]).run(&data)?[0].can_replace() == Some(true)).into())
}

/// Whether each judge is flagged, where these shares of the first judge's last labels, and of everyone's, are random.
fn drifts(seed: u64, n_judges: usize, of_first: f64, of_all: f64) -> Result<Vec<f64>> {
    let accuracy = |item, judge: usize| {
        let random =
            if item < 700 { 0.0 } else { of_all + if judge == 0 { of_first } else { 0.0 } };
        (1.0 - random) * [0.8, 0.9, 0.75, 0.85, 0.7][judge] + random / 3.0
    };
    let mut about = ItemData::new();
    (0..800)
        .try_for_each(|item| about.insert(&item.to_string(), "batch", &(item / 100).to_string()))?;
    let fit: Fit =
        Auto::new().fit(&panel(seed, [800, n_judges], accuracy)?.with_item_data(&about)?)?;
    let batches = Batches::of(&fit, "batch")?;
    Ok(batches
        .stints()
        .chunks(8)
        .map(|own| own.iter().any(|it| it.drift().is_some()).into())
        .collect())
}

#[test]
fn the_promises_hold_in_simulation() {
    let is_promised: [_; TRIALS.len()] = [
        0.0..=0.06,
        0.0..=0.06,
        0.0..=0.05,
        0.88..=1.0,
        0.9..=1.0,
        0.9..=1.0,
        0.8..=1.0,
        0.0..=0.05,
        0.9..=1.0,
        0.6..=1.0,
        0.0..=0.02,
        0.0..=0.02,
        // These judges' labels did get worse, but none more than the others'.
        0.0..=0.05,
        0.0..=0.02,
    ];
    for ((name, trial), range) in TRIALS.into_iter().zip(is_promised) {
        let share = crate::mean_of(200, |seed| Ok(vec![trial(seed)?])).unwrap()[0];
        assert!(range.contains(&share), "{name}: {share}");
    }
}
