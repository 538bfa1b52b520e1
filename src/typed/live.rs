//! A live project in the user's types.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use super::{Classes, Fit, Ids, Labels};
use crate::data::placeholder;
use crate::data::statements::Statement;
use crate::live::{self, LiveWorker, Refit, Refitted};
use crate::{Monitor, Result};

/// A [live project](live::Live) whose items, workers and classes have your types.
///
/// ```
/// use crowdlabel::typed::Live;
///
/// let mut live = Live::new([false, true], 0.9)?;
/// live.push(901_u64, 7_u32, &true)?;
/// live.add_worker(8);
/// assert_eq!(live.ask(), Some((&901, &8)));
/// live.push(901, 8, &true)?;
///
/// let refit = live.start_refit();
/// let background = std::thread::spawn(move || refit.run());
/// live.push(902, 7, &false)?;
/// live.finish_refit(background.join().expect("fitting does not panic")?)?;
/// assert_eq!(live.item(&901).map(|item| *item.class()), Some(true));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Live<I, W, C> {
    pub(super) items: Ids<I>,
    pub(super) workers: Ids<W>,
    pub(super) classes: Classes<C>,
    /// It names its items, workers and labels by their positions, which are ours.
    pub(super) live: live::Live,
}

/// What a [`Live`] project says of one item.
pub struct LiveItem<'a, I, C> {
    id: &'a I,
    classes: &'a Classes<C>,
    item: live::LiveItem<'a>,
}

impl<I: Hash + Eq + Clone, W: Hash + Eq + Clone, C: Hash + Eq> Live<I, W, C> {
    /// No labels yet, for these classes in this order. An item is settled, and no longer asked about, at this `confidence`.
    ///
    /// # Errors
    /// If there is no class, one occurs twice, or the confidence is not between 0 and 1.
    pub fn new(classes: impl IntoIterator<Item = C>, confidence: f64) -> Result<Self> {
        Self::from_labels(&Labels::new(classes, [])?, confidence)
    }

    /// A project that starts with these labels, and has their classes, order and external labels. Checked items become known
    /// classes, and no longer correct the other items.
    ///
    /// # Errors
    /// As [`Live::from_annotations`](live::Live::from_annotations).
    pub fn from_labels(labels: &Labels<I, W, C>, confidence: f64) -> Result<Self> {
        Ok(Self {
            live: live::Live::from_annotations(&labels.by_position(), confidence)?,
            items: (*labels.items).clone(),
            workers: (*labels.workers).clone(),
            classes: labels.classes.clone(),
        })
    }

    /// Takes in a label, which replaces any that the worker gave the item before. The item and the worker may be new.
    ///
    /// # Errors
    /// If the label was not declared. Nothing changes then.
    pub fn push(&mut self, item: I, worker: W, label: &C) -> Result<()> {
        self.push_stated(item, worker, label, None)
    }

    /// As [`push`](Self::push), with the probability that the worker gives their label of being right.
    ///
    /// # Errors
    /// Also if the confidence is not between 0 and 1.
    pub fn push_with_confidence(
        &mut self,
        item: I,
        worker: W,
        label: &C,
        confidence: f64,
    ) -> Result<()> {
        self.push_stated(item, worker, label, Some(Statement::confidence(confidence)?))
    }

    fn push_stated(
        &mut self,
        item: I,
        worker: W,
        label: &C,
        statement: Option<Statement>,
    ) -> Result<()> {
        let label = placeholder(self.classes.label(label)?);
        let item = placeholder(self.items.insert_full(item).0);
        let worker = placeholder(self.workers.insert_full(worker).0);
        self.live.push_stated([&item, &worker, &label], statement)
    }

    /// Takes back a worker's label on an item, or a request for one, and returns whether there was either.
    pub fn withdraw(&mut self, item: &I, worker: &W) -> bool {
        let positions = self.items.get_index_of(item).zip(self.workers.get_index_of(worker));
        positions.is_some_and(|(item, worker)| {
            self.live.withdraw(&placeholder(item), &placeholder(worker))
        })
    }

    /// Gives an item its known class, or with `None` takes that back.
    ///
    /// # Errors
    /// If the class was not declared. Nothing changes then.
    pub fn set_class(&mut self, item: I, class: Option<&C>) -> Result<()> {
        let class = class.map(|class| self.classes.class(class).map(placeholder)).transpose()?;
        self.live.set_class(&placeholder(self.items.insert_full(item).0), class.as_deref())
    }

    /// Adds an item to ask about.
    pub fn add_item(&mut self, item: I) {
        self.live
            .add_item(&placeholder(self.items.insert_full(item).0))
            .expect("a position is a name");
    }

    /// Adds a worker to ask, or brings back one who was [dismissed](Self::dismiss).
    pub fn add_worker(&mut self, worker: W) {
        self.live
            .add_worker(&placeholder(self.workers.insert_full(worker).0))
            .expect("a position is a name");
    }

