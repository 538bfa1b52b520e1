//! The turn to update a saved file.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::thread::sleep;

use crowdlabel::{ErrorKind, FitLock, Monitor};
use pyo3::prelude::*;

use crate::work::{POLL, exception};

#[derive(Debug)]
#[pyclass(module = "crowdlabel._native")]
pub struct Turn(Option<FitLock>);

#[pymethods]
impl Turn {
    /// It only tries, and sleeps in between, so that Ctrl-C is heard. Waiting in the pool could also leave the
    /// holder no thread to work on.
    #[staticmethod]
    fn take(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        loop {
            match FitLock::acquire(&path, Monitor::new(&|_| ControlFlow::Break(()))) {
                Err(error) if error.kind() == ErrorKind::Cancelled => py.detach(|| sleep(POLL)),
                turn => return turn.map(|turn| Self(Some(turn))).map_err(exception),
            }
            py.check_signals()?;
        }
    }

    fn end(&mut self) {
        self.0.take();
    }
}
