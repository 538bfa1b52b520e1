//! A file or a data frame, as something that a task reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crowdlabel::io::{self, Table};
use crowdlabel::tasks;
use pyo3::prelude::*;

use crate::column::Column;
use crate::work::exception;

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Input {
    pub input: tasks::Input,
    /// Whether it has row names that no reader has asked for.
    is_index_unread: Arc<AtomicBool>,
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn file(path: std::path::PathBuf) -> Self {
        Self { input: path.into(), is_index_unread: Arc::default() }
    }

    #[staticmethod]
    fn table(columns: Vec<(String, Py<Column>)>, row_names: Option<&Column>) -> PyResult<Self> {
        let table = Table::new(columns.iter().map(|(name, it)| (name, it.get().cells.clone())));
        let mut table = table.map_err(exception)?;
        let is_index_unread = Arc::new(AtomicBool::new(row_names.is_some()));
        if let Some(names) = row_names.map(|it| it.cells.clone()) {
            let is_unread = Arc::clone(&is_index_unread);
            let watched = io::Column::from_fn(names.n_rows(), move |row, text| {
                is_unread.store(false, Ordering::Relaxed);
                names.write(row, text);
            });
            table = table.with_row_names(watched).map_err(exception)?;
        }
        Ok(Self { input: table.into(), is_index_unread })
    }

    /// If so, the items' ids must not take the type of the index, whose numbers they may share.
    fn ignored_row_names(&self) -> bool {
        self.is_index_unread.load(Ordering::Relaxed)
    }
}
