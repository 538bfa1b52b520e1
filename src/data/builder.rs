//! Collects labels into [`Annotations`].

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::hash::Hash;
use std::mem::take;

use foldhash::HashMap;

use super::batches::{Batches, OpenBatch};
use super::item_column::ItemColumn;
use super::names::Names;
use super::statements::Statements;
use super::ticks::turns::Turns;
use super::vocabulary::{Resolved, Vocabulary};
use super::votes::{MAX_COUNTED, MAX_VOTES, Votes};
use super::{Annotations, Catalog, ItemData, Origin, Repeats, Scheme, Stating};
use crate::error::{Error, Result};
use crate::intern::{Interner, Strings};
use crate::{Warning, WarningKind, text};

/// Collects labels under a [`Scheme`], one at a time or all at once.
///
/// ```
/// use crowdlabel::{AnnotationsBuilder, Scheme};
///
/// let mut builder = AnnotationsBuilder::new(Scheme::new().classes(["cat", "dog"]));
/// builder.push("img1", "ann", "cat")?;
/// assert!(builder.push("img1", "bo", "fox").is_err());
/// assert_eq!(builder.build()?.n_labels(), 1);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
pub struct AnnotationsBuilder {
    pub(super) vocabulary: Vocabulary,
    pub(super) worker_names: Interner,
    pub(super) items: ItemColumn,
    pub(super) workers: Vec<u32>,
    pub(super) spellings: Vec<u32>,
    /// Their columns go by spelling.
    pub(crate) statements: Statements,
    pub(crate) stating: Stating,
    /// Whether some labels came as counts, without their workers.
    pub(super) anonymous: bool,
    /// Those counts. Until the votes are grouped, each has its position here in place of a worker.
    counts: Vec<f64>,
    n_counted: u64,
    /// The earlier batches of counts, and the one that is being added.
    pub(super) batches: Batches,
    batch: OpenBatch,
    pub(super) turns: Turns,
    pub(crate) items_are_rows: bool,
    /// See [`Origin::tasks`].
    pub(crate) tasks: BTreeMap<String, u64>,
    /// See [`Origin::codes`].
    pub(super) codes: BTreeMap<String, bool>,
    /// What the new labels came with. The earlier data has its own.
    pub(crate) item_data: ItemData,
    /// The data that this continues, whose gold it takes over.
    pub(super) earlier: Option<Annotations>,
    /// Until it builds, only those that earlier data has dropped.
    pub(super) n_repeats: usize,
    pub(super) warnings: Vec<Warning>,
}

impl AnnotationsBuilder {
    /// A builder with no labels yet.
    pub fn new(scheme: Scheme) -> Self {
        Self {
            stating: scheme.stating.clone(),
            statements: Statements::NONE,
            vocabulary: Vocabulary::new(scheme),
            worker_names: Interner::default(),
            items: ItemColumn::default(),
            workers: Vec::new(),
            spellings: Vec::new(),
            anonymous: false,
            counts: Vec::new(),
            n_counted: 0,
            batches: Batches::default(),
            batch: OpenBatch::default(),
            turns: Turns::default(),
            items_are_rows: false,
            tasks: BTreeMap::new(),
            codes: BTreeMap::new(),
            item_data: ItemData::new(),
            earlier: None,
            n_repeats: 0,
            warnings: Vec::new(),
        }
    }

    /// Adds one label.
    ///
    /// # Errors
    /// If a name is empty, or the scheme does not allow the label. Nothing is added then.
    #[inline]
    pub fn push(&mut self, item: &str, worker: &str, label: &str) -> Result<()> {
        let (item, worker) = (named("item", item)?, named("worker", worker)?);
        let spelling = self.vocabulary.intern(label)?;
        if self.workers.len() == self.workers.capacity() {
            self.make_room(1)?;
        }
        self.items.push(item, 1);
        self.workers.push(self.worker_names.intern(worker));
        self.spellings.push(spelling);
        Ok(())
    }

