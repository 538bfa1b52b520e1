//! A growing set of workers, scored by their confusion matrices.

use std::ops::Range;
use std::sync::Arc;

use crate::Annotations;
use crate::analysis::design_effect::REDUNDANCY;
use crate::numeric::{simplex, vector};

/// The labels' worth of belief that a row of a worker's matrix is like all the workers'.
const PRIOR_LABELS: f64 = 10.0;

pub(super) struct Example<'a> {
    /// What all the workers and the checked items make of its class.
    pub classes: &'a [f64],
    /// Each worker's last label, if it names a class.
    labels: Vec<Option<usize>>,
}

impl<'a> Example<'a> {
    pub fn new(data: &Annotations, item: usize, classes: &'a [f64]) -> Self {
        let mut labels = vec![None; data.n_workers()];
        for (worker, label) in data.votes.of(item) {
            labels[worker] = (label < data.n_classes()).then_some(label);
        }
        Self { classes, labels }
    }
}

#[derive(Clone)]
pub(super) struct Scorer<'a> {
    examples: &'a [Example<'a>],
    log_prior: Vec<f64>,
    /// Workers × labels × classes.
    log_confusion: Arc<[f64]>,
    /// What each worker's label tells, as a share of the best one's, so that a useless worker does
    /// not dilute the others.
    strengths: Vec<f64>,
    /// For each example, the members' labels: their summed strength, and log-likelihood in each class.
    evidence: Vec<(f64, Vec<f64>)>,
}

impl<'a> Scorer<'a> {
    /// Two with no worker yet: one with full matrices, which find biases, and one
    /// with an accuracy for each worker, which is steadier.
    pub fn pair(data: &Annotations, examples: &'a [Example<'a>]) -> [Self; 2] {
        let k = data.n_classes();
        let mut prevalence = vec![1.0; k];
        let mut matrices = vec![0.0; data.n_workers() * k * k];
        for example in examples {
            vector::add(&mut prevalence, example.classes);
            for (matrix, label) in matrices.chunks_exact_mut(k * k).zip(&example.labels) {
                if let Some(label) = label {
                    matrix[*label..]
                        .iter_mut()
                        .step_by(k)
                        .zip(example.classes)
                        .for_each(|(cell, share)| *cell += share);
                }
            }
        }
        let mut usual = vec![(k as f64).recip(); k * k];
        for right in usual.iter_mut().step_by(k + 1) {
            *right += 1.0;
        }
        for matrix in matrices.chunks_exact(k * k) {
            vector::add(&mut usual, matrix);
        }
        simplex::normalize_rows(&mut usual, k);
        for matrix in matrices.chunks_exact_mut(k * k) {
            vector::add_scaled(matrix, PRIOR_LABELS, &usual);
        }
        simplex::normalize_rows(&mut matrices, k);
        simplex::normalize(&mut prevalence);

        let one_coin = |matrix: &[f64]| {
            let accuracy: f64 =
                matrix.iter().step_by(k + 1).zip(&prevalence).map(|(a, b)| a * b).sum();
            let error = (1.0 - accuracy) / (k - 1) as f64;
            (0..k * k).map(move |cell| if cell % (k + 1) == 0 { accuracy } else { error })
        };
        let coins: Vec<f64> = matrices.chunks_exact(k * k).flat_map(one_coin).collect();
        [Self::new(examples, &prevalence, &matrices), Self::new(examples, &data.uniform(), &coins)]
    }

    fn new(examples: &'a [Example<'a>], prior: &[f64], matrices: &[f64]) -> Self {
        let k = prior.len();
        let mut log_confusion = Vec::new();
        let mut strengths = Vec::new();
        for matrix in matrices.chunks_exact(k * k) {
            let mut information = 0.0;
            for label in 0..k {
                let column = matrix[label..].iter().step_by(k).zip(prior);
                let rate: f64 = column.clone().map(|(p, share)| p * share).sum();
                information +=
                    column.clone().map(|(p, share)| p * share * (p / rate).ln()).sum::<f64>();
                log_confusion.extend(column.map(|(p, _)| p.ln()));
            }
            strengths.push(information);
        }
        let best = simplex::max(&strengths).max(simplex::TIE);
        vector::scale(&mut strengths, best.recip());
        let log_prior = prior.iter().map(|share| share.ln()).collect();
        let evidence = vec![(0.0, vec![0.0; k]); examples.len()];
        Self { examples, log_prior, log_confusion: log_confusion.into(), strengths, evidence }
    }

    /// Where a worker's label on an example has its log-likelihoods.
    fn cells(&self, worker: usize, example: usize) -> Option<Range<usize>> {
        let k = self.log_prior.len();
        let start = (worker * k + self.examples[example].labels[worker]?) * k;
        Some(start..start + k)
    }

    pub fn add(&mut self, worker: usize) {
        for example in 0..self.examples.len() {
            if let Some(cells) = self.cells(worker, example) {
                self.evidence[example].0 += self.strengths[worker];
                vector::add(&mut self.evidence[example].1, &self.log_confusion[cells]);
            }
        }
    }

    /// Writes an example's class probabilities, from the members and perhaps one more worker.
    pub fn predict(&self, example: usize, extra: Option<usize>, row: &mut [f64]) {
        let (mut strength, ref logs) = self.evidence[example];
        row.copy_from_slice(logs);
        if let Some(worker) = extra
            && let Some(cells) = self.cells(worker, example)
        {
            strength += self.strengths[worker];
            vector::add(row, &self.log_confusion[cells]);
        }
        // The inverse of Kish's design effect, with the summed strength as the number of labels.
        let discount = (1.0 + (strength - 1.0).max(0.0) * REDUNDANCY).recip();
        vector::zip_with(row, &self.log_prior, |log, prior| prior + discount * log);
        simplex::softmax(row);
    }
}
