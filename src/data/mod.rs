//! The labels that workers gave.

#[cfg(feature = "csv")]
pub(crate) mod batch;
pub(crate) mod batches;
mod builder;
pub(crate) mod comparisons;
mod confidence;
mod conform;
mod crowding;
mod dropping;
mod extend;
pub(crate) mod folding;
mod grouping;
pub(crate) mod groups;
mod ids;
mod indices;
mod item_column;
pub(crate) mod item_data;
pub(crate) mod marks;
pub(crate) mod merging;
mod names;
mod needs;
mod origin;
mod overlap;
mod prior;
mod probabilities;
mod scheme;
mod shares;
pub(crate) mod spelling;
pub(crate) mod split;
pub(crate) mod statements;
pub(crate) mod weights;

mod evidence;
mod subset;
pub(crate) mod ticks;
mod truth;
pub(crate) mod vocabulary;
pub(crate) mod votes;

use std::fmt::{self, Display};
use std::hash::Hash;
use std::sync::Arc;

pub use builder::AnnotationsBuilder;
pub(crate) use builder::named;
pub use comparisons::{ComparisonDetails, Comparisons, Preference, Winner};
pub use confidence::ConfidenceScale;
pub(crate) use confidence::Stating;
pub(crate) use evidence::OutsideEvidence;
#[cfg(any(feature = "csv", feature = "serde"))]
pub(crate) use ids::sealed::Id;
pub use ids::{ClassId, ItemId, LabelId, WorkerId};
pub use item_data::ItemData;
pub use names::Names;
pub(crate) use names::placeholder;
pub(crate) use origin::Origin;
pub(crate) use prior::ItemPrior;
use prior::Priors;
pub use probabilities::Probabilities;
pub use scheme::{Repeats, Scheme};
pub use ticks::{Sets, Ticks};
pub use truth::Truth;
use votes::Votes;

use crate::error::Result;
use crate::{Warning, text};

/// The labels that workers gave to items, with any gold, checked items and classifiers.
///
/// It never changes, and clones share their memory. The constructors here take every label that
/// occurs as a class; to declare classes, external labels or a policy for repeats, use an
/// [`AnnotationsBuilder`]. For ids and classes of your own types, use [`typed::Labels`](crate::typed::Labels).
///
/// ```
/// use crowdlabel::{Annotations, Truth};
///
/// let data = Annotations::from_triples([("img1", "ann", "cat"), ("img1", "bo", "dog"), ("img2", "bo", "dog")])?;
/// assert_eq!((data.items().len(), data.workers().len(), data.n_labels()), (2, 2, 3));
///
/// let data = data.with_gold(&Truth::from_pairs([("img1", "cat")]))?.without_workers(["bo"]);
/// assert_eq!(Vec::from_iter(data.iter()), [("img1", Some("ann"), "cat")]);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Annotations {
    items: Arc<Names<ItemId>>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) votes: Arc<Votes>,
    priors: Priors,
    pub(crate) evidence: OutsideEvidence,
    pub(crate) item_data: ItemData,
    warnings: Vec<Warning>,
}

/// Everything about a data set but its items, votes and gold.
pub(crate) struct Catalog {
    pub workers: Names<WorkerId>,
    pub classes: Names<ClassId>,
    pub labels: Names<LabelId>,
    /// Whether the classes were declared, and not just found.
    pub is_declared: bool,
    pub ordinal: bool,
    pub repeats: Repeats,
    pub merge_spellings: bool,
    pub anonymous: bool,
    /// Whether the items are named after the rows of a table, and so match no other table's.
    pub items_are_rows: bool,
    pub n_repeats: usize,
    pub origin: Arc<Origin>,
}

impl Catalog {
    pub fn copy(&self) -> Self {
        let (workers, classes, labels) =
            (self.workers.copy(), self.classes.copy(), self.labels.copy());
        Self { workers, classes, labels, origin: Arc::clone(&self.origin), ..*self }
    }
}

impl Annotations {
    /// From `(item, worker, label)` triples.
    ///
    /// # Errors
    /// If there are none, or a label is empty.
    pub fn from_triples(
        triples: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        AnnotationsBuilder::default().triples(triples)
    }

