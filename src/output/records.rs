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
        Self { columns, n_rows, fill: Box::new(fill) }
    }

    /// A table of one row, from its columns' names and values.
    #[doc(hidden)]
    pub fn one_row(pairs: Vec<(&str, Cell<'a>)>) -> Self {
        let (columns, cells): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        Self::new(columns, 1, move |_, row| row.extend_from_slice(&cells))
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
            (self.fill)(index, &mut row);
            row.resize(self.columns.len(), Cell::Missing);
            take(&row);
        }
    }

    #[cfg(feature = "writers")]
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
