//! Runs a task: on which threads, who hears of it, and what an interrupt must undo.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::job::Job;
use super::outcome::Finding;
use super::request::Seal;
use super::{Note, Outcome, Request, Saving};
use crate::saved::Replacement;
use crate::{Error, FitLock, Monitor, Progress, Result, Warning};

const MAX_THREADS: usize = 1024;

/// A whole job. [`all`](super::all) has one of each.
pub trait Task: Request + Perform + fmt::Debug + Send + Sync {
    /// Its name as a command, such as `aggregate`.
    fn verb(&self) -> &'static str;

    /// Does the job. The files that it writes appear together when it has succeeded, or not at all.
    ///
    /// # Errors
    /// If options contradict each other, an input cannot be read, or the work fails.
    fn run(&self) -> Result<Outcome> {
        self.run_with(Runner::new())
    }

    /// As [`run`](Self::run), with a listener, other threads or the standard streams.
    ///
    /// # Errors
    /// Also if the listener cancels.
    fn run_with(&self, runner: Runner<'_>) -> Result<Outcome> {
        let progress = |progress: Progress<'_>| runner.listener.progress(progress);
        let mut job = Job::new(self.declared(Seal), &runner, Monitor::new(&progress))?;
        // A thread of the pool must not wait for the turn: the holder may need it, or be lower on its stack.
        if let Some(saving) = self.saving(Seal) {
            saving.take_turn(&mut job)?;
        }
        let finding = runner.install(|| self.perform(&mut job))?;
        job.finish(finding)
    }
}

/// What each verb writes for itself.
pub trait Perform {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding>;

    fn saving(&self, _: Seal) -> Option<&Saving> {
        None
    }
}

/// Hears what a task has to say while it runs. Its [`Outcome`] has the same notes and warnings.
pub trait Listener: Sync {
    /// What was read or found.
    fn note(&self, _note: &Note) {}

    /// What to beware of. No warning comes twice.
    fn warning(&self, _warning: &Warning) {}

    /// What the user types for an option, for the warnings that a task writes into a file.
    fn spell(&self, _option: &str) -> Option<String> {
        None
    }

    /// The result is about to be written, perhaps to a terminal that shows progress.
    fn printing(&self) {}

    /// As a [`Monitor`] hears it, from any thread. To break cancels the task.
    fn progress(&self, _progress: Progress<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Listener for () {}

/// How to run one task.
#[must_use]
pub struct Runner<'a> {
    pub(super) listener: &'a dyn Listener,
    pub(super) has_standard_streams: bool,
    pub(super) unfinished: Unfinished,
    threads: Option<usize>,
}

impl<'a> Runner<'a> {
    /// It prints nothing, and works in the current rayon pool.
    pub fn new() -> Self {
        Self {
            listener: &(),
            has_standard_streams: false,
            unfinished: Unfinished::default(),
            threads: None,
        }
    }

    /// Who hears of notes, warnings and progress as they come.
    pub fn listener(self, listener: &'a dyn Listener) -> Self {
        Self { listener, ..self }
    }

    /// Whether the path `-` is standard input or output, and a result without an `output` is printed.
    pub fn standard_streams(self, has_standard_streams: bool) -> Self {
        Self { has_standard_streams, ..self }
    }

    /// Works in a pool of its own, with 1 to 1,024 threads. Results do not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The files that the task will be writing, for a handler of interrupts.
    pub fn unfinished(&self) -> Unfinished {
        self.unfinished.clone()
    }

    fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match self.threads {
            None => work(),
            Some(threads @ 1..=MAX_THREADS) => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                pool.map_err(std::io::Error::other)?.install(work)
            }
            Some(_) => Err(Error::setting(format!("`threads` must be from 1 to {MAX_THREADS}"))),
        }
    }
}

impl Default for Runner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("threads", &self.threads).finish_non_exhaustive()
    }
}

/// The temporary files and the lock of a running task.
#[derive(Clone, Debug, Default)]
pub struct Unfinished(Arc<Mutex<Staged>>);

/// The files are dropped first, while it is still our turn.
#[derive(Debug, Default)]
pub(super) struct Staged {
    pub files: Vec<Replacement>,
    pub turn: Option<FitLock>,
}

impl Unfinished {
    /// Removes them, and ends the process with this status before the task can write any more.
    pub fn discard_and_exit(&self, status: i32) -> ! {
        let mut staged = self.lock();
        *staged = Staged::default();
        std::process::exit(status)
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Staged> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
