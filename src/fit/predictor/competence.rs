//! How `auto` scores an item: MACE's likelihood, calibrated for labels that repeat each other.

use super::Leads;
use crate::Annotations;
use crate::kernel::{self, Mace, Source, WorkerLabels};
use crate::numeric::{elementary, simplex, unrolled, vector};

/// Its last worker is an average one, who has no labels and stands for anyone new.
#[derive(Debug)]
pub(crate) struct Competence {
    pub pairs: WorkerLabels,
    /// For each pair, the [odds](Mace) of the worker's label.
    pub odds: Vec<f64>,
    /// For each worker, the odds of a label that they have never given, times the crowd's habit of it.
    pub new_label_odds: Vec<f64>,
    /// For each worker, what one of their labels counts as in a vote.
    pub vote_weights: Vec<f64>,
    pub crowd_habit: Vec<f64>,
    /// See [`Mace::new`].
    pub decay: Option<f64>,
    pub calibration: Calibration,
    /// `None` if it was fitted to labels without a stated confidence.
    pub trust: Option<Trust>,
}

/// How far the workers' stated confidence is believed.
#[derive(Debug)]
pub(crate) struct Trust {
    pub leads: Leads,
    /// For each worker, from 0, if all their labels count alike, to 1, if each counts as it claims.
    pub weights: Vec<f64>,
}

/// Labels that claim nothing still share out the vote.
const LEAST_WORTH: f64 = 1e-3;

#[derive(Debug)]
pub(crate) struct Calibration {
    pub log_prevalence: Vec<f64>,
    /// The temperature of an item with n labels is 1 + (n + 1) × this.
    pub redundancy: f64,
    /// The power of the prevalence beside the likelihood, where the temperature divides it.
    pub tempered_power: f64,
    /// Its power after that.
    pub untempered_power: f64,
    /// A lead of x nats counts as ln(1 + this × x) / this, since the errors that remain behind a
    /// large one are those that the workers share.
    pub saturation: f64,
    /// The vote's share of the answer.
    pub vote_share: f64,
}

impl Competence {
    /// Writes a row of class probabilities for each item from `first` on. External labels say nothing.
    pub fn probabilities(&self, source: &Mace, data: &Annotations, first: usize, rows: &mut [f64]) {
        let n_classes = data.n_classes();
        let pick = |worker, label| self.source_label(worker, label);
        kernel::write_log_joints(data, &vec![1.0; n_classes], source, first, rows, pick);

        let mut votes = vec![0.0; rows.len()];
        for (item, own) in (first..).zip(votes.chunks_exact_mut(n_classes)) {
            for position in data.votes.span(item) {
                let weight = self.vote_weights[data.votes.workers[position] as usize];
                if let Some(total) = own.get_mut(data.votes.labels[position] as usize) {
                    *total += data.votes.count(position) * weight;
                }
            }
        }
        match self.trust.as_ref().filter(|_| !data.votes.statements.is_empty()) {
            None => self.calibration.apply(rows, &votes, &votes),
            Some(trust) => {
                let weighed = self.add_confidence(trust, source, (data, first), rows);
                self.calibration.apply(rows, &votes, &weighed);
            }
        }
    }

    /// Makes each label count in the log-likelihoods as far as its confidence says, and returns the vote in which
    /// they count so.
    fn add_confidence(
        &self,
        trust: &Trust,
        source: &Mace,
        (data, first): (&Annotations, usize),
        rows: &mut [f64],
    ) -> Vec<f64> {
        let k = data.n_classes();
        let (mut weighed, mut others) = (vec![0.0; rows.len()], Vec::new());
        for ((item, logs), votes) in
            (first..).zip(rows.chunks_exact_mut(k)).zip(weighed.chunks_exact_mut(k))
        {
            for position in data.votes.span(item) {
                let (worker, label) =
                    (data.votes.workers[position] as usize, data.votes.labels[position] as usize);
                let (weight, mut worth) = (trust.weights[worker], 1.0);
                if weight > 0.0
                    && let Some(excess) = trust.leads.excess(data, position, &mut others)
                {
                    let vote = self.source_label(worker, label);
                    if others.is_empty() {
                        source.add_counted(vote, weight * excess, logs);
                    } else {
                        // A distribution takes the label's place, since a rating speaks for its neighbours too.
                        others[label] = 1.0 + excess;
                        source.add_counted(vote, -weight, logs);
                        vector::add_scaled(logs, weight * source.strength(vote), &others);
                    }
                    worth = (1.0 + weight * excess).max(LEAST_WORTH);
                }
                if let Some(total) = votes.get_mut(label) {
                    *total += data.votes.count(position) * self.vote_weights[worker] * worth;
                }
            }
        }
        weighed
    }

