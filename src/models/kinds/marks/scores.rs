//! How close some marks are to others: to the truth, to a result, or to another worker's.

use std::collections::BTreeMap;

use super::{KnownMarks, Mark, MarkKind, Markings};
use crate::data::marks::markings::Spellings;
use crate::numeric::parallel;
use crate::{Error, Result, text};

/// How well some answers match the truth. A measure is `None` if it does not apply to the kind of mark, or there is nothing
/// to measure.
///
/// A span is right if it has the same start, end and label as a true one. A box is right if it has the same label and an IoU of at
/// least 0.5, and no true box is used twice. Words are compared without their case and punctuation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MarkScores {
    pub(crate) are_words: bool,
    n_items: usize,
    n_found: usize,
    n_true: usize,
    distance: usize,
    /// The sum of the items' distances over their true lengths, and how many items have such a length.
    error_rates: (f64, usize),
}

/// How far the workers agree, with each pair's answers scored against each other.
#[derive(Clone, Debug, PartialEq)]
pub struct MarkAgreement {
    overall: MarkScores,
    pairs: Vec<([String; 2], MarkScores)>,
}

impl MarkScores {
    /// Scores every item of the truth. One that `found` lacks counts as an empty answer.
    ///
    /// # Errors
    /// If it lacks them all, or the two are in different units.
    pub fn of<M: Mark>(found: &KnownMarks<M>, truth: &KnownMarks<M>) -> Result<Self> {
        if truth.iter().all(|(item, _)| found.get(item).is_none()) {
            let [true_items, found_items] =
                [truth, found].map(|known| text::list(known.iter().take(3).map(|(item, _)| item)));
            return Err(Error::input(format!(
                "none of the items with a truth ({true_items}) is in the result ({found_items})"
            )));
        }
        M::check_alike(found.iter().chain(truth.iter()))?;
        let spellings = Spellings::of(found.iter().flat_map(|(_, marks)| marks));
        let truth = Vec::from_iter(truth.iter());
        let of_item = |at: usize| {
            let (item, marks) = truth[at];
            Self::of_item(
                &spellings.applied(found.get(item).unwrap_or_default()),
                &spellings.applied(marks),
            )
        };
        let mut total = Self::none::<M>();
        parallel::map(truth.len(), of_item).iter().for_each(|scores| total.add(scores));
        Ok(total)
    }

    pub(crate) fn none<M: Mark>() -> Self {
        Self {
            are_words: M::KIND == MarkKind::Transcripts,
            n_items: 0,
            n_found: 0,
            n_true: 0,
            distance: 0,
            error_rates: (0.0, 0),
        }
    }

    pub(super) fn of_item<M: Mark>(found: &[M], truth: &[M]) -> Self {
        let scores = Self {
            n_items: 1,
            n_found: found.len(),
            n_true: truth.len(),
            distance: M::distance(found, truth),
            ..Self::none::<M>()
        };
        scores.rated_by(truth.len() as f64)
    }

    fn rated_by(self, length: f64) -> Self {
        Self {
            error_rates: if length > 0.0 { (self.distance as f64 / length, 1) } else { (0.0, 0) },
            ..self
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.n_items += other.n_items;
        self.n_found += other.n_found;
        self.n_true += other.n_true;
        self.distance += other.distance;
        self.error_rates =
            (self.error_rates.0 + other.error_rates.0, self.error_rates.1 + other.error_rates.1);
    }

    /// What workers are sorted by. More is better, and one who cannot be scored comes last.
    pub(crate) fn merit(&self) -> f64 {
        self.f1().or(self.word_error_rate().map(|rate| -rate)).unwrap_or(f64::INFINITY)
    }

    /// How many items were scored.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// How many marks their answers have.
    pub fn n_marks(&self) -> usize {
        self.n_found
    }

    /// The share of the spans or boxes that are right.
    pub fn precision(&self) -> Option<f64> {
        self.right_among(self.n_found as f64)
    }

    /// The share of the true ones that were found.
    pub fn recall(&self) -> Option<f64> {
        self.right_among(self.n_true as f64)
    }

    /// The harmonic mean of those two.
    pub fn f1(&self) -> Option<f64> {
        self.right_among((self.n_found + self.n_true) as f64 / 2.0)
    }

    fn right_among(&self, n: f64) -> Option<f64> {
        (!self.are_words && n > 0.0)
            .then(|| (self.n_found + self.n_true - self.distance) as f64 / 2.0 / n)
    }

    /// The words that are wrong, added or left out, over the true words. It is a mean over the items that have some, and can
    /// pass 1.
    pub fn word_error_rate(&self) -> Option<f64> {
        let (total, n_items) = self.error_rates;
        (self.are_words && n_items > 0).then(|| total / n_items as f64)
    }
}

impl MarkAgreement {
    /// Compares every two answers to each item. A word error rate is over the mean length of the two.
    pub fn of<M: Mark>(data: &Markings<M>) -> Self {
        let of_item = |item: usize| {
            let answers = Vec::from_iter(&data.answers[item]);
            let pairs = (0..answers.len())
                .flat_map(|first| (first + 1..answers.len()).map(move |second| (first, second)));
            Vec::from_iter(pairs.map(|(first, second)| {
                let [(&a, own), (&b, other)] = [answers[first], answers[second]];
                (
                    [a, b],
                    MarkScores::of_item(own, other)
                        .rated_by((own.len() + other.len()) as f64 / 2.0),
                )
            }))
        };
        let mut overall = MarkScores::none::<M>();
        let mut pairs = BTreeMap::new();
        for (pair, scores) in parallel::map(data.answers.len(), of_item).into_iter().flatten() {
            overall.add(&scores);
            pairs.entry(pair).or_insert(MarkScores::none::<M>()).add(&scores);
        }
        overall.n_items = data.answers.iter().filter(|answers| answers.len() > 1).count();
        let name = |worker: u32| data.workers.strings().get(worker as usize).to_owned();
        Self {
            overall,
            pairs: pairs.into_iter().map(|(pair, scores)| (pair.map(name), scores)).collect(),
        }
    }

    /// Over all the pairs. Its [F1](MarkScores::f1) or its [word error rate](MarkScores::word_error_rate) is the agreement.
    pub fn overall(&self) -> MarkScores {
        self.overall
    }

    /// Each two workers who share an item.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = ([&str; 2], MarkScores)> + Clone {
        self.pairs.iter().map(|([a, b], scores)| ([a.as_str(), b], *scores))
    }
}
