//! The M-step: from expected counts to the crowd, and from the crowd to each worker.

use super::Constants;
use super::design::Design;
use super::expectation::Counts;
use crate::numeric::{simplex, vector};

pub(super) struct Parameters {
    pub prevalence: Vec<f64>,
    pub crowd: Crowd,
    /// For each pair, the [odds](crate::kernel::Mace) of the worker's label.
    pub odds: Vec<f64>,
    /// See [`Competence::new_label_odds`](crate::fit::Competence::new_label_odds).
    pub new_label_odds: Vec<f64>,
    /// See [`Mace::new`](crate::kernel::Mace::new).
    pub decay: Option<f64>,
}

/// What a worker is expected to be like, before their own labels say otherwise.
pub(super) struct Crowd {
    /// The share of the items whose class they know.
    pub competence: f64,
    /// The probability of each label when they guess.
    pub habit: Vec<f64>,
}

impl Parameters {
    /// Every worker is a usual one.
    pub fn initial(design: &Design, constants: &Constants) -> Self {
        let data = &design.data;
        let crowd = Crowd { competence: constants.usual_competence, habit: data.uniform() };
        let is_ordinal = data.is_ordinal() && data.n_classes() > 2;
        Self {
            prevalence: data.uniform(),
            odds: vec![odds(crowd.competence) * design.n_named(); design.pairs.len()],
            new_label_odds: vec![odds(crowd.competence); design.workers.len()],
            decay: is_ordinal.then(|| decay(mean_deviation(design))),
            crowd,
        }
    }

    /// `gold` is the part of `counts` that is on gold items.
    pub fn update(
        &mut self,
        design: &Design,
        counts: &Counts,
        gold: &Counts,
        constants: &Constants,
    ) {
        let item_weight = coarsened(design.data.n_items() as f64, constants.coarsening);
        // Classes that nobody named share little between them, even once the prevalence is tempered.
        let n_unnamed = design.is_named.iter().filter(|&&is_named| !is_named).count() as f64;
        for (class, share) in self.prevalence.iter_mut().enumerate() {
            let divisor = if design.is_named[class] { 1.0 } else { n_unnamed.powi(3) };
            *share = item_weight * counts.classes[class] + constants.prevalence_prior / divisor;
        }
        simplex::normalize(&mut self.prevalence);
        if self.decay.is_some() {
            // One imagined label is right, and one is a step off.
            let distance = (counts.distance + 1.0) / (vector::sum(&counts.known) + 2.0);
            self.decay = Some(decay(constants.scale_spread * distance));
        }
        self.crowd = Crowd::estimate(design, counts, constants);
        self.update_workers(design, counts, gold, constants);
    }

    fn update_workers(
        &mut self,
        design: &Design,
        counts: &Counts,
        gold: &Counts,
        constants: &Constants,
    ) {
        let imagined_guesses = constants.habit_prior * design.n_named();
        // Rules that check each other overlap on few and unusual items. As far as they are on their
        // own, what a rule shows therefore counts no more than what is expected of it.
        let rule_limit = constants.coarsening
            * (constants.competence_prior / constants.coarsening).min(1.0).powf(design.rule_share);
        for (worker, workload) in design.workers.iter().enumerate() {
            let pairs = design.pairs.of(worker);
            let n_gold: f64 = design.gold.pair_loads[pairs.clone()].iter().sum();
            let limit =
                if design.rules.is_rule[worker] { rule_limit } else { constants.coarsening };
            let weight = coarsened(workload.n_labels - design.gold.typicality * n_gold, limit);
            // Typical gold is coarsened apart from the other labels, which would otherwise drown it.
            let apart = coarsened(n_gold, constants.coarsening);
            let gold_weight = weight + design.gold.typicality * f64::max(apart - weight, 0.0);
            let weighed = |all: f64, on_gold: f64| weight * (all - on_gold) + gold_weight * on_gold;
            let known = |pair: usize| weighed(counts.known[pair], gold.known[pair]);
            let guesses = |pair: usize| {
                f64::max(
                    weighed(design.pair_loads[pair], design.gold.pair_loads[pair]) - known(pair),
                    0.0,
                )
            };

            let n_known: f64 = pairs.clone().map(known).sum();
            let n_guesses: f64 = pairs.clone().map(guesses).sum();
            let knowing = (n_known + constants.competence_prior * self.crowd.competence)
                / (n_guesses + constants.competence_prior * (1.0 - self.crowd.competence));
            self.new_label_odds[worker] = knowing * (1.0 + n_guesses / imagined_guesses);
            for pair in pairs {
                let label = design.pairs.label(pair);
                self.odds[pair] = if design.rules.is_rule[worker] {
                    // A rule that fires without cause is right as often as its class occurs.
                    let share = (counts.classes[label] + 1.0)
                        / (design.data.n_items() as f64 + design.n_named());
                    knowing * design.rules.vote_weights[worker] / share
                } else {
                    let habit = (guesses(pair) + imagined_guesses * self.crowd.habit[label])
                        / (n_guesses + imagined_guesses);
                    knowing / habit
                };
            }
        }
    }
}

