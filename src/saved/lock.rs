//! Lets updates of one saved file take turns.

use std::path::Path;

use super::held::Held;
use super::replacement::replaceable;
use crate::{Error, Fit, Monitor, Result, text};

/// The turn to update a saved file of any kind. Take it before loading and keep it until the new file is
/// saved, and no other holder's batch can be lost.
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
    // A hidden file is locked in place of the saved one, which on Windows nobody could then read.
    _held: Option<Held>,
}

impl FitLock {
    /// Waits until no other `FitLock`, in any process, holds the path. There need not be a file yet. The
    /// monitor hears that it is `waiting` for as long as it is, and can cancel.
    ///
    /// # Errors
    /// If the file's directory cannot be written to, or its file system has no locks.
    pub fn acquire(path: impl AsRef<Path>, monitor: Monitor<'_>) -> Result<Self> {
        let path = path.as_ref();
        let on_wait = || monitor.report("waiting", 0, None);
        let lock = |target: &Path| {
            // Some file systems ignore case.
            let name = target.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let key = text::fingerprint(name.as_bytes());
            Held::lock(target.parent().unwrap_or(target), key, on_wait)
        };
        let held = replaceable(path).and_then(|target| target.as_deref().map(lock).transpose());
        held.map(|held| Self { _held: held }).map_err(|error: Error| error.in_file(path))
    }

    /// [Acquires](Self::acquire) the turn, and then opens the fit.
    ///
    /// # Errors
    /// As [`acquire`](Self::acquire) and [`Fit::load`].
    pub fn load(path: impl AsRef<Path>, monitor: Monitor<'_>) -> Result<(Fit, Self)> {
        let turn = Self::acquire(&path, monitor)?;
        Ok((Fit::load(path)?, turn))
    }
}
