//! Progress reports and cancellation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, ErrorKind, Result};

type Callback<'a> = dyn Fn(Progress<'_>) -> ControlFlow<()> + Sync + 'a;

/// Hears how long work is going, and can cancel it. The default hears nothing.
///
/// ```
/// use std::ops::ControlFlow;
/// use crowdlabel::{AnnotationModel, Annotations, ErrorKind, Monitor, models::DawidSkene};
///
/// let data = Annotations::from_triples([("a", "ann", "cat"), ("a", "bo", "dog")])?;
/// let cancelled = DawidSkene::new().fit_monitored(&data, Monitor::new(&|_| ControlFlow::Break(())));
/// assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Monitor<'a>(Option<&'a Callback<'a>>);

impl<'a> Monitor<'a> {
    /// Sends each report to `callback`, possibly from several threads.
    pub fn new(callback: &'a (impl Fn(Progress<'_>) -> ControlFlow<()> + Sync)) -> Self {
        Self(Some(callback))
    }

    /// Reports that `done` steps of `stage` are complete, out of `total` if that is known.
    ///
    /// # Errors
    /// [`ErrorKind::Cancelled`] if the callback asks to stop.
    pub fn report(self, stage: &str, done: u64, total: Option<u64>) -> Result<()> {
        self.send(Progress { stage, done, total, may_end_early: false })
    }

    /// As [`report`](Self::report), for a stage that ends when it converges, or else after `limit` steps.
    ///
    /// # Errors
    /// [`ErrorKind::Cancelled`] if the callback asks to stop.
    pub fn report_up_to(self, stage: &str, done: u64, limit: u64) -> Result<()> {
        self.send(Progress { stage, done, total: Some(limit), may_end_early: true })
    }

    fn send(self, progress: Progress<'_>) -> Result<()> {
        match self.0.map(|callback| callback(progress)) {
            Some(ControlFlow::Break(())) => {
                Err(Error::new(ErrorKind::Cancelled, format!("cancelled while {}", progress.stage)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn counter(self, stage: &'a str, total: usize) -> Counter<'a> {
        Counter { monitor: self, stage, total: total as u64, done: AtomicUsize::new(0) }
    }

    /// Runs one part of a fit, whose iterations come after `n_before` and count towards the `limit` of the whole.
    pub(crate) fn part<T>(
        self,
        n_before: usize,
        limit: usize,
        work: impl FnOnce(Monitor<'_>) -> T,
    ) -> T {
        let Some(callback) = self.0 else { return work(self) };
        work(Monitor::new(&|own| {
            callback(Progress {
                done: n_before as u64 + own.done,
                total: Some(limit as u64),
                ..own
            })
        }))
    }

    pub(crate) fn iteration(self, done: usize, limit: usize) -> Result<()> {
        self.report_up_to("fitting", done as u64, limit as u64)
    }
}

impl fmt::Debug for Monitor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").finish_non_exhaustive()
    }
}

/// Counts the steps that several threads take towards one total.
pub(crate) struct Counter<'a> {
    monitor: Monitor<'a>,
    stage: &'a str,
    total: u64,
    done: AtomicUsize,
}

impl Counter<'_> {
    pub fn step(&self) -> Result<()> {
        let done = self.done.fetch_add(1, Ordering::Relaxed);
        self.monitor.report(self.stage, done as u64, Some(self.total))
    }
}

/// One report to a [`Monitor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Progress<'a> {
    stage: &'a str,
    done: u64,
    total: Option<u64>,
    may_end_early: bool,
}

impl<'a> Progress<'a> {
    /// What is going on, such as `reading` (counted in bytes) or `fitting` (in iterations).
    pub fn stage(&self) -> &'a str {
        self.stage
    }

    /// The steps of this stage that are complete.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// The steps in this stage. Only a stream of unknown length, and a wait for a lock, have no total.
    pub fn total(&self) -> Option<u64> {
        self.total
    }

    /// Whether the total is only a limit. Most fits converge long before theirs.
    pub fn may_end_early(&self) -> bool {
        self.may_end_early
    }
}
