//! The crate's one error type.

use std::fmt;
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};

use crate::Remedy;
use crate::message::Message;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed, where, and what to do about it.
///
/// It prints as one line, which names settings in backticks, as in `` `classes` ``. Each part of
/// that line is also there as data, and [`source`](std::error::Error::source) is the error that caused it, if one did.
#[derive(thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

// Only the source keeps these from being derived, and nothing changes it once it is set.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

/// This is what `?` in `main` and `unwrap` show, so it has the line for people.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// The data is malformed or contradicts itself.
    Input,
    /// A setting is out of range, or the model cannot honour it.
    Setting,
    /// The model does not apply to this data, or cannot do what was asked.
    Unsupported,
    /// The work would pass a limit on size or memory.
    TooLarge,
    /// A [`Monitor`](crate::Monitor) asked to stop.
    Cancelled,
}

#[derive(Debug, thiserror::Error)]
#[error("{place}{message}")]
struct Details {
    kind: ErrorKind,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
    message: Message,
    place: Place,
}

/// A position in some input, as far as it is known.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub file: Option<PathBuf>,
    pub line: Option<u64>,
    /// Of a table in memory, from 0.
    pub row: Option<usize>,
    pub column: Option<u64>,
    pub json_path: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.file.as_ref().map(|file| file.display().to_string()),
            self.line.map(|line| format!("line {line}")),
            self.row.map(|row| format!("row {row}")),
            // What is in memory is indexed from 0, in Rust as in Python.
            self.column.map(|column| format!("column {}", column - u64::from(self.row.is_some()))),
            self.json_path.as_ref().map(|path| format!("at {path}")),
        ];
        let known: Vec<_> = parts.into_iter().flatten().collect();
        if known.is_empty() {
            Ok(())
        } else {
            write!(f, "{}: ", crate::text::printable(&known.join(", ")))
        }
    }
}

impl Error {
    /// Makes an error, for instance in your own [`AnnotationModel`](crate::AnnotationModel).
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (message, place) = (Message::new(message), Place::default());
        Self(Box::new(Details { kind, source: None, message, place }))
    }

    /// Says what to do about it, in place of any earlier advice. Put settings in backticks.
    #[must_use]
    pub fn with_remedy(mut self, advice: impl Into<Remedy>) -> Self {
        self.0.message.remedy = Some(advice.into());
        self
    }

    /// Keeps the error that caused this one. The message should still say what went wrong.
    #[must_use]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Box::new(source));
        self
    }

    /// What is wrong, without the place or the remedy.
    pub fn problem(&self) -> &str {
        &self.0.message.problem
    }

    /// What to do about it.
    pub fn remedy(&self) -> Option<&Remedy> {
        self.0.message.remedy.as_ref()
    }

    /// The printed line, in the terms of another interface: `spell` gives its word for a setting,
    /// such as a flag, if it has one.
    pub fn describe(&self, spell: impl Fn(&str) -> Option<String>) -> String {
        format!("{}{}", self.0.place, self.0.message.describe(spell))
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the system reported, such as a missing file, if the kind is [`ErrorKind::Io`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        Some(self.0.source.as_ref()?.downcast_ref::<io::Error>()?.kind())
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.place.file.as_deref()
    }

    /// The line or row of a file at fault, counting from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.place.line
    }

    /// The row at fault in a table in memory, counting from 0. The printed line then counts columns from 0 too.
    pub fn row(&self) -> Option<usize> {
        self.0.place.row
    }

    /// The column at fault, counting from 1: a field of a table, or a character of JSON.
    pub fn column(&self) -> Option<u64> {
        self.0.place.column
    }

    /// The JSON value at fault, such as `$[3].annotations[0]`.
    pub fn json_path(&self) -> Option<&str> {
        self.0.place.json_path.as_deref()
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn setting(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Setting, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    /// Fills in the parts of the place that the error does not know yet.
    pub(crate) fn at(mut self, place: Place) -> Self {
        let own = &mut self.0.place;
        own.file = own.file.take().or(place.file);
        own.line = own.line.or(place.line);
        own.row = own.row.or(place.row);
        own.column = own.column.or(place.column);
        own.json_path = own.json_path.take().or(place.json_path);
        self
    }

    /// Says where the fault is in input that has no lines, such as a slice.
    pub(crate) fn within(mut self, context: impl fmt::Display) -> Self {
        self.0.message.problem = format!("{context}: {}", self.problem());
        self
    }
}

/// What only the readers of files need.
#[cfg(feature = "csv")]
impl Error {
    pub(crate) fn in_file(self, file: &Path) -> Self {
        self.at(Place { file: Some(file.to_owned()), ..Place::default() })
    }

    pub(crate) fn on_line(self, line: u64) -> Self {
        self.at(Place { line: Some(line), ..Place::default() })
    }

    /// `index` counts from 0.
    pub(crate) fn in_column(self, index: usize) -> Self {
        self.at(Place { column: Some(index as u64 + 1), ..Place::default() })
    }

    /// Adds another remedy.
    pub(crate) fn or_try(self, other: impl Into<Remedy>) -> Self {
        match self.remedy().cloned() {
            Some(first) => self.with_remedy(first.or(other.into())),
            None => self.with_remedy(other),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // Our own readers pass their errors through `io::Read`.
        error.downcast().unwrap_or_else(|error: io::Error| {
            Self::new(ErrorKind::Io, error.to_string()).with_source(error)
        })
    }
}

/// Checks that a setting is a finite number, zero or more.
pub(crate) fn non_negative(setting: &str, value: f64) -> Result<f64> {
    if value.is_finite() && value >= 0.0 {
        return Ok(value);
    }
    Err(Error::setting(format!("`{setting}` must be a finite number, zero or more, not {value}")))
}

/// Checks that a setting is a finite number above zero.
pub(crate) fn positive(setting: &str, value: f64) -> Result<f64> {
    if value.is_finite() && value > 0.0 {
        return Ok(value);
    }
    Err(Error::setting(format!("`{setting}` must be a finite number above zero, not {value}")))
}

/// Checks that a setting lies strictly between 0 and 1.
pub(crate) fn open_share(setting: &str, value: f64) -> Result<f64> {
    if value > 0.0 && value < 1.0 {
        return Ok(value);
    }
    Err(Error::setting(format!("`{setting}` must be above 0 and below 1, not {value}")))
}

/// Checks that a setting counts at least one thing.
pub(crate) fn at_least_one(setting: &str, value: usize) -> Result<usize> {
    if value == 0 {
        return Err(Error::setting(format!("`{setting}` must be at least 1")));
    }
    Ok(value)
}
