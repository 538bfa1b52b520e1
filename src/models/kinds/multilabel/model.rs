//! EM for one hidden yes or no for each class of each item.
//!
//! A worker ticks a class at one rate if the item has it, and at another if not. Their rates for one class
//! are drawn towards theirs for all, and those towards the crowd's. A class's rates are worked out when
//! they are needed, so fitting holds no table of workers × classes.

use std::borrow::Borrow;

use super::sheet::Sheet;
use crate::numeric::elementary::{exp, ln, logistic, logit};
use crate::numeric::{parallel, simplex};

/// The answers' worth of belief that a worker treats a class like the others, and is like the crowd.
const LIKE_OTHER_CLASSES: f64 = 15.0;
const LIKE_THE_CROWD: f64 = 10.0;
/// What the crowd's rates are drawn towards, with two answers' worth.
const USUAL_RATES: [f64; 2] = [0.7, 0.1];
/// n answers count as n ÷ (1 + (n − 1) × this), since they repeat each other's errors.
const REDUNDANCY: f64 = 0.1;

/// Where workers hedge, each further class makes an item's set this much less likely, beside its own share.
/// About one item in twenty is then expected to have two.
const SECOND_CLASS: f64 = 0.1;

/// Expected ticks and answers, where the item has the class and where it has not.
#[derive(Clone, Copy, Default)]
struct Tally {
    ticks: [f64; 2],
    answers: [f64; 2],
}

impl Tally {
    fn add(&mut self, other: &Self) {
        for side in 0..2 {
            self.ticks[side] += other.ticks[side];
            self.answers[side] += other.answers[side];
        }
    }

    fn rates(&self, expected: [f64; 2], weight: f64) -> [f64; 2] {
        [0, 1].map(|side| {
            (self.ticks[side] + weight * expected[side])
                / (self.answers[side].max(self.ticks[side]) + weight)
        })
    }
}

/// What the answers and their items' beliefs say of the workers.
pub(super) struct Model<'a> {
    sheet: &'a Sheet,
    /// Classes × items.
    beliefs: &'a [f64],
    is_exclusive: bool,
    /// Each worker's over all classes, and then those of one who is new.
    rates: Vec<[f64; 2]>,
}

impl<'a> Model<'a> {
    pub fn new(sheet: &'a Sheet, beliefs: &'a [f64], is_exclusive: bool) -> Self {
        let (n, k) = (sheet.n_items(), sheet.ticks.len());
        let mut sizes = vec![0.0; n];
        beliefs.chunks_exact(n).for_each(|row| crate::numeric::vector::add(&mut sizes, row));
        let mut tallies = answered(sheet, &sizes, k as f64);
        (0..k).for_each(|class| add_ticks(&mut tallies, sheet, class, &beliefs[class * n..][..n]));
        let mut crowd = Tally::default();
        tallies.iter().for_each(|tally| crowd.add(tally));
        let crowd = crowd.rates(USUAL_RATES, 2.0);
        let rates = tallies.iter().map(|tally| tally.rates(crowd, LIKE_THE_CROWD)).collect();
        Self { sheet, beliefs, is_exclusive, rates }
    }

    /// The probabilities for some answers, classes × items. `own` gives our position of each of their workers.
    pub fn score(
        &self,
        batch: &Sheet,
        own: impl Fn(usize) -> usize + Sync,
        is_discounted: bool,
    ) -> Vec<f64> {
        score(batch, |class| self.weights(class), own, self.is_exclusive, is_discounted)
    }

    pub fn weights(&self, class: usize) -> Weights {
        let n = self.sheet.n_items();
        let beliefs = &self.beliefs[class * n..][..n];
        let mut tallies = answered(self.sheet, beliefs, 1.0);
        add_ticks(&mut tallies, self.sheet, class, beliefs);
        let weigh = |(tally, &usual): (&Tally, &[f64; 2])| {
            let [present, absent] = tally.rates(usual, LIKE_OTHER_CLASSES);
            let silence = ln((1.0 - present) / (1.0 - absent));
            [silence, ln(present / absent) - silence]
        };
        let share = (beliefs.iter().sum::<f64>() + 1.0) / (n as f64 + 2.0);
        Weights {
            prior: if self.is_exclusive { ln(share) } else { logit(share) },
            workers: tallies.iter().zip(&self.rates).map(weigh).collect(),
        }
    }
}

/// What scores one class.
#[derive(Clone, Debug)]
pub(super) struct Weights {
    /// The log odds of the class.
    prior: f64,
    /// What each worker's answer adds to those, and what their tick adds further.
    workers: Vec<[f64; 2]>,
}

/// As [`Model::score`], by each class's weights.
pub(super) fn score<W: Borrow<Weights>>(
    batch: &Sheet,
    weights: impl Fn(usize) -> W + Sync,
    own: impl Fn(usize) -> usize + Sync,
    is_exclusive: bool,
    is_discounted: bool,
) -> Vec<f64> {
    let (n, k) = (batch.n_items(), batch.ticks.len());
    let mut scores = vec![0.0; k * n];
    parallel::for_each_chunk(&mut scores, n, |start, row| {
        let class = start / n;
        let weights = weights(class);
        let Weights { prior, workers } = weights.borrow();
        row.fill(*prior);
        batch
            .answers
            .iter()
            .for_each(|&(item, worker)| row[item as usize] += workers[own(worker as usize)][0]);
        batch.ticks_of(class).for_each(|(item, worker)| row[item] += workers[own(worker)][1]);
        for (score, n_answers) in row.iter_mut().zip(&batch.n_answers) {
            *score /=
                if is_discounted { 1.0 + (n_answers - 1.0).max(0.0) * REDUNDANCY } else { 1.0 };
            *score = if is_exclusive { *score } else { logistic(*score) };
        }
    });
    let mut column = vec![0.0; k];
    for item in (0..n).filter(|_| is_exclusive) {
        (0..k).for_each(|class| column[class] = scores[class * n + item]);
        mostly_one(&mut column);
        (0..k).for_each(|class| scores[class * n + item] = column[class]);
    }
    scores
}

/// Turns the classes' log weights into probabilities, where an item has at least one class and seldom more.
fn mostly_one(weights: &mut [f64]) {
    let logs_of_none: f64 =
        weights.iter().map(|&weight| -softplus(weight + ln(SECOND_CLASS))).sum();
    match -libm::expm1(logs_of_none) {
        // No class is likely, so a second is out of the question.
        ..1e-9 => _ = simplex::softmax(weights),
        some => weights
            .iter_mut()
            .for_each(|it| *it = (logistic(*it + ln(SECOND_CLASS)) / some).min(1.0)),
    }
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(exp(-x.abs()))
}

/// A tally for each worker and one more, from how many of `n_classes` each item is expected to have.
fn answered(sheet: &Sheet, present: &[f64], n_classes: f64) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); sheet.n_workers + 1];
    for &(item, worker) in &sheet.answers {
        let (answers, present) = (&mut tallies[worker as usize].answers, present[item as usize]);
        *answers = [answers[0] + present, answers[1] + n_classes - present];
    }
    tallies
}

fn add_ticks(tallies: &mut [Tally], sheet: &Sheet, class: usize, beliefs: &[f64]) {
    for (item, worker) in sheet.ticks_of(class) {
        let ticks = &mut tallies[worker].ticks;
        *ticks = [ticks[0] + beliefs[item], ticks[1] + 1.0 - beliefs[item]];
    }
}