    /// From three columns of integers, or of anything else that prints. Items are in order of first
    /// appearance; [`from_indices`](Self::from_indices) keeps your own numbering.
    ///
    /// The classes are the labels' texts, sorted. If the labels are an enum, use [`typed::Labels`](crate::typed::Labels),
    /// which keeps its order and gives it back.
    ///
    /// ```
    /// let data = crowdlabel::Annotations::from_columns(&[7, 7, 900], &[0, 1, 0], &[1, 1, 0])?;
    /// assert_eq!(data.items().iter().collect::<Vec<_>>(), ["7", "900"]);
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the columns are empty or differ in length.
    pub fn from_columns(
        items: &[impl Display + Eq + Hash],
        workers: &[impl Display + Eq + Hash],
        labels: &[impl Display + Eq + Hash],
    ) -> Result<Self> {
        AnnotationsBuilder::default().columns(items, workers, labels)
    }

    /// From a row-major item × label matrix of counts. The data is then
    /// [anonymous](Self::is_anonymous). The classes come out sorted; to keep the order of the columns,
    /// [declare](Scheme::classes) them and use [`AnnotationsBuilder::counts`].
    ///
    /// # Errors
    /// If there is not one count for each item and label, or all are zero.
    pub fn from_counts(
        items: &[impl Display],
        labels: &[impl Display],
        counts: &[u32],
    ) -> Result<Self> {
        AnnotationsBuilder::default().counts(items, labels, counts)
    }

    /// The items, in order of first appearance.
    pub fn items(&self) -> &Names<ItemId> {
        &self.items
    }

    /// The workers, in order of first appearance. Anonymous data has none.
    pub fn workers(&self) -> &Names<WorkerId> {
        &self.catalog.workers
    }

    /// The classes, in order.
    pub fn classes(&self) -> &Names<ClassId> {
        &self.catalog.classes
    }

    /// What a worker can say: the classes, then the external labels.
    pub fn label_names(&self) -> &Names<LabelId> {
        &self.catalog.labels
    }

    /// How many labels were given, over all items.
    pub fn n_labels(&self) -> usize {
        self.votes.n_labels()
    }

    /// How many labels repeated a worker's earlier label on an item, whether kept or not.
    pub fn n_repeats(&self) -> usize {
        self.catalog.n_repeats
    }

    /// The labels on one item, in the order given, each with its worker unless the data is
    /// anonymous.
    ///
    /// # Panics
    /// If the id is from larger data.
    pub fn labels_on(
        &self,
        item: ItemId,
    ) -> impl ExactSizeIterator<Item = (Option<WorkerId>, LabelId)> {
        let named = !self.is_anonymous();
        let ids = move |(worker, label, count): (usize, usize, f64)| {
            let ids = (named.then_some(WorkerId(worker as u32)), LabelId(label as u32));
            std::iter::repeat_n(ids, count as usize)
        };
        let mut labels = self.votes.counted(item.index()).flat_map(ids);
        // The range gives the iterator its exact size.
        (0..self.votes.n_labels_on(item.index()))
            .map(move |_| labels.next().expect("the counts add up to the labels"))
    }

