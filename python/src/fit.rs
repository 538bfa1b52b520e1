//! A fit, and what is asked of one.

use std::path::PathBuf;

use crowdlabel::audit::{Auditor, Subset};
use crowdlabel::io::Reader;
use crowdlabel::output::{self, Presentation, Report};
use crowdlabel::plan::Forecast;
use crowdlabel::{Matrix, metrics, quality};
use numpy::{PyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::input::Input;
use crate::labels::Labels;
use crate::settings::{self, Given, With, get};
use crate::table::{Table, table};
use crate::work::{Listener, run, texts, watch, written};

type Numbers<'py> = Bound<'py, PyArray1<f64>>;

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Fit(pub crowdlabel::Fit);

#[pyfunction]
pub fn models() -> Vec<&'static str> {
    crowdlabel::models::names().collect()
}

#[pymethods]
impl Fit {
    #[staticmethod]
    fn of(
        py: Python<'_>,
        data: &Labels,
        model: &str,
        given: &Given<'_>,
        listener: Listener,
    ) -> PyResult<Self> {
        let options = settings::options(given)?;
        watch(py, &listener, |monitor| {
            crowdlabel::models::by_name(model, options)?.fit_monitored(&data.0, monitor).map(Self)
        })
    }

    #[staticmethod]
    fn from_result(py: Python<'_>, result: &Input, given: &Given<'_>) -> PyResult<Self> {
        let reader = result.reader(Reader::new()).scheme(settings::scheme(given)?);
        run(py, || reader.read_result(result.source()?).map(Self))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, || crowdlabel::Fit::load(path).map(Self))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || crowdlabel::Fit::read_from(bytes).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.write_to(out))
    }

    fn refit(
        &self,
        py: Python<'_>,
        data: &Labels,
        given: &Given<'_>,
        listener: Listener,
    ) -> PyResult<Self> {
        let options = settings::options(given)?;
        watch(py, &listener, |monitor| {
            crowdlabel::models::refit(&self.0, &data.0, options, monitor).map(Self)
        })
    }

    fn predict(&self, py: Python<'_>, batch: &Labels) -> PyResult<Self> {
        run(py, || self.0.predictor().predict(&batch.0).map(Self))
    }

    fn data(&self) -> Labels {
        Labels(self.0.data().clone())
    }

    fn model(&self) -> &str {
        self.0.model()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }

    fn objective(&self) -> Option<f64> {
        self.0.objective()
    }

    fn probabilities<'py>(&self, py: Python<'py>) -> Numbers<'py> {
        self.0.probabilities().as_slice().to_pyarray(py)
    }

    fn prevalence<'py>(&self, py: Python<'py>) -> Option<Numbers<'py>> {
        self.0.prevalence().map(|shares| shares.to_pyarray(py))
    }

    fn redundancy(&self) -> Option<f64> {
        Some(self.0.dependence()?.redundancy())
    }

    fn copies(&self) -> Option<Vec<Vec<&str>>> {
        let workers = self.0.data().workers();
        let names = |group: &Vec<_>| group.iter().map(|&worker| &workers[worker]).collect();
        Some(self.0.dependence()?.copies().iter().map(names).collect())
    }

    fn confusion<'py>(&self, py: Python<'py>) -> Option<Numbers<'py>> {
        let matrices = self
            .0
            .data()
            .workers()
            .ids()
            .map(|worker| self.0.confusion(worker).map(Matrix::into_vec));
        Some(matrices.collect::<Option<Vec<_>>>()?.concat().to_pyarray(py))
    }

    fn learned<'py>(&self, py: Python<'py>, name: &str) -> Option<Numbers<'py>> {
        self.0.table(name).map(|values| values.as_slice().to_pyarray(py))
    }

    fn items(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::items(&self.0)))
    }

    fn workers(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::workers(self.0.data(), quality::workers(&self.0)?)))
    }

    fn review(&self, py: Python<'_>, confidence: f64) -> PyResult<Table> {
        run(py, || table(&output::review(&self.0, &self.0.items_to_review(confidence))))
    }

    /// And its note, if it has one.
    fn audit(&self, py: Python<'_>, given: &Given<'_>) -> PyResult<(Table, Option<String>)> {
        let (auditor, seed) = (auditor(given)?, get(given, "seed")?.unwrap_or(0));
        let (draw, subset) = (get(given, "draw")?, get(given, "subset")? == Some(true));
        run(py, || match draw {
            Some(n_items) => {
                let draw = auditor.draw(&self.0, n_items, seed)?;
                Ok((table(&output::draw(self.0.data(), &draw))?, None))
            }
            None => {
                let audit = auditor.audit(&self.0)?;
                let subset = subset.then(|| Subset::choose(self.0.data())).transpose()?;
                Ok((
                    table(&output::audit(&audit, subset.as_ref()))?,
                    audit.note().map(String::from),
                ))
            }
        })
    }

    /// And whether the target, if there is one, can be reached.
    fn plan(
        &self,
        py: Python<'_>,
        sizes: Vec<usize>,
        given: &Given<'_>,
    ) -> PyResult<(Table, bool)> {
        let (target, budget) = (get(given, "target")?, get(given, "budget")?);
        let (total_items, seed) = (get(given, "total_items")?, get(given, "seed")?);
        run(py, || {
            let mut forecast = Forecast::new(&self.0, seed.unwrap_or(0))?;
            if let Some(total_items) = total_items {
                forecast = forecast.for_items(total_items)?;
            }
            let found = target.map(|target| forecast.for_target(target)).transpose()?;
            let mut outlooks = match (found, budget) {
                (Some([None, _]), _) => forecast.at(&[Forecast::MOST_SEARCHED])?,
                (Some(found), _) => found.into_iter().flatten().collect(),
                (None, Some(budget)) => vec![forecast.for_budget(budget)?],
                (None, None) => forecast.at(&sizes)?,
            };
            outlooks.dedup();
            Ok((table(&output::outlooks(&outlooks))?, !matches!(found, Some([None, _]))))
        })
    }

    /// As JSON, with the warnings.
    fn evaluate(
        &self,
        py: Python<'_>,
        truth: &Input,
        is_result: bool,
    ) -> PyResult<(String, Vec<String>)> {
        run(py, || {
            let truth = truth.truth(self.0.data())?;
            let scores = metrics::evaluate(&self.0, &truth)?;
            let is_sample = scores.n_items() < self.0.items().len();
            let audit =
                is_sample.then(|| Auditor::new().audit_against(&self.0, &truth).ok()).flatten();
            // A result that was read has a note only if it lacks probabilities.
            let has_probabilities = !is_result || self.0.notes().is_empty();
            let json = Presentation::scores(&scores, has_probabilities, audit.as_ref()).to_json();
            Ok((json, texts(scores.warnings())))
        })
    }

    fn report(&self, py: Python<'_>, given: &Given<'_>) -> PyResult<String> {
        let report = Report::new()
            .auditor(auditor(given)?)
            .with(get::<String>(given, "title")?, Report::title)
            .with(get(given, "confidence")?, Report::confidence)
            .with(get(given, "seed")?, Report::seed)
            .with(get(given, "pseudonyms")?, Report::pseudonyms);
        run(py, || report.to_html(&self.0))
    }
}

fn auditor(given: &Given<'_>) -> PyResult<Auditor> {
    Ok(Auditor::new()
        .with(get(given, "level")?, Auditor::level)
        .with(get(given, "max_error")?, Auditor::max_error))
}
