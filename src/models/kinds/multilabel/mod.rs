//! Finds each item's classes where an answer may tick several.
//!
//! ```
//! use crowdlabel::{Ticks, multilabel::SetFit};
//!
//! let data = Ticks::from_answers([
//!     ("a", "ann", vec!["cat", "dog"]), ("a", "bo", vec!["cat", "dog"]),
//!     ("b", "ann", vec![]), ("b", "bo", vec![]),
//! ])?;
//! assert_eq!(SetFit::new(&data)?.labels(0), ["cat", "dog"]);
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # The model
//!
//! A worker ticks a class at one rate if the item has it, and at another if not. Their rates for a class are
//! drawn towards theirs for all classes, and those towards the crowd's. Memory follows the ticks and the result.
//!
//! Workers may also tick several classes to hedge, where each item has just one. Then they rarely tick nothing,
//! they do not agree on which items deserve more ticks, and an item's second class has no lead over its third.
//! If all that holds, crowdlabel says so, and an item gets a second class only on strong evidence. One item of gold with more or
//! fewer than one class rules it out. An item on which several workers all tick the same two or more classes, or
//! none, keeps their answer.

mod hedging;
mod masi;
mod model;
mod scores;
mod sheet;

pub use masi::alpha;
pub use scores::SetScores;

use std::sync::{Arc, OnceLock};

use model::{Model, Weights};
use sheet::Sheet;

use crate::data::vocabulary::Matcher;
use crate::numeric::{memory, simplex, vector};
use crate::{Error, Matrix, Monitor, Result, Ticks, Warning, WarningKind, text};

/// Rounds stop when the probabilities move by less than this on average, for each class that an item has.
const TOLERANCE: f64 = 1e-3;
const MAX_ROUNDS: usize = 500;

/// A probability for each class of each item.
///
/// What is learned of a worker is shared across the classes. If items seem to have one class each, and
/// workers tick several to hedge, an item gets a second class only on strong evidence.
///
/// ```
/// use crowdlabel::{Ticks, multilabel::SetFit};
///
/// let answers = ["ann", "bo", "cy"].map(|worker| [("a", worker, vec!["sun", "wind"]), ("b", worker, vec!["rain"])]);
/// let fit = SetFit::new(&Ticks::from_answers(answers.concat())?)?;
/// let batch = Ticks::from_answers(["ann", "bo"].map(|worker| ("c", worker, ["rain"])))?;
/// assert_eq!(fit.predict(&batch)?.labels(0), ["rain"]);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SetFit {
    pub(crate) data: Ticks,
    pub(crate) found: Found,
    /// Each class's, from the first prediction on.
    weights: OnceLock<Arc<[Weights]>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Found {
    pub is_hedged: bool,
    /// In order, the items of a hedged fit that are not held to one class.
    pub agreed: Vec<usize>,
    /// What the workers' rates are counted from, classes × items. It is empty for a prediction.
    pub beliefs: Vec<f64>,
    /// Items × classes.
    pub probabilities: Vec<f64>,
    pub warnings: Vec<Warning>,
}

/// What a [`SetFit`] says about one worker.
#[derive(Clone, Copy, Debug)]
pub struct Tagger {
    n_answers: usize,
    n_ticks: f64,
    n_right: f64,
    n_present: f64,
}

impl SetFit {
    /// Fits the model.
    ///
    /// # Errors
    /// If no class is ticked or declared, or the result does not fit in memory.
    pub fn new(data: &Ticks) -> Result<Self> {
        Self::monitored(data, Monitor::default())
    }

