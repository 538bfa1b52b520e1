//! Sampling, and the repair of Stan's fits.

use crowdlabel::io::{Stan, StanRepair};
use crowdlabel::sample::{self, Sampler};
use crowdlabel::{Result, output};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::labels::Labels;
use crate::settings::{self, Given, METHODS, With, choice, get};
use crate::table::{Table, table};
use crate::work::{Listener, run, texts, watch, written};

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Posterior(sample::Posterior);

#[pymethods]
impl Posterior {
    #[staticmethod]
    fn sample(
        py: Python<'_>,
        data: &Labels,
        given: &Given<'_>,
        listener: Listener,
    ) -> PyResult<Self> {
        let sampler = Sampler::new()
            .with(get::<String>(given, "model")?, Sampler::model)
            .with(get::<String>(given, "positive")?, Sampler::positive)
            .with(settings::prior(given)?, Sampler::prior)
            .with(get::<Vec<f64>>(given, "prevalence")?, Sampler::prevalence)
            .with(settings::init(given)?, Sampler::init)
            .with(get(given, "chains")?, Sampler::chains)
            .with(get(given, "warmup")?, Sampler::warmup)
            .with(get(given, "draws")?, Sampler::draws)
            .with(get(given, "level")?, Sampler::level)
            .with(get(given, "seed")?, Sampler::seed)
            .with(get(given, "align")?, Sampler::align)
            .with(get(given, "check")?, Sampler::check);
        watch(py, &listener, |monitor| sampler.sample_monitored(&data.0, monitor).map(Self))
    }

    fn estimates(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::posterior(&self.0)))
    }

    fn patterns(&self, py: Python<'_>) -> PyResult<Option<Table>> {
        run(py, || output::patterns(&self.0).as_ref().map(table).transpose())
    }

    fn fit(&self, py: Python<'_>) -> PyResult<Fit> {
        run(py, || self.0.to_fit().map(Fit))
    }

    fn draws(&self, py: Python<'_>, chain: Option<usize>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.write_draws(chain, out))
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }
}

/// The repaired texts, R-hat before and after, and the warnings.
type Repairs = (Vec<String>, Option<(f64, f64)>, Vec<String>);

#[pyfunction]
pub fn relabel(py: Python<'_>, chains: Vec<String>, given: &Given<'_>) -> PyResult<Repairs> {
    let (name, names) = (|key| get::<String>(given, key), |key| get::<Vec<String>>(given, key));
    let stan = Stan::new()
        .with(name("tau")?, Stan::tau)
        .with(name("pi")?, Stan::pi)
        .with(name("se")?, Stan::se)
        .with(name("sp")?, Stan::sp)
        .with(names("recode")?, Stan::recode)
        .with(names("also")?, Stan::also)
        .with(choice(given, "method", METHODS)?, Stan::method)
        .with(get::<Vec<f64>>(given, "workloads")?, Stan::workloads);
    run(py, || {
        let repairs = chains.iter().map(|text| stan.repair(text)).collect::<Result<Vec<_>>>()?;
        Ok((
            repairs.iter().map(|repair| repair.text().to_owned()).collect(),
            StanRepair::r_hat(&repairs),
            repairs.iter().flat_map(|repair| texts(repair.warnings())).collect(),
        ))
    })
}
