//! Rows of text under a header, whatever file they come from.

mod header;
mod row;

pub(super) use header::has_role;
pub(super) use row::{Row, Rows};

use super::collector::Collector;
use super::kept::{self, KeptColumn};
use super::limits::{SAMPLE_BYTES, SAMPLE_ROWS};
use super::{Reader, names};
use crate::{Error, Result, text};

pub(super) struct InputTable<'a> {
    pub header: Vec<String>,
    /// The row that the header came from, if one did.
    header_row: Option<Row>,
    /// A row that is the same as a stated header of numbers is data.
    may_repeat_header: bool,
    /// Whether the header is only the columns' positions.
    pub is_unnamed: bool,
    /// The first rows below the header.
    pub sample: Vec<Row>,
    /// How many fields a row must have, if not one for each name.
    pub needed_fields: Option<usize>,
    /// The columns that are the items' own data.
    pub kept: Vec<KeptColumn>,
    n_above: usize,
    rest: Box<dyn Rows + 'a>,
}

impl<'a> InputTable<'a> {
    pub fn new(mut rest: Box<dyn Rows + 'a>, reader: &Reader) -> Result<Self> {
        let (mut sample, mut row, mut n_bytes) = (Vec::new(), Row::default(), 0);
        while sample.len() < SAMPLE_ROWS && n_bytes < SAMPLE_BYTES && rest.next(&mut row)? {
            n_bytes += row.text.len() + 8 * row.ends.len();
            sample.extend((row.width() > 0 || !sample.is_empty()).then(|| row.clone()));
        }
        let mut table = Self {
            header: Vec::new(),
            header_row: None,
            may_repeat_header: true,
            is_unnamed: false,
            sample,
            needed_fields: (!rest.is_rectangular()).then_some(0),
            kept: Vec::new(),
            n_above: 0,
            rest,
        };
        if let Some(header) = table.rest.header() {
            table.header = header;
        } else if table.sample.is_empty() {
            return Err(Error::input("the file is empty"));
        } else {
            let first = table.first_row(reader)?;
            table.n_above = table.sample.drain(..first).count();
            table.header_row = Some(table.sample.remove(0));
            table.header =
                table.header_row.iter().flat_map(|row| row.cells().map(str::to_owned)).collect();
            table.may_repeat_header = reader.header_row.is_none()
                || table.header.iter().any(|name| crate::data::spelling::number(name).is_none());
            if reader.header_row.is_none() {
                table.flatten_levels(first);
            }
            if reader.header_row == Some(0)
                || (reader.header_row.is_none() && table.header_is_data())
            {
                table.demote_header();
            }
            table.name_row_names();
        }
        table.kept = kept::columns_in(&table.header, reader);
        Ok(table)
    }

    pub fn is_kept(&self, column: usize) -> bool {
        self.kept.iter().any(|&(kept, _)| kept == column)
    }

    /// Takes the header for a row of data.
    pub fn demote_header(&mut self) {
        if let Some(row) = self.header_row.take() {
            self.sample.insert(0, row);
            self.header = (1..=self.header.len()).map(|position| position.to_string()).collect();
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

    /// Places an error about the columns.
    pub fn blame_header(&self, error: Error) -> Error {
        let first = self.header_row.as_ref().or(self.sample.first());
        error.at(first.map(Row::start).unwrap_or_default())
    }

    /// The cells of one column in the sample, without the empty ones.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample.iter().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    /// Calls `take` with each row of data, and accounts for the others.
    pub fn for_each_row(
        &mut self,
        collector: &mut Collector<'_>,
        take: impl FnMut(&Row, &mut Collector<'_>) -> Result<()>,
    ) -> Result<()> {
        self.for_next_rows(usize::MAX, collector, take).map(drop)
    }

    /// As [`for_each_row`](Self::for_each_row), for the sample and `n` rows more. Returns whether
    /// others may follow.
    #[inline]
    pub fn for_next_rows(
        &mut self,
        n: usize,
        collector: &mut Collector<'_>,
        mut take: impl FnMut(&Row, &mut Collector<'_>) -> Result<()>,
    ) -> Result<bool> {
        if self.n_above > 0 {
            collector.mention(
                format_args!(
                    "skipped {} above the table",
                    text::count(std::mem::take(&mut self.n_above), "row")
                ),
                Some("`header_row` overrides that"),
            );
        }
        self.visit(n, |row, skipped| {
            collector.begin_row();
            match skipped {
                Some(reason) => collector.skip(reason),
                None => take(row, collector)?,
            }
            collector.keeper.end_row(row)
        })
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
