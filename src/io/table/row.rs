//! One row of text, and where rows come from.

use super::block::{Block, Extent};
use super::column::Column;
use crate::error::Place;
use crate::io::terms::cells;
use crate::{Error, Result};

#[derive(Clone, Default)]
pub struct Row {
    pub text: String,
    /// Where each cell ends in `text`. One byte lies between cells.
    pub ends: Vec<usize>,
    pub line: Option<u64>,
    /// Its position in a table in memory, which has no lines.
    pub position: Option<usize>,
    pub json_path: Option<String>,
    /// Whether a file that is no JSON tells a null from empty text.
    pub is_typed: bool,
    /// Whether it comes from the same record as the row before, and so repeats all but the [listed](Rows::is_listed) cells.
    pub is_continued: bool,
}

impl Row {
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
        self.text.push(' ');
    }

    /// A cell as it was written; empty past the row's end.
    #[inline(always)]
    pub fn raw(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(0, |previous| self.ends[previous] + 1)..end]
    }

    #[inline(always)]
    pub fn cell(&self, column: usize) -> &str {
        cells::trim(self.raw(column))
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    #[inline(always)]
    pub fn label(&self, column: usize, keeps_spaces: bool) -> &str {
        if keeps_spaces { self.raw(column) } else { self.cell(column) }
    }

    pub fn is_null(&self, column: usize) -> bool {
        (self.is_typed || self.json_path.is_some()) && self.raw(column).is_empty()
    }

    /// A cell that must not be empty.
    #[inline(always)]
    pub fn name(&self, column: usize, what: &str) -> Result<&str> {
        match self.cell(column) {
            "" => Err(Error::input(format!("the {what} is empty")).at(self.place(column))),
            name => Ok(name),
        }
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    #[cold]
    pub fn place(&self, column: usize) -> Place {
        Place { column: self.json_path.is_none().then_some(column as u64 + 1), ..self.start() }
    }

    pub fn start(&self) -> Place {
        let (line, row) = (self.line, self.position);
        Place { line, row, json_path: self.json_path.clone(), ..Place::default() }
    }
}

pub trait Rows {
    /// Fills `row`, or returns `false` at the end.
    fn next(&mut self, row: &mut Row) -> Result<bool>;

    /// Up to `n` stretches of the rows to come, if the file can be read in such.
    fn peek_blocks(&mut self, _n: usize) -> Result<Vec<Block<'_>>> {
        Ok(Vec::new())
    }

    /// Moves past the first of those.
    fn skip_block(&mut self, _extent: Extent) {}

    /// The names of the columns, if the file keeps them apart from its rows.
    fn header(&self) -> Option<Vec<String>> {
        None
    }

    /// The column that the file calls its index.
    fn index(&self) -> Option<usize> {
        None
    }

    /// The names of the rows of a table in memory, which are no column of it.
    fn row_names(&self) -> Option<Column> {
        None
    }

    /// Whether a column comes from a list in each record, which has a row for each element.
    fn is_listed(&self, _column: usize) -> bool {
        false
    }

    /// Whether every row has to have all its cells.
    fn is_rectangular(&self) -> bool {
        false
    }

    /// Columns that appeared too late to be in the header.
    fn late_column(&self) -> Option<Error> {
        None
    }
}
