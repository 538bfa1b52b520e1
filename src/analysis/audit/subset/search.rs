//! Looks for good panels: by adding the most useful worker, and then by replacing dear ones.

use super::Panel;
use super::scorer::{Example, Scorer};
use crate::numeric::{parallel, simplex, vector};
use crate::{Annotations, Monitor, Result, WorkerId};

/// A panel does as well as the best if its accuracy is within this.
const TOLERANCE: f64 = 0.005;
/// A further worker helps if they add this much accuracy.
const LEAST_GAIN: f64 = 0.001;
/// Adding ends once this many more workers have not helped.
const PATIENCE: usize = 10;

pub(super) struct Search<'a> {
    examples: &'a [Example<'a>],
    costs: &'a [f64],
    empty: [Scorer<'a>; 2],
    /// Every panel that was the best, or a step towards it.
    found: Vec<Panel>,
}

#[derive(Clone, Copy, Default)]
struct Score {
    /// Brier's, which moves smoothly where accuracy moves in steps.
    loss: f64,
    accuracy: f64,
}

impl<'a> Search<'a> {
    pub fn new(data: &Annotations, examples: &'a [Example<'a>], costs: &'a [f64]) -> Self {
        Self { examples, costs, empty: Scorer::pair(data, examples), found: Vec::new() }
    }

    /// The cheapest panel that is as good, the accuracy of all the workers, and the curve.
    pub fn run(mut self, monitor: Monitor<'_>) -> Result<(Panel, f64, Vec<Panel>)> {
        let all = Vec::from_iter(0..self.costs.len());
        for (worker, score) in self.scores_with(&[]) {
            self.found.push(self.panel(&[worker], score));
        }
        let mut paths = vec![self.grow(|_| 1.0, monitor)?];
        if self.costs.iter().any(|&cost| cost != self.costs[0]) {
            let costs = self.costs;
            paths.push(self.grow(|worker| costs[worker].max(f64::MIN_POSITIVE), monitor)?);
        }
        self.found.push(self.panel(&all, self.score(&self.scorers(&all), None)));

        // All the workers can do whatever some can, since a fit may ignore the rest.
        let best = self.found.iter().map(|panel| panel.accuracy).fold(0.0, f64::max);
        let is_good = |panel: &&Panel| panel.accuracy >= best - TOLERANCE;
        for path in paths {
            if let Some(start) = self.found[path].iter().find(is_good).cloned() {
                self.economize(&start, best - TOLERANCE);
            }
        }
        self.found
            .sort_by(|a, b| a.cost.total_cmp(&b.cost).then(b.accuracy.total_cmp(&a.accuracy)));
        self.found.dedup_by(|later, kept| later.accuracy <= kept.accuracy);
        let chosen = self.found.iter().find(is_good).expect("the best panel is good").clone();
        Ok((chosen, best, self.found))
    }

    /// Adds the worker who gains most for their `price`, again and again. Returns where its panels are in `found`.
    fn grow(
        &mut self,
        price: impl Fn(usize) -> f64,
        monitor: Monitor<'_>,
    ) -> Result<std::ops::Range<usize>> {
        let (start, mut members) = (self.found.len(), Vec::new());
        let (mut last, mut best) = (self.score(&self.empty, None), (0, 0.0));
        while members.len() < best.0 + PATIENCE {
            monitor.report_up_to(
                "choosing workers",
                members.len() as u64,
                self.costs.len() as u64,
            )?;
            let gain = |&(worker, score): &(usize, Score)| match last.loss - score.loss {
                gain if gain > 0.0 => gain / price(worker),
                harm => harm,
            };
            let Some((worker, score)) =
                self.scores_with(&members).into_iter().max_by(|a, b| gain(a).total_cmp(&gain(b)))
            else {
                break;
            };
            members.push(worker);
            self.found.push(self.panel(&members, score));
            last = score;
            if score.accuracy > best.1 + LEAST_GAIN {
                best = (members.len(), score.accuracy);
            }
        }
        Ok(start..self.found.len())
    }

    /// Drops each member, dearest first, or else puts a cheaper worker in their place, if the accuracy stays `enough`.
    fn economize(&mut self, panel: &Panel, enough: f64) {
        let mut members = Vec::from_iter(panel.workers.iter().map(|worker| worker.index()));
        let mut turns = members.clone();
        turns.sort_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]));
        for member in turns.into_iter().rev() {
            let rest = Vec::from_iter(members.iter().copied().filter(|&other| other != member));
            let scorers = self.scorers(&rest);
            let is_cheaper =
                |worker: &usize| self.costs[*worker] < self.costs[member] && !rest.contains(worker);
            let mut stand_ins = Vec::from_iter((0..self.costs.len()).filter(is_cheaper));
            stand_ins.sort_by(|&a, &b| self.costs[a].total_cmp(&self.costs[b]));
            let choices = (!rest.is_empty())
                .then_some(None)
                .into_iter()
                .chain(stand_ins.into_iter().map(Some));
            let mut scored = choices.map(|extra| (extra, self.score(&scorers, extra)));
            if let Some((extra, score)) = scored.find(|(_, score)| score.accuracy >= enough) {
                members = rest.into_iter().chain(extra).collect();
                self.found.push(self.panel(&members, score));
            }
        }
    }

    fn panel(&self, members: &[usize], score: Score) -> Panel {
        Panel {
            workers: members.iter().map(|&worker| WorkerId(worker as u32)).collect(),
            cost: members.iter().map(|&worker| self.costs[worker]).sum(),
            accuracy: score.accuracy,
        }
    }

    fn scorers(&self, members: &[usize]) -> [Scorer<'a>; 2] {
        self.empty.clone().map(|mut scorer| {
            members.iter().for_each(|&worker| scorer.add(worker));
            scorer
        })
    }

    /// The score of the members with each other worker.
    fn scores_with(&self, members: &[usize]) -> Vec<(usize, Score)> {
        let (scorers, others) =
            (self.scorers(members), (0..self.costs.len()).filter(|it| !members.contains(it)));
        let others = Vec::from_iter(others);
        parallel::map(others.len(), |at| (others[at], self.score(&scorers, Some(others[at]))))
    }

    /// Of the mean of the scorers' probabilities, with perhaps one more worker.
    fn score(&self, scorers: &[Scorer<'_>; 2], extra: Option<usize>) -> Score {
        let mut score = Score::default();
        let [mut row, mut other] = [(); 2].map(|()| self.examples[0].classes.to_vec());
        for (index, example) in self.examples.iter().enumerate() {
            scorers[0].predict(index, extra, &mut row);
            scorers[1].predict(index, extra, &mut other);
            vector::zip_with(&mut row, &other, f64::midpoint);
            score.loss += vector::dot(&row, &row) - 2.0 * vector::dot(&row, example.classes);
            score.accuracy += example.classes[simplex::winner(&row)];
        }
        Score { accuracy: score.accuracy / self.examples.len() as f64, ..score }
    }
}
