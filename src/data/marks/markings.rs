//! Who marked what on which item.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::{KnownMarks, Marking};
use crate::data::split::{deal, in_order_of_names};
use crate::data::{ItemData, named, spelling};
use crate::intern::Interner;
use crate::{Error, Result, Warning, WarningKind, text};

/// Every answer to an item is compared with every other.
const MAX_ANSWERS: usize = 1000;

/// The marks that workers made on items. An answer with no mark differs from no answer: it says that the worker saw the item
/// and found nothing.
///
/// ```
/// use crowdlabel::marks::{Markings, Span};
///
/// let mut data = Markings::new();
/// data.push("doc1", "ann", [Span::new(0, 3, "person")?, Span::new(12, 18, "city")?])?;
/// data.push("doc1", "bo", [])?;
/// assert_eq!((data.n_answers(), data.n_marks()), (2, 2));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Markings<M> {
    pub(crate) items: Interner,
    pub(crate) workers: Interner,
    /// For each item, by worker.
    pub(crate) answers: Vec<BTreeMap<u32, Arc<[M]>>>,
    pub(crate) gold: BTreeMap<u32, Arc<[M]>>,
    pub(crate) item_data: ItemData,
    pub(crate) warnings: Vec<Warning>,
}

impl<M> Default for Markings<M> {
    fn default() -> Self {
        Self {
            items: Interner::default(),
            workers: Interner::default(),
            answers: Vec::new(),
            gold: BTreeMap::new(),
            item_data: ItemData::new(),
            warnings: Vec::new(),
        }
    }
}

impl<M: Marking> Markings<M> {
    /// No answers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a worker's whole answer to an item, in place of any that they gave before.
    ///
    /// # Errors
    /// If a name is empty, a span goes past its [text](Self::with_item_data), or the answer is past a
    /// [limit](crate::marks#limits). Nothing is added then.
    pub fn push(
        &mut self,
        item: &str,
        worker: &str,
        marks: impl IntoIterator<Item = M>,
    ) -> Result<()> {
        named("item", item)?;
        named("worker", worker)?;
        let mut marks = Vec::from_iter(marks);
        settle(&mut marks)?;
        M::check_within(&marks, item, &self.item_data)?;
        if let Some(answers) = self.items.find(item).map(|item| &self.answers[item as usize]) {
            let own = self.workers.find(worker);
            let others = answers
                .iter()
                .filter(|&(&other, _)| Some(other) != own)
                .map(|(_, marks)| marks.len());
            for (n, most, noun) in [
                (others.clone().count() + 1, MAX_ANSWERS, "answer"),
                (others.sum::<usize>() + marks.len(), M::LIMITS[1], M::NOUN),
            ] {
                if n > most {
                    let problem = format!(
                        "item {} has more than the limit of {}",
                        text::quote(item),
                        text::grouped_count(most, noun)
                    );
                    return Err(
                        Error::too_large(problem).with_remedy("split it into smaller items")
                    );
                }
            }
        }
        let item = self.enter(item);
        self.answers[item as usize].insert(self.workers.intern(worker), marks.into());
        Ok(())
    }

    pub(crate) fn enter(&mut self, item: &str) -> u32 {
        let item = self.items.intern(item);
        self.answers.resize_with(self.items.strings().len(), BTreeMap::new);
        item
    }

    /// The items, in order of first appearance.
    pub fn items(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.items.strings().iter()
    }

    /// The workers, in order of first appearance.
    pub fn workers(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.workers.strings().iter()
    }

