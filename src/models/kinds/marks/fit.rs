//! The marks that each item is found to have.

use std::fmt;
use std::sync::Arc;

use super::{Case, Consensus, Constants, KnownMarks, Mark, MarkScores, Markings, Word};
use crate::data::split::in_order_of_names;
use crate::numeric::{parallel, simplex};
use crate::{Error, Monitor, Result, Warning, WarningKind, text};

/// Each item's spans, boxes or words, with a confidence for each.
///
/// ```
/// use crowdlabel::marks::{BoundingBox, MarkFit, Markings};
///
/// let mut data = Markings::new();
/// data.push("img1", "ann", [BoundingBox::new([10.0, 10.0, 50.0, 50.0], "cat")?])?;
/// data.push("img1", "bo", [BoundingBox::new([12.0, 10.0, 52.0, 50.0], "cat")?])?;
/// for item in MarkFit::new(&data)?.items() {
///     assert_eq!(item.marks()[0].corners(), [11.0, 10.0, 51.0, 50.0]);
/// }
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct MarkFit<M> {
    pub(crate) data: Arc<Markings<M>>,
    /// In the order of the data's items.
    pub(crate) found: Vec<Consensus<M>>,
    pub(crate) warnings: Vec<Warning>,
}

/// What a [`MarkFit`] says about one item.
pub struct MarkedItem<'a, M> {
    pub(crate) fit: &'a MarkFit<M>,
    pub(crate) position: usize,
}

impl<M: Mark> MarkFit<M> {
    /// Fits the model for this kind of mark.
    ///
    /// # Errors
    /// If there is no answer, the workers measure in different units, or the model does not fit in memory.
    pub fn new(data: &Markings<M>) -> Result<Self> {
        Self::monitored(data, Monitor::default())
    }

    /// As [`new`](Self::new), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn monitored(data: &Markings<M>, monitor: Monitor<'_>) -> Result<Self> {
        Self::by(data, &Constants::CURRENT, monitor)
    }

    /// For the tuner. It is not kept from release to release.
    #[cfg(feature = "tuning")]
    #[doc(hidden)]
    pub fn with_constants(data: &Markings<M>, constants: &Constants) -> Result<Self> {
        Self::by(data, constants, Monitor::default())
    }

    fn by(data: &Markings<M>, constants: &Constants, monitor: Monitor<'_>) -> Result<Self> {
        if data.n_answers() == 0 {
            return Err(Error::input("there are no answers"));
        }
        M::check_units(data)?;
        let workers = in_order_of_names(data.workers());
        let mut ranks = vec![0; workers.len()];
        workers.iter().enumerate().for_each(|(rank, &worker)| ranks[worker] = rank);
        let mut items = in_order_of_names(data.items());
        items.retain(|&item| !data.answers[item].is_empty());
        let case = |&item: &usize| {
            let mut answers = Vec::from_iter(
                data.answers[item]
                    .iter()
                    .map(|(&worker, marks)| (ranks[worker as usize], &marks[..])),
            );
            answers.sort_unstable_by_key(|&(rank, _)| rank);
            Case { answers, gold: data.gold.get(&(item as u32)).map(|marks| &marks[..]) }
        };
        let cases = Vec::from_iter(items.iter().map(case));
        let are_left_out = M::screen(&cases, workers.len());
        let cases = Vec::from_iter(
            cases.iter().map(|case| case.preferring(|worker| !are_left_out[worker])),
        );

        let mut found =
            vec![
                Consensus { marks: Vec::new(), confidences: Vec::new(), confidence: 0.0 };
                data.answers.len()
            ];
        for (&item, consensus) in
            items.iter().zip(M::fit(&cases, workers.len(), constants, monitor)?)
        {
            found[item] = consensus;
        }
        for (&item, marks) in &data.gold {
            found[item as usize] = Consensus {
                marks: marks.to_vec(),
                confidences: vec![1.0; marks.len()],
                confidence: 1.0,
            };
        }
        let left_out = workers
            .iter()
            .zip(are_left_out)
            .filter(|&(_, is)| is)
            .map(|(&worker, _)| data.workers.strings().get(worker));
        let warnings = data.warnings().iter().cloned().chain(warnings(data, left_out.collect()));
        Ok(Self { data: Arc::new(data.clone()), found, warnings: warnings.collect() })
    }

    /// The answers that were fitted.
    pub fn data(&self) -> &Markings<M> {
        &self.data
    }

    /// Each item's result, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = MarkedItem<'_, M>> + Clone {
        (0..self.found.len()).map(|position| MarkedItem { fit: self, position })
    }

    /// The result for the item with this name.
    pub fn item(&self, name: &str) -> Option<MarkedItem<'_, M>> {
        Some(MarkedItem { fit: self, position: self.data.items.find(name)? as usize })
    }

    /// The items below this [confidence](MarkedItem::confidence), from the most doubtful.
    pub fn items_to_review(&self, confidence: f64) -> Vec<MarkedItem<'_, M>> {
        let mut items = Vec::from_iter(
            self.items().filter(|item| item.confidence() < confidence - simplex::TIE),
        );
        items.sort_by(|a, b| a.confidence().total_cmp(&b.confidence()));
        items
    }

    /// Each worker with their scores against the result, in order of first appearance. Only items that have another answer or
    /// gold count. The result rests on their own answers too, so with few workers on an item the scores flatter them.
    pub fn workers(&self) -> Vec<(&str, MarkScores)> {
        let of_item = |item: usize| {
            let answers = &self.data.answers[item];
            if answers.len() < 2 && !self.data.gold.contains_key(&(item as u32)) {
                return Vec::new();
            }
            Vec::from_iter(answers.iter().map(|(&worker, marks)| {
                (worker, MarkScores::of_item(marks, &self.found[item].marks))
            }))
        };
        let mut totals = vec![MarkScores::none::<M>(); self.data.workers().len()];
        for (worker, scores) in parallel::map(self.found.len(), of_item).into_iter().flatten() {
            totals[worker as usize].add(&scores);
        }
        self.data.workers().zip(totals).collect()
    }

    /// Scores the result against the truth, as [`MarkScores::of`] does.
    ///
    /// # Errors
    /// If it has none of the truth's items.
    pub fn evaluate(&self, truth: &KnownMarks<M>) -> Result<MarkScores> {
        MarkScores::of(
            &KnownMarks::from_pairs(self.items().map(|item| (item.name(), item.marks().to_vec())))?,
            truth,
        )
    }

    /// What to know before trusting the result, including the data's own warnings.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

