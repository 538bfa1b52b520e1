//! Answers as they were read.

use crowdlabel::tasks::{Answers, Reading};
use crowdlabel::{Annotations, AnnotationsBuilder, Error, ErrorKind, Result, Scheme};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::table::{Table, table};
use crate::task::{Given, fill};
use crate::work::run;

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Labels(pub Answers);

/// For labels that pass no reader.
pub fn scheme(given: Given<'_>) -> PyResult<Scheme> {
    let mut reading = Reading::new().merge_spellings(true);
    fill(&mut reading, given).map(|()| reading.scheme())
}

#[pymethods]
impl Labels {
    /// Items × workers, as positions among `labels`, or −1. Every row is an item, with or without labels.
    #[staticmethod]
    fn from_matrix(
        py: Python<'_>,
        codes: PyReadonlyArray2<'_, i64>,
        labels: Vec<String>,
        given: Given<'_>,
    ) -> PyResult<Self> {
        let codes = codes.as_array();
        let mut builder = AnnotationsBuilder::new(scheme(given)?);
        run(py, || {
            let workers = Vec::from_iter((0..codes.ncols()).map(|worker| worker.to_string()));
            workers.iter().try_for_each(|worker| builder.push_worker(worker))?;
            for (item, row) in codes.rows().into_iter().enumerate() {
                let item = item.to_string();
                builder.push_item(&item)?;
                for (worker, &code) in workers.iter().zip(row) {
                    if let Some(label) = labels.get(code as usize) {
                        builder.push(&item, worker, label)?;
                    }
                }
            }
            Ok(Self(builder.build()?.into()))
        })
    }

    #[staticmethod]
    fn from_indices(
        py: Python<'_>,
        sizes: [usize; 3],
        columns: [PyReadonlyArray1<'_, i64>; 3],
    ) -> PyResult<Self> {
        let [items, workers, labels] = columns.each_ref().map(PyReadonlyArray1::as_slice);
        let (items, workers, labels) = (items?, workers?, labels?);
        run(py, || Ok(Self(Annotations::from_indices(sizes, items, workers, labels)?.into())))
    }

    fn size(&self) -> String {
        self.0.size()
    }

    fn is_single(&self) -> bool {
        self.of_classes().is_ok()
    }

    fn classes(&self) -> Vec<&str> {
        match &self.0 {
            Answers::Classes(data) => data.classes().iter().collect(),
            Answers::Sets(data) => data.classes().iter().collect(),
            _ => Vec::new(),
        }
    }

    fn table(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || Ok(table(&self.0.table()?)))
    }
}

impl Labels {
    pub fn of_classes(&self) -> Result<&Annotations> {
        match &self.0 {
            Answers::Classes(data) => Ok(data),
            _ => Err(Error::new(ErrorKind::Unsupported, "these answers are not single labels")),
        }
    }
}
