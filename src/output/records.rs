//! A table whose rows are made on demand, whatever format it ends up in.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

/// One value of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// A name, or a phrase.
    Text(Cow<'a, str>),
    /// A finite number.
    Number(f64),
    /// A whole number.
    Count(u64),
    /// Yes or no.
    Flag(bool),
    /// No value.
    Missing,
}

/// What the cells of a column hold, where they are not missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// As [`Cell::Text`].
    Text,
    /// As [`Cell::Number`].
    Number,
    /// As [`Cell::Count`].
    Count,
    /// As [`Cell::Flag`].
    Flag,
}

impl Cell<'_> {
    fn column_type(&self) -> Option<ColumnType> {
        match self {
            Self::Text(_) => Some(ColumnType::Text),
            Self::Number(_) => Some(ColumnType::Number),
            Self::Count(_) => Some(ColumnType::Count),
            Self::Flag(_) => Some(ColumnType::Flag),
            Self::Missing => None,
        }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Missing }
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

type FillRow<'a> = dyn Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a;

/// A table with named columns, whose rows are made on demand.
pub struct Records<'a> {
    columns: Vec<String>,
    /// Empty if they are not declared.
    types: Vec<ColumnType>,
    n_rows: usize,
    fill: Box<FillRow<'a>>,
}

impl<'a> Records<'a> {
    /// `fill(index, row)` appends the cells of one row, one for each column.
    pub fn new(
        columns: impl IntoIterator<Item = impl Into<String>>,
        n_rows: usize,
        fill: impl Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a,
    ) -> Self {
        let columns = columns.into_iter().map(Into::into).collect();
        Self { columns, types: Vec::new(), n_rows, fill: Box::new(fill) }
    }

    /// Declares the type of each column, which an empty one could not show. The last type serves any further
    /// columns.
    #[must_use]
    pub fn with_types(mut self, types: impl IntoIterator<Item = ColumnType>) -> Self {
        self.types = types.into_iter().collect();
        if let Some(&last) = self.types.last() {
            self.types.resize(self.columns.len(), last);
        }
        self
    }

    /// The type of each column: as [declared](Self::with_types), or else that of its first value, or else text.
    pub fn types(&self) -> Vec<ColumnType> {
        if !self.types.is_empty() {
            return self.types.clone();
        }
        let mut found = vec![None; self.columns.len()];
        for index in 0..self.n_rows {
            self.for_each_row(index..index + 1, |row| {
                found.iter_mut().zip(row).for_each(|(own, cell)| *own = own.or(cell.column_type()));
            });
            if found.iter().all(Option::is_some) {
                break;
            }
        }
        found.into_iter().map(|own| own.unwrap_or(ColumnType::Text)).collect()
    }

    /// A table of one row, from its columns' names and values. One that is missing is a number.
    pub(crate) fn one_row(pairs: Vec<(&str, Cell<'a>)>) -> Self {
        let (columns, cells): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let types =
            Vec::from_iter(cells.iter().map(|it| it.column_type().unwrap_or(ColumnType::Number)));
        Self::new(columns, 1, move |_, row| row.extend_from_slice(&cells)).with_types(types)
    }

    /// The names of the columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// Hands each of these rows to `take`, as far as the table goes.
    pub fn for_each_row(&self, rows: Range<usize>, mut take: impl FnMut(&[Cell<'a>])) {
        let mut row = Vec::with_capacity(self.columns.len());
        for index in rows.start..rows.end.min(self.n_rows) {
            row.clear();
            self.fill_row(index, &mut row);
            take(&row);
        }
    }

    /// `row` must be empty.
    pub(super) fn fill_row(&self, index: usize, row: &mut Vec<Cell<'a>>) {
        (self.fill)(index, row);
        row.resize(self.columns.len(), Cell::Missing);
    }

    #[cfg(feature = "tasks")]
    pub(super) fn first_row(&self) -> Vec<(&str, Cell<'a>)> {
        let mut pairs = Vec::new();
        let names = || self.columns.iter().map(String::as_str);
        self.for_each_row(0..1, |row| pairs.extend(names().zip(row.iter().cloned())));
        pairs
    }
}

impl fmt::Debug for Records<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records")
            .field("columns", &self.columns)
            .field("n_rows", &self.n_rows)
            .finish_non_exhaustive()
    }
}
