//! Writes a file so that the old one stays until the new one is complete.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, ErrorKind, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that takes another's place when it is [committed](Self::commit), and vanishes if it is
/// dropped first.
#[derive(Debug)]
#[must_use = "dropping it discards what was written"]
#[doc(hidden)]
pub struct Replacement {
    file: File,
    temporary: TempPath,
    target: PathBuf,
}

impl Replacement {
    /// Opens a file to write in place of `path`, with its permissions. Links are written through,
    /// even dangling ones.
    ///
    /// What cannot be replaced has no `Replacement`, and is appended to: a pipe, a device, or a
    /// descriptor such as `/dev/stdout`.
    ///
    /// # Errors
    /// If `path` is a directory, or the file cannot be made.
    pub fn begin(path: impl AsRef<Path>) -> Result<(File, Option<Self>)> {
        let path = path.as_ref();
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(Error::new(ErrorKind::Io, "it is a directory"));
        }
        let is_replaceable = existing.as_ref().is_none_or(fs::Metadata::is_file);
        let Some(target) = resolve(path)?.filter(|_| is_replaceable) else {
            return Ok((File::options().append(true).open(path)?, None));
        };
        // Creating the file ourselves gives it the usual permissions, not a temporary file's.
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".crowdlabel-")
            .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?
            .into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok((file.try_clone()?, Some(Self { file, temporary, target })))
    }

    /// The file that it will replace, with every link followed.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts the file in place, once what was written is on the disk.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn commit(self) -> Result<()> {
        self.file.sync_data()?;
        Ok(self.temporary.persist(&self.target).map_err(|failure| failure.error)?)
    }
}

/// Where a path leads, whether or not a file is there; `None` if it names an open descriptor.
fn resolve(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (directory, name) =
            path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let directory = directory.canonicalize()?;
        if directory.ends_with("fd")
            && (directory.starts_with("/proc") || directory.starts_with("/dev"))
        {
            return Ok(None);
        }
        let resolved = directory.join(name);
        match fs::read_link(&resolved) {
            Ok(next) => path = directory.join(next),
            Err(_) => return Ok(Some(resolved)),
        }
    }
    Err(io::Error::other("its links go round in a circle"))
}
