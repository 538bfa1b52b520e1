//! Simulated crowds that the grid lacks, each with the accuracy that it calls for.

use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::grid::{Cell, Twist, label};
use crate::labels::{Item, Labels};

pub struct Design {
    pub name: &'static str,
    pub labels: Labels,
    /// How far above the vote the accuracy should be.
    pub expected_gain: f64,
}

type Draw = fn(&mut ChaCha8Rng) -> Item;

pub fn designs() -> Vec<Design> {
    let draws: [(&str, Draw, bool, f64); 6] = [
        ("ring", ring, false, 0.0),
        ("rules", rules, false, 0.0),
        ("tiebreak", tiebreak, false, 0.0),
        // Following the better worker, or the commoner class, wins nearly all of the vote's ties.
        ("two workers", two_workers, false, 0.1),
        ("seven steps", |stream| ratings(7, 1.0, stream), true, 0.0),
        ("fifty steps", |stream| ratings(50, 4.0, stream), true, 0.0),
    ];
    let mut designs = Vec::new();
    for (name, draw, is_ordinal, expected_gain) in draws {
        for (seed, n_items) in (100..).zip([200, 400, 400, 1000, 1000, 2500]) {
            let stream = &mut ChaCha8Rng::seed_from_u64(seed);
            let items = (0..n_items).map(|_| draw(stream)).filter(|item| !item.votes.is_empty());
            let labels = Labels { items: items.collect(), is_ordinal };
            designs.push(Design { name, labels, expected_gain });
        }
    }
    for (name, n_workers, labels_per_item, accuracy) in
        [("batches of three", 30, 3, 0.85), ("batches of five", 50, 5, 0.7)]
    {
        let cell = Cell {
            n_workers,
            labels_per_item,
            accuracy,
            n_classes: 2,
            minority: None,
            n_items: 500,
            twist: Twist::Batches,
        };
        // With a margin, since the vote is as good as a model can be here.
        designs.extend(cell.draws(4000, 100).map(|labels| Design {
            name,
            labels,
            expected_gain: 0.01,
        }));
    }
    designs
}

/// Large crowds that are what the model assumes, whose labels should count in full.
pub fn independent_crowds() -> Vec<Labels> {
    let crowd = |(n_classes, labels_per_item): (usize, usize)| {
        let cell = Cell {
            n_workers: 50,
            labels_per_item,
            accuracy: 0.72,
            n_classes,
            minority: None,
            n_items: 10_000 / labels_per_item,
            twist: Twist::None,
        };
        Vec::from_iter(cell.draws(1, 100))
    };
    [(2, 5), (2, 10), (3, 5), (4, 5), (6, 4)].into_iter().flat_map(crowd).collect()
}

/// Eight of twenty workers give one shared answer, whatever the item.
fn ring(stream: &mut ChaCha8Rng) -> Item {
    let class = stream.random_range(0..3);
    let agreed = stream.random_range(0..3);
    let workers = index::sample(stream, 20, 3);
    let vote = |worker| (worker, if worker < 8 { agreed } else { label(class, 0.8, 3, stream) });
    Item { votes: workers.iter().map(vote).collect(), class: Some(class) }
}

/// Each of twelve rules has one label, and fires mostly on that class.
fn rules(stream: &mut ChaCha8Rng) -> Item {
    let class = stream.random_range(0..2);
    let fires = |&rule: &usize| {
        stream.random_bool(if rule % 2 == class { 0.2 + 0.02 * rule as f64 } else { 0.06 })
    };
    Item { votes: (0..12).filter(fires).map(|rule| (rule, rule % 2)).collect(), class: Some(class) }
}

/// An expert is asked only when two workers disagree.
fn tiebreak(stream: &mut ChaCha8Rng) -> Item {
    let class = usize::from(stream.random_bool(0.15));
    let mut votes = vec![(0, label(class, 0.82, 2, stream)), (1, label(class, 0.8, 2, stream))];
    if votes[0].1 != votes[1].1 {
        votes.push((2, label(class, 0.97, 2, stream)));
    }
    Item { votes, class: Some(class) }
}

fn two_workers(stream: &mut ChaCha8Rng) -> Item {
    let class = usize::from(stream.random_bool(0.1));
    let votes = vec![(0, label(class, 0.95, 2, stream)), (1, label(class, 0.75, 2, stream))];
    Item { votes, class: Some(class) }
}

/// Four of fifteen workers, who run from strict to lenient.
fn ratings(n_steps: usize, noise: f64, stream: &mut ChaCha8Rng) -> Item {
    let top = (n_steps - 1) as f64;
    let step = |value: f64| value.round().clamp(0.0, top) as usize;
    let class = step(top / 2.0 + top / 4.0 * stream.sample::<f64, _>(StandardNormal));
    let workers = index::sample(stream, 15, 4);
    let vote = |worker: usize| {
        let error = (worker as f64 - 7.0) / 10.0 + stream.sample::<f64, _>(StandardNormal);
        (worker, step(class as f64 + noise * error))
    };
    Item { votes: workers.iter().map(vote).collect(), class: Some(class) }
}
