//! Collects typed labels.

use std::fmt;
use std::hash::Hash;

use super::{Classes, Ids, Labels, at_index};
use crate::data::placeholder;
use crate::data::statements::{Statement, Statements};
use crate::data::votes::Votes;
use crate::{AnnotationsBuilder, Error, Names, Repeats, Result, text};

/// Collects [`Labels`] one at a time, with ordered classes, external labels or stated confidence.
///
/// ```
/// use crowdlabel::typed::LabelsBuilder;
///
/// // Ratings from 1 to 3, where `None` is "cannot tell".
/// let mut builder = LabelsBuilder::with_external([Some(1), Some(2), Some(3)], [None])?.ordinal(true);
/// builder.push(10_u64, 'a', &Some(3))?;
/// builder.push_with_confidence(10, 'b', &Some(2), 0.6)?;
/// builder.push(10, 'c', &None)?;
/// assert_eq!(builder.build()?.n_labels(), 3);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[must_use]
pub struct LabelsBuilder<I, W, C> {
    items: Ids<I>,
    workers: Ids<W>,
    classes: Classes<C>,
    /// The positions of each label's item, worker and label.
    columns: [Vec<u32>; 3],
    statements: Statements,
    ordinal: bool,
    repeats: Repeats,
}

impl<I: Hash + Eq, W: Hash + Eq, C: Hash + Eq> LabelsBuilder<I, W, C> {
    /// No labels yet, for these classes in this order.
    ///
    /// # Errors
    /// If there is no class, or one occurs twice.
    pub fn new(classes: impl IntoIterator<Item = C>) -> Result<Self> {
        Self::with_external(classes, [])
    }

    /// As [`new`](Self::new), with labels such as "not sure" that a worker may give, but that are never the truth.
    ///
    /// # Errors
    /// Also if one of those is a class.
    pub fn with_external(
        classes: impl IntoIterator<Item = C>,
        external: impl IntoIterator<Item = C>,
    ) -> Result<Self> {
        Ok(Self {
            items: Ids::default(),
            workers: Ids::default(),
            classes: Classes::new(classes, external)?,
            columns: Default::default(),
            statements: Statements::NONE,
            ordinal: false,
            repeats: Repeats::All,
        })
    }

    /// Says that the classes are a scale, in their declared order.
    pub fn ordinal(self, ordinal: bool) -> Self {
        Self { ordinal, ..self }
    }

    /// Chooses among a worker's labels on one item. By default all count.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Adds one label.
    ///
    /// # Errors
    /// If the label was not declared. Nothing is added then.
    #[inline]
    pub fn push(&mut self, item: I, worker: W, label: &C) -> Result<()> {
        let label = self.classes.label(label)?;
        let [items, workers, labels] = &mut self.columns;
        if labels.len() == labels.capacity() {
            Votes::check_room(labels.len() as u64 + 1, labels.len())?;
        }
        // An item's labels usually come together, which saves most of the look-ups.
        let item = match items.last() {
            Some(&last) if self.items[last as usize] == item => last,
            _ => self.items.insert_full(item).0 as u32,
        };
        items.push(item);
        workers.push(self.workers.insert_full(worker).0 as u32);
        labels.push(label as u32);
        Ok(())
    }

    /// Adds one label, with the probability that its worker gives it of being right.
    ///
    /// # Errors
    /// As [`push`](Self::push), or if the confidence is not between 0 and 1.
    pub fn push_with_confidence(
        &mut self,
        item: I,
        worker: W,
        label: &C,
        confidence: f64,
    ) -> Result<()> {
        self.push_stated(item, worker, label, &Statement::confidence(confidence)?)
    }

    /// Adds one label, with the probability that its worker gives each class, in their declared order.
    ///
    /// # Errors
    /// As [`push`](Self::push), or if there is not one probability for each class, with a sum of 1.
    pub fn push_with_distribution(
        &mut self,
        item: I,
        worker: W,
        label: &C,
        probabilities: &[f64],
    ) -> Result<()> {
        let n_classes = self.classes.n_classes;
        if probabilities.len() != n_classes {
            let values = text::count(probabilities.len(), "value");
            return Err(Error::input(format!(
                "the distribution has {values}, for {}",
                text::count(n_classes, "class")
            )));
        }
        self.statements.check_room(self.columns[0].len() + 1, n_classes)?;
        let names = Vec::from_iter((0..n_classes).map(placeholder));
        let shares =
            Vec::from_iter(names.iter().map(String::as_str).zip(probabilities.iter().copied()));
        let mut classes = 0..;
        self.push_stated(
            item,
            worker,
            label,
            &Statement::distribution(&shares, |_| Ok(classes.next()))?,
        )
    }

    fn push_stated(&mut self, item: I, worker: W, label: &C, statement: &Statement) -> Result<()> {
        self.push(item, worker, label)?;
        self.statements.set(self.columns[0].len() - 1, statement);
        Ok(())
    }

    /// Adds an item that may have no label yet. Results have the items in order of first appearance, so adding them all
    /// first gives the rows the order of your own table.
    pub fn push_item(&mut self, item: I) {
        self.items.insert(item);
    }

    /// Adds `(item, worker, label)` triples and builds.
    ///
    /// # Errors
    /// As [`push`](Self::push) and [`build`](Self::build).
    pub fn triples(
        mut self,
        triples: impl IntoIterator<Item = (I, W, C)>,
    ) -> Result<Labels<I, W, C>> {
        let triples = triples.into_iter();
        let (n_more, _) = triples.size_hint();
        Votes::check_room(
            (self.columns[0].len() as u64).saturating_add(n_more as u64),
            self.columns[0].len(),
        )?;
        self.columns.iter_mut().for_each(|column| column.reserve(n_more));
        for (index, (item, worker, label)) in triples.enumerate() {
            self.push(item, worker, &label).map_err(at_index(index))?;
        }
        self.build()
    }

    /// Groups the labels by item, and settles repeats.
    ///
    /// # Errors
    /// If there are more classes than a data set may have.
    pub fn build(self) -> Result<Labels<I, W, C>> {
        let terms = AnnotationsBuilder::new(
            self.classes.scheme().ordinal(self.ordinal).repeats(self.repeats),
        )
        .build()?;
        let items = Names::placeholders(self.items.len());
        let data = terms.with_columns(
            items,
            Names::placeholders(self.workers.len()),
            self.columns,
            self.statements,
        );
        Ok(Labels {
            items: self.items.into(),
            workers: self.workers.into(),
            classes: self.classes,
            data,
        })
    }
}

impl<I, W, C> fmt::Debug for LabelsBuilder<I, W, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LabelsBuilder")
            .field("n_labels", &self.columns[0].len())
            .finish_non_exhaustive()
    }
}