    /// Adds `count` labels from workers who are not known.
    ///
    /// Only models that ignore who said what can fit such data. A count costs the same, however large.
    ///
    /// # Errors
    /// As [`push`](Self::push), or if the counts come to more than 10¹⁵.
    pub fn push_count(&mut self, item: &str, label: &str, count: u64) -> Result<()> {
        let item = named("item", item)?;
        if count > MAX_COUNTED - self.n_counted {
            let most = text::grouped(MAX_COUNTED as usize);
            return Err(Error::too_large(format!("there are more than {most} labels")));
        }
        let spelling = self.vocabulary.intern(label)?;
        self.make_room(1)?;
        (self.anonymous, self.n_counted) = (true, self.n_counted + count);
        self.items.push(item, u32::from(count > 0));
        if count > 0 {
            self.workers.push(self.counts.len() as u32);
            self.spellings.push(spelling);
            self.counts.push(count as f64);
            self.add_to_batch([item, "", label], count);
        }
        Ok(())
    }

    /// Adds an item that may have no label yet.
    ///
    /// # Errors
    /// If the name is empty.
    pub fn push_item(&mut self, item: &str) -> Result<()> {
        self.items.push(named("item", item)?, 0);
        Ok(())
    }

    /// Adds a worker who may have no label yet.
    ///
    /// # Errors
    /// If the name is empty.
    pub fn push_worker(&mut self, worker: &str) -> Result<()> {
        self.worker_names.intern(named("worker", worker)?);
        Ok(())
    }

