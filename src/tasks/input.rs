//! What a task reads.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::job::Job;
use super::{Answers, Fitted};
use crate::io::{Source, Table};
use crate::{Error, Result, saved};

const STANDARD_INPUT: &str = "standard input";

/// A file or a directory, a table in memory, answers that have been read, or a fit.
///
/// A path, a [`Table`], an [`Annotations`](crate::Annotations) and a [`Fit`](crate::Fit) convert into it, and so do those of
/// the other kinds of answer.
#[derive(Clone, Debug)]
pub struct Input(pub(super) Content);

#[derive(Clone, Debug)]
pub(super) enum Content {
    Path(PathBuf),
    Table(Table),
    Answers(Answers),
    Fit(Fitted),
}

impl Input {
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
            Content::Path(path) => path,
            _ => Path::new("the table"),
        }
    }

    pub(super) fn source<'a>(&self, job: &Job<'_>) -> Result<Source<'a>> {
        if let Some(bytes) = self.path().and_then(|path| job.piped.get(path)) {
            let is_standard = job.outputs.is_standard(self.name());
            let name = if is_standard { Path::new(STANDARD_INPUT) } else { self.name() };
            return Ok(Source::bytes(name, Arc::clone(bytes)));
        }
        match &self.0 {
            Content::Path(path) if job.outputs.is_standard(path) => {
                Ok(Source::stream(STANDARD_INPUT, io::stdin()))
            }
            Content::Path(path) => Ok(Source::path(path)),
            Content::Table(table) => Ok(table.into()),
            Content::Answers(_) | Content::Fit(_) => {
                Err(Error::setting("a file or a table is needed here, and not labels or a fit"))
            }
        }
    }

    /// Keeps what comes through a pipe, so that it can be read twice.
    pub(super) fn hold(&self, job: &mut Job<'_>) -> Result<()> {
        let (path, bytes) = match self.path() {
            Some(path) if job.outputs.is_standard(path) => (path, all_of(io::stdin())),
            Some(path) if !self.can_be_reread() => (path, std::fs::read(path)),
            _ => return Ok(()),
        };
        let bytes = bytes.map_err(|error| Error::from(error).in_file(path))?;
        job.piped.insert(path.to_owned(), bytes.into());
        Ok(())
    }

    pub(super) fn can_be_reread(&self) -> bool {
        self.path().is_none_or(|path| path.is_file() || path.is_dir())
    }

    pub(super) fn text(&self, job: &Job<'_>) -> Result<String> {
        let text = match &self.0 {
            Content::Path(path) if job.outputs.is_standard(path) => io::read_to_string(io::stdin()),
            Content::Path(path) => std::fs::read_to_string(path),
            _ => return Err(Error::setting("a file is needed here, and not a table or a fit")),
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
from!(Table: Table);
from!(Answers: Answers, crate::Annotations, crate::Ticks, crate::Comparisons);
from!(Fit: Fitted, crate::Fit, crate::multilabel::SetFit, crate::ranking::Ranking);
