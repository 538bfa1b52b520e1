//! What the other workers make of an item.
//!
//! Each item is scored once. Dividing by a worker's own labels then leaves what the others say, at a
//! cost that does not grow with their number.

use super::consensus::Consensus;
use crate::fit::Confusions;
use crate::kernel::{self, Source};
use crate::numeric::{elementary, simplex};
use crate::{Annotations, Fit, Result};

/// No one label may rule a class out.
const SMALLEST_PROBABILITY: f64 = 1e-6;

pub(super) struct LeaveOneOut<'a> {
    likelihood: Likelihood<'a>,
    /// For each item, its probabilities and then the count of each label.
    rows: Vec<f64>,
}

enum Likelihood<'a> {
    Matrices(Floored<'a>),
    /// For a model that has none.
    Weights(Consensus),
}

impl<'a> LeaveOneOut<'a> {
    /// `data` has the fit's workers and items, and no external label.
    pub fn new(fit: &'a Fit, data: &Annotations) -> Result<Self> {
        let k = data.n_classes();
        let (prevalence, likelihood) = match fit.generator() {
            Some((prevalence, matrices)) => {
                (prevalence.to_vec(), Likelihood::Matrices(Floored(matrices)))
            }
            None => {
                let consensus = Consensus::fit(data)?;
                (consensus.prevalence.clone(), Likelihood::Weights(consensus))
            }
        };
        let prior: Vec<f64> = prevalence.iter().map(|p| p.max(SMALLEST_PROBABILITY)).collect();
        let rows = data.map_items_to(2 * k, |item, row, ()| {
            let (posterior, counts) = row.split_at_mut(k);
            let votes = data.votes.of(item);
            match &likelihood {
                Likelihood::Matrices(source) => {
                    kernel::score(&prior, votes.clone(), source, posterior)
                }
                Likelihood::Weights(own) => {
                    kernel::score(&prior, votes.clone(), &own.source, posterior)
                }
            };
            for (_, label) in votes {
                counts[label] += 1.0;
            }
        })?;
        Ok(Self { likelihood, rows })
    }

    /// What the item's `known` class, or else the other workers, make of it, unless there is neither. `rows` is room to work in.
    pub fn credits<'r>(
        &self,
        known: &Annotations,
        item: usize,
        (worker, label): (usize, usize),
        [credits, counts]: &'r mut [Vec<f64>; 2],
    ) -> Option<&'r [f64]> {
        if let Some(class) = known.prior(item).class() {
            simplex::set_one_hot(credits, class);
        } else if known.votes.of(item).any(|(other, _)| other != worker) {
            self.without(item, (worker, [label].into_iter()), [credits, counts]);
        } else {
            return None;
        }
        Some(credits)
    }

    /// Writes an item's probabilities and the count of each label, without these labels of one
    /// worker.
    #[inline(always)]
    pub fn without(
        &self,
        item: usize,
        (worker, labels): (usize, impl Iterator<Item = usize>),
        [posterior, counts]: [&mut [f64]; 2],
    ) {
        let k = posterior.len();
        posterior.copy_from_slice(&self.rows[2 * k * item..][..k]);
        counts.copy_from_slice(&self.rows[2 * k * item + k..][..k]);
        for label in labels {
            counts[label] -= 1.0;
            match &self.likelihood {
                Likelihood::Matrices(source) => {
                    source.apply((worker, label), posterior, |share, p| share / p)
                }
                Likelihood::Weights(consensus) => {
                    consensus.source.divide((worker, label), posterior)
                }
            }
        }
        simplex::normalize(posterior);
    }
}

struct Floored<'a>(Confusions<'a>);

impl Floored<'_> {
    #[inline(always)]
    fn apply(&self, vote: (usize, usize), row: &mut [f64], change: impl Fn(f64, f64) -> f64) {
        self.0.zip_column(vote, row, |entry, p| change(entry, p.max(SMALLEST_PROBABILITY)));
    }
}

impl Source for Floored<'_> {
    type Label = (usize, usize);

    fn add_logs(&self, votes: impl Iterator<Item = (usize, usize)> + Clone, logs: &mut [f64]) {
        for vote in votes {
            self.add_counted(vote, 1.0, logs);
        }
    }

    fn add_counted(&self, vote: (usize, usize), count: f64, logs: &mut [f64]) {
        self.apply(vote, logs, |log, p| log + count * elementary::ln(p));
    }

    #[inline(always)]
    fn multiply(&self, votes: impl Iterator<Item = (usize, usize)>, joint: &mut [f64]) -> bool {
        for vote in votes {
            self.apply(vote, joint, |joint, p| joint * p);
        }
        true
    }
}
