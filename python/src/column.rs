//! A column of a caller's table.

use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::{ArrayRef, cast::AsArray};
use arrow_schema::{DataType, FieldRef};
use crowdlabel::io;
use foldhash::HashSet;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyList, PyString};
use pyo3_arrow::input::AnyArray;

use crate::arrow;
use crate::work::exception;

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Column {
    pub cells: io::Column,
    /// The Python type that the cells' text converts back to, or `object`.
    #[pyo3(get)]
    kind: &'static str,
}

#[pymethods]
impl Column {
    /// From distinct values, and each row's position among those, or −1.
    #[staticmethod]
    fn coded(names: Vec<String>, codes: PyReadonlyArray1<'_, i64>) -> PyResult<Self> {
        let codes = codes.as_slice()?.iter().map(|&code| u32::try_from(code).ok());
        let cells = io::Column::coded(io::Column::texts(names), codes).map_err(exception)?;
        Ok(Self { cells, kind: "object" })
    }

    #[staticmethod]
    fn integers(numbers: PyReadonlyArray1<'_, i64>) -> Self {
        Self { cells: io::Column::integers(numbers.as_array().iter().copied()), kind: "int" }
    }

    /// `None` unless each object is a `str`, `None`, NaN or `null`.
    #[staticmethod]
    fn texts(objects: PyReadonlyArray1<'_, Py<PyAny>>, null: &Bound<'_, PyAny>) -> Option<Self> {
        let (objects, mut is_text) = (objects.as_array(), true);
        let cells = io::Column::texts(objects.iter().map_while(|object| {
            let object = object.bind(null.py());
            let is_nan = || object.cast::<PyFloat>().is_ok_and(|it| it.value().is_nan());
            let text = match object.cast_exact::<PyString>() {
                Ok(text) => text.to_str().ok(),
                Err(_) => (object.is_none() || object.is(null) || is_nan()).then_some(""),
            };
            is_text &= text.is_some();
            text
        }));
        is_text.then_some(Self { cells, kind: "str" })
    }

    /// From an array or a stream of them, whose memory it shares.
    #[staticmethod]
    fn from_arrow(source: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (chunks, field) = import(source)?;
        Ok(Self::new(&chunks, field.data_type()))
    }

    /// The columns of a record batch or a stream of them.
    #[staticmethod]
    fn all_from_arrow(source: &Bound<'_, PyAny>) -> PyResult<Vec<(String, Self)>> {
        let (chunks, field) = import(source)?;
        let DataType::Struct(fields) = field.data_type() else {
            return Err(PyValueError::new_err("it has no named columns"));
        };
        let column = |(at, field): (usize, &FieldRef)| {
            let own = Vec::from_iter(chunks.iter().map(|it| it.as_struct().column(at).clone()));
            (field.name().clone(), Self::new(&own, field.data_type()))
        };
        Ok(fields.iter().enumerate().map(column).collect())
    }

    fn __len__(&self) -> usize {
        self.cells.n_rows()
    }

    /// Whether a cell has this text.
    fn has(&self, py: Python<'_>, name: &str) -> bool {
        let mut text = String::new();
        py.detach(|| (0..self.cells.n_rows()).any(|row| self.read(row, &mut text) == name))
    }

    /// The distinct texts that are not empty, in order of appearance, and the first row of each.
    fn distinct<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyArray1<i64>>)> {
        let (mut seen, mut rows) = (HashSet::<Box<str>>::default(), Vec::new());
        let [mut text, mut last] = [String::new(), String::new()];
        py.detach(|| {
            for row in 0..self.cells.n_rows() {
                // An item's rows usually follow each other.
                if self.read(row, &mut text) != last && !text.is_empty() && !seen.contains(&*text) {
                    seen.insert(text.as_str().into());
                    rows.push(row as i64);
                }
                std::mem::swap(&mut text, &mut last);
            }
        });
        let names = rows.iter().map(|&row| PyString::new(py, self.read(row as usize, &mut text)));
        Ok((PyList::new(py, names)?, rows.into_pyarray(py)))
    }
}

impl Column {
    fn new(chunks: &[ArrayRef], own: &DataType) -> Self {
        Self { cells: arrow::column(chunks), kind: arrow::kind(own) }
    }

    fn read<'t>(&self, row: usize, text: &'t mut String) -> &'t str {
        text.clear();
        self.cells.write(row, text);
        text
    }
}

/// The arrow crates panic on some arrays that they do not expect.
fn import(source: &Bound<'_, PyAny>) -> PyResult<(Vec<ArrayRef>, FieldRef)> {
    let read = || Ok(source.extract::<AnyArray>()?.into_chunked_array()?.into_inner());
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(PyValueError::new_err("its Arrow arrays cannot be read")))
}