    /// Every label as `(item, worker, label)`, item by item. Anonymous labels have no worker.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&str>, &str)> {
        self.items().ids().flat_map(move |item| {
            self.labels_on(item).map(move |(worker, label)| {
                let worker = worker.map(|worker| &self.workers()[worker]);
                (&self.items()[item], worker, &self.label_names()[label])
            })
        })
    }

    /// The class that a label names, or `None` if it is external.
    pub fn class_of(&self, label: LabelId) -> Option<ClassId> {
        (label.index() < self.n_classes()).then_some(ClassId(label.0))
    }

    /// Whether the classes are ordered.
    pub fn is_ordinal(&self) -> bool {
        self.catalog.ordinal
    }

    /// Whether the labels came as counts, without their workers.
    pub fn is_anonymous(&self) -> bool {
        self.catalog.anonymous
    }

    /// The items' own data.
    pub fn item_data(&self) -> &ItemData {
        &self.item_data
    }

    /// The same labels with more of the items' own data, whose cells win over any that it had. Rows for
    /// items without labels are kept, since those may be labelled later.
    ///
    /// # Errors
    /// If no item matches.
    pub fn with_item_data(&self, more: &ItemData) -> Result<Self> {
        Ok(Self { item_data: self.item_data.joined(more, self.items().iter())?, ..self.clone() })
    }

    /// What came up while the data was put together. Fits repeat these.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// A scheme that gives other data the same classes and labels as this.
    pub fn scheme(&self) -> Scheme {
        let Origin { missing, stating, .. } = &*self.catalog.origin;
        Scheme { missing: missing.clone(), stating: stating.clone(), ..Scheme::new() }
            .classes(self.classes().iter())
            .external(self.label_names().iter().skip(self.n_classes()))
            .ordinal(self.is_ordinal())
            .repeats(self.catalog.repeats)
            .merge_spellings(self.catalog.merge_spellings)
    }

    pub(crate) fn from_parts(
        items: Names<ItemId>,
        catalog: Catalog,
        votes: Votes,
        warnings: Vec<Warning>,
    ) -> Self {
        let (items, catalog, votes) = (Arc::new(items), Arc::new(catalog), Arc::new(votes));
        Self {
            items,
            catalog,
            votes,
            priors: Priors::default(),
            evidence: OutsideEvidence::default(),
            item_data: ItemData::new(),
            warnings,
        }
    }

    /// The same data with other names, one for each of ours. The items' own data and the gold of items that
    /// have no label go by name, and so are left behind.
    pub(crate) fn renamed(
        &self,
        items: Names<ItemId>,
        workers: Names<WorkerId>,
        labels: Names<LabelId>,
    ) -> Self {
        let classes = Names::new(labels.iter().take(self.n_classes()).collect());
        let origin = Arc::new((*self.catalog.origin).clone());
        let catalog = Catalog { workers, classes, labels, origin, ..*self.catalog };
        Self {
            items: items.into(),
            catalog: catalog.into(),
            item_data: ItemData::new(),
            priors: self.priors.without_waiting(),
            ..self.clone()
        }
    }

    /// Typed labels name everything by its position, so a name means nothing in other such labels.
    pub(crate) fn require_comparable_names(&self, other: &Self, instead: &str) -> Result<()> {
        if self.workers().are_placeholders()
            && other.workers().are_placeholders()
            && !Arc::ptr_eq(&self.catalog.origin, &other.catalog.origin)
        {
            let problem = "these are the untyped forms of two different typed labels, whose positions do not match";
            return Err(crate::Error::input(problem).with_remedy(format!("use {instead}")));
        }
        Ok(())
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }

    #[cfg(feature = "csv")]
    pub(crate) fn has_declared_classes(&self) -> bool {
        self.catalog.is_declared
    }

    pub(crate) fn n_items(&self) -> usize {
        self.items().len()
    }

    /// Anonymous labels count as one worker's.
    pub(crate) fn n_workers(&self) -> usize {
        self.workers().len().max(1)
    }

    pub(crate) fn n_classes(&self) -> usize {
        self.classes().len()
    }

    /// The number that each class is, if they are ordered.
    pub(crate) fn class_values(&self) -> Option<Vec<f64>> {
        self.is_ordinal().then(|| self.classes().iter().map(spelling::number).collect())?
    }

    /// The number of classes and external labels: the columns of a confusion matrix.
    pub(crate) fn n_answers(&self) -> usize {
        self.label_names().len()
    }

    /// How many labels each worker gave.
    pub(crate) fn worker_loads(&self) -> Vec<usize> {
        if self.is_anonymous() {
            return vec![self.n_labels()];
        }
        let mut loads = vec![0; self.n_workers()];
        if self.votes.is_folded() {
            for item in 0..self.n_items() {
                let n_copies = self.votes.copies(item) as usize;
                self.votes.of(item).for_each(|(worker, _)| loads[worker] += n_copies);
            }
        } else {
            self.votes.workers.iter().for_each(|&worker| loads[worker as usize] += 1);
        }
        loads
    }

    /// How many workers gave a label.
    pub(crate) fn n_active_workers(&self) -> usize {
        self.worker_loads().into_iter().filter(|&load| load > 0).count()
    }

    /// `12 items, 3 workers and 2 classes`, for messages.
    pub(crate) fn size(&self) -> String {
        let (items, workers) =
            (text::count(self.n_copies(), "item"), text::count(self.n_workers(), "worker"));
        format!("{items}, {workers} and {}", text::count(self.n_classes(), "class"))
    }
}

impl fmt::Debug for Annotations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Annotations")
            .field("n_labels", &self.n_labels())
            .field("items", self.items())
            .field("workers", self.workers())
            .field("classes", self.classes())
            .finish_non_exhaustive()
    }
}
