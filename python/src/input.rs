//! Files or a data frame, as something that the library's reader takes.

use std::borrow::Cow;
use std::path::PathBuf;

use crowdlabel::io::{Reader, Source};
use crowdlabel::{Annotations, Result, Truth};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// A frame is held as CSV, so that every layout and check of the command line serves it too.
#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Input(Kind);

#[derive(Debug)]
enum Kind {
    Files(Vec<PathBuf>),
    Frame(Vec<u8>),
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn files(paths: Vec<PathBuf>) -> Self {
        Self(Kind::Files(paths))
    }

    /// A column is its name, its distinct values, and each row's position among those, or −1.
    #[staticmethod]
    fn frame(
        py: Python<'_>,
        columns: Vec<(String, Vec<String>, PyReadonlyArray1<'_, i64>)>,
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
            Self(Kind::Frame(text))
        }))
    }
}

impl Input {
    pub fn sources(&self) -> Vec<Source<'_>> {
        match &self.0 {
            Kind::Files(paths) => paths.iter().map(Source::path).collect(),
            Kind::Frame(text) => vec![Source::stream("the table", text.as_slice())],
        }
    }

    pub fn source(&self) -> Result<Source<'_>> {
        let only: Result<[_; 1], _> = self.sources().try_into();
        only.map(|[source]| source).map_err(|_| crate::work::refuse("give one file, not several"))
    }

    /// A frame leaves nothing of its text to guess, and says itself what is missing.
    pub fn reader(&self, reader: Reader) -> Reader {
        match self.0 {
            Kind::Files(_) => reader,
            Kind::Frame(_) => {
                reader.separator(',').encoding("utf-8").header_row(1).missing([""; 0])
            }
        }
    }

    pub fn beside(&self, data: &Annotations) -> Reader {
        self.reader(Reader::new().beside(data))
    }

    pub fn truth(&self, data: &Annotations) -> Result<Truth> {
        self.beside(data).read_truth(self.source()?)
    }
}

fn cell(text: &str) -> Cow<'_, str> {
    if text.contains([',', '"', '\n', '\r']) { quoted(text).into() } else { text.into() }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}
