//! The turn to save a fit, which a command takes before it opens the fit to update.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use crowdlabel::{FitLock, Monitor, Progress};

use crate::console::Console;

/// It is global so that an interrupt can remove its file.
static LOCK: Mutex<Option<FitLock>> = Mutex::new(None);

/// Keep it until the new fit is in place.
pub struct Turn(());

impl Turn {
    /// With a note if it has to wait. Only an update needs its turn, so another command goes on without one
    /// where the file system has no locks.
    pub fn take(save: Option<&Path>, is_update: bool, console: &Console) -> Result<Self> {
        if let Some(file) = save.filter(|file| *file != Path::new("-")) {
            let note = |_: Progress<'_>| {
                console.note(format_args!("waiting for another update of {}", file.display()));
                ControlFlow::Continue(())
            };
            match FitLock::acquire(file, Monitor::new(&note)) {
                Err(error) if is_update => return Err(error).context("cannot write the fit"),
                lock => hold(lock.ok()),
            }
        }
        Ok(Self(()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        hold(None);
    }
}

pub(super) fn hold(lock: Option<FitLock>) {
    *LOCK.lock().unwrap_or_else(PoisonError::into_inner) = lock;
}
