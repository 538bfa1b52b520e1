//! What a task reads.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::Job;
use super::{Answers, Fitted};
use crate::io::{Reader, Source};
use crate::{Error, Result, saved};

const STANDARD_INPUT: &str = "standard input";

/// A file or a directory, a table in memory, answers that have been read, or a fit.
///
/// A path, an [`Annotations`](crate::Annotations) and a [`Fit`](crate::Fit) convert into it, and so do those of
/// the other kinds of answer.
#[derive(Clone, Debug)]
pub struct Input(pub(super) Content);

#[derive(Clone, Debug)]
pub(super) enum Content {
    Path(PathBuf),
    /// What came through a pipe, to be read more than once.
    Piped(PathBuf, Arc<[u8]>),
    Table(Arc<[u8]>),
    Answers(Answers),
    Fit(Fitted),
}

impl Input {
    /// A table as CSV in UTF-8, with a line of names first. Only an empty cell is missing.
    pub fn table(csv: impl Into<Arc<[u8]>>) -> Self {
        Self(Content::Table(csv.into()))
    }

    /// Its path, if it is a file or a directory.
    pub fn path(&self) -> Option<&Path> {
        match &self.0 {
            Content::Path(path) => Some(path),
            _ => None,
        }
    }

    pub(super) fn is_table(&self) -> bool {
        matches!(self.0, Content::Table(_))
    }

    /// What messages call it.
    pub(super) fn name(&self) -> &Path {
        match &self.0 {
            Content::Path(path) | Content::Piped(path, _) => path,
            _ => Path::new("the table"),
        }
    }

    /// A table in memory leaves nothing of its text to guess.
    pub(super) fn prepare(&self, reader: Reader) -> Reader {
        if !self.is_table() {
            return reader;
        }
        reader.separator(',').encoding("utf-8").header_row(1).missing([""; 0])
    }

    pub(super) fn source<'a>(&self, job: &Job<'_>) -> Result<Source<'a>> {
        match &self.0 {
            Content::Path(path) if job.is_standard(path) => {
                Ok(Source::stream(STANDARD_INPUT, io::stdin()))
            }
            Content::Path(path) => Ok(Source::path(path)),
            Content::Piped(_, bytes) | Content::Table(bytes) => {
                Ok(Source::stream(self.name(), Cursor::new(Arc::clone(bytes))))
            }
            Content::Answers(_) | Content::Fit(_) => {
                Err(Error::setting("a file or a table is needed here, and not labels or a fit"))
            }
        }
    }

    /// The same input, in a form that can be read twice.
    pub(super) fn held(&self, job: &Job<'_>) -> Result<Self> {
        let (name, bytes) = match self.path() {
            Some(path) if job.is_standard(path) => (Path::new(STANDARD_INPUT), all_of(io::stdin())),
            Some(path) if !self.can_be_reread() => (path, std::fs::read(path)),
            _ => return Ok(self.clone()),
        };
        let bytes = bytes.map_err(|error| Error::from(error).in_file(name))?;
        Ok(Self(Content::Piped(name.to_owned(), bytes.into())))
    }

    pub(super) fn can_be_reread(&self) -> bool {
        self.path().is_none_or(|path| path.is_file() || path.is_dir())
    }

    pub(super) fn text(&self, job: &Job<'_>) -> Result<String> {
        let text = match &self.0 {
            Content::Path(path) if job.is_standard(path) => io::read_to_string(io::stdin()),
            Content::Path(path) => std::fs::read_to_string(path),
            Content::Piped(_, bytes) | Content::Table(bytes) => io::read_to_string(&**bytes),
            _ => return Err(Error::setting("a file is needed here, and not labels or a fit")),
        };
        text.map_err(|error| Error::from(error).in_file(self.name()))
    }

    pub(super) fn holds_fit(&self) -> Result<bool> {
        match &self.0 {
            // A look at a pipe would use up its start.
            Content::Path(path) if path.is_file() => saved::is_saved_fit(path),
            content => Ok(matches!(content, Content::Fit(_))),
        }
    }

    pub(super) fn fit(&self) -> Result<Fitted> {
        match &self.0 {
            Content::Path(path) => Fitted::load(path),
            Content::Fit(fitted) => Ok(fitted.clone()),
            _ => Err(Error::setting("a fit is needed here, and not a table")),
        }
    }
}

fn all_of(mut stream: impl io::Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    Ok(bytes)
}

macro_rules! from {
    ($variant:ident: $($type:ty),*) => {$(
        impl From<$type> for Input {
            fn from(value: $type) -> Self {
                Self(Content::$variant(value.into()))
            }
        }
    )*};
}

from!(Path: &str, String, &Path, PathBuf, &PathBuf);
from!(Answers: Answers, crate::Annotations, crate::Ticks, crate::Comparisons);
from!(Fit: Fitted, crate::Fit, crate::multilabel::SetFit, crate::ranking::Ranking);
