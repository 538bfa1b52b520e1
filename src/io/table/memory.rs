//! A table of typed columns in memory, and its rows.

use std::sync::Arc;

use super::block::{Block, Extent};
use super::column::Column;
use super::row::{Row, Rows};
use crate::io::terms::cells::trim;
use crate::{Error, Monitor, Result, text};

const BLOCK_ROWS: usize = 1 << 13;
/// A block of a wide table has fewer rows.
const BLOCK_CELLS: usize = 1 << 17;

/// Named columns in memory, in any layout that a file may have. Clones share their cells.
///
/// Only a null, NaN and empty text are missing, unless [`missing`](crate::io::Reader::missing) names more.
/// In a long table of sets, they are an answer with no tick, as an empty cell of CSV is.
/// An error's message counts the rows and columns of a table from 0.
///
/// ```
/// use crowdlabel::io::{Column, Reader, Table};
///
/// let table = Table::new([
///     ("item", Column::integers([7, 7, 8, 8])),
///     ("worker", Column::coded(Column::texts(["ann", "bo"]), [0, 1, 0, 1])?),
///     ("label", Column::booleans([Some(true), Some(true), None, Some(false)])),
/// ])?;
/// let data = Reader::new().read_table(&table)?;
/// assert_eq!((data.n_labels(), data.items().len(), data.classes().len()), (3, 2, 2));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table {
    names: Arc<[String]>,
    columns: Arc<[Column]>,
    row_names: Option<Column>,
}

impl Table {
    /// Makes a table of these names and their columns.
    ///
    /// # Errors
    /// If there is no column, or their lengths differ.
    pub fn new(columns: impl IntoIterator<Item = (impl AsRef<str>, Column)>) -> Result<Self> {
        let (names, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, it)| (trim(name.as_ref()).to_owned(), it)).unzip();
        if columns.is_empty() {
            return Err(Error::input("the table has no columns"));
        }
        let table = Self { names: names.into(), columns: columns.into(), row_names: None };
        for (name, column) in table.names.iter().zip(&*table.columns) {
            table.check_length(&format!("the column {}", text::quote(name)), column)?;
        }
        Ok(table)
    }

    /// Names the rows, as a data frame's index does. Where each row is an item and no column names it, these do.
    ///
    /// An update passes them over unless all are new, since an index that starts afresh does not mean the earlier rows.
    ///
    /// # Errors
    /// If there is not one for each row.
    pub fn with_row_names(self, names: Column) -> Result<Self> {
        self.check_length("the index", &names)?;
        Ok(Self { row_names: Some(names), ..self })
    }

    fn n_rows(&self) -> usize {
        self.columns[0].n_rows()
    }

    fn check_length(&self, what: &str, column: &Column) -> Result<()> {
        if column.n_rows() == self.n_rows() {
            return Ok(());
        }
        let (own, first) = (text::count(column.n_rows(), "row"), text::quote(&self.names[0]));
        Err(Error::input(format!("{what} has {own}, but {first} has {}", self.n_rows())))
    }

    pub(super) fn rows(self, monitor: Monitor<'_>) -> impl Rows {
        Cursor { table: self, next: 0, monitor }
    }
}

struct Cursor<'a> {
    table: Table,
    next: usize,
    monitor: Monitor<'a>,
}

impl Cursor<'_> {
    fn report(&self) -> Result<()> {
        self.monitor.report("reading", self.next as u64, Some(self.table.n_rows() as u64))
    }
}

impl Rows for Cursor<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        if self.next == self.table.n_rows() {
            return Ok(false);
        } else if self.next.is_multiple_of(BLOCK_ROWS) {
            self.report()?;
        }
        for column in &*self.table.columns {
            column.write(self.next, &mut row.text);
            row.push("");
        }
        row.position = Some(self.next);
        self.next += 1;
        Ok(true)
    }

    fn peek_blocks(&mut self, n: usize) -> Result<Vec<Block<'_>>> {
        let (columns, n_rows) = (&*self.table.columns, self.table.n_rows());
        let step = (BLOCK_CELLS / columns.len()).clamp(1, BLOCK_ROWS);
        let block = |start| Block::Typed { columns, start, end: n_rows.min(start + step) };
        self.report()?;
        Ok((self.next..n_rows).step_by(step).take(n).map(block).collect())
    }

    fn skip_block(&mut self, extent: Extent) {
        self.next += extent.n_rows;
    }

    fn header(&self) -> Option<Vec<String>> {
        Some(self.table.names.to_vec())
    }

    fn row_names(&self) -> Option<Column> {
        self.table.row_names.clone()
    }
}
