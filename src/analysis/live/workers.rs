//! Each worker's running accuracy, by incremental EM on a model with one accuracy a worker.

use std::ops::{Index, IndexMut};

use super::votes::{ItemVotes, Response, Vote};
use crate::allocate::fair_queue::CROWD_WEIGHT;
use crate::allocate::value::{Crowd, odds};
use crate::numeric::elementary::ln;

/// A change judges this many of an item's latest votes again, which bounds its cost.
const WINDOW: usize = 32;
/// The labels' worth of belief that the crowd is a usual one.
const USUAL_WEIGHT: f64 = 20.0;

/// The labels that could be checked, and how many of them are expected to be right.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AccuracyCounts {
    pub n_checked: f64,
    pub right: f64,
}

impl AccuracyCounts {
    fn add(&mut self, credit: Option<f32>, sign: f64) {
        if let Some(credit) = credit {
            self.n_checked += sign;
            self.right += sign * f64::from(credit);
        }
    }

    fn accuracy(self, expected: f64, weight: f64) -> f64 {
        (self.right + weight * expected) / (self.n_checked + weight)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WorkerState {
    pub n_labels: usize,
    pub counts: AccuracyCounts,
    /// Their [edge](WorkerStates::edge) at the last refit, which that fit has taken in.
    pub fitted_edge: f64,
    pub is_flagged: bool,
    pub is_dismissed: bool,
    /// When they are next due for work.
    pub turn: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct WorkerStates {
    pub workers: Vec<WorkerState>,
    pub crowd: AccuracyCounts,
}

impl WorkerStates {
    pub fn len(&self) -> usize {
        self.workers.len()
    }

    pub fn add(&mut self) {
        self.workers.push(WorkerState::default());
    }

    pub fn crowd_accuracy(&self, n_classes: usize) -> f64 {
        self.crowd.accuracy(Crowd::usual(n_classes).accuracy, USUAL_WEIGHT)
    }

    pub fn accuracy(&self, worker: u32, n_classes: usize) -> f64 {
        self[worker].counts.accuracy(self.crowd_accuracy(n_classes), CROWD_WEIGHT)
    }

    /// What one of their labels adds to its class's log odds.
    pub fn weight(&self, worker: u32, n_classes: usize) -> f64 {
        ln(odds(self.accuracy(worker, n_classes), n_classes))
    }

    /// How much more that is than an average worker's.
    pub fn edge(&self, worker: u32, n_classes: usize) -> f64 {
        self.weight(worker, n_classes) - ln(odds(self.crowd_accuracy(n_classes), n_classes))
    }

    /// Counts a new answer in place of an earlier vote.
    pub fn replace(&mut self, earlier: Option<Vote>, worker: u32, answer: Response) {
        self[worker].n_labels += usize::from(answer.is_label());
        if let Some(mut vote) = earlier {
            self[worker].n_labels -= usize::from(vote.answer.is_label());
            self.credit(&mut vote, None);
        }
    }

    pub fn credit(&mut self, vote: &mut Vote, credit: Option<f64>) {
        let credit = credit.map(|credit| credit as f32);
        let earlier = std::mem::replace(&mut vote.credit, credit);
        for counts in [&mut self.workers[vote.worker as usize].counts, &mut self.crowd] {
            counts.add(earlier, -1.0);
            counts.add(credit, 1.0);
        }
    }

    /// Credits an item's votes by its weighted vote, or its gold. Only the classes that are named are
    /// visited, so their number costs nothing.
    pub fn judge(&mut self, item_votes: &mut ItemVotes, n_classes: usize) {
        let first = item_votes.votes.len().saturating_sub(WINDOW);
        let votes = &mut item_votes.votes[first..];
        let crowd = self.crowd_accuracy(n_classes);
        let mut named = [(0, 1.0); WINDOW];
        let mut n_named = 0;
        let mut n_votes = 0;
        for (vote, class) in votes.iter().filter_map(|vote| Some((vote, vote.answer.class()?))) {
            let at =
                named[..n_named].iter().position(|&(other, _)| other == class).unwrap_or(n_named);
            let accuracy = self[vote.worker].counts.accuracy(crowd, CROWD_WEIGHT);
            named[at] = (class, named[at].1 * odds(accuracy, n_classes));
            n_named = n_named.max(at + 1);
            n_votes += 1;
        }
        let named = &named[..n_named];
        // A class that nobody named has the odds 1.
        let total = (n_classes - n_named) as f64 + named.iter().map(|&(_, odds)| odds).sum::<f64>();
        for vote in votes {
            let credit = named.iter().find(|&&(class, _)| Some(class) == vote.answer.class());
            let credit = credit.and_then(|&(class, odds)| match item_votes.gold {
                Some(gold) => Some(f64::from(gold as usize == class)),
                None => (n_votes > 1).then_some(odds / total),
            });
            self.credit(vote, credit);
        }
    }
}

impl Index<u32> for WorkerStates {
    type Output = WorkerState;

    fn index(&self, worker: u32) -> &WorkerState {
        &self.workers[worker as usize]
    }
}

impl IndexMut<u32> for WorkerStates {
    fn index_mut(&mut self, worker: u32) -> &mut WorkerState {
        &mut self.workers[worker as usize]
    }
}
