//! Lets updates of one saved fit take turns.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::path::Path;

use crate::{Error, Fit, Monitor, Result};

/// The turn to update a saved fit. Keep it until the new fit is saved, and no other holder's batch
/// can be lost.
///
/// ```no_run
/// use crowdlabel::{Annotations, FitLock, Monitor, models};
///
/// let batch = Annotations::from_triples([("img9", "ann", "cat")])?;
/// let (fit, _turn) = FitLock::load("project.fit", Monitor::default())?;
/// models::update(&fit, &batch, models::Options::new())?.save("project.fit")?;
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "the turn ends when this is dropped"]
pub struct FitLock {
    _file: File,
}

impl FitLock {
    /// Waits until no other `FitLock`, in any process, holds the file, and then opens its fit. The
    /// monitor hears once that it is `waiting`, if it has to.
    ///
    /// # Errors
    /// As [`Fit::load`], or if the file system has no locks.
    pub fn load(path: impl AsRef<Path>, monitor: Monitor<'_>) -> Result<(Fit, Self)> {
        let path = path.as_ref();
        let load = || {
            let file = lock(path, monitor)?;
            Ok((Fit::read_from(&file)?, Self { _file: file }))
        };
        load().map_err(|error: Error| error.in_file(path))
    }
}

fn lock(path: &Path, monitor: Monitor<'_>) -> Result<File> {
    loop {
        // Network file systems lock only what is open for writing.
        let is_file = fs::metadata(path)?.is_file();
        let file =
            File::options().read(true).write(is_file).open(path).or_else(|_| File::open(path))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                monitor.report("waiting", 0, None)?;
                file.lock()?;
            }
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        // Saving replaces the file, so the one that we waited for may be gone.
        if identity(&file.metadata()?)? == identity(&fs::metadata(path)?)? {
            return Ok(file);
        }
    }
}

fn identity(file: &Metadata) -> io::Result<impl PartialEq + use<>> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::ino(file));
    #[cfg(not(unix))]
    Ok((file.len(), file.modified()?))
}