    /// Every answer as `(item, worker, marks)`, item by item.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, &[M])> + Clone {
        self.items().zip(&self.answers).flat_map(move |(item, answers)| {
            answers.iter().map(move |(&worker, marks)| {
                (item, self.workers.strings().get(worker as usize), &marks[..])
            })
        })
    }

    /// A worker's answer to an item.
    pub fn get(&self, item: &str, worker: &str) -> Option<&[M]> {
        Some(self.answers[self.items.find(item)? as usize].get(&self.workers.find(worker)?)?)
    }

    /// The items that have gold, with their marks.
    pub fn gold(&self) -> impl Iterator<Item = (&str, &[M])> + Clone {
        self.gold.iter().map(|(&item, marks)| (self.items.strings().get(item as usize), &marks[..]))
    }

    /// How many answers there are, with the empty ones.
    pub fn n_answers(&self) -> usize {
        self.answers.iter().map(BTreeMap::len).sum()
    }

    /// How many marks there are in all the answers.
    pub fn n_marks(&self) -> usize {
        self.iter().map(|(_, _, marks)| marks.len()).sum()
    }

    /// The items' own data.
    pub fn item_data(&self) -> &ItemData {
        &self.item_data
    }

    /// What came up while the data was put together. Fits repeat these.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// As [`Annotations::with_item_data`](crate::Annotations::with_item_data). A column `length`, `tokens` or `text` says how
    /// long each text is, and `width` and `height` give the size of each image.
    ///
    /// # Errors
    /// If no item matches, or a span goes past its text.
    pub fn with_item_data(&self, more: &ItemData) -> Result<Self> {
        let data = Self { item_data: self.item_data.joined(more, self.items())?, ..self.clone() };
        data.check_within().map(|()| data)
    }

    /// Checks every answer against what is known of its item.
    pub(crate) fn check_within(&self) -> Result<()> {
        for (item, worker, marks) in self.iter() {
            M::check_within(marks, item, &self.item_data)
                .map_err(|error| error.within(format_args!("worker {}", text::quote(worker))))?;
        }
        self.gold().try_for_each(|(item, marks)| M::check_within(marks, item, &self.item_data))
    }

    /// The same answers with the true marks of some items, in addition to any that it had. Gold fixes its own items, and
    /// teaches the model about the workers.
    ///
    /// # Errors
    /// If no item matches, or a span goes past its text.
    pub fn with_gold(&self, gold: &KnownMarks<M>) -> Result<Self> {
        let mut data = self.clone();
        let spellings = self.spellings();
        let mut unknown = Vec::new();
        for (name, marks) in gold.iter() {
            check_size::<M>(marks.len())?;
            M::check_within(marks, name, &self.item_data)?;
            match self.items.find(name) {
                Some(item) => _ = data.gold.insert(item, spellings.applied(marks)),
                None => unknown.push(name),
            }
        }
        let problem = format!(
            "gold is not used for {} without answers: {}",
            text::count(unknown.len(), "item"),
            text::list(&unknown)
        );
        match unknown.len() {
            0 => {}
            n if n == gold.iter().len() => return Err(Error::input(problem)),
            _ => data.warnings.push(Warning::new(WarningKind::UnusedInput, problem)),
        }
        Ok(data)
    }

    /// The same data without these workers' answers. Every item stays. A name that is no worker's draws a warning.
    #[must_use]
    pub fn without_workers(&self, workers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let find = |name: &str| Some(self.workers.find(name)? as usize);
        let remaining =
            crate::data::dropping::Remaining::without(workers, self.workers().len(), find);
        let kept = |answers: &BTreeMap<u32, Arc<[M]>>| {
            answers
                .iter()
                .filter_map(|(&worker, marks)| {
                    Some((remaining.position(worker)?, Arc::clone(marks)))
                })
                .collect()
        };
        let mut data = Self {
            workers: remaining.names(self.workers()).collect(),
            answers: self.answers.iter().map(kept).collect(),
            ..self.clone()
        };
        data.warnings.extend(remaining.warning);
        data
    }

    /// The items that `keep` accepts, with their answers and gold. The workers all stay.
    #[must_use]
    pub fn filter_items(&self, keep: impl FnMut(&str) -> bool) -> Self {
        self.with_only(&crate::data::split::positions_of(self.items().map(keep)))
    }

    /// As [`Annotations::split`](crate::Annotations::split).
    ///
    /// # Errors
    /// If the share is not between 0 and 1, or there are fewer than two items.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        Ok(deal(in_order_of_names(self.items()), share, seed)?
            .map(|items| self.with_only(&items))
            .into())
    }

    fn with_only(&self, items: &[usize]) -> Self {
        let gold = items
            .iter()
            .zip(0..)
            .filter_map(|(&item, new)| Some((new, Arc::clone(self.gold.get(&(item as u32))?))));
        Self {
            items: items.iter().map(|&item| self.items.strings().get(item)).collect(),
            answers: items.iter().map(|&item| self.answers[item].clone()).collect(),
            gold: gold.collect(),
            ..self.clone()
        }
    }

    /// These answers followed by a batch of new ones. Where a worker has answered an item in both, the batch's answer wins,
    /// with a warning. So do its gold and its item data.
    ///
    /// # Errors
    /// As [`push`](Self::push).
    pub fn extended(&self, batch: &Self) -> Result<Self> {
        let mut data = Self {
            item_data: self.item_data.merged(&batch.item_data)?,
            warnings: batch.warnings.clone(),
            ..self.clone()
        };
        batch.items().for_each(|item| _ = data.enter(item));
        batch
            .iter()
            .try_for_each(|(item, worker, marks)| data.push(item, worker, marks.to_vec()))?;
        for (item, marks) in batch.gold() {
            let item = data.enter(item);
            data.gold.insert(item, marks.into());
        }
        data.warn_of_repeats(
            self.n_answers() + batch.n_answers() - data.n_answers(),
            "the last is kept",
        );
        data.check_within().map(|()| data)
    }

    pub(crate) fn warn_of_repeats(&mut self, n_repeats: usize, outcome: &str) {
        if n_repeats > 0 {
            let problem = format!(
                "{} (same worker, same item); {outcome}",
                text::count(n_repeats, "repeated answer")
            );
            self.warnings.push(Warning::new(WarningKind::RepeatedLabels, problem));
        }
    }

    fn spellings(&self) -> Spellings {
        Spellings::of(self.iter().flat_map(|(_, _, marks)| marks))
    }

    /// Gives labels that differ only in spelling their commonest one.
    #[cfg(feature = "json")]
    pub(crate) fn merge_spellings(&mut self) {
        let spellings = self.spellings();
        if !spellings.rare.is_empty() {
            for marks in
                self.answers.iter_mut().flat_map(BTreeMap::values_mut).chain(self.gold.values_mut())
            {
                *marks = spellings.applied(marks);
            }
            let problem = format!(
                "labels that differ only in spelling are taken as one, such as {}",
                text::list(&spellings.rare)
            );
            self.warnings.push(Warning::new(WarningKind::MergedSpellings, problem));
        }
    }
}

