//! Answers that are lists of marks: spans of a text, boxes on an image, or the words of a transcript.

mod bounding_box;
mod known;
pub(crate) mod markings;
mod span;
mod word;

use std::fmt::{self, Debug};
use std::sync::Arc;

pub use bounding_box::BoundingBox;
pub use known::KnownMarks;
pub use markings::Markings;
pub use span::Span;
pub use word::Word;

use super::ItemData;
use crate::Result;

/// What an answer consists of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MarkKind {
    /// [`Span`]s of a text.
    Spans,
    /// [`BoundingBox`]es on an image.
    Boxes,
    /// The [`Word`]s of a recording or a page.
    Transcripts,
}

impl MarkKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Spans => "spans",
            Self::Boxes => "boxes",
            Self::Transcripts => "transcripts",
        }
    }
}

impl fmt::Display for MarkKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What the data needs to know of a kind of mark. Users cannot name it.
pub trait Marking: Clone + Debug + PartialEq + Send + Sync + 'static {
    const KIND: MarkKind;
    /// What one is called.
    const NOUN: &'static str;
    /// The most in one answer, and in all the answers to one item.
    const LIMITS: [usize; 2];
    /// The columns that say where a mark is. Words have none, and a whole answer takes one cell.
    const COLUMNS: &'static [&'static str] = &[];

    /// Its values in those columns.
    fn place(&self) -> Vec<f64> {
        Vec::new()
    }

    fn shared_label(&self) -> Option<&Arc<str>> {
        None
    }

    fn set_label(&mut self, _: Arc<str>) {}

    /// An answer in one line, for people.
    fn describe(marks: &[Self]) -> String;

    /// The same, with a word for an empty one.
    fn describe_answer(marks: &[Self]) -> String {
        if marks.is_empty() { "nothing".to_owned() } else { Self::describe(marks) }
    }

    /// Puts the marks of one answer in their usual order, each once.
    fn settle(_: &mut Vec<Self>) -> Result<()> {
        Ok(())
    }

    /// Checks an answer against what is known of its item.
    fn check_within(_marks: &[Self], _item: &str, _: &ItemData) -> Result<()> {
        Ok(())
    }

    /// Checks that the marks of some items are in one unit, as far as each shows its own.
    fn check_alike<'a>(_: impl Iterator<Item = (&'a str, &'a [Self])>) -> Result<()> {
        Ok(())
    }

    /// Checks that all the workers measure alike.
    fn check_units(_: &Markings<Self>) -> Result<()> {
        Ok(())
    }
}
