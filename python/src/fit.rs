//! A fit of any kind, and the turn to update a saved one.

use std::path::PathBuf;

use crowdlabel::tasks::Fitted;
use crowdlabel::{FitLock, Matrix, Monitor, Progress};
use numpy::{PyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::labels::Labels;
use crate::table::{Table, table};
use crate::work::{run, texts, watch, written};

pub type Numbers<'py> = Bound<'py, PyArray1<f64>>;

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Fit(pub Fitted);

#[pymethods]
impl Fit {
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, || Fitted::load(path).map(Self))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || Fitted::read_from(bytes).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.write_to(out))
    }

    /// The name of its class in Python.
    fn kind(&self) -> &'static str {
        match self.0 {
            Fitted::Sets(_) => "SetFit",
            Fitted::Ranking(_) => "Ranking",
            Fitted::Marks(_) => "MarkFit",
            _ => "Fit",
        }
    }

    fn labels(&self) -> Labels {
        Labels(self.0.answers())
    }

    fn items(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || Ok(table(&self.0.table())))
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }

    fn control_effect(&self) -> Option<f64> {
        if let Fitted::Ranking(ranking) = &self.0 { ranking.control_effect() } else { None }
    }

    fn model(&self) -> &str {
        self.classes().map_or("", |fit| fit.model())
    }

    fn notes(&self) -> &[String] {
        self.classes().map_or(&[], |fit| fit.notes())
    }

    fn objective(&self) -> Option<f64> {
        self.classes()?.objective()
    }

    fn probabilities<'py>(&self, py: Python<'py>) -> Numbers<'py> {
        match self.classes() {
            Some(fit) => fit.probabilities().as_slice().to_pyarray(py),
            None => PyArray1::from_slice(py, &[]),
        }
    }

    fn prevalence<'py>(&self, py: Python<'py>) -> Option<Numbers<'py>> {
        Some(self.classes()?.prevalence()?.to_pyarray(py))
    }

    fn redundancy(&self) -> Option<f64> {
        Some(self.classes()?.dependence()?.redundancy())
    }

    fn permutation(&self) -> Option<Vec<usize>> {
        Some(self.classes()?.permutation()?.as_slice().to_vec())
    }

    fn copies(&self) -> Option<Vec<Vec<&str>>> {
        let fit = self.classes()?;
        let names = |group: &Vec<_>| group.iter().map(|&id| &fit.data().workers()[id]).collect();
        Some(fit.dependence()?.copies().iter().map(names).collect())
    }

    fn worker_names(&self) -> Vec<&str> {
        self.classes().into_iter().flat_map(|fit| fit.data().workers().iter()).collect()
    }

    fn label_names(&self) -> Vec<&str> {
        self.classes().into_iter().flat_map(|fit| fit.data().label_names().iter()).collect()
    }

    fn confusion<'py>(&self, py: Python<'py>) -> Option<Numbers<'py>> {
        let fit = self.classes()?;
        let matrices = fit.data().workers().ids().map(|id| fit.confusion(id).map(Matrix::into_vec));
        Some(matrices.collect::<Option<Vec<_>>>()?.concat().to_pyarray(py))
    }

    fn learned<'py>(&self, py: Python<'py>, name: &str) -> Option<Numbers<'py>> {
        Some(self.classes()?.table(name)?.as_slice().to_pyarray(py))
    }
}

impl Fit {
    fn classes(&self) -> Option<&crowdlabel::Fit> {
        if let Fitted::Classes(fit) = &self.0 { Some(fit) } else { None }
    }
}

#[derive(Debug)]
#[pyclass(module = "crowdlabel._native")]
pub struct Turn(Option<FitLock>);

#[pymethods]
impl Turn {
    #[staticmethod]
    fn take(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        watch(py, &None, |listener| {
            let hear = |progress: Progress<'_>| listener.progress(progress);
            FitLock::acquire(path, Monitor::new(&hear)).map(|turn| Self(Some(turn)))
        })
    }

    fn end(&mut self) {
        self.0.take();
    }
}
