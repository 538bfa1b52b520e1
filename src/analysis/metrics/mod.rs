//! Scores a result against known classes.
//!
//! ```
//! use crowdlabel::{AnnotationModel, metrics, models::Majority, simulate::Simulation};
//!
//! let (data, truth) = Simulation::new().crowd()?.annotations()?;
//! let scores = metrics::evaluate(&Majority::new().fit(&data)?, &truth)?;
//! assert!(scores.accuracy() > 0.8);
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod reliability;

use std::collections::BTreeMap;

pub use reliability::Bin;
pub(crate) use reliability::Reliability;

use crate::numeric::simplex;
use crate::{Error, Fit, Result, Truth, Warning, WarningKind, text};

/// Log loss counts smaller probabilities as this, so that one sure mistake is not infinite.
const SMALLEST_PROBABILITY: f64 = 1e-6;

/// How well a result matches the truth.
///
/// Where classes tie for an item, each gets an equal share of it, in every score.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scores {
    classes: Vec<String>,
    /// The items for each true and predicted class, where there are any.
    confusion: BTreeMap<usize, BTreeMap<usize, f64>>,
    is_ordinal: bool,
    n_items: usize,
    total_log_loss: f64,
    reliability: Reliability,
    warnings: Vec<Warning>,
}

/// Scores the items that have both a result and a truth. Items that had gold, or were checked,
/// are left out. Of a [weighted](Truth::from_weighted) sample, a part is scored in which every item had the same chance.
///
/// # Errors
/// If there is no such item, or the truth gives an item two classes.
#[doc(alias = "score")]
pub fn evaluate(fit: &Fit, truth: &Truth) -> Result<Scores> {
    let data = fit.data();
    let even_part = truth.even_part();
    let known = even_part.resolve(data, false)?;
    let others = known.other_classes.strings();
    let mut scores = Scores {
        classes: data.classes().iter().chain(others.iter()).map(str::to_owned).collect(),
        confusion: BTreeMap::new(),
        is_ordinal: data.is_ordinal() && others.len() == 0,
        n_items: 0,
        total_log_loss: 0.0,
        reliability: Reliability::default(),
        warnings: Vec::new(),
    };
    for (item, class) in known.classes.iter().enumerate() {
        if let Some(class) = class
            && data.is_open(item)
        {
            scores.add(fit.posterior(item), class.index());
        }
    }
    if scores.n_items == 0 {
        return Err(Error::input(
            "every item with a truth was also `gold` or `checked`, so none can be scored",
        ));
    }
    if even_part.iter().len() < truth.iter().len() {
        let problem = format!(
            "some groups were sampled more densely, so the scores are of the {} of {} truths that speak for all the items",
            even_part.iter().len(),
            truth.iter().len()
        );
        scores.warnings.push(Warning::new(WarningKind::UnusedInput, problem));
    }
    if !known.unknown_items.is_empty() {
        let items = text::count(known.unknown_items.len(), "item");
        let message =
            format!("the truth has {items} without a result: {}", text::list(&known.unknown_items));
        scores.warnings.push(Warning::new(WarningKind::UnusedInput, message));
    }
    if others.len() > 0 {
        let message = format!(
            "the truth has classes that the result lacks, which count as misses: {}",
            text::list(others.iter())
        );
        scores.warnings.push(Warning::new(WarningKind::SuspectInput, message));
    }
    Ok(scores)
}

impl Scores {
    fn add(&mut self, probabilities: &[f64], truth: usize) {
        let winners = simplex::winners(probabilities);
        let share = (winners.clone().count() as f64).recip();
        let credit = if winners.clone().any(|class| class == truth) { share } else { 0.0 };
        let row = self.confusion.entry(truth).or_default();
        for class in winners {
            *row.entry(class).or_default() += share;
        }

        self.reliability.add(simplex::max(probabilities), credit);
        self.total_log_loss -=
            probabilities.get(truth).map_or(0.0, |&p| p).max(SMALLEST_PROBABILITY).ln();
        self.n_items += 1;
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let rows = self.confusion.iter();
        rows.flat_map(|(&truth, row)| row.iter().map(move |(&predicted, &n)| (truth, predicted, n)))
    }

    fn mean(&self, loss: impl Fn(usize, usize) -> f64) -> f64 {
        let cells = self.cells().map(|(truth, predicted, n)| n * loss(truth, predicted));
        cells.sum::<f64>() / self.n_items as f64
    }

    /// How many items were scored.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// The share of items that got their true class.
    pub fn accuracy(&self) -> f64 {
        self.mean(|truth, predicted| f64::from(truth == predicted))
    }

    /// For ordered classes, the mean number of steps from the truth.
    pub fn l1(&self) -> Option<f64> {
        self.is_ordinal.then(|| self.mean(|truth, predicted| truth.abs_diff(predicted) as f64))
    }

    /// For ordered classes, the root of the mean squared number of steps from the truth.
    pub fn l2(&self) -> Option<f64> {
        self.is_ordinal.then(|| self.mean(|a, b| (a.abs_diff(b) as f64).powi(2)).sqrt())
    }

    /// The mean F1 of the classes that occur, in the truth or in the result.
    pub fn macro_f1(&self) -> f64 {
        let mut occurrences = vec![0.0; self.classes.len()];
        for (truth, predicted, n) in self.cells() {
            occurrences[truth] += n;
            occurrences[predicted] += n;
        }
        let present = occurrences.iter().enumerate().filter(|&(_, &n)| n > 0.0);
        let total: f64 = present.clone().map(|(class, n)| 2.0 * self.count(class, class) / n).sum();
        total / present.count() as f64
    }

    /// The mean of −ln p(true class), with p at least 10⁻⁶.
    pub fn log_loss(&self) -> f64 {
        self.total_log_loss / self.n_items as f64
    }

    /// The mean gap between confidence and accuracy, over ten equal-width bins of confidence.
    pub fn calibration_error(&self) -> f64 {
        let gap = |bin: Bin| bin.n_items() as f64 * (bin.confidence() - bin.accuracy()).abs();
        self.reliability().map(gap).sum::<f64>() / self.n_items as f64
    }

    /// Those of the ten bins that have items, least confident first: the points of a reliability plot.
    pub fn reliability(&self) -> impl Iterator<Item = Bin> + use<> {
        self.reliability.bins()
    }

    /// The result's classes, then any that only the truth has.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// One cell of the confusion table, by position in [`classes`](Self::classes).
    pub fn count(&self, truth: usize, predicted: usize) -> f64 {
        self.confusion.get(&truth).and_then(|row| row.get(&predicted)).map_or(0.0, |&n| n)
    }

    /// Where the truth and the result did not match up.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
