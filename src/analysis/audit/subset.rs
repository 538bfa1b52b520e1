//! The fewest workers who do as well as all, by forward selection on the checked items.
//!
//! Fitting a model for each candidate would take far too long, so workers are scored by confusion
//! matrices from the checked items. Each fold selects its own workers and is scored on the items that
//! it left out, which chooses how many to keep.

use crate::numeric::{parallel, simplex, vector};
use crate::{Annotations, Error, Result, WorkerId, text};

const N_FOLDS: usize = 10;
const MIN_CHECKED: usize = 30;
const MAX_WORKERS: usize = 200;
const MAX_CLASSES: usize = 100;
/// More checked items than this would change little, and each costs workers² × classes.
const MAX_VALUES: usize = 10_000;
/// The labels' worth of belief that a row of a worker's matrix is like the panel's.
const PRIOR_LABELS: f64 = 10.0;
/// n labels count as n ÷ (1 + (n − 1) × this), since they repeat each other's errors.
const REDUNDANCY: f64 = 0.4;
/// A subset does as well as all if it loses at most this, both in accuracy and in Brier score.
const TOLERANCE: f64 = 0.002;

/// The fewest workers who do as well as all.
#[derive(Clone, Debug)]
pub struct Subset {
    workers: Vec<WorkerId>,
    accuracy: f64,
    accuracy_of_all: f64,
}

impl Subset {
    /// Chooses by the data's [checked items](Annotations::with_checked). It suits a panel in which
    /// most workers label most items, such as one of language models.
    ///
    /// # Errors
    /// If the labels do not name their workers, there are more than 200 workers or 100 classes, or
    /// fewer than 30 items are checked.
    pub fn choose(data: &Annotations) -> Result<Self> {
        data.require_workers("choosing a subset")?;
        let (n_workers, k) = (data.n_workers(), data.n_classes());
        if n_workers > MAX_WORKERS || k > MAX_CLASSES {
            return Err(Error::too_large(format!(
                "`subset` is for at most {MAX_WORKERS} workers and {MAX_CLASSES} classes, not {}",
                data.size()
            )));
        } else if data.n_checked() < MIN_CHECKED {
            let items = text::count(data.n_checked(), "checked item");
            return Err(Error::input(format!(
                "{items} cannot choose a subset, which needs {MIN_CHECKED}"
            )));
        }
        let step = (data.n_checked() * k).div_ceil(MAX_VALUES);
        let examples: Vec<_> = data
            .checked_classes()
            .step_by(step)
            .map(|(item, class)| Example::new(data, item, class.index()))
            .collect();

        // The last selection leaves no fold out.
        let mut folds: Vec<_> =
            (0..=N_FOLDS).map(|fold| Selection::new(data, &examples, fold)).collect();
        let held_out = |folds: &[Selection<'_>]| {
            let scores = folds.iter().map(|fold| fold.score(None, true));
            scores
                .fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d])
                .map(|sum| sum / examples.len() as f64)
        };
        let mut complete = folds.clone();
        complete.iter_mut().for_each(|fold| (0..n_workers).for_each(|worker| fold.add(worker)));
        let [loss_of_all, accuracy_of_all] = held_out(&complete);
        loop {
            parallel::for_each(&mut folds, |_, fold| fold.add_best());
            let ([loss, accuracy], chosen) = (held_out(&folds), &folds[N_FOLDS].chosen);
            let is_as_good =
                loss <= loss_of_all + TOLERANCE && accuracy >= accuracy_of_all - TOLERANCE;
            if is_as_good || chosen.len() == n_workers {
                let workers = chosen.iter().map(|&worker| WorkerId(worker as u32)).collect();
                return Ok(Self { workers, accuracy, accuracy_of_all });
            }
        }
    }

    /// The workers, most useful first.
    pub fn workers(&self) -> &[WorkerId] {
        &self.workers
    }

    /// The cross-validated accuracy of so many workers, chosen in this way.
    pub fn accuracy(&self) -> f64 {
        self.accuracy
    }

    /// The same for all the workers.
    pub fn accuracy_of_all(&self) -> f64 {
        self.accuracy_of_all
    }
}

struct Example {
    class: usize,
    /// Each worker's last label, if it names a class.
    labels: Vec<Option<usize>>,
}

impl Example {
    fn new(data: &Annotations, item: usize, class: usize) -> Self {
        let mut labels = vec![None; data.n_workers()];
        for (worker, label) in data.votes.of(item) {
            labels[worker] = (label < data.n_classes()).then_some(label);
        }
        Self { class, labels }
    }
}

