//! Rows of text under a header, whatever file they come from.

use super::header::Header;
use super::kept::{self, KeptColumn};
use super::row::{Row, Rows};
use crate::io::settings::Reader;
use crate::io::settings::limits::{SAMPLE_BYTES, SAMPLE_ROWS};
use crate::io::terms::names;
use crate::{Error, Result, text};

/// Whether a sheet holds what is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Suitability {
    None,
    /// It is a table, but takes a setting to read.
    Doubtful,
    Whole,
    OneWorker,
}

pub struct InputTable<'a> {
    pub header: Vec<String>,
    /// The row that the header came from, if one did.
    header_row: Option<Row>,
    /// A row that is the same as a stated header of numbers is data.
    may_repeat_header: bool,
    /// Whether the header is only the columns' positions.
    pub is_unnamed: bool,
    /// The first rows below the header.
    pub sample: Vec<Row>,
    /// Whether there are no other rows.
    pub is_sample_whole: bool,
    /// How many fields a row must have, if not one for each name.
    pub needed_fields: Option<usize>,
    /// The columns that are the items' own data.
    pub kept: Vec<KeptColumn>,
    /// How many rows, such as a title, were above the header.
    pub n_above: usize,
    rest: Box<dyn Rows + 'a>,
}

impl<'a> InputTable<'a> {
    pub fn new(mut rest: Box<dyn Rows + 'a>, reader: &Reader) -> Result<Self> {
        let (mut sample, mut row, mut n_bytes) = (Vec::new(), Row::default(), 0);
        while sample.len() < SAMPLE_ROWS && n_bytes < SAMPLE_BYTES && rest.next(&mut row)? {
            n_bytes += row.text.len() + 8 * row.ends.len();
            sample.extend((row.width() > 0 || !sample.is_empty()).then(|| row.clone()));
        }
        let is_sample_whole = sample.len() < SAMPLE_ROWS && n_bytes < SAMPLE_BYTES;
        let found = match rest.header() {
            Some(names) => Header { names, ..Header::default() },
            None => Header::take_from(&mut sample, reader)?,
        };
        Ok(Self {
            kept: kept::columns_in(&found.names, reader),
            may_repeat_header: reader.header_row.is_none()
                || found.names.iter().any(|name| crate::data::spelling::number(name).is_none()),
            header: found.names,
            header_row: found.row,
            is_unnamed: found.is_unnamed,
            n_above: found.n_above,
            sample,
            is_sample_whole,
            needed_fields: (!rest.is_rectangular()).then_some(0),
            rest,
        })
    }

    pub fn is_kept(&self, column: usize) -> bool {
        self.kept.iter().any(|&(kept, _)| kept == column)
    }

    /// Takes the header for a row of data.
    pub fn demote_header(&mut self) {
        if let Some(row) = self.header_row.take() {
            self.sample.insert(0, row);
            self.header = super::header::positions(self.header.len());
            self.is_unnamed = true;
        }
    }

    /// The column that names the rows, as data frames write it.
    pub fn index(&self) -> Option<usize> {
        let is_index = |(column, name): &(usize, &String)| {
            names::is_index(name) && (*column == 0 || name.starts_with("__"))
        };
        self.rest
            .index()
            .or_else(|| self.header.iter().enumerate().find(is_index).map(|(column, _)| column))
    }

    pub fn is_in_memory(&self) -> bool {
        self.sample.first().is_some_and(|row| row.position.is_some())
    }

    /// Places an error about the columns.
    pub fn blame_header(&self, error: Error) -> Error {
        let first = self.header_row.as_ref().or(self.sample.first());
        error.at(first.filter(|_| !self.is_in_memory()).map(Row::start).unwrap_or_default())
    }

    /// The sampled rows that hold data.
    pub fn data_rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.sample.iter().filter(|row| matches!(self.reason_to_skip(row), Ok(None)))
    }

    /// A blank line is a row in a sheet, and in text that has one column.
    pub fn blank_lines(&self) -> BlankLines {
        let is_text = self.rest.is_rectangular();
        let header = self.header_row.as_ref().filter(|_| self.header.len() == 1 || !is_text);
        BlankLines { next_line: header.and_then(|row| Some(row.line? + 1)), is_text, n_seen: 0 }
    }

    pub fn is_listed(&self, column: usize) -> bool {
        self.rest.is_listed(column)
    }

    /// The key of the object that a column of JSON comes from, and its own key in that.
    pub fn nested(&self, column: usize) -> Option<(&str, &str)> {
        self.sample.first()?.json_path.as_ref()?;
        self.header[column].rsplit_once('.')
    }

    /// The cells of one column in the sample, without the empty ones.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Calls `take` with the sample and `n` rows more, each with any reason to skip it. Returns
    /// whether others may follow.
    #[inline]
    pub fn visit(
        &mut self,
        n: usize,
        mut take: impl FnMut(&Row, Option<&'static str>) -> Result<()>,
    ) -> Result<bool> {
        let mut sample = std::mem::take(&mut self.sample).into_iter();
        let mut row = Row::default();
        let first_name = self.header_row.as_ref().map(|header| header.cell(0).to_owned());
        for _ in 0..n.saturating_add(sample.len()) {
            match sample.next() {
                Some(sampled) => row = sampled,
                None if self.rest.next(&mut row)? => {}
                None => return Ok(false),
            }
            let first = row.cell(0);
            let is_plain = row.ends.len() == self.header.len()
                && !first.is_empty()
                && first_name.as_deref() != Some(first);
            take(&row, if is_plain { None } else { self.reason_to_skip(&row)? })?;
        }
        Ok(true)
    }

    /// The rows after those visited.
    pub fn rest(&mut self) -> &mut (dyn Rows + 'a) {
        &mut *self.rest
    }

    pub fn late_column(&self) -> Option<Error> {
        self.rest.late_column()
    }

    #[cold]
    fn reason_to_skip(&self, row: &Row) -> Result<Option<&'static str>> {
        let n_named =
            self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if row.width() == 0 {
            return Ok(Some("empty"));
        } else if self
            .header_row
            .as_ref()
            .filter(|_| self.may_repeat_header)
            .is_some_and(|header| header.cells().take(n_named).eq(row.cells().take(n_named)))
        {
            return Ok(Some("repeating the header"));
        }
        let (n_fields, doubt, column) = match row.ends.len() {
            _ if row.width() > self.header.len() => {
                (row.width(), "does a field hold the separator, without quotes?", self.header.len())
            }
            n if n < self.needed_fields.unwrap_or(n_named) => {
                (n, "is it cut off, or not part of the table?", n)
            }
            _ => return Ok(None),
        };
        let others = if self.is_unnamed { "the first row" } else { "the header" };
        let message = format!(
            "the row has {}, but {others} has {}",
            text::count(n_fields, "field"),
            self.header.len()
        );
        Err(Error::input(message).with_remedy(doubt).at(row.place(column)))
    }
}

/// Counts the blank lines that stand for rows.
pub struct BlankLines {
    next_line: Option<u64>,
    is_text: bool,
    n_seen: usize,
}

impl BlankLines {
    /// How many there were before this row, which is the next with data; `None` if they do not count.
    #[inline]
    pub fn before(&mut self, row: &Row) -> Option<usize> {
        let (expected, line) = self.next_line.zip(row.line)?;
        self.n_seen += line.saturating_sub(expected) as usize;
        let n_inner = if self.is_text { row.text.matches('\n').count() } else { 0 };
        self.next_line = Some(line + 1 + n_inner as u64);
        Some(self.n_seen)
    }
}