    /// Adds `(item, worker, label)` triples and builds.
    ///
    /// # Errors
    /// As [`push`](Self::push) and [`build`](Self::build).
    pub fn triples(
        mut self,
        triples: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Annotations> {
        for (index, (item, worker, label)) in triples.into_iter().enumerate() {
            self.push(item.as_ref(), worker.as_ref(), label.as_ref())
                .map_err(|error| error.within(format_args!("triple at index {index}")))?;
        }
        self.build()
    }

    /// Adds three columns of integers, or of anything else that prints, and builds.
    ///
    /// The values are names, not positions: they need not start at zero or be consecutive.
    ///
    /// # Errors
    /// If the columns differ in length, and as [`push`](Self::push) and [`build`](Self::build).
    pub fn columns(
        mut self,
        items: &[impl Display + Eq + Hash],
        workers: &[impl Display + Eq + Hash],
        labels: &[impl Display + Eq + Hash],
    ) -> Result<Annotations> {
        check_lengths([items.len(), workers.len(), labels.len()])?;
        self.make_room(labels.len() as u64)?;
        let (mut name, mut index) = (String::new(), 0);
        for run in items.chunk_by(PartialEq::eq) {
            let item = named("item", print(&run[0], &mut name)?);
            let item = item.map_err(|error| error.within(format_args!("index {index}")))?;
            self.items.push(item, run.len() as u32);
            index += run.len();
        }
        number_column(workers, &mut self.workers, |name| {
            Ok(self.worker_names.intern(named("worker", name)?))
        })?;
        let distinct =
            number_column(labels, &mut self.spellings, |name| self.vocabulary.intern(name))?;
        if self.scheme().classes.is_none() && are_variants(&distinct) {
            let problem = "the labels are an enum, but the classes are their texts, sorted, so a class's index may not be its variant's";
            let remedy = "use typed::Labels, or declare the order with `classes`";
            self.warnings
                .push(Warning::new(WarningKind::SuspectInput, problem).with_remedy(remedy));
        }
        self.build()
    }

    /// Adds a row-major item × label matrix of counts and builds.
    ///
    /// # Errors
    /// If there is not one count for each item and label, and as
    /// [`push_count`](Self::push_count) and [`build`](Self::build).
    pub fn counts(
        mut self,
        items: &[impl Display],
        labels: &[impl Display],
        counts: &[u32],
    ) -> Result<Annotations> {
        if items.len().checked_mul(labels.len()) != Some(counts.len()) {
            return Err(Error::input(format!(
                "{} cannot make a matrix of {} × {}",
                text::count(counts.len(), "count"),
                text::count(items.len(), "item"),
                text::count(labels.len(), "label")
            )));
        }
        let labels: Vec<String> = labels.iter().map(ToString::to_string).collect();
        for (item, row) in items.iter().zip(counts.chunks(labels.len().max(1))) {
            let item = item.to_string();
            for (label, &count) in labels.iter().zip(row) {
                self.push_count(&item, label, count.into())?;
            }
        }
        self.build()
    }

    /// Orders the classes, groups the labels by item and settles repeats.
    ///
    /// # Errors
    /// If there is no class, the scheme contradicts itself or the labels, or counts are mixed with
    /// named workers.
    pub fn build(mut self) -> Result<Annotations> {
        if self.spellings.is_empty() && self.scheme().classes.is_none() {
            return Err(Error::input("there are no labels"));
        }
        let n_workers = self.worker_names.strings().len();
        if self.anonymous && n_workers > 0 {
            return Err(Error::input(
                "some labels name their worker and others are only counts; they cannot be mixed",
            ));
        }
        let labels = self.resolve_labels()?;
        if labels.n_classes == 0 {
            let error = Error::input("no label names a class");
            return Err(error.with_remedy("declare them with `classes`"));
        }

        let policy = self.scheme().repeats.unwrap_or(Repeats::All);
        let label = |spelling| Ok(labels.label_of_spelling[spelling as usize]);
        let statements = take(&mut self.statements).relabelled(label)?;
        let (items, mut votes) = take(&mut self.items).group_stated(
            take(&mut self.workers),
            take(&mut self.spellings),
            statements,
        );
        if self.anonymous {
            let count = |place: &mut u32| self.counts[take(place) as usize];
            let counts = votes.workers.iter_mut().map(count).collect();
            votes = votes.with_counts(counts);
        } else {
            self.n_repeats += votes.settle_repeats(n_workers, policy);
            self.warnings.extend(repeats_notice(self.n_repeats, policy));
        }
        self.assemble(items, labels, votes, policy)
    }

    /// Ends the input, orders the labels, and replaces each spelling by its label.
    pub(super) fn resolve_labels(&mut self) -> Result<Resolved> {
        let repeated = self.end_batch();
        self.warnings.extend(repeated);
        // Counts have positions in place of workers, so no two of them seem to be one worker's.
        let votes = self.workers.iter().enumerate().flat_map(|(row, &worker)| {
            let span = self.turns.span(row).unwrap_or(row..row + 1);
            self.spellings[span].iter().map(move |&spelling| (worker, spelling))
        });
        self.warnings.extend(self.vocabulary.part_codes(votes, &mut self.codes));
        let earlier = self.earlier.as_ref().map(Annotations::classes);
        let mut labels = self.vocabulary.resolve(&self.spellings, earlier)?;
        self.spellings.iter_mut().for_each(|s| *s = labels.label_of_spelling[*s as usize]);
        self.warnings.extend(labels.warning.take());
        Ok(labels)
    }

    /// Gives settled votes their names, and what they take over from the earlier data.
    pub(super) fn assemble(
        self,
        item_names: Strings,
        labels: Resolved,
        votes: Votes,
        policy: Repeats,
    ) -> Result<Annotations> {
        let scheme = self.vocabulary.scheme();
        let has_only_earlier_rows = self.earlier.as_ref().is_some_and(|earlier| {
            earlier.catalog.items_are_rows && earlier.n_items() == item_names.len()
        });
        let catalog = Catalog {
            workers: Names::new(self.worker_names.into_strings()),
            classes: Names::new(labels.names.iter().take(labels.n_classes).collect()),
            labels: Names::new(labels.names),
            is_declared: scheme.classes.is_some(),
            ordinal: scheme.ordinal,
            repeats: policy,
            merge_spellings: scheme.merge_spellings == Some(true),
            anonymous: self.anonymous,
            items_are_rows: self.items_are_rows || has_only_earlier_rows,
            n_repeats: self.n_repeats,
            origin: Origin {
                missing: scheme.missing.clone(),
                stating: self.stating,
                tasks: self.tasks,
                codes: self.codes,
                batches: self.batches,
            }
            .into(),
        };
        let mut data =
            Annotations::from_parts(Names::new(item_names), catalog, votes, self.warnings);
        data.item_data = self.item_data;
        if let Some(earlier) = &self.earlier {
            data.item_data = earlier.item_data.merged(&data.item_data)?;
            data.inherit_gold(earlier)?;
            data.inherit_evidence(earlier)?;
        }
        data.item_data.complete_key(data.items.iter());
        Ok(data)
    }

    /// For labels that could not show that they are repeats. An item that is named after its file and its row goes
    /// by the row alone.
    pub(crate) fn add_to_batch(&mut self, [item, worker, label]: [&str; 3], count: u64) {
        let item = if self.items_are_rows { item.rsplit(':').next().unwrap_or(item) } else { item };
        let parts = [item, worker, label].map(|name| text::fingerprint(name.as_bytes()));
        self.batch.add(parts, count, &self.batches);
    }

    /// Ends a file, or another batch of labels, and warns if it repeats an earlier one.
    pub(crate) fn end_batch(&mut self) -> Option<Warning> {
        self.turns.end_batch();
        self.batches.close(take(&mut self.batch), "label")
    }

    pub(crate) fn scheme(&self) -> &Scheme {
        self.vocabulary.scheme()
    }

    /// Adds a label that no vote may use.
    pub(crate) fn push_label(&mut self, label: &str) -> Result<()> {
        self.vocabulary.intern(label).map(drop)
    }

    /// Sets the policy for repeats, unless the scheme has one.
    #[cfg(feature = "json")]
    pub(crate) fn prefer_repeats(&mut self, repeats: Repeats) {
        self.vocabulary.scheme_mut().repeats.get_or_insert(repeats);
    }

    #[cfg(feature = "csv")]
    pub(crate) fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }

