//! The pass, for other crates' models.

use std::fmt;

use super::score::Counted;
use super::sources::DenseLogs;
use super::{FLOOR, Kernel, Layout, Shape, StateTable, score};
use crate::numeric::{elementary, simplex, vector, vectorized};
use crate::{Annotations, Error, Result, text};

/// Counts this small in the cells that the fast path rounds up cannot show in any result.
const NEGLIGIBLE_COUNT: f64 = 1e-15;

/// The log-sum-exp pass behind this crate's confusion models, for a model of your own.
///
/// From log-prevalence and log-confusions it gives the log-likelihood, the expected counts, which
/// are EM's next step and the gradient with respect to those logarithms, and the posteriors. An
/// item with gold has that class. It runs on all threads, with the same bits on any number.
///
/// ```
/// use crowdlabel::{Annotations, Pass};
///
/// let data = Annotations::from_triples([("a", "ann", "cat"), ("a", "bo", "cat")])?;
/// let mut pass = Pass::shared(&data)?;
/// let log_likelihood = pass.run(&[0.5_f64.ln(); 1], &[0.0])?;
/// assert_eq!((log_likelihood, pass.label_counts()), (0.5_f64.ln(), &[2.0][..]));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
///
/// `examples/own_model.rs` builds a whole model on it.
pub struct Pass {
    kernel: Kernel,
    /// The last run's logarithms, less the largest of each row.
    logs: StateTable,
    /// What was taken off each row.
    tops: Vec<f64>,
    /// The last run's posteriors, if it had to go through logarithms.
    exact_posteriors: Option<Vec<f64>>,
    label_counts: Vec<f64>,
}

impl Pass {
    /// Lays the labels out for passes with a matrix for each worker.
    ///
    /// # Errors
    /// If there are no labels, they do not say who gave them, or the tables do not fit in memory.
    pub fn per_worker(data: &Annotations) -> Result<Self> {
        data.require_workers("a matrix for each worker")?;
        Self::new(data, Shape::per_worker(data))
    }

    /// Lays the labels out for passes with one matrix that all workers share.
    ///
    /// # Errors
    /// If there are no labels, or the tables do not fit in memory.
    pub fn shared(data: &Annotations) -> Result<Self> {
        data.require_labels()?;
        Self::new(data, Shape::shared(data))
    }

    fn new(data: &Annotations, shape: Shape) -> Result<Self> {
        super::check_memory("confusion", data, shape, 1, 2.0 * shape.size())?;
        Ok(Self {
            kernel: Kernel::new(&Layout::new(data, shape)),
            logs: StateTable::zeros(shape),
            tops: vec![0.0; shape.n_rows() + 1],
            exact_posteriors: None,
            label_counts: vec![0.0; shape.n_rows() * shape.n_classes],
        })
    }

    /// Returns the log-likelihood: Σ ln Σ exp(log-prevalence + Σ log-confusion), over items, their
    /// classes and their labels.
    ///
    /// `log_confusion` holds the matrices one after another, each row-major, classes × labels.
    /// Nothing needs to be normalised, and −∞ rules a class out.
    ///
    /// # Errors
    /// If a length is wrong, a value is NaN or +∞, or every class of some item is ruled out.
    pub fn run(&mut self, log_prevalence: &[f64], log_confusion: &[f64]) -> Result<f64> {
        check("log-prevalence", log_prevalence, self.logs.shape.n_classes)?;
        check("log-confusion", log_confusion, self.label_counts.len())?;
        self.set_tables(log_prevalence, log_confusion);

        self.exact_posteriors = None;
        let mut log_likelihood = self.kernel.pass();
        if self.floor_matters() {
            log_likelihood = self.pass_by_logs()?;
        }
        let counts = self.kernel.counts();
        counts.write_matrices(&mut self.label_counts);
        let taken_off = |(row, top): (usize, &f64)| top * vector::sum(counts.row(row));
        Ok(log_likelihood + self.tops.iter().enumerate().map(taken_off).sum::<f64>())
    }

