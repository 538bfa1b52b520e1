//! Known classes, by item name.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use super::vocabulary::Matcher;
use super::{Annotations, ClassId, ItemId, weights};
use crate::error::{Error, Place, Result};
use crate::intern::Interner;
use crate::intern::Strings;
use crate::text;

/// The known class of some items: gold that steers a fit, or truth to score one against.
///
/// ```
/// use crowdlabel::{AnnotationModel, Annotations, Truth, metrics, models::Majority};
///
/// let data = Annotations::from_triples([("img1", "ann", "cat"), ("img2", "ann", "dog")])?;
/// let truth = Truth::from_pairs([("img1", "cat"), ("img2", "cat")]);
/// assert_eq!(metrics::evaluate(&Majority::new().fit(&data)?, &truth)?.accuracy(), 0.5);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Truth {
    items: Strings,
    classes: Vec<u32>,
    class_names: Interner,
    /// Where each class was read, as a line and a column, for errors.
    cells: Vec<(Option<u64>, Option<usize>, Option<u64>)>,
    file: Option<PathBuf>,
    /// The items whose class was left empty.
    unanswered: Strings,
    /// The sampling weights other than 1, by row.
    weights: BTreeMap<usize, f64>,
}

impl Truth {
    /// Collects `(item, class)` pairs.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let mut truth = Self::default();
        truth.extend(pairs);
        truth
    }

    /// Collects `(item, class, sampling weight)`, for a sample in which some items were likelier to be drawn than others.
    /// A weight is in proportion to the number of items that this one stands for, as in
    /// [`Draw::weights`](crate::audit::Draw::weights).
    ///
    /// # Errors
    /// If a weight is not above 0.
    pub fn from_weighted(
        rows: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>, f64)>,
    ) -> Result<Self> {
        let mut truth = Self::default();
        for (item, class, weight) in rows {
            truth.push(item.as_ref(), class.as_ref(), Place::default());
            truth.weigh_last(weight)?;
        }
        Ok(truth)
    }

    /// The `(item, class)` pairs, in the order given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        let classes =
            self.classes.iter().map(|&class| self.class_names.strings().get(class as usize));
        self.items.iter().zip(classes)
    }

    pub(crate) fn push(&mut self, item: &str, class: &str, place: Place) {
        self.items.push(item);
        self.classes.push(self.class_names.intern(class));
        self.cells.push((place.line, place.row, place.column));
        self.file = self.file.take().or(place.file);
    }

    pub(crate) fn weigh_last(&mut self, weight: f64) -> Result<()> {
        if !weights::is_valid(weight) {
            return Err(Error::input(format!(
                "a sampling weight must be a number above 0, not {weight}"
            )));
        } else if weight != 1.0 {
            self.weights.insert(self.classes.len() - 1, weight);
        }
        Ok(())
    }

    /// Shares out the weights of rows that were left empty among the others of their group, which have the same weight.
    #[cfg(feature = "csv")]
    pub(crate) fn stand_in_for(&mut self, unanswered: &[f64]) {
        let mut counts = BTreeMap::<u64, [f64; 2]>::new();
        self.weights
            .values()
            .for_each(|weight| counts.entry(weight.to_bits()).or_default()[0] += 1.0);
        unanswered.iter().for_each(|weight| counts.entry(weight.to_bits()).or_default()[1] += 1.0);
        for weight in self.weights.values_mut() {
            let [n_answered, n_empty] = counts[&weight.to_bits()];
            *weight *= 1.0 + n_empty / n_answered;
        }
    }

    /// The items whose sampling weight is not 1.
    pub(super) fn weights(&self) -> impl Iterator<Item = (&str, f64)> {
        self.weights.iter().map(|(&row, &weight)| (self.items.get(row), weight))
    }

    /// The part of a weighted sample in which every item had the same chance.
    pub(crate) fn even_part(&self) -> Cow<'_, Self> {
        if self.weights.is_empty() {
            return Cow::Borrowed(self);
        }
        let weight = |row| self.weights.get(&row).copied().unwrap_or(1.0);
        let is_kept = weights::even_part(
            self.items.iter().enumerate().map(|(row, item)| (item, weight(row))),
        );
        let mut part = Self { unanswered: self.unanswered.clone(), ..Self::default() };
        for (row, (item, class)) in self.iter().enumerate().filter(|&(row, _)| is_kept[row]) {
            part.push(item, class, self.place(row));
        }
        Cow::Owned(part)
    }

    #[cfg(feature = "csv")]
    pub(crate) fn push_unanswered(&mut self, item: &str) {
        self.unanswered.push(item);
    }

    pub(super) fn unanswered(&self) -> impl Iterator<Item = &str> {
        self.unanswered.iter()
    }

    /// Checks that there are items, and that `data` has them all.
    pub(super) fn require_items_of(&self, data: &Annotations) -> Result<()> {
        let mut unknown = self
            .items
            .iter()
            .enumerate()
            .filter(|(_, name)| find_item(data, name).is_none())
            .peekable();
        match unknown.peek() {
            Some(&(row, _)) => {
                let names = text::list(unknown.map(|(_, name)| name));
                Err(Error::input(format!("some checked items are not in the data: {names}"))
                    .with_remedy("give the files that the sample was drawn from")
                    .at(Place { column: None, ..self.place(row) }))
            }
            None if self.items.len() == 0 => Err(Error::input("there are no checked items")),
            None => Ok(()),
        }
    }

    /// Matches the pairs to the items and classes of `data`.
    ///
    /// With `strict`, a class that `data` lacks is an error. Otherwise it gets a number past
    /// those of `data`, since scoring must count it as a miss.
    pub(crate) fn resolve(&self, data: &Annotations, strict: bool) -> Result<Resolved> {
        let matcher = Matcher::new(data.classes().iter(), data.catalog.merge_spellings);
        let mut resolved = Resolved {
            classes: vec![None; data.items().len()],
            other_classes: Interner::default(),
            unknown_items: Vec::new(),
        };
        for (row, (name, class_name)) in self.iter().enumerate() {
            let Some(ItemId(item)) = find_item(data, name) else {
                resolved.unknown_items.push(name.to_owned());
                continue;
            };
            let class = match matcher.find(class_name) {
                Some(class) => class,
                None if strict => return Err(self.unknown_class(row, data)),
                None => data.classes().len() as u32 + resolved.other_classes.intern(class_name),
            };
            let earlier = resolved.classes[item as usize].replace(ClassId(class));
            if earlier.is_some_and(|earlier| earlier.0 != class) {
                let message = format!("item {} is given two different classes", text::quote(name));
                return Err(Error::input(message).at(self.place(row)));
            }
        }
        if resolved.unknown_items.len() == self.items.len() {
            let error = Error::input(format!(
                "none of the items with a known class ({}) is among the labelled items ({})",
                text::list(self.items.iter().take(3)),
                text::list(data.items().iter().take(3))
            ));
            return Err(error.at(Place { file: self.file.clone(), ..Place::default() }));
        }
        Ok(resolved)
    }

    fn place(&self, row: usize) -> Place {
        let (line, row, column) = self.cells[row];
        Place { file: self.file.clone(), line, row, column, json_path: None }
    }

    fn unknown_class(&self, row: usize, data: &Annotations) -> Error {
        let error = Error::input(format!(
            "item {} is given the class {}, which is not one of the classes ({})",
            text::quote(self.items.get(row)),
            text::quote(self.class_names.strings().get(self.classes[row] as usize)),
            text::list(data.classes().iter())
        ))
        .with_remedy("if no worker chose it, declare it with `classes`");
        error.at(self.place(row))
    }
}

/// A list that we wrote may have put an apostrophe before a name, for the sake of spreadsheets.
pub(super) fn find_item(data: &Annotations, name: &str) -> Option<ItemId> {
    data.items().id(name).or_else(|| data.items().id(text::without_apostrophe(name)))
}

impl<I: AsRef<str>, C: AsRef<str>> FromIterator<(I, C)> for Truth {
    fn from_iter<T: IntoIterator<Item = (I, C)>>(pairs: T) -> Self {
        Self::from_pairs(pairs)
    }
}

impl<I: AsRef<str>, C: AsRef<str>> Extend<(I, C)> for Truth {
    fn extend<T: IntoIterator<Item = (I, C)>>(&mut self, pairs: T) {
        for (item, class) in pairs {
            self.push(item.as_ref(), class.as_ref(), Place::default());
        }
    }
}

impl fmt::Debug for Truth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// A [`Truth`] in the terms of one data set.
pub(crate) struct Resolved {
    /// One entry for each item.
    pub classes: Vec<Option<ClassId>>,
    pub other_classes: Interner,
    pub unknown_items: Vec<String>,
}
