//! Where bytes and tables come from.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::memory::Table;
use crate::io::bytes::directory::files_in;
use crate::{Error, Monitor, Result};

const MAX_DEPTH: usize = 8;

/// A file, a directory of files, any stream of bytes, or a table in memory.
pub struct Source<'a> {
    pub(super) name: PathBuf,
    stream: Option<Box<dyn Read + 'a>>,
    /// What the stream holds, if that is in memory and so can be read again.
    bytes: Option<Arc<[u8]>>,
    pub(super) table: Option<Table>,
    /// Whether it was found in a folder of a directory.
    pub(super) is_nested: bool,
}

impl<'a> Source<'a> {
    /// A file, or every file in a directory. If that has only folders, the files in those.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), stream: None, bytes: None, table: None, is_nested: false }
    }

    /// A stream, which messages call `name`.
    pub fn stream(name: impl Into<PathBuf>, stream: impl Read + 'a) -> Self {
        Self { stream: Some(Box::new(stream)), ..Self::path(name) }
    }

    /// Bytes in memory, which messages call `name`. Unlike a stream, they serve a reader that needs two passes.
    pub fn bytes(name: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self { bytes: Some(Arc::clone(&bytes)), ..Self::stream(name, io::Cursor::new(bytes)) }
    }

    /// A table in memory, which messages call `name`. It serves a reader that needs two passes.
    pub fn table(name: impl Into<PathBuf>, table: Table) -> Self {
        Self { table: Some(table), ..Self::path(name) }
    }

    /// The sources that this stands for: itself, or a directory's files in order.
    pub(super) fn expand(self) -> Result<Vec<Self>> {
        if self.stream.is_some() || self.table.is_some() || !self.name.is_dir() {
            return Ok(vec![self]);
        }
        let paths = files_in(&self.name, MAX_DEPTH)
            .map_err(|error| Error::from(error).in_file(&self.name))?;
        let found = |path: PathBuf| Self {
            is_nested: path.parent() != Some(&self.name),
            ..Self::path(path)
        };
        match paths.is_empty() {
            true => Err(Error::input("the directory has no file of labels").in_file(&self.name)),
            false => Ok(paths.into_iter().map(found).collect()),
        }
    }

    /// The same source once more, unless it is a stream or a pipe.
    pub(super) fn again(&self) -> Option<Self> {
        if let Some(bytes) = &self.bytes {
            return Some(Self::bytes(&self.name, Arc::clone(bytes)));
        } else if let Some(table) = &self.table {
            return Some(Self::table(&self.name, table.clone()));
        }
        (self.stream.is_none() && self.name.is_file())
            .then(|| Self { is_nested: self.is_nested, ..Self::path(&self.name) })
    }

    pub(super) fn open(self, monitor: Monitor<'a>) -> Result<impl Read + 'a> {
        let (inner, total) = match self.stream {
            Some(stream) => (stream, None),
            None => {
                let file = File::open(&self.name)?;
                let size = file.metadata()?.len();
                (Box::new(file) as Box<dyn Read>, (size > 0).then_some(size))
            }
        };
        Ok(Watched { inner, done: 0, total, monitor })
    }
}

impl<P: AsRef<Path>> From<P> for Source<'_> {
    fn from(path: P) -> Self {
        Self::path(path.as_ref())
    }
}

impl From<&Table> for Source<'_> {
    fn from(table: &Table) -> Self {
        Self::table("the table", table.clone())
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).finish_non_exhaustive()
    }
}

struct Watched<'a> {
    inner: Box<dyn Read + 'a>,
    done: u64,
    total: Option<u64>,
    monitor: Monitor<'a>,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.monitor.report("reading", self.done, self.total).map_err(io::Error::other)?;
        let n = self.inner.read(buffer)?;
        self.done += n as u64;
        Ok(n)
    }
}
