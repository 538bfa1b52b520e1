//! Compares models without truth.
//!
//! ```
//! use crowdlabel::{compare, models::{DawidSkene, Pooled}, simulate::Simulation};
//!
//! let (data, _) = Simulation::new().spammers(0.3).crowd()?.annotations()?;
//! let holdout = compare::Holdout::new(&data, 0)?;
//! assert!(holdout.score(&DawidSkene::new())? > holdout.score(&Pooled::new())?);
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod comparison;

pub use comparison::ModelComparison;
use rand::RngExt;

use crate::numeric::{memory, random, vector};
use crate::settings::Prior;
use crate::{AnnotationModel, Annotations, Error, Fit, Monitor, Result};

const HELD_SHARE: f64 = 0.2;
/// A label that a fit rules out counts as this likely, so that one cannot decide the score.
const SMALLEST_PROBABILITY: f64 = 1e-6;

/// Data with a random fifth of its labels held out.
#[derive(Clone, Debug)]
pub struct Holdout {
    rest: Annotations,
    held: Annotations,
}

impl Holdout {
    /// Splits the labels. Every item keeps at least one.
    ///
    /// # Errors
    /// If there are too few labels to hold any out.
    pub fn new(data: &Annotations, seed: u64) -> Result<Self> {
        let stream = &mut random::stream(seed, 0);
        let votes = &data.votes;
        let draw = |position| match votes.count(position) {
            1.0 => f64::from(stream.random_bool(HELD_SHARE)),
            count => random::binomial(count as u64, HELD_SHARE, stream) as f64,
        };
        let mut held: Vec<f64> = (0..votes.len()).map(draw).collect();
        for span in (0..data.n_items()).map(|item| votes.span(item)).filter(|span| !span.is_empty())
        {
            if span.clone().all(|position| held[position] == votes.count(position)) {
                held[span.start] -= 1.0;
            }
        }
        let rest = held.iter().enumerate().map(|(at, held)| votes.count(at) - held).collect();
        let [rest, held] = [rest, held].map(|counts| data.recounted(counts));
        match held.n_labels() {
            0 => Err(Error::unsupported("too few items have a second label to hold out")),
            _ => Ok(Self { rest, held }),
        }
    }

    /// The mean log-probability of a held-out label, under a fit to the others. Higher is better.
    ///
    /// For a model without confusion matrices, they are estimated from its class probabilities.
    /// The score measures how well the labels are explained, which is not always accuracy.
    ///
    /// # Errors
    /// If fitting fails.
    pub fn score(&self, model: &dyn AnnotationModel) -> Result<f64> {
        self.score_monitored(model, Monitor::default())
    }

    /// As [`score`](Self::score), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn score_monitored(
        &self,
        model: &dyn AnnotationModel,
        monitor: Monitor<'_>,
    ) -> Result<f64> {
        let fit = model.fit_monitored(&self.rest, monitor)?;
        let total = match fit.generator() {
            Some((_, matrices)) => {
                let mut column = self.held.uniform();
                let score = |(item, (worker, label, count))| -> f64 {
                    matrices.zip_column((worker, label), &mut column, |_, p| p);
                    count * log_chance(fit.posterior(item), &column)
                };
                // A label's column is spread all over a large matrix, and stays in the cache only for the next of its kind.
                let mut votes = Vec::from_iter(all_votes(&self.held));
                votes.sort_by_key(|&(_, (_, label, _))| label);
                votes.into_iter().map(score).sum()
            }
            None => self.score_implied(&fit)?,
        };
        Ok(total / self.held.n_labels() as f64)
    }

    /// The total under the matrices that a fit's probabilities imply. Only the columns that a held
    /// label reads are worked out, one at a time.
    fn score_implied(&self, fit: &Fit) -> Result<f64> {
        let k = self.rest.n_classes();
        let n_answers = self.rest.n_answers();
        let what = || format!("scoring the {} model for {}", fit.model(), self.rest.size());
        memory::check(k as f64 * n_answers as f64, what, || "leave it out".to_owned())?;
        let prior = Prior::default().added_counts(&self.rest)?.confusion;
        let prior_totals: Vec<f64> = prior.chunks_exact(n_answers).map(vector::sum).collect();
        let side = |data, is_held| {
            all_votes(data).map(move |(item, (worker, label, count))| Vote {
                worker: worker as u32,
                label: label as u32,
                is_held,
                item,
                count,
            })
        };
        let mut votes: Vec<Vote> = side(&self.rest, false).chain(side(&self.held, true)).collect();
        votes.sort_by_key(|vote| (vote.worker, vote.label, vote.is_held));
        let add_rest = |counts: &mut [f64], votes: &[Vote]| {
            for vote in votes.iter().filter(|vote| !vote.is_held) {
                vector::zip_with(counts, fit.posterior(vote.item), |n, p| n + vote.count * p);
            }
        };

        let mut total = 0.0;
        let mut column = vec![0.0; k];
        let mut rows = vec![0.0; k];
        for own in votes.chunk_by(|a, b| a.worker == b.worker) {
            rows.copy_from_slice(&prior_totals);
            add_rest(&mut rows, own);
            for alike in own.chunk_by(|a, b| a.label == b.label) {
                let added = prior[alike[0].label as usize..].iter().step_by(n_answers);
                for (count, added) in column.iter_mut().zip(added) {
                    *count = *added;
                }
                add_rest(&mut column, alike);
                vector::zip_with(&mut column, &rows, |count, row| count / row);
                for vote in alike.iter().filter(|vote| vote.is_held) {
                    total += vote.count * log_chance(fit.posterior(vote.item), &column);
                }
            }
        }
        Ok(total)
    }
}

struct Vote {
    worker: u32,
    label: u32,
    is_held: bool,
    item: usize,
    count: f64,
}

fn all_votes(data: &Annotations) -> impl Iterator<Item = (usize, (usize, usize, f64))> {
    (0..data.n_items()).flat_map(|item| data.votes.counted(item).map(move |vote| (item, vote)))
}

/// Of a label that has these chances in each class.
fn log_chance(posterior: &[f64], column: &[f64]) -> f64 {
    vector::sum_pairs(posterior, column, |q, p| q * p).max(SMALLEST_PROBABILITY).ln()
}

/// The share of items to which two fits give the same class.
///
/// # Errors
/// If they are not fits of the same items.
pub fn same_class_share(a: &Fit, b: &Fit) -> Result<f64> {
    if a.data().items() != b.data().items() || a.data().items().is_empty() {
        return Err(Error::input("the two fits do not have the same items"));
    }
    let n_same = a.items().zip(b.items()).filter(|(a, b)| a.class() == b.class()).count();
    Ok(n_same as f64 / a.items().len() as f64)
}
