//! Answers that are sets of classes.

mod answers;
mod building;
mod parts;
pub(crate) mod turns;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub(crate) use answers::{Set, SetAnswers};
use turns::Piece;

use super::truth::find_item;
use super::vocabulary::Matcher;
use super::{Annotations, AnnotationsBuilder, ClassId, ItemData, ItemId, Names, Scheme, WorkerId};
use crate::{Error, Result, Warning, WarningKind, text};

/// The classes that workers ticked for items. An answer with no tick differs from no answer.
///
/// A worker's later answer to an item replaces their earlier one, with a warning. But where hardly any answer of a
/// batch has more than one class, each is taken for a single tick, and a worker's ticks for an item add up.
///
/// ```
/// use crowdlabel::Ticks;
///
/// let data = Ticks::from_answers([("img1", "ann", vec!["cat", "dog"]), ("img1", "bo", vec![])])?;
/// assert_eq!(data.iter().next(), Some(("img1", "ann", vec!["cat", "dog"])));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Ticks {
    /// All that sets share with single labels: the names, the scheme, the item data and the warnings. It has no label.
    pub(crate) names: Annotations,
    pub(crate) answers: Arc<SetAnswers>,
    /// By item, each in order.
    pub(crate) gold: BTreeMap<usize, Vec<usize>>,
}

/// Items by name, each with a set of classes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sets(pub(crate) BTreeMap<String, Vec<String>>);

/// One worker's classes for one item.
pub(crate) struct Answer<'a> {
    pub item: usize,
    pub worker: usize,
    /// In order.
    pub classes: &'a [usize],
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

    /// The `(item, classes)` pairs, in the order of the items' names.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &[String])> {
        self.0.iter().map(|(item, classes)| (item.as_str(), classes.as_slice()))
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
        Self::from_answers_with(Scheme::new(), answers)
    }

    /// As [`from_answers`](Self::from_answers), under a scheme that may declare the classes and their order, external
    /// labels, and a policy for repeats. With such a policy, each triple is a whole answer, even if it has one class.
    ///
    /// # Errors
    /// Also if the scheme does not allow a class, or contradicts itself.
    pub fn from_answers_with(
        scheme: Scheme,
        answers: impl IntoIterator<
            Item = (impl AsRef<str>, impl AsRef<str>, impl IntoIterator<Item = impl AsRef<str>>),
        >,
    ) -> Result<Self> {
        let single = if scheme.repeats.is_some() { Piece::Whole } else { Piece::Tick };
        let mut builder = AnnotationsBuilder::new(scheme);
        for (index, (item, worker, classes)) in answers.into_iter().enumerate() {
            let classes = Vec::from_iter(classes);
            let piece = [Piece::Nothing, single, Piece::Whole][classes.len().min(2)];
            builder
                .push_ticks(item.as_ref(), worker.as_ref(), &classes, piece)
                .map_err(|error| error.within(format_args!("answer at index {index}")))?;
        }
        builder.build_ticks()
    }

    /// The same answers with the known classes of some items, in addition to any that it had.
    ///
    /// # Errors
    /// If a class is unknown, or no item matches.
    pub fn with_gold(&self, gold: &Sets) -> Result<Self> {
        let mut data = self.clone();
        let classes = Matcher::new(self.classes().iter(), self.names.catalog.merge_spellings);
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
            match find_item(&self.names, item) {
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
            _ => data.names.warn(Warning::new(WarningKind::UnusedInput, problem)),
        }
        Ok(data)
    }

    /// The items, in order of first appearance.
    pub fn items(&self) -> &Names<ItemId> {
        self.names.items()
    }

    /// The workers, in order of first appearance.
    pub fn workers(&self) -> &Names<WorkerId> {
        self.names.workers()
    }

    /// The classes, in order.
    pub fn classes(&self) -> &Names<ClassId> {
        self.names.classes()
    }

    /// Every answer as `(item, worker, labels)`, item by item. An answer that nothing applies has no labels.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, Vec<&str>)> {
        self.answers.iter().map(|(item, worker, set)| {
            let labels = set.labels.iter().map(|&label| self.names.label_names().at(label));
            (self.items().at(item), self.workers().at(worker), labels.collect())
        })
    }

    /// A scheme that gives other answers the same classes and labels as these.
    pub fn scheme(&self) -> Scheme {
        self.names.scheme()
    }

    /// The items' own data.
    pub fn item_data(&self) -> &ItemData {
        self.names.item_data()
    }

    /// As [`Annotations::with_item_data`].
    ///
    /// # Errors
    /// If no item matches.
    pub fn with_item_data(&self, more: &ItemData) -> Result<Self> {
        Ok(Self { names: self.names.with_item_data(more)?, ..self.clone() })
    }

    /// As [`Annotations::without_workers`].
    #[must_use]
    pub fn without_workers(&self, workers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names = self.names.without_workers(workers);
        let kept = self.answers.iter().filter_map(|(item, worker, set)| {
            let worker = names.workers().id(self.workers().at(worker))?;
            Some((item, worker.index(), set.clone()))
        });
        let answers = SetAnswers::collect(self.items().len(), kept).into();
        Self { names, answers, gold: self.gold.clone() }
    }

    /// What came up while the data was put together.
    pub fn warnings(&self) -> &[Warning] {
        self.names.warnings()
    }

    pub(crate) fn new(names: Annotations, answers: SetAnswers) -> Self {
        Self { names, answers: answers.into(), gold: BTreeMap::new() }
    }

    /// The gold, by name.
    pub(crate) fn named_gold(&self) -> Sets {
        Sets::from_pairs(self.gold.iter().map(|(&item, classes)| {
            (self.items().at(item), classes.iter().map(|&class| self.classes().at(class)))
        }))
    }

    /// In order of their items. One that has only external labels is no answer.
    pub(crate) fn answers(&self) -> impl Iterator<Item = Answer<'_>> {
        self.answers.iter().filter_map(|(item, worker, set)| {
            let classes = self.classes_in(set);
            if classes.is_empty() && !set.has_blank {
                return None;
            }
            Some(Answer { item, worker, classes })
        })
    }

    fn classes_in<'a>(&self, set: &'a Set) -> &'a [usize] {
        &set.labels[..set.labels.partition_point(|&label| label < self.classes().len())]
    }

    /// The same answers and gold, under the classes and labels of `known`.
    pub(crate) fn conformed(&self, known: &Self) -> Result<Self> {
        let translate = self.names.translator(&known.names);
        let translate_all = |labels: &[usize], n_allowed: usize| -> Result<Vec<usize>> {
            labels.iter().map(|&label| Ok(translate(label as u32, n_allowed)? as usize)).collect()
        };
        let mut sets = Vec::new();
        for set in &self.answers.sets {
            let labels = in_order(translate_all(&set.labels, known.names.n_answers())?);
            sets.push(Set { labels, has_blank: set.has_blank });
        }
        let answers = SetAnswers { votes: self.answers.votes.clone(), sets };
        let mut data = Self::new(self.names.conformed(&known.names)?, answers);
        for (&item, classes) in &self.gold {
            data.gold.insert(item, in_order(translate_all(classes, known.classes().len())?));
        }
        Ok(data)
    }

    /// Warns if no fit to these answers can compare the workers.
    pub(crate) fn overlap_warning(&self) -> Option<Warning> {
        let SetAnswers { votes, sets } = &*self.answers;
        let names_a_class = sets.iter().any(|set| !self.classes_in(set).is_empty());
        votes.overlap_warning(&self.names.catalog, names_a_class)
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
