//! Labels whose items, workers and classes have the user's types.

use std::fmt;
use std::hash::Hash;
use std::ops::Index;
use std::sync::Arc;

use super::{Classes, Fit, Ids, LabelsBuilder, at_index};
use crate::data::placeholder;
use crate::data::split::{deal, positions_of};
use crate::{
    AnnotationModel, Annotations, ClassId, Error, ItemId, LabelId, Monitor, Names, Probabilities,
    Result, Truth, WorkerId,
};

/// The labels that workers of type `W` gave to items of type `I`, among classes of type `C`. It never changes, and clones
/// share their memory.
///
/// ```
/// use crowdlabel::typed::Labels;
///
/// let labels = Labels::new([false, true], (0..100_u64).flat_map(|item| ['a', 'b'].map(|worker| (item, worker, item > 30))))?;
/// let (training, validation) = labels.with_gold([(7, false)])?.split(0.2, 0)?;
/// assert_eq!((training.items().len(), validation.n_labels()), (80, 40));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
pub struct Labels<I, W, C> {
    pub(super) items: Arc<Ids<I>>,
    pub(super) workers: Arc<Ids<W>>,
    pub(super) classes: Classes<C>,
    /// Its items, workers and labels have the positions of ours.
    pub(super) data: Annotations,
}

impl<I, W, C> Labels<I, W, C> {
    /// The items, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = &I> + Clone {
        self.items.iter()
    }

    /// The workers, in order of first appearance.
    pub fn workers(&self) -> impl ExactSizeIterator<Item = &W> + Clone {
        self.workers.iter()
    }

    /// The classes, in their declared order.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = &C> + Clone {
        self.classes.iter()
    }

    /// How many labels were given, over all items.
    pub fn n_labels(&self) -> usize {
        self.data.n_labels()
    }

    /// Every label as `(item, worker, label)`, item by item.
    pub fn iter(&self) -> impl Iterator<Item = (&I, &W, &C)> {
        self.items.iter().enumerate().flat_map(move |(position, item)| {
            self.data.votes.of(position).map(move |(worker, label)| {
                (item, &self.workers[worker], &self.classes.labels[label])
            })
        })
    }

    /// The same labels as the rest of the crate takes them, with everything in the same order. Its names are positions, so
    /// it cannot extend, or be scored by a fit of, other labels.
    pub fn untyped(&self) -> &Annotations {
        &self.data
    }

    /// Fits a model.
    ///
    /// # Errors
    /// As [`AnnotationModel::fit`].
    pub fn fit(&self, model: &dyn AnnotationModel) -> Result<Fit<I, W, C>> {
        self.fit_monitored(model, Monitor::default())
    }

    /// As [`fit`](Self::fit), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn fit_monitored(
        &self,
        model: &dyn AnnotationModel,
        monitor: Monitor<'_>,
    ) -> Result<Fit<I, W, C>> {
        let fit = model.fit_monitored(&self.data, monitor)?;
        let shape = |data: &Annotations| [data.n_items(), data.workers().len(), data.n_classes()];
        if shape(fit.data()) != shape(&self.data) {
            return Err(Error::unsupported(format!(
                "the {} model gave a fit of other data",
                model.name()
            )));
        }
        Ok(Fit::new(self, fit))
    }

    pub(super) fn with_data(&self, data: Annotations) -> Self {
        Self {
            items: Arc::clone(&self.items),
            workers: Arc::clone(&self.workers),
            classes: self.classes.clone(),
            data,
        }
    }

    /// Our data, with each item, worker and label named by its position.
    pub(super) fn by_position(&self) -> Annotations {
        let labels = Names::placeholders(self.classes.labels.len());
        self.data.renamed(
            Names::placeholders(self.items.len()),
            Names::placeholders(self.workers.len()),
            labels,
        )
    }
}

impl<I: Hash + Eq, W: Hash + Eq, C: Hash + Eq> Labels<I, W, C> {
    /// From the classes, in the order that results should have them, and `(item, worker, label)` triples. A
    /// [`LabelsBuilder`] has more choices.
    ///
    /// # Errors
    /// If there is no class, one occurs twice, or a label is none of them.
    pub fn new(
        classes: impl IntoIterator<Item = C>,
        triples: impl IntoIterator<Item = (I, W, C)>,
    ) -> Result<Self> {
        LabelsBuilder::new(classes)?.triples(triples)
    }

    /// An item's id in the [untyped](Self::untyped) data. Its index is the item's row in a fit's probabilities.
    pub fn item_id(&self, item: &I) -> Option<ItemId> {
        self.data.items().id_at(self.items.get_index_of(item)?)
    }

    /// A worker's id in the untyped data.
    pub fn worker_id(&self, worker: &W) -> Option<WorkerId> {
        self.data.workers().id_at(self.workers.get_index_of(worker)?)
    }

    /// A class's id in the untyped data. Its index is the class's column in a fit's probabilities.
    pub fn class_id(&self, class: &C) -> Option<ClassId> {
        self.data.classes().id_at(self.classes.labels.get_index_of(class)?)
    }

    /// As [`Annotations::with_gold`], from `(item, class)` pairs.
    ///
    /// # Errors
    /// If an item or a class is not in the data, or an item is given two classes.
    pub fn with_gold(&self, gold: impl IntoIterator<Item = (I, C)>) -> Result<Self> {
        Ok(self.with_data(self.data.with_gold(&self.truth(gold)?)?))
    }

    /// As [`Annotations::with_checked`], from `(item, class)` pairs that are a random sample.
    ///
    /// # Errors
    /// As [`with_gold`](Self::with_gold).
    pub fn with_checked(&self, checked: impl IntoIterator<Item = (I, C)>) -> Result<Self> {
        Ok(self.with_data(self.data.with_checked(&self.truth(checked)?)?))
    }

