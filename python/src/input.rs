//! A file or a data frame, as something that a task reads.

use std::borrow::Cow;

use crowdlabel::{Error, ErrorKind, tasks};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// A frame is held as CSV, so that every layout and check of the command line serves it too.
#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Input(pub tasks::Input);

#[pymethods]
impl Input {
    #[staticmethod]
    fn file(path: std::path::PathBuf) -> Self {
        Self(path.into())
    }

    /// A column is its name, its distinct values, and each row's position among those, or −1. `named` makes the
    /// same frame with its index as a column.
    #[staticmethod]
    fn frame(
        py: Python<'_>,
        columns: Vec<(String, Vec<String>, PyReadonlyArray1<'_, i64>)>,
        named: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let columns =
            columns.iter().map(|(name, values, codes)| Ok((name, values, codes.as_slice()?)));
        let columns = columns.collect::<PyResult<Vec<_>>>()?;
        Ok(py.detach(|| {
            let header = Vec::from_iter(columns.iter().map(|(name, ..)| quoted(name)));
            let cells = Vec::from_iter(columns.iter().map(|(_, values, codes)| {
                (Vec::from_iter(values.iter().map(|it| cell(it))), codes)
            }));
            let mut text = header.join(",").into_bytes();
            for row in 0..cells.iter().map(|(_, codes)| codes.len()).min().unwrap_or(0) {
                for (at, (values, codes)) in cells.iter().enumerate() {
                    text.push(if at == 0 { b'\n' } else { b',' });
                    text.extend(
                        values.get(codes[row] as usize).map_or(&[][..], |it| it.as_bytes()),
                    );
                }
            }
            text.push(b'\n');
            Self(match named {
                Some(named) => tasks::Input::table_with_row_names(text, move || call(&named)),
                None => tasks::Input::table(text),
            })
        }))
    }
}

fn call(make: &Py<PyAny>) -> crowdlabel::Result<tasks::Input> {
    let made = Python::attach(|py| Ok(make.bind(py).call0()?.cast::<Input>()?.get().0.clone()));
    made.map_err(|error: PyErr| Error::new(ErrorKind::Input, error.to_string()))
}

fn cell(text: &str) -> Cow<'_, str> {
    if text.contains([',', '"', '\n', '\r']) { quoted(text).into() } else { text.into() }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