    #[inline(always)]
    pub fn source_label(&self, worker: usize, label: usize) -> (f64, usize) {
        match (self.pairs.find(worker, label), self.crowd_habit.get(label)) {
            (Some(pair), _) => (self.odds[pair], label),
            (None, Some(habit)) => (self.new_label_odds[worker] / habit, label),
            (None, None) => (0.0, 0),
        }
    }

    /// Whether it has the sizes and ranges for these workers and classes, which a damaged file may not.
    #[cfg(feature = "serde")]
    pub(super) fn suits(&self, n_classes: usize, n_workers: usize) -> bool {
        self.pairs.suit(n_workers, n_classes)
            && self.odds.len() == self.pairs.len()
            && self.new_label_odds.len() == n_workers
            && self.vote_weights.len() == n_workers
            && self.crowd_habit.len() == n_classes
            && self.crowd_habit.iter().all(|&share| share > 0.0)
            && self.decay.is_none_or(|decay| (0.0..1.0).contains(&decay))
            && self.calibration.log_prevalence.len() == n_classes
            && self.trust.iter().all(|trust| {
                trust.leads.suit(n_workers, n_classes)
                    && trust.weights.len() == n_workers
                    && trust.weights.iter().all(|weight| (0.0..=1.0).contains(weight))
            })
            && self.calibration.redundancy >= 0.0
            && (0.0..=1.0).contains(&self.calibration.vote_share)
    }
}

impl Calibration {
    /// The temperature of an item with this many labels.
    #[inline(always)]
    pub fn temperature(redundancy: f64, n_labels: f64) -> f64 {
        1.0 + (n_labels.max(1.0) + 1.0) * redundancy
    }

    /// Turns the log-likelihoods of an item with this many labels into log-probabilities, up to a constant.
    #[inline(always)]
    pub fn temper(&self, logs: &mut [f64], n_labels: f64) {
        let scale = Self::temperature(self.redundancy, n_labels).recip();
        let power = scale * self.tempered_power + self.untempered_power;
        vector::zip_with(logs, &self.log_prevalence, |log, prior| scale * log + power * prior);
    }

    /// Turns each item's log-likelihoods into probabilities. `votes` has the votes for each class, and `weighed` the
    /// same by their confidence. All are items × classes.
    fn apply(&self, rows: &mut [f64], votes: &[f64], weighed: &[f64]) {
        unrolled!(k = self.log_prevalence.len(), [2, 3, 4, 5], {
            for (logs, votes) in rows.chunks_exact_mut(k).zip(votes.chunks_exact(k)) {
                self.temper(logs, vector::sum(votes));
                let top = simplex::max(logs);
                for log in logs.iter_mut() {
                    *log -= top;
                }
            }
            if self.saturation > 0.0 {
                for log in rows.iter_mut() {
                    *log = 1.0 - self.saturation * *log;
                }
                elementary::ln_in_place(rows);
                vector::scale(rows, -self.saturation.recip());
            }
            simplex::softmax_rows(rows, k);
            for (row, votes) in rows.chunks_exact_mut(k).zip(weighed.chunks_exact(k)) {
                let n_votes = vector::sum(votes);
                if n_votes > 0.0 {
                    let per_vote = self.vote_share / n_votes;
                    vector::zip_with(row, votes, |own, n| {
                        (1.0 - self.vote_share) * own + per_vote * n
                    });
                }
            }
        });
    }
}