    /// As [`Annotations::with_probabilities`], for one classifier. Each row is an item with the probability of each class,
    /// in their declared order.
    ///
    /// # Errors
    /// If an item is not in the data or occurs twice, or a row is no distribution.
    pub fn with_probabilities(
        &self,
        rows: impl IntoIterator<Item = (I, impl AsRef<[f64]>)>,
    ) -> Result<Self> {
        let mut classifier = Probabilities::new(self.data.classes().iter());
        for (index, (item, row)) in rows.into_iter().enumerate() {
            self.name_of(&item)
                .and_then(|item| classifier.push(item, row.as_ref()))
                .map_err(at_index(index))?;
        }
        Ok(self.with_data(self.data.with_probabilities(&[classifier])?))
    }

    pub(super) fn truth(&self, pairs: impl IntoIterator<Item = (I, C)>) -> Result<Truth> {
        let names = |item: I, class: C| {
            Ok((self.name_of(&item)?, self.data.classes().at(self.classes.class(&class)?)))
        };
        pairs
            .into_iter()
            .enumerate()
            .map(|(index, (item, class))| names(item, class).map_err(at_index(index)))
            .collect()
    }

    fn name_of(&self, item: &I) -> Result<&str> {
        let id = self.item_id(item).ok_or_else(|| Error::input("the item is not in the data"))?;
        Ok(&self.data.items()[id])
    }
}

impl<I: Hash + Eq + Clone, W, C> Labels<I, W, C> {
    /// The items that `keep` accepts, with all that is known of them. The workers all stay.
    #[must_use]
    pub fn filter_items(&self, keep: impl FnMut(&I) -> bool) -> Self {
        self.with_only(&positions_of(self.items.iter().map(keep)))
    }

    /// Splits the items at random. The second part has this `share` of them, and the first has the rest.
    ///
    /// # Errors
    /// If the share is not between 0 and 1, or there are fewer than two items.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let [first, second] = deal((0..self.items.len()).collect(), share, seed)?;
        Ok((self.with_only(&first), self.with_only(&second)))
    }

    fn with_only(&self, positions: &[usize]) -> Self {
        let items =
            Arc::new(positions.iter().map(|&position| self.items[position].clone()).collect());
        let part = Self { items, ..self.with_data(self.data.with_only(positions)) };
        part.with_data(part.by_position())
    }
}

impl<I, W: Hash + Eq + Clone, C> Labels<I, W, C> {
    /// The labels of the workers whom `keep` accepts. The items all stay.
    #[must_use]
    pub fn filter_workers(&self, mut keep: impl FnMut(&W) -> bool) -> Self {
        let (kept, dropped): (Vec<_>, Vec<_>) = self
            .workers
            .iter()
            .zip(self.data.workers().iter())
            .partition(|(worker, _)| keep(worker));
        let data = self.data.without_workers(dropped.into_iter().map(|(_, name)| name));
        let workers = Arc::new(kept.into_iter().map(|(worker, _)| worker.clone()).collect());
        let part = Self { workers, ..self.with_data(data) };
        part.with_data(part.by_position())
    }
}

impl<I: Hash + Eq + Clone, W: Hash + Eq + Clone, C: Hash + Eq> Labels<I, W, C> {
    /// These labels followed by a batch of new ones, as in [`Annotations::extended`].
    ///
    /// # Errors
    /// If the batch declares a class or an external label that we do not, or has one in the other role.
    pub fn extended(&self, batch: &Self) -> Result<Self> {
        let label = |(position, label): (usize, &C)| {
            let own = self.classes.labels.get_index_of(label);
            let has_same_role = |&own: &usize| {
                (own < self.classes.n_classes) == (position < batch.classes.n_classes)
            };
            own.filter(has_same_role).map(placeholder).ok_or_else(|| {
                Error::input(format!("the batch declares a label, at position {position}, that the earlier labels do not"))
            })
        };
        let labels =
            Names::new(batch.classes.labels.iter().enumerate().map(label).collect::<Result<_>>()?);
        let mut items = (*self.items).clone();
        let mut workers = (*self.workers).clone();
        let item_names = Names::new(
            batch.items().map(|it| placeholder(items.insert_full(it.clone()).0)).collect(),
        );
        let worker_names = Names::new(
            batch.workers().map(|it| placeholder(workers.insert_full(it.clone()).0)).collect(),
        );
        let earlier = self.by_position();
        // In our order, so that the batch's own cannot replace it.
        let batch = batch.data.renamed(item_names, worker_names, labels).conformed(&earlier)?;
        Ok(Self {
            items: items.into(),
            workers: workers.into(),
            classes: self.classes.clone(),
            data: earlier.extended(&batch)?,
        })
    }
}

macro_rules! index {
    ($($id:ident => $output:ident in $($field:ident).+;)*) => {$(
        /// Your own value for an id of the [untyped](Labels::untyped) data. It panics if the id is from larger data.
        impl<I, W, C> Index<$id> for Labels<I, W, C> {
            type Output = $output;

            fn index(&self, id: $id) -> &$output {
                &self.$($field).+[id.index()]
            }
        }
    )*};
}

index! {
    ItemId => I in items;
    WorkerId => W in workers;
    ClassId => C in classes.labels;
    LabelId => C in classes.labels;
}

impl<I, W, C> Clone for Labels<I, W, C> {
    fn clone(&self) -> Self {
        self.with_data(self.data.clone())
    }
}

impl<I, W, C> fmt::Debug for Labels<I, W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Labels")
            .field("n_labels", &self.n_labels())
            .field("n_items", &self.items.len())
            .field("n_workers", &self.workers.len())
            .finish_non_exhaustive()
    }
}
