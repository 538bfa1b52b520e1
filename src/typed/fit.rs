//! A fit in the user's types.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use super::{Classes, Labels, Predictor};
use crate::metrics::{self, Scores};
use crate::models::{self, Options};
use crate::quality::{self, WorkerQuality};
use crate::{Matrix, Monitor, Result, Warning};

/// What a model found in some [`Labels`]. Clones share their memory.
///
/// ```
/// use crowdlabel::{models::Majority, typed::Labels};
///
/// let labels = Labels::new(['y', 'n'], [(1_u64, "ann", 'n'), (1, "bo", 'n'), (2, "bo", 'y')])?;
/// let fit = labels.fit(&Majority::new())?;
/// assert_eq!(Vec::from_iter(fit.items().map(|item| (*item.id(), *item.class()))), [(1, 'n'), (2, 'y')]);
/// assert_eq!(fit.probabilities().as_slice(), [0.0, 1.0, 1.0, 0.0]);
/// assert_eq!(fit.evaluate([(1, 'n'), (2, 'n')])?.accuracy(), 0.5);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
pub struct Fit<I, W, C> {
    labels: Labels<I, W, C>,
    fit: Arc<crate::Fit>,
}

/// What a [`Fit`] says about one item.
pub struct Item<'a, I, C> {
    id: &'a I,
    classes: &'a Classes<C>,
    item: crate::Item<'a>,
}

impl<I, W, C> Fit<I, W, C> {
    /// The fit's data must have the positions of `labels`.
    pub(super) fn new(labels: &Labels<I, W, C>, fit: crate::Fit) -> Self {
        Self { labels: labels.with_data(fit.data().clone()), fit: fit.into() }
    }

    /// The labels that were fitted.
    pub fn labels(&self) -> &Labels<I, W, C> {
        &self.labels
    }

    /// Each item's result, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Item<'_, I, C>> + Clone {
        self.fit.items().map(|item| self.typed(item))
    }

    /// The items below this confidence, as in [`Fit::items_to_review`](crate::Fit::items_to_review).
    pub fn items_to_review(&self, confidence: f64) -> Vec<Item<'_, I, C>> {
        self.fit.items_to_review(confidence).into_iter().map(|item| self.typed(item)).collect()
    }

    /// The soft labels: a row for each of the [items](Self::items), and a column for each class in its declared order.
    pub fn probabilities(&self) -> Matrix<'_> {
        self.fit.probabilities()
    }

    /// Each worker with their [quality](quality::workers), in order of first appearance. This takes about as long as
    /// fitting did.
    ///
    /// A quality calls workers and classes by their positions. For a table with real names, give `to_named()` to
    /// [`quality::workers`] and [`output::workers`](crate::output::workers).
    ///
    /// # Errors
    /// If there are no labels.
    pub fn workers(&self) -> Result<Vec<(&W, WorkerQuality)>> {
        self.workers_monitored(Monitor::default())
    }

    /// As [`workers`](Self::workers), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn workers_monitored(&self, monitor: Monitor<'_>) -> Result<Vec<(&W, WorkerQuality)>> {
        Ok(self.labels.workers().zip(quality::workers_monitored(&self.fit, monitor)?).collect())
    }

    /// What scores new labels. Keep it, since it holds none of the items.
    pub fn predictor(&self) -> Predictor<W, C> {
        Predictor {
            workers: Arc::clone(&self.labels.workers),
            classes: self.labels.classes.clone(),
            predictor: self.fit.predictor().clone().into(),
        }
    }

    /// What to know before trusting the result.
    pub fn warnings(&self) -> &[Warning] {
        self.fit.warnings()
    }

    /// The same fit as the rest of the crate takes it. It has the prevalence, the confusion matrices and the rest.
    pub fn untyped(&self) -> &crate::Fit {
        &self.fit
    }

    /// The untyped fit, with the names that `data` has for our labels.
    pub(super) fn with_names(&self, data: crate::Annotations) -> crate::Fit {
        let mut fit = self.untyped().clone();
        fit.predictor.terms = data.without_items();
        fit.data = data;
        fit
    }

    fn typed<'a>(&'a self, item: crate::Item<'a>) -> Item<'a, I, C> {
        Item { id: &self.labels[item.id()], classes: &self.labels.classes, item }
    }
}