    /// The expected number of items in each class, at the last run.
    pub fn class_counts(&self) -> &[f64] {
        self.kernel.counts().states()
    }

    /// The expected number of times that each label was given to each class, at the last run. It
    /// is laid out as the log-confusions are.
    pub fn label_counts(&self) -> &[f64] {
        &self.label_counts
    }

    /// Each item's class probabilities at the last run, one item after another, as
    /// [`Fit::builder`](crate::Fit::builder) takes them. They cost one more pass.
    pub fn posteriors(&self) -> Vec<f64> {
        let by_products = || super::posteriors(self.kernel.data(), &mut self.kernel.table.clone());
        self.exact_posteriors.clone().unwrap_or_else(by_products)
    }

    /// The kernel needs factors of at most 1, so each row is divided by its largest.
    fn set_tables(&mut self, log_prevalence: &[f64], log_confusion: &[f64]) {
        self.logs.set_matrices(log_confusion);
        self.logs.states_mut().copy_from_slice(log_prevalence);
        let Shape { n_classes, .. } = self.logs.shape;
        let rows = self.logs.values.chunks_exact_mut(self.logs.shape.stride());
        for (row, top) in rows.zip(&mut self.tops) {
            *top =
                Some(simplex::max(&row[..n_classes])).filter(|top| top.is_finite()).unwrap_or(0.0);
            row[..n_classes].iter_mut().for_each(|log| *log -= *top);
            row[n_classes..].fill(f64::NEG_INFINITY);
        }
        let exp = |_, log: f64| if log.is_finite() { elementary::exp(log) } else { 0.0 };
        vectorized!(vector::zip_with(&mut self.kernel.table.values, &self.logs.values, exp));
    }

    /// Whether the cells that the kernel raised to its floor explained any label.
    fn floor_matters(&self) -> bool {
        let (counts, table) = (&self.kernel.counts().values, &self.kernel.table.values);
        let if_raised = |count, p| if p <= FLOOR { count } else { 0.0 };
        vectorized!(vector::sum_pairs(counts, table, if_raised)) > NEGLIGIBLE_COUNT
    }

    fn pass_by_logs(&mut self) -> Result<f64> {
        let (data, shape) = (self.kernel.data().clone(), self.logs.shape);
        let mut posteriors = Vec::with_capacity(data.n_items() * shape.n_classes);
        let (mut prior, mut posterior) = (vec![0.0; shape.stride()], vec![0.0; shape.stride()]);
        let mut log_likelihood = 0.0;
        for item in 0..data.n_items() {
            // The prevalence is one more row, since it too may be beyond the range of a float.
            let row = |(worker, label, count)| (shape.row(worker, label), count);
            let rows = data.votes.counted(item).map(row).chain([(shape.n_rows(), 1.0)]);
            prior.fill(1.0);
            data.prior(item).weigh(&mut prior, 1);
            log_likelihood +=
                score(&prior, rows, &Counted(&DenseLogs(&self.logs.values)), &mut posterior).ln();
            if !log_likelihood.is_finite() {
                let item = text::quote(data.items().at(item));
                return Err(Error::input(format!(
                    "the parameters rule out every class of item {item}"
                )));
            }
            posteriors.extend(&posterior[..shape.n_classes]);
        }
        self.kernel.tally(|item, states| {
            states.copy_from_slice(&posteriors[item * shape.n_classes..][..shape.n_classes]);
        });
        self.exact_posteriors = Some(posteriors);
        Ok(log_likelihood)
    }
}

fn check(what: &str, logs: &[f64], len: usize) -> Result<()> {
    if logs.len() != len {
        let found = text::count(logs.len(), "value");
        return Err(Error::input(format!("the {what} has {found}, where {len} are needed")));
    }
    match logs.iter().position(|&log| log.is_nan() || log == f64::INFINITY) {
        Some(index) => Err(Error::input(format!("the {what} is {} at index {index}", logs[index]))),
        None => Ok(()),
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pass").field("data", self.kernel.data()).finish_non_exhaustive()
    }
}