    /// As [`new`](Self::new), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn monitored(data: &Ticks, monitor: Monitor<'_>) -> Result<Self> {
        if data.items().is_empty() {
            return Err(Error::input("there are no labels"));
        } else if data.classes().is_empty() {
            let error = Error::input("no answer ticks a class");
            return Err(error.with_remedy("declare them with `classes`"));
        }
        check_memory(data)?;
        let sheet = Sheet::new(data);
        let mut beliefs = sheet.shares();
        let is_hedged = hedging::is_hedged(data, &sheet, &beliefs);
        if is_hedged {
            sharpen(&mut beliefs, sheet.n_items());
        }
        impose_gold(data, &mut beliefs);
        let mut warnings = Vec::from_iter(data.overlap_warning());
        for round in 0.. {
            monitor.iteration(round, MAX_ROUNDS)?;
            let mut next =
                Model::new(&sheet, &beliefs, is_hedged).score(&sheet, |worker| worker, false);
            impose_gold(data, &mut next);
            let moved = vector::sum_pairs(&next, &beliefs, |a, b| (a - b).abs());
            beliefs = next;
            if moved <= TOLERANCE * vector::sum(&beliefs).max(1.0) {
                break;
            } else if round == MAX_ROUNDS {
                warnings.push(Warning::new(
                    WarningKind::NotConverged,
                    "the probabilities have not converged",
                ));
                break;
            }
        }
        let scores = Model::new(&sheet, &beliefs, is_hedged).score(&sheet, |worker| worker, true);
        let found = Found { is_hedged, beliefs, warnings, ..Found::default() };
        Ok(Self::of(data, &sheet, scores, found))
    }

    /// Scores new answers, and learns nothing from them. New workers are taken to be average.
    ///
    /// # Errors
    /// If the batch has a class that the fit has not, or this is itself a prediction.
    pub fn predict(&self, batch: &Ticks) -> Result<Self> {
        if self.found.beliefs.is_empty() {
            return Err(Error::unsupported("a prediction cannot predict"));
        }
        if batch.items().is_empty() {
            return Err(Error::input("there are no labels"));
        }
        let classes = Matcher::new(self.data.classes().iter(), true);
        if let Some(unknown) = batch.classes().iter().find(|class| classes.find(class).is_none()) {
            let problem = format!("the fit does not know the class {}", text::quote(unknown));
            return Err(Error::input(problem));
        }
        let batch = batch.conformed(&self.data)?;
        check_memory(&batch)?;
        let known = self.data.workers();
        let position = |name| known.id(name).map_or(known.len(), |worker| worker.index());
        let positions: Vec<usize> = batch.workers().iter().map(position).collect();
        let is_hedged = self.found.is_hedged;
        let sheet = Sheet::new(&batch);
        let weights = self.weights()?;
        let scores = model::score(
            &sheet,
            |class| &weights[class],
            |worker| positions[worker],
            is_hedged,
            true,
        );
        Ok(Self::of(&batch, &sheet, scores, Found { is_hedged, ..Found::default() }))
    }

    fn weights(&self) -> Result<&[Weights]> {
        let n_classes = self.data.classes().len();
        if self.weights.get().is_none() {
            memory::check(
                2.0 * n_classes as f64 * self.data.workers().len() as f64,
                || format!("predicting with a fit of {}", self.data.names.size()),
                || "update the fit with the new answers instead".to_owned(),
            )?;
        }
        Ok(self.weights.get_or_init(|| {
            let sheet = Sheet::new(&self.data);
            let model = Model::new(&sheet, &self.found.beliefs, self.found.is_hedged);
            // On this thread: one that waits for others may take up work that waits for it here.
            (0..n_classes).map(|class| model.weights(class)).collect()
        }))
    }

    pub(crate) fn from_parts(data: Ticks, found: Found) -> Self {
        Self { data, found, weights: OnceLock::new() }
    }

    fn of(data: &Ticks, sheet: &Sheet, mut scores: Vec<f64>, mut found: Found) -> Self {
        if found.is_hedged {
            found.agreed = hedging::release_agreed(sheet, &mut scores);
        }
        impose_gold(data, &mut scores);
        let (n, k) = (data.items().len(), data.classes().len());
        let probabilities = (0..n * k).map(|at| scores[at % k * n + at / k]).collect();
        let warnings = [data.warnings(), &found.warnings].concat();
        Self::from_parts(data.clone(), Found { probabilities, warnings, ..found })
    }

    /// The answers that were fitted.
    pub fn data(&self) -> &Ticks {
        &self.data
    }

    /// Whether it took the items to have one class each.
    pub fn is_hedged(&self) -> bool {
        self.found.is_hedged
    }

    /// The probability that each item has each class, items × classes.
    pub fn probabilities(&self) -> Matrix<'_> {
        Matrix::with_columns(self.data.classes().len(), &self.found.probabilities)
    }

    /// The classes of the item at this position that are likelier than not, and its likeliest if it must have one.
    ///
    /// # Panics
    /// If there is no such item.
    pub fn labels(&self, item: usize) -> Vec<&str> {
        let k = self.data.classes().len();
        let row = &self.found.probabilities[item * k..][..k];
        let is_free =
            self.data.gold.contains_key(&item) || self.found.agreed.binary_search(&item).is_ok();
        let only = (self.is_hedged() && !is_free).then(|| simplex::winner(row));
        (0..k)
            .filter(|&class| row[class] > 0.5 || only == Some(class))
            .map(|class| self.data.classes().at(class))
            .collect()
    }

    /// Each worker's quality, in order.
    pub fn workers(&self) -> Vec<Tagger> {
        let k = self.data.classes().len();
        let sizes: Vec<f64> = self.found.probabilities.chunks_exact(k).map(vector::sum).collect();
        let mut taggers = vec![
            Tagger { n_answers: 0, n_ticks: 0.0, n_right: 0.0, n_present: 0.0 };
            self.data.workers().len()
        ];
        for answer in self.data.answers() {
            let tagger = &mut taggers[answer.worker];
            tagger.n_answers += 1;
            tagger.n_ticks += answer.classes.len() as f64;
            tagger.n_right += answer
                .classes
                .iter()
                .map(|class| self.found.probabilities[answer.item * k + class])
                .sum::<f64>();
            tagger.n_present += sizes[answer.item];
        }
        taggers
    }

    /// What to know before trusting the result, including the data's own warnings.
    pub fn warnings(&self) -> &[Warning] {
        &self.found.warnings
    }

    pub(crate) fn n_answers(&self) -> Vec<usize> {
        let mut counts = vec![0; self.data.items().len()];
        self.data.answers().for_each(|answer| counts[answer.item] += 1);
        counts
    }
}

