//! A table whose rows are made on demand, whatever format it ends up in.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::{Error, Result, text};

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
    /// The same value, borrowing nothing.
    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Text(text) => text.into_owned().into(),
            Self::Number(number) => Cell::Number(number),
            Self::Count(count) => Cell::Count(count),
            Self::Flag(flag) => Cell::Flag(flag),
            Self::Missing => Cell::Missing,
        }
    }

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

type FillRow<'a> = dyn Fn(usize, &mut Vec<Cell<'a>>) + Send + Sync + 'a;

/// A table with named columns, whose rows are made on demand. With serde it is a list with a map for each row.
///
/// ```
/// use crowdlabel::{AnnotationModel, Annotations, models::Majority, output};
///
/// let fit = Majority::new().fit(&Annotations::from_triples([("img1", "ann", "cat")])?)?;
/// let table = output::items(&fit).into_owned();
/// drop(fit);
/// assert_eq!(table.texts("label")?, [Some("cat".into())]);
/// assert_eq!(table.numbers("confidence")?, [Some(1.0)]);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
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
        fill: impl Fn(usize, &mut Vec<Cell<'a>>) + Send + Sync + 'a,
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

    /// A column of text. `None` stands for a missing value, here and in the other types of column.
    ///
    /// # Errors
    /// If there is no such column, or it has another type.
    pub fn texts(&self, column: &str) -> Result<Vec<Option<Cow<'a, str>>>> {
        self.values(column, &[ColumnType::Text], |cell| {
            if let Cell::Text(text) = cell { Some(text.clone()) } else { None }
        })
    }

    /// A column of numbers or of counts.
    ///
    /// # Errors
    /// As [`texts`](Self::texts).
    pub fn numbers(&self, column: &str) -> Result<Vec<Option<f64>>> {
        self.values(column, &[ColumnType::Number, ColumnType::Count], |cell| match *cell {
            Cell::Number(number) => Some(number),
            Cell::Count(count) => Some(count as f64),
            _ => None,
        })
    }

    /// A column of counts.
    ///
    /// # Errors
    /// As [`texts`](Self::texts).
    pub fn counts(&self, column: &str) -> Result<Vec<Option<u64>>> {
        self.values(column, &[ColumnType::Count], |cell| {
            if let &Cell::Count(count) = cell { Some(count) } else { None }
        })
    }

    /// A column of yes or no.
    ///
    /// # Errors
    /// As [`texts`](Self::texts).
    pub fn flags(&self, column: &str) -> Result<Vec<Option<bool>>> {
        self.values(column, &[ColumnType::Flag], |cell| {
            if let &Cell::Flag(flag) = cell { Some(flag) } else { None }
        })
    }

    fn values<T>(
        &self,
        column: &str,
        allowed: &[ColumnType],
        value: impl Fn(&Cell<'a>) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        let quoted = text::quote(column);
        let Some(position) = self.columns.iter().position(|own| own == column) else {
            return Err(Error::input(format!(
                "the table has no column {quoted}, only {}",
                text::list(&self.columns)
            )));
        };
        let found = self.types()[position];
        if !allowed.contains(&found) {
            return Err(Error::input(format!(
                "the column {quoted} has the type {found:?}, not {:?}",
                allowed[0]
            )));
        }
        let mut values = Vec::with_capacity(self.n_rows);
        self.for_each_row(0..self.n_rows, |row| values.push(value(&row[position])));
        Ok(values)
    }

    /// A copy that holds all its cells, and so can outlive the result that it came from.
    pub fn into_owned(self) -> Records<'static> {
        let mut cells = Vec::new();
        self.for_each_row(0..self.n_rows, |row| {
            cells.extend(row.iter().cloned().map(Cell::into_owned))
        });
        let width = self.columns.len();
        let fill = move |index: usize, row: &mut Vec<Cell<'static>>| {
            row.extend_from_slice(&cells[index * width..][..width])
        };
        Records::new(&self.columns, self.n_rows, fill).with_types(self.types())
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

#[cfg(feature = "writers")]
pub(super) use serialization::Object;

#[cfg(feature = "serde")]
mod serialization {
    use serde::ser::{Serialize, SerializeSeq, Serializer};

    use super::{Cell, Records};

    /// A row under the names of its columns.
    pub(in crate::output) struct Object<'a> {
        pub keys: &'a [String],
        pub row: &'a [Cell<'a>],
    }

    impl Serialize for Object<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.keys.iter().zip(self.row))
        }
    }

    impl Serialize for Cell<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match self {
                Self::Text(text) => serializer.serialize_str(text),
                Self::Number(number) => serializer.serialize_f64(*number),
                Self::Count(count) => serializer.serialize_u64(*count),
                Self::Flag(flag) => serializer.serialize_bool(*flag),
                Self::Missing => serializer.serialize_none(),
            }
        }
    }

    impl Serialize for Records<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut list = serializer.serialize_seq(Some(self.n_rows))?;
            let mut row = Vec::new();
            for index in 0..self.n_rows {
                row.clear();
                self.fill_row(index, &mut row);
                list.serialize_element(&Object { keys: &self.columns, row: &row })?;
            }
            list.end()
        }
    }
}
