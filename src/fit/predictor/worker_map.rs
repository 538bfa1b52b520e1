//! Carries what a fit knows about workers over to other data.

use foldhash::HashMap;

use crate::numeric::{memory, vector};
use crate::{Annotations, Result, Warning, WarningKind, text};

/// Where a fit has each worker of a batch.
pub(crate) struct WorkerMap {
    /// `None` for a worker who is new to the fit.
    pub(super) positions: Vec<Option<usize>>,
    n_known: usize,
    n_answers: usize,
    is_by_name: bool,
}

impl WorkerMap {
    pub fn new(known: &Annotations, batch: &Annotations) -> Self {
        let position = |name| known.workers().id(name).map(|worker| worker.index());
        let mut positions: Vec<_> = batch.workers().iter().map(position).collect();
        positions.resize(batch.n_workers(), None);
        let is_by_name = !known.is_anonymous() && !batch.is_anonymous();
        Self { positions, n_known: known.n_workers(), n_answers: known.n_answers(), is_by_name }
    }

    /// The fit's own workers, and then one who is new.
    pub(super) fn with_stranger(known: &Annotations) -> Self {
        let positions = (0..known.n_workers()).map(Some).chain([None]).collect();
        Self { positions, ..Self::new(known, known) }
    }

    pub(super) fn has_strangers(&self) -> bool {
        self.positions.contains(&None)
    }

    /// The same map, onto the workers of [`with_stranger`](Self::with_stranger).
    pub(super) fn onto_stranger(&self) -> Self {
        let positions =
            self.positions.iter().map(|position| position.or(Some(self.n_known))).collect();
        Self { positions, n_known: self.n_known + 1, ..*self }
    }

    /// Turns a row for each of the fit's workers into one for each of the batch's. New workers get
    /// the mean row.
    pub fn rows(&self, known: &[f64]) -> Result<Vec<f64>> {
        let len = known.len() / self.n_known;
        memory::check(
            2.0 * self.positions.len() as f64 * len as f64,
            || format!("scoring the labels of {}", text::count(self.positions.len(), "worker")),
            || "split the batch".to_owned(),
        )?;
        let mut mean = vec![0.0; len];
        if self.has_strangers() {
            known.chunks_exact(len).for_each(|row| vector::add(&mut mean, row));
            vector::scale(&mut mean, (self.n_known as f64).recip());
        }
        let row =
            |position: &Option<usize>| position.map_or(&mean[..], |at| &known[at * len..][..len]);
        Ok(self.positions.iter().flat_map(row).copied().collect())
    }

    /// Turns a value for each of the fit's workers into one for each of the batch's. New workers get 0.
    pub(super) fn or_zero(&self, known: &[f64]) -> Vec<f64> {
        self.positions.iter().map(|position| position.map_or(0.0, |at| known[at])).collect()
    }

    pub(super) fn is_one_matrix(&self, matrices: &super::Matrices) -> bool {
        matrices.confusion.len() == matrices.prevalence.len() * self.n_answers
    }

    /// For each of the batch's workers, the first there who counts as the same one in the fit.
    pub fn originals(&self, known: &[usize]) -> Vec<usize> {
        let mut firsts = HashMap::default();
        let original = |(worker, position): (usize, &Option<usize>)| {
            position.map_or(worker, |at| *firsts.entry(known[at]).or_insert(worker))
        };
        self.positions.iter().enumerate().map(original).collect()
    }

    pub fn warning(&self, batch: &Annotations) -> Option<Warning> {
        let workers = batch.workers().iter().zip(&self.positions);
        let new: Vec<&str> = workers.filter(|(_, at)| at.is_none()).map(|(name, _)| name).collect();
        if !self.is_by_name || new.is_empty() {
            return None;
        }
        let message = format!(
            "the fit has not seen {}, and takes them to be average: {}",
            text::count(new.len(), "worker"),
            text::list(&new)
        );
        Some(Warning::new(WarningKind::NewWorkers, message))
    }
}