/// How some marks spell their labels.
pub(crate) struct Spellings {
    /// The commonest spelling of each label, by its key.
    commonest: HashMap<String, Arc<str>>,
    /// The other spellings.
    rare: Vec<Arc<str>>,
}

impl Spellings {
    pub fn of<'a, M: Marking>(marks: impl Iterator<Item = &'a M>) -> Self {
        let mut counts = BTreeMap::<&Arc<str>, usize>::new();
        marks.filter_map(M::shared_label).for_each(|label| *counts.entry(label).or_default() += 1);
        let mut by_count = Vec::from_iter(counts);
        by_count.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut spellings = Self { commonest: HashMap::default(), rare: Vec::new() };
        for (label, _) in by_count {
            if spellings.commonest.entry(key(label)).or_insert_with(|| Arc::clone(label)) != label {
                spellings.rare.push(Arc::clone(label));
            }
        }
        spellings
    }

    /// An answer in the commonest spellings.
    pub fn applied<M: Marking>(&self, marks: &[M]) -> Arc<[M]> {
        let mut marks = marks.to_vec();
        for mark in &mut marks {
            if let Some(label) =
                mark.shared_label().and_then(|label| self.commonest.get(&key(label)))
            {
                mark.set_label(Arc::clone(label));
            }
        }
        M::settle(&mut marks).expect("they were settled before");
        marks.into()
    }
}

/// Codes such as `2.1` and `2.10` stay apart.
fn key(label: &str) -> String {
    spelling::code_key(label).unwrap_or_else(|| spelling::key(label))
}

/// Checks an answer, and puts its marks in order.
pub(crate) fn settle<M: Marking>(marks: &mut Vec<M>) -> Result<()> {
    check_size::<M>(marks.len())?;
    M::settle(marks)
}

pub(crate) fn check_size<M: Marking>(n_marks: usize) -> Result<()> {
    if n_marks <= M::LIMITS[0] {
        return Ok(());
    }
    let problem = format!(
        "the answer has more than the limit of {}",
        text::grouped_count(M::LIMITS[0], M::NOUN)
    );
    Err(Error::too_large(problem).with_remedy("split its item into smaller ones"))
}

impl<M: Marking> fmt::Debug for Markings<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Markings")
            .field("kind", &M::KIND)
            .field("n_items", &self.items().len())
            .field("n_answers", &self.n_answers())
            .finish_non_exhaustive()
    }
}
