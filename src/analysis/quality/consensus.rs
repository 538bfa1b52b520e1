//! A weighted vote with one number for each worker, whose cost does not grow with classes².
//!
//! A label's probability falls by a constant factor with each step of its distance from the
//! class. Distance is 0 or 1, which makes this one-coin Dawid-Skene, or for ordered classes the
//! number of steps between them.

use crate::kernel::{self, Weighted};
use crate::numeric::{simplex, vector};
use crate::{Annotations, Result};

/// The labels' worth of belief that a worker is like the rest.
const PRIOR_LABELS: f64 = 5.0;
const MAX_ROUNDS: usize = 30;
const TOLERANCE: f64 = 1e-3;

pub(super) struct Consensus {
    pub prevalence: Vec<f64>,
    pub source: Weighted,
    is_ordinal: bool,
}

impl Consensus {
    pub fn fit(data: &Annotations) -> Result<Self> {
        let k = data.n_classes();
        let mut probabilities = data.all_vote_shares()?;
        let mut prevalence = vec![1.0; k];
        for shares in probabilities.chunks_exact(k) {
            vector::add(&mut prevalence, shares);
        }
        simplex::normalize(&mut prevalence);
        let is_ordinal = data.is_ordinal() && k > 2;
        let mut model =
            Self { prevalence, source: Weighted::new(Vec::new(), is_ordinal), is_ordinal };

        for _ in 0..MAX_ROUNDS {
            model.weigh(data, &probabilities);
            let next = data.map_items(|item, row| {
                let vote = |worker, label| (worker, label);
                kernel::score_item(&model.prevalence, (data, item), vote, &model.source, row);
                data.prior(item).impose(row);
            })?;
            let change = vector::sum_pairs(&next, &probabilities, |new, old| (new - old).abs());
            probabilities = next;
            if change <= TOLERANCE * data.n_items() as f64 {
                break;
            }
        }
        Ok(model)
    }

    fn weigh(&mut self, data: &Annotations, probabilities: &[f64]) {
        let k = data.n_classes();
        let mut loads = vec![0.0; data.n_workers()];
        let mut distances = vec![0.0; data.n_workers()];
        for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
            // A label that stands alone always agrees with itself, which shows nothing.
            if data.votes.n_labels_on(item) <= 1 && !data.prior(item).is_known() {
                continue;
            }
            for (worker, label, count) in data.votes.counted(item).filter(|vote| vote.1 < k) {
                let distance = if self.is_ordinal {
                    let steps = |(class, p): (usize, &f64)| p * class.abs_diff(label) as f64;
                    posterior.iter().enumerate().map(steps).sum()
                } else {
                    1.0 - posterior[label]
                };
                loads[worker] += count;
                distances[worker] += count * distance;
            }
        }
        // Four imagined labels, one of them a step off, keep the crowd's mean distance above zero.
        let n_labels = loads.iter().fold(4.0, |sum, load| sum + load);
        let distance = distances.iter().fold(1.0, |sum, own| sum + own);
        let weight = |(load, own): (&f64, &f64)| {
            let mean: f64 = (own + PRIOR_LABELS * distance / n_labels) / (load + PRIOR_LABELS);
            if self.is_ordinal {
                mean.recip().asinh()
            } else {
                ((k - 1).max(1) as f64 * (1.0 - mean) / mean).ln()
            }
        };
        self.source =
            Weighted::new(loads.iter().zip(&distances).map(weight).collect(), self.is_ordinal);
    }
}
