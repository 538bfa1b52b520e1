//! A live project. Python holds a lock around each call.

use std::path::PathBuf;

use crowdlabel::{live, output};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::labels::scheme;
use crate::table::{Table, table};
use crate::task::Given;
use crate::work::{Callback, exception, run, watch_in_pool, written};

#[derive(Debug)]
#[pyclass(module = "crowdlabel._native")]
pub struct Live(live::Live);

/// The class, the confidence, whether it is settled, the number of labels and the probabilities.
type Item = (Option<String>, f64, bool, usize, Vec<f64>);

#[pymethods]
impl Live {
    #[staticmethod]
    fn begin(confidence: f64, given: Given<'_>) -> PyResult<Self> {
        live::Live::new(scheme(given)?, confidence).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, || live::Live::load(path).map(Self))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || live::Live::read_from(bytes).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.write_to(out))
    }

    fn push(&mut self, item: &str, worker: &str, label: &str) -> PyResult<()> {
        self.0.push(item, worker, label).map_err(exception)
    }

    fn push_with_confidence(
        &mut self,
        item: &str,
        worker: &str,
        label: &str,
        confidence: f64,
    ) -> PyResult<()> {
        self.0.push_with_confidence(item, worker, label, confidence).map_err(exception)
    }

    fn push_with_distribution(
        &mut self,
        item: &str,
        worker: &str,
        label: &str,
        probabilities: Vec<(String, f64)>,
    ) -> PyResult<()> {
        let probabilities =
            Vec::from_iter(probabilities.iter().map(|(class, share)| (class.as_str(), *share)));
        self.0.push_with_distribution(item, worker, label, &probabilities).map_err(exception)
    }

    fn withdraw(&mut self, item: &str, worker: &str) -> bool {
        self.0.withdraw(item, worker)
    }

    fn set_class(&mut self, item: &str, label: Option<&str>) -> PyResult<()> {
        self.0.set_class(item, label).map_err(exception)
    }

    fn add_item(&mut self, item: &str) -> PyResult<()> {
        self.0.add_item(item).map_err(exception)
    }

    fn add_worker(&mut self, worker: &str) -> PyResult<()> {
        self.0.add_worker(worker).map_err(exception)
    }

    fn dismiss(&mut self, worker: &str) -> bool {
        self.0.dismiss(worker)
    }

    fn ask(&mut self, py: Python<'_>, worker: Option<&str>) -> PyResult<Option<(String, String)>> {
        run(py, || match worker {
            Some(worker) => Ok(self.0.ask_for(worker)?.map(|item| (item, worker.to_owned()))),
            None => Ok(self.0.ask().map(|it| (it.item().to_owned(), it.worker().to_owned()))),
        })
    }

    fn refit(&mut self, py: Python<'_>, callback: Callback) -> PyResult<Fit> {
        watch_in_pool(py, &callback, |monitor| Ok(Fit(self.0.refit_monitored(monitor)?.into())))
    }

    fn classes(&self) -> Vec<String> {
        self.0.classes().to_vec()
    }

    fn item(&self, py: Python<'_>, name: &str) -> PyResult<Option<Item>> {
        run(py, || {
            Ok(self.0.item(name).map(|item| {
                let class = item.class().map(String::from);
                (
                    class,
                    item.confidence(),
                    item.is_settled(),
                    item.n_labels(),
                    item.probabilities().to_vec(),
                )
            }))
        })
    }

    fn workers(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || Ok(table(&output::live_workers(&self.0))))
    }
}
