//! Rows of text under a header, whatever file they come from.

use super::Reader;
use super::collector::Collector;
use super::columns::{self, COUNT, ITEM, LABEL, TRUTH, WORKER};
use super::container::block::{Block, Extent};
use super::limits::{SAMPLE_BYTES, SAMPLE_ROWS};
use crate::error::Place;
use crate::{Error, Result, text};

/// A title and notes above the header may take this many rows.
const MAX_PREAMBLE: usize = 30;

#[derive(Clone, Default)]
pub(super) struct Row {
    pub text: String,
    /// Where each cell ends in `text`. One byte lies between cells.
    pub ends: Vec<usize>,
    pub line: Option<u64>,
    pub json_path: Option<String>,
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
        columns::trim(self.raw(column))
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    #[inline(always)]
    pub fn label(&self, column: usize, keeps_spaces: bool) -> &str {
        if keeps_spaces { self.raw(column) } else { self.cell(column) }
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
    fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    #[cold]
    pub fn place(&self, column: usize) -> Place {
        Place { column: self.json_path.is_none().then_some(column as u64 + 1), ..self.start() }
    }

    pub fn start(&self) -> Place {
        Place { line: self.line, json_path: self.json_path.clone(), ..Place::default() }
    }
}

pub(super) trait Rows {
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

    /// Whether every row has to have all its cells.
    fn is_rectangular(&self) -> bool {
        false
    }

    /// Columns that appeared too late to be in the header.
    fn late_column(&self) -> Option<Error> {
        None
    }
}

pub(super) struct Table<'a> {
    pub header: Vec<String>,
    /// The row that the header came from, if one did.
    header_row: Option<Row>,
    /// Whether the header is only the columns' positions.
    pub is_unnamed: bool,
    /// The first rows below the header.
    pub sample: Vec<Row>,
    /// How many fields a row must have, if not one for each name.
    pub needed_fields: Option<usize>,
    n_above: usize,
    rest: Box<dyn Rows + 'a>,
}

impl<'a> Table<'a> {
    pub fn new(mut rest: Box<dyn Rows + 'a>, reader: &Reader) -> Result<Self> {
        let (mut sample, mut row, mut n_bytes) = (Vec::new(), Row::default(), 0);
        while sample.len() < SAMPLE_ROWS && n_bytes < SAMPLE_BYTES && rest.next(&mut row)? {
            n_bytes += row.text.len() + 8 * row.ends.len();
            sample.extend((row.width() > 0 || !sample.is_empty()).then(|| row.clone()));
        }
        let mut table = Self {
            header: Vec::new(),
            header_row: None,
            is_unnamed: false,
            sample,
            needed_fields: (!rest.is_rectangular()).then_some(0),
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
            if reader.header_row == Some(0)
                || (reader.header_row.is_none() && table.header_is_data())
            {
                table.demote_header();
            }
        }
        Ok(table)
    }

    /// Where the table starts: at a row of known names, or else at the first that is no title.
    fn first_row(&self, reader: &Reader) -> Result<usize> {
        match reader.header_row {
            Some(0) => return Ok(0),
            Some(line) => {
                let found =
                    self.sample.iter().position(|row| row.line == Some(line) && row.width() > 0);
                return found.ok_or_else(|| {
                    Error::input(format!(
                        "`header_row` is {line}, but no header starts on that line"
                    ))
                });
            }
            None => {}
        }
        let given = [&reader.item, &reader.worker, &reader.label];
        let is_known = |cell: &str| {
            has_role(cell)
                || given
                    .iter()
                    .flat_map(|name| name.as_deref())
                    .any(|name| name == cell && name.parse::<usize>().is_err())
        };
        let n_filled = |row: &Row| row.cells().filter(|cell| !cell.is_empty()).count();
        let widest = self.sample.iter().map(n_filled).max().unwrap_or(0);
        let top = || {
            self.sample
                .iter()
                .take(MAX_PREAMBLE)
                .enumerate()
                .filter(|(_, row)| !row.cell(0).starts_with("# "))
        };
        let is_full =
            |row: &Row| n_filled(row) >= widest.min(2) && 2 * n_filled(row) > widest.min(6);
        let named = top().find(|(_, row)| row.cells().filter(|cell| is_known(cell)).count() >= 2);
        let first_full = top().find(|(_, row)| is_full(row));
        // Further down, known names may be data: a worker called "model" who answered "yes".
        let named =
            named.filter(|(index, _)| first_full.is_none_or(|(full, _)| *index <= full + 3));
        Ok(named.or(first_full).map_or(0, |(index, _)| index))
    }

    /// Whether the first row names nothing known, and most of its cells recur in their columns.
    fn header_is_data(&self) -> bool {
        let recurs = |(column, name): &(usize, &String)| {
            self.sample.iter().any(|row| row.cell(*column) == *name)
        };
        let named = self.header.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let is_numbering = self.header.iter().zip(0..).all(|(name, index): (_, usize)| {
            *name == index.to_string() || *name == (index + 1).to_string()
        });
        !self.header.iter().any(|name| has_role(name))
            && !is_numbering
            && 2 * named.clone().filter(recurs).count() >= named.count()
    }

    /// Takes the header for a row of data.
    pub fn demote_header(&mut self) {
        if let Some(row) = self.header_row.take() {
            self.sample.insert(0, row);
            self.header = (1..=self.header.len()).map(|position| position.to_string()).collect();
            self.is_unnamed = true;
        }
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
            collector.mention(format_args!(
                "skipped {} above the table; `header_row` overrides that",
                text::count(std::mem::take(&mut self.n_above), "row")
            ));
        }
        self.visit(n, |row, skipped| {
            collector.begin_row();
            let Some(reason) = skipped else { return take(row, collector) };
            collector.skip(reason);
            Ok(())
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
            "the row has {}, but {others} has {}; {doubt}",
            text::count(n_fields, "field"),
            self.header.len()
        );
        Err(Error::input(message).at(row.place(column)))
    }
}

pub(super) fn has_role(name: &str) -> bool {
    name.len() > 1
        && [ITEM, WORKER, LABEL, TRUTH, COUNT].iter().any(|role| role.tier(name).is_some())
}
