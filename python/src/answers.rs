//! Rankings, and answers with several labels.

use std::path::PathBuf;

use crowdlabel::io::Reader;
use crowdlabel::multilabel::{self, SetScores};
use crowdlabel::output::{self, Presentation};
use crowdlabel::ranking::{self, Ranker, Scale};
use crowdlabel::{Scheme, Truth};
use pyo3::prelude::*;

use crate::input::Input;
use crate::settings::{self, Given, With, choice};
use crate::table::{Table, table};
use crate::work::{Listener, run, texts, watch, written};

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Ranking(ranking::Ranking);

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct SetFit(multilabel::SetFit);

#[pymethods]
impl Ranking {
    #[staticmethod]
    fn rank(
        py: Python<'_>,
        input: &Input,
        gold: Option<&Input>,
        given: &Given<'_>,
        listener: Listener,
    ) -> PyResult<Self> {
        let reader = settings::reader(input.reader(Reader::new()), given)?;
        let ranker = Ranker::new()
            .with(
                choice(given, "model", [("auto", true), ("bradley-terry", false)])?,
                Ranker::workers,
            )
            .with(choice(given, "prior", [("default", true), ("flat", false)])?, Ranker::prior)
            .with(
                choice(given, "scale", [("log-odds", Scale::LogOdds), ("elo", Scale::Elo)])?,
                Ranker::scale,
            );
        watch(py, &listener, |monitor| {
            let (mut data, _) = reader.read_comparisons(input.sources(), None, monitor)?;
            if let Some(gold) = gold {
                gold.reader(Reader::new()).read_gold_order(gold.source()?, &mut data)?;
            }
            ranker.rank_monitored(&data, monitor).map(Self)
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, || ranking::Ranking::load(path).map(Self))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || ranking::Ranking::read_from(bytes).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.write_to(out))
    }

    fn items(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::ranking(&self.0)))
    }

    fn workers(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::judges(&self.0)))
    }

    fn control_effect(&self) -> Option<f64> {
        self.0.control_effect()
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }

    /// Kendall's τ, and the number of things.
    fn evaluate(&self, py: Python<'_>, truth: &Input) -> PyResult<(f64, usize)> {
        run(py, || {
            let scores =
                self.0.places().iter().map(|place| (place.name(), place.score().to_string()));
            let truth = truth.reader(Reader::new()).read_scores(truth.source()?)?;
            ranking::kendall_tau(&Truth::from_pairs(scores), &truth)
        })
    }
}

#[pymethods]
impl SetFit {
    #[staticmethod]
    fn of(
        py: Python<'_>,
        input: &Input,
        gold: Option<&Input>,
        given: &Given<'_>,
        listener: Listener,
    ) -> PyResult<Self> {
        let reader = settings::reader(input.reader(Reader::new()), given)?;
        watch(py, &listener, |monitor| {
            let (mut data, _) = reader.read_ticks(input.sources(), None, monitor)?;
            if let Some(gold) = gold {
                let beside = Reader::new().scheme(Scheme::new().classes(data.classes().iter()));
                data = data.with_gold(&gold.reader(beside).read_sets(gold.source()?)?)?;
            }
            multilabel::SetFit::monitored(&data, monitor).map(Self)
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, || multilabel::SetFit::load(path).map(Self))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || multilabel::SetFit::read_from(bytes).map(Self))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        run(py, || self.0.save(path))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        written(py, |out| self.0.write_to(out))
    }

    fn items(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::sets(&self.0)))
    }

    fn workers(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::taggers(&self.0)))
    }

    fn alpha(&self, py: Python<'_>) -> PyResult<(Option<f64>, usize)> {
        run(py, || Ok(multilabel::alpha(self.0.data())))
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }

    /// As JSON.
    fn evaluate(&self, py: Python<'_>, truth: &Input) -> PyResult<String> {
        run(py, || {
            let scores =
                SetScores::of(&self.0, &truth.reader(Reader::new()).read_sets(truth.source()?)?)?;
            Ok(Presentation::measures(output::set_scores(&scores)).to_json())
        })
    }
}