/// A forward selection that leaves one fold of the examples out.
#[derive(Clone)]
struct Selection<'a> {
    examples: &'a [Example],
    fold: usize,
    log_prevalence: Vec<f64>,
    /// Workers × labels × classes.
    log_confusion: Vec<f64>,
    chosen: Vec<usize>,
    /// For each example, the chosen workers' labels: how many, and their log-likelihood in each class.
    evidence: Vec<(f64, Vec<f64>)>,
}

impl<'a> Selection<'a> {
    fn new(data: &Annotations, examples: &'a [Example], fold: usize) -> Self {
        let k = data.n_classes();
        let (mut prevalence, mut counts) = (vec![1.0; k], vec![0.0; data.n_workers() * k * k]);
        for (_, example) in examples.iter().enumerate().filter(|(index, _)| index % N_FOLDS != fold)
        {
            prevalence[example.class] += 1.0;
            for (matrix, label) in counts.chunks_exact_mut(k * k).zip(&example.labels) {
                label.iter().for_each(|label| matrix[example.class * k + label] += 1.0);
            }
        }
        let mut panel = vec![(k as f64).recip(); k * k];
        panel.iter_mut().step_by(k + 1).for_each(|right| *right += 1.0);
        counts.chunks_exact(k * k).for_each(|matrix| vector::add(&mut panel, matrix));
        simplex::normalize_rows(&mut panel, k);
        counts
            .chunks_exact_mut(k * k)
            .for_each(|matrix| vector::add_scaled(matrix, PRIOR_LABELS, &panel));
        simplex::normalize_rows(&mut counts, k);
        simplex::normalize(&mut prevalence);

        let transposed = |matrix: &[f64]| -> Vec<f64> {
            (0..k * k).map(|cell| matrix[cell % k * k + cell / k].ln()).collect()
        };
        Self {
            examples,
            fold,
            log_prevalence: prevalence.iter().map(|share| share.ln()).collect(),
            log_confusion: counts.chunks_exact(k * k).flat_map(transposed).collect(),
            chosen: Vec::new(),
            evidence: vec![(0.0, vec![0.0; k]); examples.len()],
        }
    }

    /// Where a worker's label on an example has its log-likelihoods.
    fn cells(&self, worker: usize, example: &Example) -> Option<std::ops::Range<usize>> {
        let k = self.log_prevalence.len();
        example.labels[worker].map(|label| (worker * k + label) * k..(worker * k + label + 1) * k)
    }

    fn add(&mut self, worker: usize) {
        self.chosen.push(worker);
        for (index, example) in self.examples.iter().enumerate() {
            if let Some(cells) = self.cells(worker, example) {
                self.evidence[index].0 += 1.0;
                vector::add(&mut self.evidence[index].1, &self.log_confusion[cells]);
            }
        }
    }

    fn add_best(&mut self) {
        let others =
            (0..self.examples[0].labels.len()).filter(|worker| !self.chosen.contains(worker));
        let losses = others.map(|worker| (self.score(Some(worker), false)[0], worker));
        if let Some((_, best)) = losses.min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.add(best);
        }
    }

    /// The summed Brier score and accuracy of the chosen workers and one more, on the fold that is
    /// left out or on the others.
    fn score(&self, extra: Option<usize>, on_fold: bool) -> [f64; 2] {
        let (mut loss, mut n_right, mut row) = (0.0, 0.0, self.log_prevalence.clone());
        let examples = self.examples.iter().zip(&self.evidence).enumerate();
        for (_, (example, (n_labels, logs))) in
            examples.filter(|(index, _)| (index % N_FOLDS == self.fold) == on_fold)
        {
            row.copy_from_slice(logs);
            let cells = extra.and_then(|worker| self.cells(worker, example));
            let n_labels = n_labels + f64::from(cells.is_some());
            cells.into_iter().for_each(|cells| vector::add(&mut row, &self.log_confusion[cells]));
            let worth = (1.0 + (n_labels - 1.0) * REDUNDANCY).recip();
            vector::zip_with(&mut row, &self.log_prevalence, |log, prior| prior + worth * log);
            simplex::softmax(&mut row);
            loss += 1.0 - 2.0 * row[example.class] + vector::dot(&row, &row);
            n_right += f64::from(simplex::winner(&row) == example.class);
        }
        [loss, n_right]
    }
}
