//! Finds the workers who have only one label to give.
//!
//! Such a label says nothing by itself. What tells is the choice of items: a rule abstains on the
//! others. So a lazy worker, who gives one label to every item, is a rule that tells nothing.

use crate::Annotations;

const N_ROUNDS: usize = 30;

pub(crate) struct Rules {
    pub is_rule: Vec<bool>,
    /// For each worker, what one of their labels counts as in a vote. For a rule, that is the share
    /// of the items on which it abstains.
    pub vote_weights: Vec<f64>,
}

/// A worker who has several labels, all the same.
struct ConstantWorker {
    worker: usize,
    label: usize,
    n_labels: f64,
    /// That an ordinary worker's later labels would all match their first.
    chance: f64,
}

impl Rules {
    pub fn none(data: &Annotations) -> Self {
        let n_workers = data.n_workers();
        Self { is_rule: vec![false; n_workers], vote_weights: vec![1.0; n_workers] }
    }

    pub fn find(data: &Annotations) -> Self {
        let mut rules = Self::none(data);
        if data.is_anonymous() {
            return rules;
        }
        let loads = data.worker_loads();
        let mut constants = constant_workers(data, &loads);
        let share = share_of_rules(&constants, &loads);
        constants.retain(|constant| constant.probability_of_rule(share) > 0.5);

        // Workers who say the same of every item, and outvote all the others, are more likely to be
        // looking at one class than to be lazy.
        let n_items = data.n_items() as f64;
        let mut blocs = vec![0.0; data.n_answers()];
        for rule in &constants {
            blocs[rule.label] += (rule.n_labels / n_items).powi(2);
        }
        let is_majority = |bloc: f64| bloc > f64::max(1.0, data.n_labels() as f64 / n_items - bloc);
        for rule in constants {
            rules.is_rule[rule.worker] = true;
            if !is_majority(blocs[rule.label]) {
                rules.vote_weights[rule.worker] = f64::max(1.0 - rule.n_labels / n_items, 0.0);
            }
        }
        rules
    }

    /// The rules' share of the labels, each by its weight in a vote.
    pub fn share(&self, data: &Annotations) -> f64 {
        if !self.is_rule.contains(&true) {
            return 0.0;
        }
        let mut of_rules = 0.0;
        let mut of_all = f64::MIN_POSITIVE;
        for (worker, load) in data.worker_loads().into_iter().enumerate() {
            let n_votes = load as f64 * self.vote_weights[worker];
            of_rules += if self.is_rule[worker] { n_votes } else { 0.0 };
            of_all += n_votes;
        }
        of_rules / of_all
    }
}

impl ConstantWorker {
    fn probability_of_rule(&self, share_of_rules: f64) -> f64 {
        share_of_rules / (share_of_rules + (1.0 - share_of_rules) * self.chance)
    }
}

fn constant_workers(data: &Annotations, loads: &[usize]) -> Vec<ConstantWorker> {
    let mut ranges = vec![(usize::MAX, 0); data.n_workers()];
    let mut uses = vec![0_usize; data.n_answers()];
    for (worker, label) in data.votes.of_all(0..data.n_items()) {
        let (lowest, highest) = ranges[worker];
        ranges[worker] = (lowest.min(label), highest.max(label));
        uses[label] += 1;
    }
    let constant = |(worker, (label, _)): (usize, (usize, usize))| {
        let n_labels = loads[worker] as f64;
        let chance = (uses[label] as f64 / data.n_labels() as f64).powf(n_labels - 1.0);
        ConstantWorker { worker, label, n_labels, chance }
    };
    let workers = ranges.into_iter().enumerate();
    workers
        .filter(|&(worker, range)| range.0 == range.1 && loads[worker] > 1)
        .map(constant)
        .collect()
}

/// The share of the workers who are rules, by EM. A single label cannot show what a worker is.
fn share_of_rules(constants: &[ConstantWorker], loads: &[usize]) -> f64 {
    let n_workers = loads.iter().filter(|&&load| load > 1).count() as f64;
    let mut share = 0.5;
    for _ in 0..N_ROUNDS {
        let n_rules: f64 =
            constants.iter().map(|constant| constant.probability_of_rule(share)).sum();
        share = f64::max(n_rules / (n_workers + 1.0), f64::MIN_POSITIVE);
    }
    share
}
