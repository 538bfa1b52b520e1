//! The library's pass and its L-BFGS, on which `crowdlabel.crowdkit` builds crowd-kit's own variants.

use crowdlabel::lbfgs::Lbfgs;
use numpy::{IntoPyArray, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::fit::Numbers;
use crate::labels::Labels;
use crate::work::{exception, run};

#[derive(Debug)]
#[pyclass(module = "crowdlabel._native")]
pub struct Pass(crowdlabel::Pass);

#[pymethods]
impl Pass {
    #[staticmethod]
    fn per_worker(py: Python<'_>, data: &Labels) -> PyResult<Self> {
        run(py, || crowdlabel::Pass::per_worker(data.of_classes()?).map(Self))
    }

    /// The log-likelihood, and the expected counts of the classes and of the labels.
    fn run<'py>(
        &mut self,
        py: Python<'py>,
        log_prevalence: PyReadonlyArray1<'py, f64>,
        log_confusion: PyReadonlyArray1<'py, f64>,
    ) -> PyResult<(f64, Numbers<'py>, Numbers<'py>)> {
        let (prevalence, confusion) = (log_prevalence.as_slice()?, log_confusion.as_slice()?);
        let log_likelihood = run(py, || self.0.run(prevalence, confusion))?;
        Ok((
            log_likelihood,
            self.0.class_counts().to_pyarray(py),
            self.0.label_counts().to_pyarray(py),
        ))
    }

    fn posteriors<'py>(&self, py: Python<'py>) -> PyResult<Numbers<'py>> {
        Ok(run(py, || Ok(self.0.posteriors()))?.into_pyarray(py))
    }
}

/// `objective` returns its value and its gradient.
#[pyfunction]
pub fn minimize<'py>(
    objective: &Bound<'py, PyAny>,
    mut point: Vec<f64>,
    max_iterations: usize,
    tolerance: f64,
) -> PyResult<Numbers<'py>> {
    let (py, mut failure) = (objective.py(), None);
    let call = |point: &[f64], gradient: &mut [f64]| -> PyResult<f64> {
        let (value, slopes): (f64, PyReadonlyArray1<'py, f64>) =
            objective.call1((point.to_pyarray(py),))?.extract()?;
        gradient.iter_mut().zip(slopes.as_array()).for_each(|(slot, slope)| *slot = *slope);
        Ok(value)
    };
    // After an exception every point is bad, which ends the search.
    let mut evaluate = |point: &[f64], gradient: &mut [f64]| match failure {
        Some(_) => f64::NAN,
        None => call(point, gradient).map_err(|error| failure = Some(error)).unwrap_or(f64::NAN),
    };
    let search = Lbfgs::new().max_iterations(max_iterations).relative_tolerance(tolerance);
    let outcome = search.minimize(&mut evaluate, &mut point).map_err(exception);
    failure.map_or(outcome, Err).map(|_| point.into_pyarray(py))
}
