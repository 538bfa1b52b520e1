//! The turn to update a saved file.

use std::path::PathBuf;

use crowdlabel::FitLock;
use pyo3::prelude::*;

use crate::work::exception;

#[derive(Debug)]
#[pyclass(module = "crowdlabel._native")]
pub struct Turn(Option<FitLock>);

#[pymethods]
impl Turn {
    /// It waits on the caller's own thread. In the pool, waiters could leave the holder no thread to work on.
    #[staticmethod]
    fn take(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let turn = py.detach(|| FitLock::acquire(path, Default::default()));
        turn.map(|turn| Self(Some(turn))).map_err(exception)
    }

    fn end(&mut self) {
        self.0.take();
    }
}
