//! What a live project says of its items and workers.

use super::Live;
use super::votes::Response;
use crate::allocate::value::Crowd;
use crate::analysis::design_effect::DesignEffect;
use crate::fit::Stated;
use crate::numeric::{elementary, simplex};

/// The probability of a class that appeared after the last refit, on an item where nobody named it.
const UNSEEN: f64 = 1e-3;

/// What a [`Live`] project says of one item.
#[derive(Clone, Debug)]
pub struct LiveItem<'a> {
    pub(crate) live: &'a Live,
    item: u32,
    probabilities: Vec<f64>,
}

/// What a [`Live`] project says of one worker.
#[derive(Clone, Copy, Debug)]
pub struct LiveWorker<'a> {
    live: &'a Live,
    worker: u32,
}

impl Live {
    /// The item with this name. Scoring it takes time in proportion to its labels.
    pub fn item(&self, name: &str) -> Option<LiveItem<'_>> {
        self.item_names.find(name).map(|item| self.item_at(item))
    }

    /// The items, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = LiveItem<'_>> {
        (0..self.votes.len() as u32).map(|item| self.item_at(item))
    }

    /// The worker with this name.
    pub fn worker(&self, name: &str) -> Option<LiveWorker<'_>> {
        self.worker_names.find(name).map(|worker| LiveWorker { live: self, worker })
    }

    /// The workers, in order of first appearance.
    pub fn workers(&self) -> impl ExactSizeIterator<Item = LiveWorker<'_>> {
        (0..self.worker_states.len() as u32).map(|worker| LiveWorker { live: self, worker })
    }

    fn item_at(&self, item: u32) -> LiveItem<'_> {
        LiveItem { live: self, item, probabilities: self.probabilities(item) }
    }

    pub(super) fn crowd(&self) -> Crowd {
        let running = || Crowd {
            accuracy: self.worker_states.crowd_accuracy(self.labels.n_possible()),
            design_effect: DesignEffect::USUAL,
        };
        self.learned.as_ref().map_or_else(running, |learned| learned.crowd)
    }

    pub(super) fn is_settled(&self, probabilities: &[f64]) -> bool {
        simplex::max(probabilities) >= self.confidence - simplex::TIE
    }

    /// One for each [possible](super::Labels::n_possible) class.
    pub(super) fn probabilities(&self, item: u32) -> Vec<f64> {
        let item_votes = &self.votes[item];
        let k = self.labels.n_possible();
        if let Some(gold) = item_votes.gold {
            return (0..k).map(|class| f64::from(class == gold as usize)).collect();
        }
        if self.worker_states.len() == 1 && self.statements.contains_key(&(item, 0)) {
            let mut row = vec![0.0; k];
            Stated { usual_confidence: 1.0 }.probabilities(&self.votes_on(item, k), k, 0, &mut row);
            return row;
        }
        let fitted = self.fitted_probabilities(item);
        let is_fitted = fitted.is_some();
        let mut logs = fitted.unwrap_or_default();
        logs.resize(k, UNSEEN);
        elementary::ln_in_place(&mut logs);

        let discount = self.crowd().discount(item_votes.count(|answer| answer.class().is_some()));
        for (worker, class) in
            item_votes.votes.iter().filter_map(|vote| Some((vote.worker, vote.answer.class()?)))
        {
            logs[class] += discount
                * if is_fitted {
                    self.worker_states.edge(worker, k) - self.worker_states[worker].fitted_edge
                } else {
                    self.worker_states.weight(worker, k)
                };
        }
        simplex::softmax(&mut logs);
        logs
    }

    /// `None` if there is no fit, or a vote names a class that it does not know.
    fn fitted_probabilities(&self, item: u32) -> Option<Vec<f64>> {
        let learned = self.learned.as_ref()?;
        let n_classes = learned.predictor.terms.n_classes();
        let is_new = |answer: Response| answer.class() >= Some(n_classes);
        (self.votes[item].count(is_new) == 0)
            .then(|| learned.rescorer.of_item(self.votes_on(item, n_classes)))
    }
}

impl<'a> LiveItem<'a> {
    /// The item's name.
    pub fn name(&self) -> &'a str {
        self.live.item_names.strings().get(self.item as usize)
    }

    /// The likeliest class, or the first of those that tie; `None` until the project has a class.
    pub fn class(&self) -> Option<&'a str> {
        self.live.classes().get(simplex::winner(&self.probabilities)).map(String::as_str)
    }

    /// The probability of that class.
    pub fn confidence(&self) -> f64 {
        simplex::max(&self.probabilities)
    }

    /// The probability of each of the [classes](Live::classes). While there is only one, the rest belongs
    /// to a class that has yet to appear.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities[..self.live.classes().len()]
    }

    /// Whether it has the project's confidence.
    pub fn is_settled(&self) -> bool {
        self.live.is_settled(&self.probabilities)
    }

    /// How many labels it has.
    pub fn n_labels(&self) -> usize {
        self.live.votes[self.item].count(Response::is_label)
    }
}

impl<'a> LiveWorker<'a> {
    /// The worker's name.
    pub fn name(&self) -> &'a str {
        self.live.worker_names.strings().get(self.worker as usize)
    }

    /// How many labels they have given.
    pub fn n_labels(&self) -> usize {
        self.live.worker_states[self.worker].n_labels
    }

    /// A running estimate of the share of their labels that are right, which starts at the crowd's. For
    /// an interval and the evidence, give a refit to [`quality::workers`](crate::quality::workers).
    pub fn accuracy(&self) -> f64 {
        self.live.worker_states.accuracy(self.worker, self.live.labels.n_possible())
    }

    /// Whether the last refit [flagged](crate::quality::Flag) them, other than as dissenting.
    pub fn is_flagged(&self) -> bool {
        self.live.worker_states[self.worker].is_flagged
    }
}
