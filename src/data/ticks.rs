//! Answers that are sets of classes.

use std::collections::BTreeMap;
use std::fmt;

use super::truth::find_item;
use super::turns::Piece;
use super::vocabulary::Matcher;
use super::{Annotations, AnnotationsBuilder, ClassId, ItemData, ItemId, Names, Scheme, WorkerId};
use crate::{Error, Result, Warning, WarningKind, text};

/// The external label that an answer with no tick is kept as.
pub(crate) const NO_TICK: &str = "∅";

/// The classes that workers ticked for items. An answer with no tick differs from no answer.
///
/// A worker's later answer to an item replaces their earlier one, with a warning. But where hardly any answer of a
/// batch has more than one class, each is taken for a single tick, and a worker's ticks for an item add up.
#[derive(Clone)]
pub struct Ticks {
    /// A label for each tick.
    pub(crate) labels: Annotations,
    /// By item, each in order.
    pub(crate) gold: BTreeMap<usize, Vec<usize>>,
}

/// Items by name, each with a set of classes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sets(pub(crate) BTreeMap<String, Vec<String>>);

/// One worker's classes for one item.
pub(crate) struct Answer {
    pub item: usize,
    pub worker: usize,
    /// In order.
    pub classes: Vec<usize>,
}

impl Sets {
    /// From `(item, classes)` pairs. An item's pairs add up.
    pub fn from_pairs(
        pairs: impl IntoIterator<
            Item = (impl Into<String>, impl IntoIterator<Item = impl Into<String>>),
        >,
    ) -> Self {
        let mut sets = Self::default();
        for (item, classes) in pairs {
            sets.0.entry(item.into()).or_default().extend(classes.into_iter().map(Into::into));
        }
        sets
    }
}

impl Ticks {
    /// From `(item, worker, classes)` triples.
    ///
    /// # Errors
    /// If there is no answer, or a name is empty.
    pub fn from_answers(
        answers: impl IntoIterator<
            Item = (impl AsRef<str>, impl AsRef<str>, impl IntoIterator<Item = impl AsRef<str>>),
        >,
    ) -> Result<Self> {
        let mut builder = AnnotationsBuilder::new(Self::scheme(Scheme::new()));
        for (item, worker, classes) in answers {
            let classes = Vec::from_iter(classes);
            let piece = [Piece::Nothing, Piece::Tick, Piece::Whole][classes.len().min(2)];
            builder.push_ticks(item.as_ref(), worker.as_ref(), &classes, piece)?;
        }
        Self::new(builder.build()?)
    }

    /// The same answers with the known classes of some items, in addition to any that it had.
    ///
    /// # Errors
    /// If a class is unknown, or no item matches.
    pub fn with_gold(&self, gold: &Sets) -> Result<Self> {
        let (mut data, classes) = (
            self.clone(),
            Matcher::new(self.classes().iter(), self.labels.catalog.merge_spellings),
        );
        let mut unknown = Vec::new();
        for (item, names) in &gold.0 {
            let class = |name: &String| {
                let problem = format!(
                    "item {} is given the class {}, which nobody ticked",
                    text::quote(item),
                    text::quote(name)
                );
                classes
                    .find(name)
                    .map(|class| class as usize)
                    .ok_or_else(|| Error::input(problem).with_remedy("declare it with `classes`"))
            };
            match find_item(&self.labels, item) {
                Some(id) => {
                    _ = data.gold.insert(
                        id.index(),
                        in_order(names.iter().map(class).collect::<Result<_>>()?),
                    )
                }
                None => unknown.push(item),
            }
        }
        let problem = format!(
            "gold is not used for {} without labels: {}",
            text::count(unknown.len(), "item"),
            text::list(&unknown)
        );
        match unknown.len() {
            0 => {}
            n if n == gold.0.len() => return Err(Error::input(problem)),
            _ => data.labels.warn(Warning::new(WarningKind::UnusedInput, problem)),
        }
        Ok(data)
    }

    /// The items, in order of first appearance.
    pub fn items(&self) -> &Names<ItemId> {
        self.labels.items()
    }

    /// The workers, in order of first appearance.
    pub fn workers(&self) -> &Names<WorkerId> {
        self.labels.workers()
    }

    /// The classes, in order.
    pub fn classes(&self) -> &Names<ClassId> {
        self.labels.classes()
    }

    /// The items' own data.
    pub fn item_data(&self) -> &ItemData {
        self.labels.item_data()
    }

    /// As [`Annotations::with_item_data`].
    ///
    /// # Errors
    /// If no item matches.
    pub fn with_item_data(&self, more: &ItemData) -> Result<Self> {
        Ok(Self { labels: self.labels.with_item_data(more)?, gold: self.gold.clone() })
    }

    /// As [`Annotations::without_workers`].
    #[must_use]
    pub fn without_workers(&self, workers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { labels: self.labels.without_workers(workers), gold: self.gold.clone() }
    }

    /// What came up while the data was put together.
    pub fn warnings(&self) -> &[Warning] {
        self.labels.warnings()
    }

    /// The scheme under which a builder takes ticks.
    pub(crate) fn scheme(mut scheme: Scheme) -> Scheme {
        scheme.external.retain(|label| label != NO_TICK);
        scheme.external.push(NO_TICK.to_owned());
        Scheme { is_for_sets: true, ..scheme }
    }

    pub(crate) fn new(labels: Annotations) -> Result<Self> {
        labels.require_workers("an answer with several labels")?;
        Ok(Self { labels, gold: BTreeMap::new() })
    }

    /// The gold, by name.
    #[cfg(feature = "csv")]
    pub(crate) fn named_gold(&self) -> Sets {
        Sets::from_pairs(self.gold.iter().map(|(&item, classes)| {
            (self.items().at(item), classes.iter().map(|&class| self.classes().at(class)))
        }))
    }

    /// In order of their items. One that has only the user's external labels is no answer.
    pub(crate) fn answers(&self) -> impl Iterator<Item = Answer> {
        let (k, no_tick) = (
            self.classes().len(),
            self.labels.label_names().id(NO_TICK).map(|label| label.index()),
        );
        (0..self.items().len()).flat_map(move |item| {
            let votes = self
                .labels
                .votes
                .of(item)
                .filter(|&(_, label)| label < k || Some(label) == no_tick);
            let votes = in_order(votes.collect());
            let answer = |own: &[(usize, usize)]| Answer {
                item,
                worker: own[0].0,
                classes: own.iter().map(|&(_, label)| label).filter(|&label| label < k).collect(),
            };
            votes.chunk_by(|a, b| a.0 == b.0).map(answer).collect::<Vec<_>>()
        })
    }
}

impl AnnotationsBuilder {
    pub(crate) fn push_ticks(
        &mut self,
        item: &str,
        worker: &str,
        classes: &[impl AsRef<str>],
        piece: Piece,
    ) -> Result<()> {
        self.turns.begin_row(self.spellings.len(), [item, worker], piece);
        match classes {
            [] => self.push(item, worker, NO_TICK),
            _ => classes.iter().try_for_each(|class| self.push(item, worker, class.as_ref())),
        }
    }
}

fn in_order<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort_unstable();
    values.dedup();
    values
}

impl fmt::Debug for Ticks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticks")
            .field("items", self.items())
            .field("workers", self.workers())
            .field("classes", self.classes())
            .finish_non_exhaustive()
    }
}
