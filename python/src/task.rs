//! Runs any of the library's tasks, and hands over its outcome.

use std::collections::HashMap;

use crowdlabel::sample::Posterior;
use crowdlabel::tasks::{self, Argument, Fitted, Request, Runner};
use crowdlabel::{Error, ErrorKind, Result, output};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::input::Input;
use crate::labels::Labels;
use crate::table::{Table, table};
use crate::work::{Callback, exception, n_threads, run, texts, watch, written};

#[derive(FromPyObject)]
pub enum Value<'py> {
    Text(String),
    Input(PyRef<'py, Input>),
    Labels(PyRef<'py, Labels>),
    Fit(PyRef<'py, Fit>),
}

/// The arguments of each option that was given.
pub type Given<'py> = HashMap<String, Vec<Value<'py>>>;

pub fn fill(request: &mut (impl Request + ?Sized), given: Given<'_>) -> PyResult<()> {
    let argument = |value| match value {
        Value::Text(text) => Argument::Text(text),
        Value::Input(input) => Argument::Input(input.input.clone()),
        Value::Labels(labels) => Argument::Input(labels.0.clone().into()),
        Value::Fit(fit) => Argument::Input(fit.0.clone().into()),
    };
    for (name, values) in given {
        request.set(&name, &Vec::from_iter(values.into_iter().map(argument))).map_err(exception)?;
    }
    Ok(())
}

/// Whether an option takes a file, and the names that it chooses among.
type Description = (bool, Vec<&'static str>);

/// The options of each task.
#[pyfunction]
pub fn options() -> HashMap<&'static str, HashMap<&'static str, Description>> {
    let described = |it: tasks::TaskOption| (it.name(), (it.is_path(), it.choices().to_vec()));
    let of = |task: &dyn tasks::Task| task.options().into_iter().map(described).collect();
    tasks::all().iter().map(|task| (task.verb(), of(task.as_ref()))).collect()
}

#[pyfunction]
pub fn perform(
    py: Python<'_>,
    verb: &str,
    given: Given<'_>,
    threads: Option<isize>,
    callback: Callback,
) -> PyResult<Outcome> {
    let mut task = tasks::by_verb(verb).map_err(exception)?;
    fill(task.as_mut(), given)?;
    // A pool of its own also serves after a fork, which keeps no threads.
    let threads = threads.map_or_else(n_threads, |n| Ok(n.max(0) as usize))?;
    watch(py, &callback, |listener| {
        task.run_with(Runner::new().listener(listener).threads(threads)).map(Outcome)
    })
}

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Outcome(tasks::Outcome);

#[pymethods]
impl Outcome {
    fn table(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || Ok(table(&self.0.table()?)))
    }

    fn json(&self, py: Python<'_>) -> PyResult<String> {
        run(py, || self.0.to_json())
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }

    fn labels(&self) -> PyResult<Labels> {
        present(self.0.answers()).map(|answers| Labels(answers.clone())).map_err(exception)
    }

    /// Of a posterior, it is the mean over the draws.
    fn fit(&self, py: Python<'_>) -> PyResult<Fit> {
        run(py, || match self.0.posterior() {
            Some(posterior) => Ok(Fit(posterior.to_fit()?.into())),
            None => present(self.0.fit()).map(|fitted| Fit(fitted.clone())),
        })
    }

    fn questions(&self) -> Vec<(&str, Fit)> {
        let fits = self.0.questions().unwrap_or_default().iter();
        fits.map(|(name, fit)| (name.as_str(), Fit(Fitted::from(fit.clone())))).collect()
    }

    fn truth(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || Ok(table(&self.0.truth()?)))
    }

    /// The HTML, and each picture's name, caption and SVG.
    fn page(&self) -> PyResult<(&str, Vec<[&str; 3]>)> {
        let page = present(self.0.page()).map_err(exception)?;
        Ok((
            page.html(),
            page.pictures().iter().map(|it| [it.name(), it.caption(), it.svg()]).collect(),
        ))
    }

    /// The repaired texts, and R-hat before and after.
    fn repairs(&self) -> (Vec<&str>, Option<(f64, f64)>) {
        let repairs = self.0.repairs().unwrap_or_default();
        (repairs.iter().map(|it| it.text()).collect(), crowdlabel::io::StanRepair::r_hat(repairs))
    }

    fn patterns(&self, py: Python<'_>) -> PyResult<Option<Table>> {
        run(py, || Ok(output::patterns(self.posterior()?).as_ref().map(table)))
    }

    fn draws(&self, py: Python<'_>, chain: Option<usize>) -> PyResult<Vec<u8>> {
        written(py, |out| self.posterior()?.write_draws(chain, out))
    }

    fn findings(&self) -> &[String] {
        self.0.posterior().map(Posterior::notes).unwrap_or_default()
    }
}

impl Outcome {
    fn posterior(&self) -> Result<&Posterior> {
        present(self.0.posterior())
    }
}

fn present<T>(part: Option<T>) -> Result<T> {
    part.ok_or_else(|| Error::new(ErrorKind::Unsupported, "this task has no such result"))
}
