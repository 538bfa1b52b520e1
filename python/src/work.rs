//! Runs the library without the GIL, and turns its failures into exceptions.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crowdlabel::{Error, ErrorKind, Monitor, Progress, Result, Warning};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often Python hears of signals and progress.
pub const POLL: Duration = Duration::from_millis(50);

/// What to call with a stage, the steps done and their total.
pub type Listener = Option<Py<PyAny>>;

pub fn exception(error: Error) -> PyErr {
    let kind = format!("{:?}", error.kind());
    let cause = error.io_kind().map(|cause| format!("{cause:?}"));
    Python::attach(|py| {
        let errors = py.import("crowdlabel._errors");
        errors
            .and_then(|errors| errors.call_method1("from_native", (kind, cause, error.to_string())))
            .map_or_else(|failure| failure, PyErr::from_value)
    })
}

pub fn refuse(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Setting, message)
}

pub fn texts(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(Warning::to_string).collect()
}

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    watch(py, &None, |_| work())
}

pub fn written(
    py: Python<'_>,
    write: impl FnOnce(&mut Vec<u8>) -> Result<()> + Send,
) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    run(py, || write(&mut bytes)).map(|()| bytes)
}

/// The calling thread only waits, so that it is free to handle Ctrl-C.
pub fn watch<T: Send>(
    py: Python<'_>,
    listener: &Listener,
    work: impl FnOnce(Monitor<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    let (pool, is_cancelled, latest) = (pool()?, AtomicBool::new(false), Mutex::new(None));
    let hear = |progress: Progress<'_>| {
        if let Some(mut latest) = listener.as_ref().and_then(|_| latest.try_lock().ok()) {
            *latest = Some((progress.stage().to_owned(), progress.done(), progress.total()));
        }
        match is_cancelled.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let tell = |py: Python<'_>| {
        py.check_signals()?;
        let progress = latest.lock().unwrap_or_else(PoisonError::into_inner).take();
        listener.as_ref().zip(progress).map_or(Ok(()), |(it, news)| it.call1(py, news).map(drop))
    };
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let job = AssertUnwindSafe(|| work(Monitor::new(&hear)));
            scope.spawn(move |_| _ = sender.send(catch_unwind(job).ok()));
            loop {
                match receiver.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Timeout) => Python::attach(tell)
                        .inspect_err(|_| is_cancelled.store(true, Ordering::Relaxed))?,
                    outcome => return PyResult::Ok(outcome.ok().flatten()),
                }
            }
        })
    })?;
    let bug = || Err(Error::new(ErrorKind::Unsupported, "this met a bug in crowdlabel"));
    outcome.unwrap_or_else(bug).map_err(exception)
}

/// A fork keeps no threads, so each process has a pool of its own. The GIL keeps a fork from
/// coming while the lock is held.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match *known {
        Some((process, pool)) if process == std::process::id() => Ok(pool),
        _ => {
            let pool = ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?;
            Ok(known.insert((std::process::id(), Box::leak(Box::new(pool)))).1)
        }
    }
}
