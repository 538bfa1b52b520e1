//! A weighted vote with one number for each worker, whose cost does not grow with classes².
//!
//! A label's probability falls by a constant factor with each step of its distance from the
//! class. Distance is 0 or 1, which makes this one-coin Dawid-Skene, or for ordered classes the
//! number of steps between them.

use crate::numeric::{elementary, simplex, vector, vectorized};
use crate::settings::{Limits, Start};
use crate::{Annotations, Monitor, Result, StopReason};

/// The labels' worth of belief that a worker is like the rest.
const PRIOR_LABELS: f64 = 5.0;

pub(crate) struct Consensus {
    /// How much each worker's log-probability falls with one step.
    pub weights: Vec<f64>,
    pub log_prevalence: Vec<f64>,
    is_ordinal: bool,
}

impl Consensus {
    pub fn new(data: &Annotations, weights: Vec<f64>, log_prevalence: Vec<f64>) -> Self {
        Self { weights, log_prevalence, is_ordinal: data.is_ordinal() && data.n_classes() > 2 }
    }

    /// Returns the items' probabilities too, with the reason for stopping and the rounds taken.
    pub fn fit(
        data: &Annotations,
        start: &Start,
        limits: Limits,
        monitor: Monitor<'_>,
    ) -> Result<(Self, Vec<f64>, (StopReason, usize))> {
        let k = data.n_classes();
        let mut probabilities = data.map_items(|item, row| start.posterior(data, item, row))?;
        let mut prevalence = vec![1.0; k];
        probabilities.chunks_exact(k).for_each(|shares| vector::add(&mut prevalence, shares));
        simplex::normalize(&mut prevalence);
        let mut model =
            Self::new(data, Vec::new(), prevalence.iter().map(|share| share.ln()).collect());

        for round in 1..=limits.max_iterations {
            monitor.iteration(round - 1)?;
            model.weigh(data, &probabilities);
            let next = data.map_items(|item, row| match data.gold_at(item) {
                Some(class) => simplex::set_one_hot(row, class),
                None => {
                    model.log_scores(data.votes.of(item), row);
                    let top = simplex::max(row);
                    vectorized!(row.iter_mut().for_each(
                        #[inline(always)]
                        |log| *log = elementary::exp(*log - top)
                    ));
                    simplex::normalize(row);
                }
            })?;
            let change = vector::sum_pairs(&next, &probabilities, |new, old| (new - old).abs());
            probabilities = next;
            if change <= limits.tolerance * data.n_items() as f64 {
                return Ok((model, probabilities, (StopReason::Parameters, round)));
            }
        }
        Ok((model, probabilities, (StopReason::IterationLimit, limits.max_iterations)))
    }

    /// Each class's log-probability, up to a constant.
    pub fn log_scores(&self, votes: impl Iterator<Item = (usize, usize)>, scores: &mut [f64]) {
        scores.copy_from_slice(&self.log_prevalence);
        for (worker, label) in votes.filter(|&(_, label)| label < self.log_prevalence.len()) {
            let weight = self.weights[worker];
            if self.is_ordinal {
                scores
                    .iter_mut()
                    .enumerate()
                    .for_each(|(class, score)| *score -= weight * class.abs_diff(label) as f64);
            } else {
                scores[label] += weight;
            }
        }
    }

    /// A worker's chance of a right label.
    pub fn accuracy(&self, worker: usize) -> f64 {
        let fall = (-self.weights[worker]).exp();
        match self.is_ordinal {
            true => (1.0 - fall) / (1.0 + fall),
            false => (1.0 + (self.log_prevalence.len() - 1) as f64 * fall).recip(),
        }
    }

    fn weigh(&mut self, data: &Annotations, probabilities: &[f64]) {
        let k = data.n_classes();
        let mut workers = vec![(0.0, 0.0); data.n_workers()];
        for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
            // A label that stands alone always agrees with itself, which shows nothing.
            let is_checked = data.votes.span(item).len() > 1 || data.gold_at(item).is_some();
            for (worker, label) in data.votes.of(item).filter(|&(_, label)| is_checked && label < k)
            {
                workers[worker].0 += 1.0;
                workers[worker].1 += match self.is_ordinal {
                    true => posterior
                        .iter()
                        .enumerate()
                        .map(|(class, p)| p * class.abs_diff(label) as f64)
                        .sum(),
                    false => 1.0 - posterior[label],
                };
            }
        }
        let (n_labels, distance) =
            workers.iter().fold((4.0, 1.0), |(n, d), worker| (n + worker.0, d + worker.1));
        let weight = |&(load, own): &(f64, f64)| {
            let mean: f64 = (own + PRIOR_LABELS * distance / n_labels) / (load + PRIOR_LABELS);
            match self.is_ordinal {
                true => mean.recip().asinh(),
                false => ((k - 1).max(1) as f64 * (1.0 - mean) / mean).ln(),
            }
        };
        self.weights = workers.iter().map(weight).collect();
    }
}
