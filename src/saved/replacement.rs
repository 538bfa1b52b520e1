//! Writes a file so that the old one stays until the new one is complete.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::held::{self, Held};
use crate::{Error, ErrorKind, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that takes another's place when it is [committed](Self::commit), and vanishes if it is
/// dropped first.
#[derive(Debug)]
#[must_use = "dropping it discards what was written"]
pub(crate) struct Replacement {
    temporary: Held,
    target: PathBuf,
}

impl Replacement {
    /// Opens a file to write in place of `path`, with its permissions. Links are written through,
    /// even dangling ones. The temporary files that killed runs left beside it are removed.
    ///
    /// What cannot be replaced has no `Replacement`, and is appended to: a pipe, a device, or a
    /// descriptor such as `/dev/stdout`.
    ///
    /// # Errors
    /// If `path` is a directory, or the file cannot be made.
    pub fn begin(path: impl AsRef<Path>) -> Result<(File, Option<Self>)> {
        let path = path.as_ref();
        let Some(target) = replaceable(path)? else {
            return Ok((File::options().append(true).open(path)?, None));
        };
        let directory = target.parent().unwrap_or(&target);
        held::clear_leftovers(directory);
        let temporary = Held::temporary(directory)?;
        if let Ok(existing) = fs::metadata(&target) {
            temporary.file.set_permissions(existing.permissions())?;
        }
        Ok((temporary.file.try_clone()?, Some(Self { temporary, target })))
    }

    /// The file that it will replace, with every link followed.
    #[cfg(feature = "tasks")]
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts the file in place, once what was written is on the disk.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn commit(self) -> Result<()> {
        self.temporary.file.sync_data()?;
        Ok(fs::rename(&self.temporary.path, &self.target)?)
    }
}

/// The file that a path leads to, or `None` if it can only be appended to.
pub(super) fn replaceable(path: &Path) -> Result<Option<PathBuf>> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(Error::new(ErrorKind::Io, "it is a directory"));
    }
    Ok(resolve(path)?.filter(|_| existing.as_ref().is_none_or(fs::Metadata::is_file)))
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
