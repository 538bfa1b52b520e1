//! Keyword arguments as the library's settings.

use crowdlabel::io::{Reader, WorkerFrom};
use crowdlabel::models::{Init, Optimizer, Options, Penalty, Prior};
use crowdlabel::relabel::Method;
use crowdlabel::{Repeats, Scheme};
use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::work::{exception, refuse};

/// The arguments that were given. Python has already refused unknown names.
pub type Given<'py> = Bound<'py, PyDict>;

const DEFAULT_STRENGTH: f64 = 10.0;
pub const METHODS: [(&str, Method); 2] =
    [("assignment", Method::Assignment), ("algorithm2", Method::Algorithm2)];

pub fn get<'py, T: FromPyObjectOwned<'py>>(given: &Given<'py>, name: &str) -> PyResult<Option<T>> {
    let Some(value) = given.get_item(name)?.filter(|value| !value.is_none()) else {
        return Ok(None);
    };
    value
        .extract()
        .map(Some)
        .map_err(|_| exception(refuse(format!("`{name}` cannot be {value:?}"))))
}

pub fn choice<T>(
    given: &Given<'_>,
    name: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> PyResult<Option<T>> {
    let Some(chosen) = get::<String>(given, name)? else { return Ok(None) };
    let (names, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    match names.iter().position(|&known| known == chosen) {
        Some(at) => Ok(values.into_iter().nth(at)),
        None => Err(exception(refuse(format!(
            "`{name}` is {chosen:?}; choose from {}",
            names.join(", ")
        )))),
    }
}

/// Calls a chained setter only for an argument that was given.
pub trait With: Sized {
    fn with<T>(self, value: Option<T>, setter: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => setter(self, value),
            None => self,
        }
    }
}

impl<T> With for T {}

pub fn scheme(given: &Given<'_>) -> PyResult<Scheme> {
    let repeats = [("all", Repeats::All), ("first", Repeats::First), ("last", Repeats::Last)];
    Ok(Scheme::new()
        .with(get::<Vec<String>>(given, "classes")?, Scheme::classes)
        .with(get::<Vec<String>>(given, "external")?, Scheme::external)
        .with(get(given, "ordinal")?, Scheme::ordinal)
        .with(choice(given, "repeats", repeats)?, Scheme::repeats)
        .with(get(given, "merge_spellings")?, Scheme::merge_spellings))
}

/// For labels that pass no reader. Their spellings are merged by default all the same, as a table's are.
pub fn merging_scheme(given: &Given<'_>) -> PyResult<Scheme> {
    Ok(scheme(given)?.merge_spellings(get(given, "merge_spellings")?.unwrap_or(true)))
}

pub fn reader(reader: Reader, given: &Given<'_>) -> PyResult<Reader> {
    let text = |name| get::<String>(given, name);
    let format = text("format")?.map(|name| name.parse()).transpose().map_err(exception)?;
    let authors =
        [("file", WorkerFrom::File), ("folder", WorkerFrom::Folder), ("sheet", WorkerFrom::Sheet)];
    Ok(reader
        .scheme(scheme(given)?)
        .with(format, Reader::format)
        .with(text("item")?, Reader::item)
        .with(text("worker")?, Reader::worker)
        .with(text("label")?, Reader::label)
        .with(text("left")?, Reader::left)
        .with(text("right")?, Reader::right)
        .with(text("left_wins")?, Reader::left_wins)
        .with(text("left_score")?, Reader::left_score)
        .with(text("right_score")?, Reader::right_score)
        .with(get(given, "lower_wins")?, Reader::lower_wins)
        .with(text("count")?, Reader::count)
        .with(text("cluster")?, Reader::cluster)
        .with(text("control")?, Reader::control)
        .with(choice(given, "worker_from", authors)?, Reader::worker_from)
        .with(get(given, "transpose")?, Reader::transpose)
        .with(get::<Vec<String>>(given, "missing")?, Reader::missing)
        .with(get(given, "separator")?, Reader::separator)
        .with(text("encoding")?, Reader::encoding)
        .with(get(given, "header_row")?, Reader::header_row)
        .with(text("sheet")?, Reader::sheet)
        .with(text("records")?, Reader::records)
        .with(get(given, "skip_several")?, Reader::skip_several)
        .with(get(given, "fold_patterns")?, Reader::fold_patterns)
        .with(get(given, "skip_self")?, Reader::skip_self))
}

pub fn options(given: &Given<'_>) -> PyResult<Options> {
    let optimizers = [("lbfgs", Optimizer::Lbfgs), ("em", Optimizer::Em)];
    let repairs = METHODS.into_iter().map(|(name, it)| (name, Some(it))).chain([("none", None)]);
    let penalty = get(given, "penalty")
        .map(|penalty| penalty.map(Penalty::fixed))
        .or_else(|_| choice(given, "penalty", [("cv", Penalty::cross_validated())]))?;
    Ok(Options::new()
        .with(choice(given, "optimizer", optimizers)?, Options::optimizer)
        .with(init(given)?, Options::init)
        .with(prior(given)?, Options::prior)
        .with(get::<Vec<f64>>(given, "prevalence")?, Options::prevalence)
        .with(choice(given, "relabel", repairs)?, Options::relabel)
        .with(penalty, Options::penalty)
        .with(get(given, "coins")?, Options::coins)
        .with(get(given, "subtypes")?, Options::subtypes)
        .with(get(given, "restarts")?, Options::restarts)
        .with(get(given, "hops")?, Options::hops)
        .with(get(given, "seed")?, Options::seed)
        .with(get(given, "max_iterations")?, Options::max_iterations)
        .with(get(given, "tolerance")?, Options::tolerance))
}

pub fn init(given: &Given<'_>) -> PyResult<Option<Init>> {
    let starts = [
        ("vote", Init::vote()),
        ("random", Init::random()),
        ("identity", Init::identity()),
        ("pooled", Init::pooled()),
    ];
    choice(given, "init", starts)
}

/// A belief is a worker or all, an accuracy, and perhaps a strength.
pub fn prior(given: &Given<'_>) -> PyResult<Option<Prior>> {
    let prior = get(given, "prior")
        .map(|strength| strength.map(|strength| Prior::default().scaled(strength)))
        .or_else(|_| choice(given, "prior", [("flat", Prior::flat())]))?;
    let beliefs = get::<Vec<(Option<String>, f64, Option<f64>)>>(given, "prior_accuracy")?;
    Ok(beliefs.into_iter().flatten().fold(prior, |prior, (worker, accuracy, strength)| {
        let (prior, strength) = (prior.unwrap_or_default(), strength.unwrap_or(DEFAULT_STRENGTH));
        Some(match worker {
            Some(worker) => prior.accuracy_of(&worker, accuracy, strength),
            None => prior.accuracy(accuracy, strength),
        })
    }))
}
