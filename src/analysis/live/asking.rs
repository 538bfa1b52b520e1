//! What to ask of whom.

use super::Live;
use super::votes::Response;
use crate::Result;
use crate::allocate::fair_queue::claim;
use crate::data::named;
use crate::fit::MIN_LABELS;

/// A label to ask a worker for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Assignment {
    item: String,
    worker: String,
}

impl Assignment {
    /// The item's name.
    pub fn item(&self) -> &str {
        &self.item
    }

    /// The worker's name.
    pub fn worker(&self) -> &str {
        &self.worker
    }
}

impl Live {
    /// The item to which a label would add most, and who should give it; `None` if every item is settled,
    /// or has been put to every available worker.
    ///
    /// The request stays open until its answer is [pushed](Self::push) or it is [withdrawn](Self::withdraw),
    /// and counts towards the item meanwhile. Better workers are asked more often, newcomers as often as
    /// the average one, and flagged or dismissed ones never. It takes time in proportion to the workers,
    /// and to the items that have changed since the last request.
    pub fn ask(&mut self) -> Option<Assignment> {
        self.refresh();
        loop {
            let item = self.queue.items().next()?;
            let workers =
                (0..self.worker_states.len() as u32).filter(|&worker| self.may_ask(item, worker));
            // Weighted fair queueing. No turn is before the clock, so an idle worker saves none up.
            let turns = workers
                .map(|worker| (self.worker_states[worker].turn.max(self.queue.clock), worker));
            let Some((turn, worker)) = turns.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                self.queue.park(item);
                continue;
            };
            self.queue.clock = turn;
            self.worker_states[worker].turn = turn + self.claim(worker).recip();
            let item = self.open(item, worker);
            return Some(Assignment {
                item,
                worker: self.worker_names.strings().get(worker as usize).to_owned(),
            });
        }
    }

    /// As [`ask`](Self::ask), for a worker who has come for work, and may be new.
    ///
    /// # Errors
    /// If the name is empty.
    pub fn ask_for(&mut self, worker: &str) -> Result<Option<String>> {
        let worker = self.enter_worker(named("worker", worker)?);
        if !self.is_available(worker) {
            return Ok(None);
        }
        self.refresh();
        let item = self.queue.items().find(|&item| self.may_ask(item, worker));
        Ok(item.map(|item| self.open(item, worker)))
    }

    fn is_available(&self, worker: u32) -> bool {
        !self.worker_states[worker].is_flagged && !self.worker_states[worker].is_dismissed
    }

    fn may_ask(&self, item: u32, worker: u32) -> bool {
        self.is_available(worker) && self.votes.answer(item, worker).is_none()
    }

    fn claim(&self, worker: u32) -> f64 {
        let k = self.labels.n_possible();
        let is_newcomer = self.worker_states[worker].counts.n_checked < MIN_LABELS as f64;
        let least = if is_newcomer { self.worker_states.crowd_accuracy(k) } else { 0.0 };
        claim(self.worker_states.accuracy(worker, k).max(least), k)
    }

    fn open(&mut self, item: u32, worker: u32) -> String {
        self.votes.set(item, worker, Response::Awaited);
        self.queue.touch(item);
        self.item_names.strings().get(item as usize).to_owned()
    }

    fn refresh(&mut self) {
        while let Some(item) = self.queue.pop_stale() {
            let item_votes = &self.votes[item];
            let probabilities = self.probabilities(item);
            let gain = if self.is_settled(&probabilities) {
                None
            } else {
                let n_labels = item_votes.count(|answer| answer.class().is_some());
                let n_open = item_votes.count(|answer| answer == Response::Awaited);
                Some(self.crowd().gain(&probabilities, n_labels, n_open))
            };
            self.queue.set(item, gain);
        }
    }
}