fn warnings<M: Mark>(data: &Markings<M>, left_out: Vec<&str>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if data.answers.iter().all(|answers| answers.len() < 2) {
        let warning = Warning::new(
            WarningKind::Unidentifiable,
            "no item has answers from two workers, so the result only repeats them",
        );
        warnings.push(warning.with_remedy("if the files give the same items different ids, say with `item` which field they share"));
    }
    if !left_out.is_empty() {
        let workers = text::count(left_out.len(), "worker");
        let problem = format!(
            "left out {workers} who marked much more than the others, and seldom the same things: {}",
            text::list(left_out)
        );
        warnings.push(Warning::new(WarningKind::UnusedInput, problem));
    }
    warnings
}

impl<'a, M: Mark> MarkedItem<'a, M> {
    /// The item's name.
    pub fn name(&self) -> &'a str {
        self.fit.data.items.strings().get(self.position)
    }

    /// Its marks, from the start of the text or the left of the image.
    pub fn marks(&self) -> &'a [M] {
        &self.fit.found[self.position].marks
    }

    /// The probability that each of those is right.
    pub fn confidences(&self) -> &'a [f64] {
        &self.fit.found[self.position].confidences
    }

    /// For spans and boxes, the confidence of the closest call, whether that kept a mark or dropped one. For a transcript, the
    /// expected share of its words that are right. It is 0 if nobody answered.
    pub fn confidence(&self) -> f64 {
        self.fit.found[self.position].confidence
    }

    /// Each worker who answered it, with their marks.
    pub fn answers(&self) -> impl ExactSizeIterator<Item = (&'a str, &'a [M])> + use<'a, M> {
        let data = &self.fit.data;
        data.answers[self.position]
            .iter()
            .map(|(&worker, marks)| (data.workers.strings().get(worker as usize), &marks[..]))
    }
}

impl MarkedItem<'_, Word> {
    /// The transcript, with the case and the punctuation that most workers used.
    pub fn text(&self) -> String {
        Word::join(self.marks())
    }
}

impl<M> Clone for MarkedItem<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for MarkedItem<'_, M> {}

impl<M: Mark> fmt::Debug for MarkedItem<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MarkedItem")
            .field("name", &self.name())
            .field("marks", &self.marks())
            .finish_non_exhaustive()
    }
}

impl<M: Mark> fmt::Debug for MarkFit<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MarkFit")
            .field("data", &self.data)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