impl<I: Hash + Eq, W: Hash + Eq, C: Hash + Eq> Fit<I, W, C> {
    /// The result for one item.
    pub fn item(&self, item: &I) -> Option<Item<'_, I, C>> {
        Some(self.typed(self.fit.item_at(self.labels.item_id(item)?.index())?))
    }

    /// A worker's confusion matrix, if the model has such. Row `c` is the distribution of their labels when the class is `c`.
    pub fn confusion(&self, worker: &W) -> Option<Matrix<'_>> {
        self.fit.confusion(self.labels.worker_id(worker)?)
    }

    /// [Scores](metrics::evaluate) the fit against `(item, class)` pairs. Items that it does not have are passed over.
    ///
    /// # Errors
    /// If it has none of them, a class was not declared, or an item is given two.
    pub fn evaluate(&self, truth: impl IntoIterator<Item = (I, C)>) -> Result<Scores> {
        let mut known =
            truth.into_iter().filter(|(item, _)| self.labels.items.contains(item)).peekable();
        if known.peek().is_none() {
            return Err(crate::Error::input(
                "none of the items with a known class is among the labelled items",
            ));
        }
        metrics::evaluate(&self.fit, &self.labels.truth(known)?)
    }
}

impl<I: Hash + Eq + Clone, W: Hash + Eq + Clone, C: Hash + Eq> Fit<I, W, C> {
    /// Fits the same model with the same settings to our labels and a new batch, starting from this fit.
    ///
    /// # Errors
    /// As [`Labels::extended`] and [`models::refit`].
    pub fn update(&self, batch: &Labels<I, W, C>) -> Result<Self> {
        self.update_monitored(batch, Monitor::default())
    }

    /// As [`update`](Self::update), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn update_monitored(&self, batch: &Labels<I, W, C>, monitor: Monitor<'_>) -> Result<Self> {
        let labels = self.labels.extended(batch)?;
        let earlier = self.with_names(self.labels.by_position());
        Ok(Self::new(&labels, models::refit(&earlier, &labels.data, Options::new(), monitor)?))
    }
}

impl<'a, I, C> Item<'a, I, C> {
    /// The item.
    pub fn id(&self) -> &'a I {
        self.id
    }

    /// The likeliest class; the first declared, in a [tie](Self::is_tied).
    pub fn class(&self) -> &'a C {
        &self.classes.labels[self.item.class_id().index()]
    }

    /// The probability of [`class`](Self::class).
    pub fn confidence(&self) -> f64 {
        self.item.confidence()
    }

    /// Whether the two likeliest classes are within 10⁻⁹ of each other.
    pub fn is_tied(&self) -> bool {
        self.item.is_tied()
    }

    /// The classes, in their declared order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = &'a C> + Clone + use<'a, I, C> {
        self.classes.iter()
    }

    /// The probability of each class, in that order.
    pub fn probabilities(&self) -> &'a [f64] {
        self.item.probabilities()
    }

    /// The probability of one class, which is 0 if it was not declared as one.
    pub fn probability(&self, class: &C) -> f64
    where
        C: Hash + Eq,
    {
        self.classes.class(class).map_or(0.0, |class| self.probabilities()[class])
    }

    /// How many labels the item has.
    pub fn n_labels(&self) -> usize {
        self.item.n_labels()
    }
}

impl<I, W, C> Clone for Fit<I, W, C> {
    fn clone(&self) -> Self {
        Self { labels: self.labels.clone(), fit: Arc::clone(&self.fit) }
    }
}

impl<I, W, C> fmt::Debug for Fit<I, W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fit")
            .field("model", &self.fit.model())
            .field("labels", &self.labels)
            .field("warnings", &self.warnings())
            .finish_non_exhaustive()
    }
}

impl<I, C> Clone for Item<'_, I, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I, C> Copy for Item<'_, I, C> {}

impl<I: fmt::Debug, C: fmt::Debug> fmt::Debug for Item<'_, I, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Item")
            .field("id", self.id)
            .field("class", self.class())
            .field("confidence", &self.confidence())
            .finish_non_exhaustive()
    }
}
