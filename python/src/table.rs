//! A result table as columns, with no Python object for each row.

use crowdlabel::output::{Cell, ColumnType, Records};
use foldhash::{HashMap, HashMapExt};
use numpy::IntoPyArray;
use pyo3::prelude::*;

pub type Table = Vec<(String, Column)>;

pub enum Column {
    Numbers(Vec<f64>),
    Counts(Vec<i64>),
    Flags(Vec<bool>),
    /// The distinct texts, and each row's position among them, or −1.
    Texts(Vec<String>, Vec<i64>),
}

pub fn table(records: &Records<'_>) -> Table {
    let mut cells = vec![Vec::with_capacity(records.n_rows()); records.columns().len()];
    records.for_each_row(0..records.n_rows(), |row| {
        cells.iter_mut().zip(row).for_each(|(column, cell)| column.push(cell.clone()));
    });
    let named = records.columns().iter().zip(records.types()).zip(cells);
    named.map(|((name, own), cells)| (name.clone(), Column::new(own, &cells))).collect()
}

impl Column {
    fn new(own: ColumnType, cells: &[Cell<'_>]) -> Self {
        // Only floats can hold a gap.
        let is_whole = !cells.contains(&Cell::Missing);
        let numbers = cells.iter().map(|cell| match *cell {
            Cell::Number(number) => number,
            Cell::Count(count) => count as f64,
            Cell::Flag(flag) => flag.into(),
            _ => f64::NAN,
        });
        match own {
            ColumnType::Text => Self::texts(cells),
            ColumnType::Flag if is_whole => Self::Flags(numbers.map(|flag| flag > 0.0).collect()),
            ColumnType::Count if is_whole => Self::Counts(numbers.map(|it| it as i64).collect()),
            _ => Self::Numbers(numbers.collect()),
        }
    }

    fn texts(cells: &[Cell<'_>]) -> Self {
        let (mut texts, mut positions) = (Vec::new(), HashMap::new());
        let codes = cells.iter().map(|cell| match cell {
            Cell::Text(text) => *positions.entry(text).or_insert_with(|| {
                texts.push(text.to_string());
                texts.len() as i64 - 1
            }),
            _ => -1,
        });
        let codes = codes.collect();
        Self::Texts(texts, codes)
    }
}

impl<'py> IntoPyObject<'py> for Column {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(match self {
            Self::Numbers(values) => values.into_pyarray(py).into_any(),
            Self::Counts(values) => values.into_pyarray(py).into_any(),
            Self::Flags(values) => values.into_pyarray(py).into_any(),
            Self::Texts(texts, codes) => {
                (texts, codes.into_pyarray(py)).into_pyobject(py)?.into_any()
            }
        })
    }
}