impl Crowd {
    fn estimate(design: &Design, counts: &Counts, constants: &Constants) -> Self {
        // One imagined worker is a usual one.
        let mut n_labels = constants.coarsening.min(design.pair_loads.iter().sum());
        let mut n_known = n_labels * constants.usual_competence;
        let mut habit = vec![1.0; design.data.n_classes()];
        for (worker, workload) in design.workers.iter().enumerate() {
            let weight = weight_in_crowd(design, worker, constants);
            n_labels += weight * workload.n_labels;
            for pair in design.pairs.of(worker) {
                n_known += weight * counts.known[pair];
                if !design.rules.is_rule[worker] {
                    habit[design.pairs.label(pair)] += weight * guesses(design, counts, pair);
                }
            }
        }

        // A habit that all workers share looks just like a common class. It is believed as far as
        // they show habits at all, by differing in them.
        let variance = habit_variance(design, counts, constants);
        let belief = variance / (variance + constants.habit_variance);
        habit.iter_mut().for_each(|guesses| *guesses = guesses.powf(belief));
        let named = habit.iter().zip(&design.is_named).filter(|(_, is_named)| **is_named);
        let total: f64 = named.map(|(share, _)| share).sum();
        vector::scale(&mut habit, total.recip());
        Self { competence: n_known / n_labels, habit }
    }
}

/// How much likelier two guesses are to match if one worker made both, from 0 to 1. Workers count by
/// their competence, since one who only guesses says nothing of those who try.
fn habit_variance(design: &Design, counts: &Counts, constants: &Constants) -> f64 {
    let n_classes = design.data.n_classes();
    let mut mean_habit = vec![0.0; n_classes];
    let (mut matches, mut total) = (0.0, 0.0);
    for (worker, workload) in design.workers.iter().enumerate() {
        let pairs = design.pairs.of(worker);
        let n_guesses: f64 = pairs.clone().map(|pair| guesses(design, counts, pair)).sum();
        if design.rules.is_rule[worker] || workload.n_labels < 2.0 || n_guesses < 1e-9 {
            continue;
        }
        let competence = 1.0 - n_guesses / workload.n_labels;
        let weight = competence * weight_in_crowd(design, worker, constants);
        let (mut squares, mut self_matches) = (0.0, 0.0);
        for pair in pairs {
            let own = guesses(design, counts, pair);
            mean_habit[design.pairs.label(pair)] += weight * own;
            squares += own * own;
            self_matches += own * own / design.pair_loads[pair];
        }
        matches += weight * (squares - self_matches) / n_guesses;
        total += weight * (n_guesses * n_guesses - self_matches) / n_guesses;
    }
    if total <= 0.0 {
        return 0.0;
    }
    simplex::normalize(&mut mean_habit);
    let excess = matches / total - vector::dot(&mean_habit, &mean_habit);
    excess.max(0.0) * design.n_named() / (design.n_named() - 1.0)
}

fn guesses(design: &Design, counts: &Counts, pair: usize) -> f64 {
    f64::max(design.pair_loads[pair] - counts.known[pair], 0.0)
}

/// What each of a worker's labels counts as in what is learned about the crowd.
fn weight_in_crowd(design: &Design, worker: usize, constants: &Constants) -> f64 {
    let workload = design.workers[worker];
    let uncrowded = workload.n_uncrowded / workload.n_labels.max(1.0);
    coarsened(workload.n_labels, constants.coarsening)
        * uncrowded
        * design.rules.vote_weights[worker]
}

/// What each of `n` observations counts as, in a coarsened posterior (Miller and Dunson 2019).
/// Together they count as less than `limit`.
pub(super) fn coarsened(n: f64, limit: f64) -> f64 {
    (1.0 + n / limit).recip()
}

pub(super) fn odds(probability: f64) -> f64 {
    probability / (1.0 - probability)
}

/// The decay of a two-sided geometric distribution that has this mean distance from its centre.
fn decay(distance: f64) -> f64 {
    distance / (1.0 + distance.hypot(1.0))
}

/// The mean number of steps between a label and the mean of its item's labels.
fn mean_deviation(design: &Design) -> f64 {
    let of_item = |item: usize| {
        let votes = design.votes(item);
        let n_labels = design.n_labels(item);
        let mean = votes.clone().map(|vote| vote.count * vote.label as f64).sum::<f64>() / n_labels;
        votes.map(|vote| vote.count * (vote.label as f64 - mean).abs()).sum::<f64>()
    };
    (0..design.data.n_items()).map(of_item).sum::<f64>() / vector::sum(&design.pair_loads)
}