impl Tagger {
    /// What workers are sorted by. More is better, and one who cannot be scored counts as perfect.
    pub(crate) fn merit(&self) -> f64 {
        self.f1().unwrap_or(1.0)
    }

    /// How many items they answered.
    pub fn n_answers(&self) -> usize {
        self.n_answers
    }

    /// Their mean number of ticks.
    pub fn n_ticks(&self) -> Option<f64> {
        ratio(self.n_ticks, self.n_answers as f64)
    }

    /// The expected share of their ticks that are right.
    pub fn precision(&self) -> Option<f64> {
        ratio(self.n_right, self.n_ticks)
    }

    /// The expected share of their items' classes that they ticked.
    pub fn recall(&self) -> Option<f64> {
        ratio(self.n_right, self.n_present)
    }

    /// The harmonic mean of the two.
    pub fn f1(&self) -> Option<f64> {
        ratio(2.0 * self.n_right, self.n_ticks + self.n_present)
    }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn check_memory(data: &Ticks) -> Result<()> {
    let n_values = 3.0 * data.items().len() as f64 * data.classes().len() as f64;
    memory::check(
        n_values,
        || format!("the result for {}", data.names.size()),
        || "split the items".to_owned(),
    )
}

/// Turns the shares of the ticks into a start for one class an item.
fn sharpen(shares: &mut [f64], n_items: usize) {
    let mut totals = vec![0.0; n_items];
    shares.iter_mut().for_each(|share| *share = *share * *share + 1e-9);
    shares.chunks_exact(n_items).for_each(|row| vector::add(&mut totals, row));
    shares
        .chunks_exact_mut(n_items)
        .for_each(|row| vector::zip_with(row, &totals, |share, total| share / total));
}

fn impose_gold(data: &Ticks, beliefs: &mut [f64]) {
    for (class, row) in beliefs.chunks_exact_mut(data.items().len()).enumerate() {
        data.gold
            .iter()
            .for_each(|(&item, classes)| row[item] = f64::from(classes.contains(&class)));
    }
}
