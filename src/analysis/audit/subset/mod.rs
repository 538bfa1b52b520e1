//! The fewest workers who do as well as all, by forward selection on the checked items.
//!
//! Fitting a model for each candidate would take far too long, so workers are scored by confusion
//! matrices from the checked items. Each fold selects its own workers and is scored on the items that
//! it left out, which chooses how many to keep.

mod panel;

use std::borrow::Borrow;

use panel::{Example, Panel};

use crate::numeric::{parallel, simplex, vector};
use crate::{Annotations, Error, Result, WorkerId, text};

const N_FOLDS: usize = 10;
const MIN_CHECKED: usize = 30;
const MAX_WORKERS: usize = 200;
const MAX_CLASSES: usize = 100;
/// More checked items than this would change little, and each costs workers² × classes.
const MAX_EXAMPLES: usize = 1000;
/// A subset does as well as the best if its Brier score is within this.
const TOLERANCE: f64 = 0.002;
/// Selection ends once this many more workers have not helped.
const PATIENCE: usize = 15;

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
        let n_workers = data.n_workers();
        let k = data.n_classes();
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
        let checked = data.checked_classes().step_by(data.n_checked().div_ceil(MAX_EXAMPLES));
        let examples: Vec<_> =
            checked.map(|(item, class)| Example::new(data, item, class.index())).collect();

        // The last selection leaves no fold out.
        let mut folds: Vec<_> =
            (0..=N_FOLDS).map(|fold| Selection::new(data, &examples, fold)).collect();
        let of_all = Score::held_out(folds.iter().cloned().map(Selection::completed));
        let mut scores = Vec::<Score>::new();
        let mut best = 0;
        while scores.len() < n_workers.min(best + PATIENCE) {
            parallel::for_each(&mut folds, |_, fold| fold.add_best());
            scores.push(Score::held_out(&folds));
            if scores[scores.len() - 1].loss < scores[best].loss {
                best = scores.len() - 1;
            }
        }
        let limit = scores[best].loss.min(of_all.loss) + TOLERANCE;
        let (n_chosen, score) =
            (1..).zip(scores).find(|(_, score)| score.loss <= limit).unwrap_or((n_workers, of_all));
        let order = folds.swap_remove(N_FOLDS).completed().chosen;
        Ok(Self {
            workers: order[..n_chosen].iter().map(|&worker| WorkerId(worker as u32)).collect(),
            accuracy: score.accuracy(),
            accuracy_of_all: of_all.accuracy(),
        })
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

/// The Brier score and the right answers, over some examples and both panels.
#[derive(Clone, Copy, Default)]
struct Score {
    loss: f64,
    n_right: f64,
    n_scored: f64,
}

impl Score {
    /// Each fold's on the examples that it left out, with the loss as a mean.
    fn held_out<'a>(folds: impl IntoIterator<Item = impl Borrow<Selection<'a>>>) -> Self {
        let mut score = Self::default();
        for fold in folds {
            fold.borrow().add_scores(None, true, &mut score);
        }
        Self { loss: score.loss / score.n_scored, ..score }
    }

    fn accuracy(self) -> f64 {
        self.n_right / self.n_scored
    }
}

/// A forward selection that leaves one fold of the examples out.
#[derive(Clone)]
struct Selection<'a> {
    data: &'a Annotations,
    examples: &'a [Example],
    fold: usize,
    panels: [Panel<'a>; 2],
    chosen: Vec<usize>,
}

impl<'a> Selection<'a> {
    fn new(data: &'a Annotations, examples: &'a [Example], fold: usize) -> Self {
        let training = examples.iter().enumerate().filter(|(index, _)| index % N_FOLDS != fold);
        let panels = Panel::pair(data, examples, training.map(|(_, example)| example));
        Self { data, examples, fold, panels, chosen: Vec::new() }
    }

    fn others(&self) -> Vec<usize> {
        (0..self.data.n_workers()).filter(|worker| !self.chosen.contains(worker)).collect()
    }

    fn add(&mut self, worker: usize) {
        self.chosen.push(worker);
        for panel in &mut self.panels {
            panel.add(worker);
        }
    }

    fn completed(mut self) -> Self {
        for worker in self.others() {
            self.add(worker);
        }
        self
    }

    fn add_best(&mut self) {
        let loss = |worker| {
            let mut score = Score::default();
            self.add_scores(Some(worker), false, &mut score);
            (score.loss, worker)
        };
        if let Some((_, best)) =
            self.others().into_iter().map(loss).min_by(|a, b| a.0.total_cmp(&b.0))
        {
            self.add(best);
        }
    }

    /// Scores the chosen workers and perhaps one more, on the fold that is left out or on the others.
    fn add_scores(&self, extra: Option<usize>, on_fold: bool, score: &mut Score) {
        let mut row = self.data.uniform();
        let examples = self.examples.iter().enumerate();
        for (index, example) in
            examples.filter(|(index, _)| (index % N_FOLDS == self.fold) == on_fold)
        {
            for panel in &self.panels {
                panel.predict(index, extra, &mut row);
                score.loss += 1.0 - 2.0 * row[example.class] + vector::dot(&row, &row);
                score.n_right += f64::from(simplex::winner(&row) == example.class);
                score.n_scored += 1.0;
            }
        }
    }
}
