//! Runs the library without the GIL, and turns its failures into exceptions.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crowdlabel::tasks::{Listener, Note};
use crowdlabel::{Error, ErrorKind, Monitor, Progress, Result};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often Python hears of signals and progress.
const POLL: Duration = Duration::from_millis(50);

/// What to call with a stage, the steps done and their total.
pub type Callback = Option<Py<PyAny>>;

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

pub fn texts(messages: &[impl ToString]) -> Vec<String> {
    messages.iter().map(ToString::to_string).collect()
}

/// For work that reports no progress.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    let pool = pool()?;
    py.detach(|| guarded(|| pool.install(work))).map_err(exception)
}

pub fn written(
    py: Python<'_>,
    write: impl FnOnce(&mut Vec<u8>) -> Result<()> + Send,
) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    run(py, || write(&mut bytes)).map(|()| bytes)
}

/// Passes notes and progress to the calling thread, and its cancellation back.
#[derive(Default)]
struct Relay {
    latest: Mutex<Option<(String, u64, Option<u64>)>>,
    notes: Mutex<Vec<String>>,
    is_cancelled: AtomicBool,
}

impl Relay {
    fn log_notes(&self, py: Python<'_>) -> PyResult<()> {
        let notes = std::mem::take(&mut *self.notes.lock().unwrap_or_else(PoisonError::into_inner));
        for note in notes {
            let logger = py.import("logging")?.call_method1("getLogger", ("crowdlabel",))?;
            logger.call_method1("info", (note,))?;
        }
        Ok(())
    }
}

impl Listener for Relay {
    fn note(&self, note: &Note) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(note.to_string());
    }

    fn progress(&self, progress: Progress<'_>) -> ControlFlow<()> {
        // One report between two polls is enough.
        if let Ok(mut latest) = self.latest.try_lock() {
            latest.get_or_insert_with(|| {
                let total = if progress.may_end_early() { None } else { progress.total() };
                (progress.stage().to_owned(), progress.done(), total)
            });
        }
        if self.is_cancelled.load(Ordering::Relaxed) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}

/// The calling thread only waits, so that it is free to handle Ctrl-C.
pub fn watch<T: Send>(
    py: Python<'_>,
    callback: &Callback,
    work: impl FnOnce(&dyn Listener) -> Result<T> + Send,
) -> PyResult<T> {
    let relay = Relay::default();
    let tell = |py: Python<'_>| {
        py.check_signals()?;
        relay.log_notes(py)?;
        let latest = relay.latest.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some((callback, progress)) = callback.as_ref().zip(latest) {
            callback.call1(py, progress)?;
        }
        PyResult::Ok(())
    };
    let outcome = py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let relay = &relay;
            scope.spawn(move || _ = sender.send(guarded(|| work(relay))));
            loop {
                match receiver.recv_timeout(POLL) {
                    Ok(outcome) => return outcome.map_err(exception),
                    Err(RecvTimeoutError::Disconnected) => return Err(exception(bug())),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(interrupt) = Python::attach(tell) {
                    relay.is_cancelled.store(true, Ordering::Relaxed);
                    return Err(interrupt);
                }
            }
        })
    });
    relay.log_notes(py).and(outcome)
}

pub fn watch_in_pool<T: Send>(
    py: Python<'_>,
    callback: &Callback,
    work: impl FnOnce(Monitor<'_>) -> Result<T> + Send,
) -> PyResult<T> {
    let pool = pool()?;
    watch(py, callback, |listener| {
        pool.install(|| work(Monitor::new(&|progress| listener.progress(progress))))
    })
}

/// As many as there are cores, or `RAYON_NUM_THREADS`.
pub fn n_threads() -> PyResult<usize> {
    Ok(pool()?.current_num_threads())
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(bug()))
}

fn bug() -> Error {
    Error::new(ErrorKind::Unsupported, "this met a bug in crowdlabel")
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