    /// Reserves space for `more` labels, failing where growing would abort the process.
    pub(crate) fn make_room(&mut self, more: u64) -> Result<()> {
        let total = more.saturating_add(self.workers.len() as u64);
        if total <= self.workers.capacity() as u64 {
            return Ok(());
        }
        let capacity = total.max((self.workers.len() / 2 * 3).clamp(64, MAX_VOTES) as u64);
        Votes::check_room(capacity, self.workers.len())?;
        let growth = capacity as usize - self.workers.len();
        for column in [&mut self.workers, &mut self.spellings] {
            column.reserve_exact(growth);
        }
        Ok(())
    }
}

impl Default for AnnotationsBuilder {
    fn default() -> Self {
        Self::new(Scheme::new())
    }
}

impl fmt::Debug for AnnotationsBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnnotationsBuilder")
            .field("n_labels", &self.workers.len())
            .finish_non_exhaustive()
    }
}

/// Appends each value's number, printing a value only the first time that it occurs. Returns the different values.
fn number_column<'a, T: Display + Eq + Hash>(
    column: &'a [T],
    numbers: &mut Vec<u32>,
    mut intern: impl FnMut(&str) -> Result<u32>,
) -> Result<Vec<&'a T>> {
    let (mut seen, mut name): (HashMap<&T, u32>, _) = Default::default();
    for (index, value) in column.iter().enumerate() {
        numbers.push(match seen.get(value) {
            Some(&number) => number,
            None => {
                let number = intern(print(value, &mut name)?)
                    .map_err(|error| error.within(format_args!("index {index}")))?;
                *seen.entry(value).or_insert(number)
            }
        });
    }
    Ok(seen.into_keys().collect())
}

/// Values that are no enum all have one discriminant.
fn are_variants<T>(distinct: &[&T]) -> bool {
    let variants =
        foldhash::HashSet::from_iter(distinct.iter().map(|&value| std::mem::discriminant(value)));
    distinct.len() > 1 && variants.len() == distinct.len()
}

#[inline(always)]
pub(crate) fn named<'a>(what: &str, name: &'a str) -> Result<&'a str> {
    match name {
        "" => Err(Error::input(format!("the name of the {what} is empty"))),
        _ => Ok(name),
    }
}

fn print<'a>(value: &impl Display, buffer: &'a mut String) -> Result<&'a str> {
    buffer.clear();
    write!(buffer, "{value}").map_err(|_| Error::input("a name cannot be printed"))?;
    Ok(buffer)
}

pub(super) fn check_lengths([n_items, n_workers, n_labels]: [usize; 3]) -> Result<()> {
    if n_items == n_workers && n_items == n_labels {
        return Ok(());
    }
    Err(Error::input(format!(
        "the columns differ in length: {n_items} items, {n_workers} workers, {n_labels} labels"
    )))
}

pub(super) fn repeats_notice(n_repeats: usize, policy: Repeats) -> Option<Warning> {
    let notice = |outcome: &str| {
        let repeats = text::count(n_repeats, "repeated label");
        let problem = format!("{repeats} (same worker, same item); {outcome}");
        Warning::new(WarningKind::RepeatedLabels, problem)
    };
    (n_repeats > 0).then(|| match policy {
        Repeats::All => {
            notice("all are kept").with_remedy("`repeats` chooses the first or the last")
        }
        Repeats::First => notice("the first is kept"),
        Repeats::Last => notice("the last is kept"),
    })
}
