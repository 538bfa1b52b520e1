//! A grid of simulated crowds, in no cell of which `auto` may fall far below the vote.

use std::fmt;

use crowdlabel::AnnotationModel;
use crowdlabel::models::{Auto, Majority};
use rand::seq::{SliceRandom, index};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::labels::{Item, Labels};
use crate::score::Score;

/// A cell fails if its mean accuracy is this far below the vote's.
pub const TOLERATED_LOSS: f64 = 0.03;
const BATCH_SIZE: usize = 50;

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub n_workers: usize,
    pub labels_per_item: usize,
    /// The workers' mean. They lie up to 0.08 on either side.
    pub accuracy: f64,
    pub n_classes: usize,
    /// The share of the items that are not of the first class, unless all classes are equally common.
    pub minority: Option<f64>,
    pub n_items: usize,
    pub twist: Twist,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twist {
    None,
    /// One more worker gives every item the first class in half of the draws, and the second in the rest.
    Lazy,
    /// One more worker gives every item a random label.
    Random,
    /// Two more workers copy the first.
    Copies,
    /// The items are sorted by class, and handed out in batches.
    Batches,
}

pub fn cells() -> Vec<Cell> {
    let mut cells = Vec::new();
    for (n_workers, labels_per_item) in [(2, 2), (3, 3), (5, 5), (10, 3), (10, 10), (50, 5)] {
        for accuracy in [0.6, 0.75, 0.9, 1.0] {
            for n_classes in [2, 4, 20, 300] {
                for minority in [None, Some(0.1), Some(0.01)] {
                    for n_items in [20, 300, 10_000] {
                        let twists = [
                            Twist::None,
                            Twist::Lazy,
                            Twist::Random,
                            Twist::Copies,
                            Twist::Batches,
                        ];
                        cells.extend(twists.map(|twist| Cell {
                            n_workers,
                            labels_per_item,
                            accuracy,
                            n_classes,
                            minority,
                            n_items,
                            twist,
                        }));
                    }
                }
            }
        }
    }
    cells
}

/// A random part of the grid.
pub fn sample(n_cells: usize, seed: u64) -> Vec<Cell> {
    let mut cells = cells();
    cells.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    cells.truncate(n_cells);
    cells
}

/// For each cell, how much more accurate `auto` is than the vote, on average over at least 4,000 items.
pub fn gains(cells: &[Cell]) -> crowdlabel::Result<Vec<f64>> {
    let gain = |cell: &Cell| {
        let mut gains = Vec::new();
        for labels in cell.draws(4000, 0) {
            let data = labels.annotations()?;
            let truth = labels.true_columns(&data);
            let accuracy = |model: &dyn AnnotationModel| {
                model
                    .fit(&data)
                    .map(|fit| Score::new(fit.probabilities().as_slice(), &truth).accuracy)
            };
            gains.push(accuracy(&Auto::new())? - accuracy(&Majority::new())?);
        }
        Ok(gains.iter().sum::<f64>() / gains.len() as f64)
    };
    cells.par_iter().with_max_len(1).map(gain).collect()
}

impl Cell {
    /// An even number of crowds, with at least `n_items` in all.
    pub fn draws(&self, n_items: usize, first_seed: u64) -> impl Iterator<Item = Labels> {
        let n_draws = n_items.div_ceil(self.n_items).next_multiple_of(2) as u64;
        (first_seed..first_seed + n_draws).map(|seed| self.draw(seed))
    }

    fn draw(&self, seed: u64) -> Labels {
        let stream = &mut ChaCha8Rng::seed_from_u64(seed);
        let reach = f64::min(0.08, 1.0 - self.accuracy);
        let accuracy = |_| self.accuracy + reach * stream.random_range(-1.0..1.0);
        let accuracies: Vec<f64> = (0..self.n_workers).map(accuracy).collect();
        let mut classes: Vec<usize> = (0..self.n_items).map(|_| self.class(stream)).collect();
        if self.twist == Twist::Batches {
            classes.sort_unstable();
        }

        let mut workers = Vec::new();
        let mut items = Vec::new();
        for (position, class) in classes.into_iter().enumerate() {
            if self.twist != Twist::Batches || position % BATCH_SIZE == 0 {
                workers = index::sample(stream, self.n_workers, self.labels_per_item).into_vec();
            }
            let vote = |&worker: &usize| {
                (worker, label(class, accuracies[worker], self.n_classes, stream))
            };
            let mut votes: Vec<_> = workers.iter().map(vote).collect();
            let extra = self.n_workers;
            match self.twist {
                Twist::Lazy => votes.push((extra, seed as usize % 2)),
                Twist::Random => votes.push((extra, stream.random_range(0..self.n_classes))),
                Twist::Copies => {
                    if let Some(&(_, label)) = votes.iter().find(|vote| vote.0 == 0) {
                        votes.extend([(extra, label), (extra + 1, label)]);
                    }
                }
                Twist::None | Twist::Batches => {}
            }
            items.push(Item { votes, class: Some(class) });
        }
        Labels { items, is_ordinal: false }
    }

    fn class(&self, stream: &mut ChaCha8Rng) -> usize {
        match self.minority {
            None => stream.random_range(0..self.n_classes),
            Some(share) if stream.random_bool(share) => stream.random_range(1..self.n_classes),
            Some(_) => 0,
        }
    }
}

/// The class with the probability `accuracy`, and otherwise any other.
pub fn label(class: usize, accuracy: f64, n_classes: usize, stream: &mut ChaCha8Rng) -> usize {
    if stream.random_bool(accuracy) {
        return class;
    }
    (class + stream.random_range(1..n_classes)) % n_classes
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { n_workers, labels_per_item, accuracy, n_classes, minority, n_items, twist } =
            self;
        write!(f, "{labels_per_item} of {n_workers} workers at {accuracy}, {n_classes} classes, ")?;
        if let Some(share) = minority {
            write!(f, "minority {share}, ")?;
        }
        write!(f, "{n_items} items, twist {twist:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_of_a_random_part_is_three_points_below_the_vote() {
        let cells = sample(200, 1);
        let outcomes = cells.iter().zip(gains(&cells).unwrap());
        let failures = outcomes.filter(|&(_, gain)| gain <= -TOLERATED_LOSS);
        let failures = Vec::from_iter(failures.map(|(cell, gain)| format!("{cell}: {gain:.3}")));
        assert!(failures.is_empty(), "{failures:#?}");
    }
}
