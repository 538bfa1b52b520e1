//! Saving a fit of any kind, and updating one in its turn.

use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::tasks::files::Destination;
use crate::tasks::job::Job;
use crate::tasks::request::request;
use crate::tasks::{Fitted, Input};
use crate::{ErrorKind, FitLock, Monitor, Result};

request! {
    /// The fit that a task continues, and where it saves the new one.
    pub struct Saving {
        /// Continue a saved fit: add any labels, gold or checked items to its own, and fit again with its settings
        update: Option<Input> as "FIT",
        /// Save the fit with its labels and settings. It is for `update`, `fit` and the command predict
        save: Option<PathBuf> as "FILE",
    }
}

impl Saving {
    /// Waits until no other task is saving to the same file. The job keeps the turn until it ends.
    pub(in crate::tasks) fn take_turn(&self, job: &mut Job<'_>) -> Result<()> {
        let Some(path) = self.save.as_deref().filter(|path| !job.outputs.is_standard(path)) else {
            return Ok(());
        };
        let mut turn = FitLock::acquire(path, Monitor::new(&|_| ControlFlow::Break(())));
        if turn.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled) {
            job.note(format_args!("waiting for another update of {}", path.display()));
            turn = FitLock::acquire(path, job.monitor);
        }
        match turn {
            Ok(turn) => job.outputs.unfinished.lock().turn = Some(turn),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) if self.update.is_some() => return Err(error.within("cannot write the fit")),
            // Only an update can lose a batch, so other runs go on where the file system has no locks.
            Err(_) => {}
        }
        Ok(())
    }

    /// Only the new fit, which holds all that the old one did, may replace it.
    pub(in crate::tasks) fn open(&self, job: &mut Job<'_>) -> Result<Option<Destination>> {
        let file = job.outputs.open_over(self.save.as_deref(), Some("update"))?;
        file.map(|file| file.holding("a fit", &["fit", "json", "jsonl"])).transpose()
    }

    pub(in crate::tasks) fn earlier(&self) -> Result<Option<Fitted>> {
        self.update.as_ref().map(Input::fit).transpose()
    }
}
