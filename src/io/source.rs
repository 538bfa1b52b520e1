//! Where bytes come from.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Error, Monitor, Result};

/// A file, a directory of files, or any stream of bytes.
pub struct Source<'a> {
    pub(super) name: PathBuf,
    stream: Option<Box<dyn Read + 'a>>,
}

impl<'a> Source<'a> {
    /// A file, or every file in a directory.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), stream: None }
    }

    /// A stream, which messages call `name`.
    pub fn stream(name: impl Into<PathBuf>, stream: impl Read + 'a) -> Self {
        Self { name: name.into(), stream: Some(Box::new(stream)) }
    }

    /// The sources that this stands for: itself, or a directory's files in order.
    pub(super) fn expand(self) -> Result<Vec<Self>> {
        if self.stream.is_some() || !self.name.is_dir() {
            return Ok(vec![self]);
        }
        let entries = fs::read_dir(&self.name)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> =
            entries.map_err(|error| Error::from(error).in_file(&self.name))?;
        paths.retain(|path| {
            path.is_file() && path.file_name().is_some_and(|name| may_hold_labels(Path::new(name)))
        });
        paths.sort();
        match paths.is_empty() {
            true => Err(Error::input("the directory has no file of labels").in_file(&self.name)),
            false => Ok(paths.into_iter().map(Self::path).collect()),
        }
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

/// Directories and archives also hold hidden files and descriptions.
pub(super) fn may_hold_labels(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_description =
        name == "metadata.json" || name.starts_with("readme") || name.starts_with("license");
    !(is_description || name.starts_with(['.', '~']) || path.starts_with("__MACOSX"))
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
