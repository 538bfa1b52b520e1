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

pub use comparison::Comparison;
use rand::RngExt;

use crate::kernel::{self, Kernel, Layout, Shape};
use crate::numeric::{random, simplex, vector};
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
        let mut is_held: Vec<bool> =
            (0..data.n_labels()).map(|_| stream.random_bool(HELD_SHARE)).collect();
        for span in
            (0..data.n_items()).map(|item| data.votes.span(item)).filter(|span| !span.is_empty())
        {
            if is_held[span.clone()].iter().all(|&is_held| is_held) {
                is_held[span.start] = false;
            }
        }
        let [rest, held] =
            [false, true].map(|side| data.filtered(|position| is_held[position] == side));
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
        let table = match fit.parameters() {
            Some(parameters) => parameters.to_table(),
            None => implied_matrices(&fit)?,
        };
        let log_probabilities = (0..self.held.n_items()).flat_map(|item| {
            let (posterior, table) = (fit.posterior(item), &table);
            self.held.votes.of(item).map(move |(worker, label)| {
                vector::sum_pairs(posterior, table.row(table.shape.row(worker, label)), |q, p| {
                    q * p
                })
                .max(SMALLEST_PROBABILITY)
                .ln()
            })
        });
        Ok(log_probabilities.sum::<f64>() / self.held.n_labels() as f64)
    }
}

fn implied_matrices(fit: &Fit) -> Result<kernel::StateTable> {
    let (data, shape) = (fit.data(), Shape::per_worker(fit.data()));
    kernel::check_memory(fit.model(), data, shape, 1, shape.size())?;
    let layout = Layout::new(data, shape);
    let mut kernel = Kernel::new(&layout);
    kernel.tally(|item, posterior| posterior.copy_from_slice(fit.posterior(item)));
    let (mut matrices, prior) =
        (kernel.counts().to_matrices(), Prior::default().added_counts(data)?);
    matrices
        .chunks_exact_mut(prior.confusion.len())
        .for_each(|matrix| vector::add(matrix, &prior.confusion));
    simplex::normalize_rows(&mut matrices, shape.n_answers);
    kernel.table.set_matrices(&matrices);
    Ok(kernel.table)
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
