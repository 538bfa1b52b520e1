//! Labels as they were read, and what needs no fit.

use crowdlabel::agreement::{self, Level};
use crowdlabel::io::{Format, Reader};
use crowdlabel::output::{self, Presentation};
use crowdlabel::{Annotations, AnnotationsBuilder, Result};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::fit::Fit;
use crate::input::Input;
use crate::settings::{self, Given, With, choice, get};
use crate::table::{Table, table};
use crate::work::{Listener, run, texts, watch};

#[derive(Debug)]
#[pyclass(frozen, module = "crowdlabel._native")]
pub struct Labels(pub Annotations);

#[pymethods]
impl Labels {
    /// With `fit`, they continue its labels, or are a batch for it to predict. It also says whether
    /// each item is a row, named by its number.
    #[staticmethod]
    fn read(
        py: Python<'_>,
        input: &Input,
        given: &Given<'_>,
        fit: Option<(PyRef<'_, Fit>, bool)>,
        listener: Listener,
    ) -> PyResult<(Self, bool)> {
        let reader = settings::reader(input.reader(Reader::new()), given)?;
        let reader = reader.with(fit, |reader, (fit, continues)| match continues {
            true => reader.after(fit.0.data()),
            false => reader.scheme(fit.0.predictor().scheme()),
        });
        watch(py, &listener, |monitor| {
            let (data, account) = reader.read_all(input.sources(), monitor)?;
            let are_rows = data.items_are_rows() && account.formats() != [Format::Patterns];
            Ok((Self(data), are_rows))
        })
    }

    /// Items × workers, as positions among `labels`, or −1. Every row is an item, with or without labels.
    #[staticmethod]
    fn from_matrix(
        py: Python<'_>,
        codes: PyReadonlyArray2<'_, i64>,
        labels: Vec<String>,
        given: &Given<'_>,
    ) -> PyResult<Self> {
        let (codes, scheme) = (codes.as_array(), settings::merging_scheme(given)?);
        run(py, || {
            let mut builder = AnnotationsBuilder::new(scheme);
            let workers = Vec::from_iter((0..codes.ncols()).map(|worker| worker.to_string()));
            workers.iter().try_for_each(|worker| builder.push_worker(worker))?;
            for (item, row) in codes.rows().into_iter().enumerate() {
                let item = item.to_string();
                builder.push_item(&item)?;
                for (worker, &code) in workers.iter().zip(row) {
                    labels
                        .get(code as usize)
                        .map_or(Ok(()), |label| builder.push(&item, worker, label))?;
                }
            }
            builder.build().map(Self)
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
        run(py, || Annotations::from_indices(sizes, items, workers, labels).map(Self))
    }

    fn with_gold(&self, py: Python<'_>, gold: &Input) -> PyResult<Self> {
        run(py, || self.0.with_gold(&gold.truth(&self.0)?).map(Self))
    }

    fn with_checked(&self, py: Python<'_>, checked: &Input) -> PyResult<Self> {
        run(py, || self.0.with_checked(&checked.truth(&self.0)?).map(Self))
    }

    fn with_probabilities(&self, py: Python<'_>, tables: Vec<Py<Input>>) -> PyResult<Self> {
        run(py, || {
            let read =
                |input: &Input| input.beside(&self.0).read_probabilities(input.source()?, &self.0);
            let classifiers = tables.iter().map(Py::get).map(read).collect::<Result<Vec<_>>>()?;
            self.0.with_probabilities(&classifiers).map(Self)
        })
    }

    fn size(&self) -> String {
        output::size(&self.0)
    }

    fn items(&self) -> Vec<&str> {
        self.0.items().iter().collect()
    }

    fn n_workers(&self) -> usize {
        self.0.workers().len()
    }

    fn classes(&self) -> Vec<&str> {
        self.0.classes().iter().collect()
    }

    fn warnings(&self) -> Vec<String> {
        texts(self.0.warnings())
    }

    fn table(&self, py: Python<'_>) -> PyResult<Table> {
        run(py, || table(&output::labels(&self.0)))
    }

    fn pairs(&self, py: Python<'_>, min_items: usize) -> PyResult<Table> {
        run(py, || table(&output::pairs(&self.0, &agreement::pairs(&self.0, min_items)?)))
    }

    /// As JSON.
    fn agreement(&self, py: Python<'_>, min_items: usize, given: &Given<'_>) -> PyResult<String> {
        let levels = [
            ("nominal", Level::Nominal),
            ("ordinal", Level::Ordinal),
            ("interval", Level::Interval),
        ];
        let usual = if self.0.is_ordinal() { Level::Ordinal } else { Level::Nominal };
        let (level, seed) = (choice(given, "level", levels)?.unwrap_or(usual), get(given, "seed")?);
        run(py, || {
            let seed = seed.unwrap_or(0);
            let found =
                agreement::measure(&self.0, level, seed)?.with_cohen(&self.0, min_items, seed);
            Ok(Presentation::agreement(&self.0, &found).to_json())
        })
    }
}