    /// Asks a worker nothing more, and returns whether there is such a worker. Their labels stay.
    pub fn dismiss(&mut self, worker: &W) -> bool {
        self.workers
            .get_index_of(worker)
            .is_some_and(|worker| self.live.dismiss(&placeholder(worker)))
    }

    /// The item to which a label would add most, and who should give it, as in [`Live::ask`](live::Live::ask).
    pub fn ask(&mut self) -> Option<(&I, &W)> {
        let asked = self.live.ask()?;
        let item = self.live.item_position(asked.item())?;
        Some((&self.items[item], &self.workers[self.live.worker_position(asked.worker())?]))
    }

    /// The best item for this worker, who may be new, as in [`Live::ask_for`](live::Live::ask_for).
    pub fn ask_for(&mut self, worker: W) -> Option<&I> {
        let item = self
            .live
            .ask_for(&placeholder(self.workers.insert_full(worker).0))
            .expect("a position is a name")?;
        Some(&self.items[self.live.item_position(&item)?])
    }

    /// One item, as it stands.
    pub fn item(&self, item: &I) -> Option<LiveItem<'_, I, C>> {
        let (position, id) = self.items.get_full(item)?;
        Some(LiveItem { id, classes: &self.classes, item: self.live.item(&placeholder(position))? })
    }

    /// The items, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = LiveItem<'_, I, C>> {
        self.items.iter().zip(self.live.items()).map(|(id, item)| LiveItem {
            id,
            classes: &self.classes,
            item,
        })
    }

    /// Each worker with how they are doing, in order of first appearance.
    pub fn workers(&self) -> impl ExactSizeIterator<Item = (&W, LiveWorker<'_>)> {
        self.workers.iter().zip(self.live.workers())
    }

    /// How many labels it holds.
    pub fn n_labels(&self) -> usize {
        self.live.n_labels()
    }

    /// The labels and the known classes as they stand.
    ///
    /// # Errors
    /// If a copy does not fit in memory.
    pub fn labels(&self) -> Result<Labels<I, W, C>> {
        Ok(self.labels_of(self.live.annotations()?))
    }

    /// As [`Live::refit`](live::Live::refit).
    ///
    /// # Errors
    /// If there is no label, or the fit does not fit in memory. Nothing changes then.
    pub fn refit(&mut self) -> Result<Fit<I, W, C>> {
        self.refit_monitored(Monitor::default())
    }

    /// As [`refit`](Self::refit), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn refit_monitored(&mut self, monitor: Monitor<'_>) -> Result<Fit<I, W, C>> {
        let fit = self.live.refit_monitored(monitor)?;
        Ok(Fit::new(&self.labels_of(fit.data().clone()), fit))
    }

    /// As [`Live::start_refit`](live::Live::start_refit).
    pub fn start_refit(&self) -> Refit {
        self.live.start_refit()
    }

    /// As [`Live::finish_refit`](live::Live::finish_refit).
    ///
    /// # Errors
    /// If the refit was started by another project. Nothing changes then.
    pub fn finish_refit(&mut self, refitted: Refitted) -> Result<Fit<I, W, C>> {
        let fit = self.live.finish_refit(refitted)?;
        Ok(Fit::new(&self.labels_of(fit.data().clone()), fit))
    }

    /// `data` has our first items and workers.
    fn labels_of(&self, data: crate::Annotations) -> Labels<I, W, C> {
        Labels {
            items: Arc::new(self.items.iter().take(data.n_items()).cloned().collect()),
            workers: Arc::new(self.workers.iter().take(data.workers().len()).cloned().collect()),
            classes: self.classes.clone(),
            data,
        }
    }
}

impl<'a, I, C> LiveItem<'a, I, C> {
    /// The item.
    pub fn id(&self) -> &'a I {
        self.id
    }

    /// The likeliest class, or the first of those that tie.
    pub fn class(&self) -> &'a C {
        &self.classes.labels[crate::numeric::simplex::winner(self.probabilities())]
    }

    /// The probability of that class.
    pub fn confidence(&self) -> f64 {
        self.item.confidence()
    }

    /// The classes, in their declared order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = &'a C> + Clone + use<'a, I, C> {
        self.classes.iter()
    }

    /// The probability of each class, in that order.
    pub fn probabilities(&self) -> &[f64] {
        self.item.probabilities()
    }

    /// Whether it has the project's confidence.
    pub fn is_settled(&self) -> bool {
        self.item.is_settled()
    }

    /// How many labels it has.
    pub fn n_labels(&self) -> usize {
        self.item.n_labels()
    }
}

impl<I, W, C> fmt::Debug for Live<I, W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.live.fmt(f)
    }
}

impl<I, C> Clone for LiveItem<'_, I, C> {
    fn clone(&self) -> Self {
        Self { item: self.item.clone(), ..*self }
    }
}

impl<I: fmt::Debug, C: fmt::Debug> fmt::Debug for LiveItem<'_, I, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveItem")
            .field("id", self.id)
            .field("class", self.class())
            .field("confidence", &self.confidence())
            .finish_non_exhaustive()
    }
}
