//! What the labels of a data set mean.

use super::Stating;

/// What to do when a worker labels one item several times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Repeats {
    /// Count every label.
    #[default]
    All,
    /// Keep the worker's first label.
    First,
    /// Keep the worker's last label.
    Last,
}

/// What the labels mean: the classes and their order, the labels that are never true, and how
/// to treat repeats.
///
/// ```
/// use crowdlabel::{AnnotationsBuilder, Scheme};
///
/// let scheme = Scheme::new().classes(["low", "mid", "high"]).ordinal(true).external(["not sure"]);
/// let data = AnnotationsBuilder::new(scheme).triples([("a", "ann", "high"), ("a", "bo", "not sure")])?;
/// assert_eq!((data.classes().len(), data.label_names().len()), (3, 4));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct Scheme {
    pub(crate) classes: Option<Vec<String>>,
    pub(crate) external: Vec<String>,
    pub(crate) ordinal: bool,
    pub(crate) repeats: Option<Repeats>,
    pub(crate) merge_spellings: Option<bool>,
    /// What stood for no label in earlier files, and so does in later ones.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) missing: Vec<String>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) stating: Stating,
    /// Whether the classes are a predictor's, so that declaring another is no remedy.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) is_for_prediction: bool,
}

impl Scheme {
    /// Every label that occurs is a class. Classes are sorted by value if all are numbers, and
    /// otherwise by code point.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares the classes and their order. Any other label, unless external, is then an error.
    pub fn classes(self, classes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { classes: Some(classes.into_iter().map(Into::into).collect()), ..self }
    }

    /// Declares labels, such as "not sure", that carry evidence but are never the truth.
    pub fn external(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { external: labels.into_iter().map(Into::into).collect(), ..self }
    }

    /// Says that the classes are ordered: as declared, or by value if all are numbers.
    pub fn ordinal(self, ordinal: bool) -> Self {
        Self { ordinal, ..self }
    }

    /// Chooses among a worker's labels on one item. By default all count, except that the last
    /// of several [sets of classes](crate::Ticks) replaces the others. Repeats are reported whatever the choice.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats: Some(repeats), ..self }
    }

    /// Whether labels that differ only in case, spaces, Unicode form or the spelling of a number
    /// (`1`, `1.0`, `true`) are one label. By default they are when read from a file, and not otherwise.
    ///
    /// Codes such as `2.1` and `2.10` stay apart if one worker uses both, unless the classes are ordinal.
    /// Names of items and workers are never merged.
    pub fn merge_spellings(self, merge: bool) -> Self {
        Self { merge_spellings: Some(merge), ..self }
    }

    /// The external labels, then the declared classes.
    pub(crate) fn declared(&self) -> impl Iterator<Item = &str> {
        self.external.iter().chain(self.classes.iter().flatten()).map(String::as_str)
    }
}
