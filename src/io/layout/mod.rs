//! How a table holds its labels: a plan that is made from its first rows, and then only carried out.

mod bulk;
mod clues;
mod detect;
mod grid;
mod headerless;
mod key;
mod lists;
mod long;
mod numbers;
mod one_hot;
mod questions;
mod voters;

pub(super) use clues::Clues;
pub(super) use key::Key;
pub(super) use voters::choose as voting_columns;

use super::answer::Joiners;
use super::collector::Collector;
use super::platform::TableExport;
use super::table::{InputTable, Row};
use super::{Format, Reader};
use crate::{Error, Result, text};

pub(super) struct Plan {
    layout: Layout,
    /// What is left out, or was chosen among several, each with the setting that overrides it.
    notices: Vec<(String, String)>,
    /// What stands for no label in this table, beside the usual markers.
    marker: Option<&'static str>,
    /// What joins the classes of one answer.
    joiners: Joiners,
}

enum Layout {
    Long(long::Long),
    Grid(grid::Grid),
    Lists(lists::Lists),
    OneHot(one_hot::OneHot),
    Export(&'static TableExport),
    Questions(questions::Questions),
    /// What the table is, if it holds no votes.
    Other(&'static str),
}

/// Who gave a row's label.
#[derive(Clone)]
enum Author {
    Column(usize),
    File(String),
    Unknown,
}

impl Author {
    #[inline]
    fn of<'a>(&'a self, row: &'a Row) -> Result<Option<&'a str>> {
        match self {
            Self::Column(column) => row.name(*column, "worker").map(Some),
            Self::File(worker) => Ok(Some(worker)),
            Self::Unknown => Ok(None),
        }
    }
}

impl From<Layout> for Plan {
    fn from(layout: Layout) -> Self {
        Self { layout, notices: Vec::new(), marker: None, joiners: Joiners::of(&['|']) }
    }
}

impl Plan {
    pub fn has_votes(&self) -> bool {
        !matches!(self.layout, Layout::Other(_))
    }

    /// Whether its column of workers names only one.
    pub fn has_one_worker(&self, table: &InputTable<'_>) -> bool {
        let Layout::Long(long::Long { author: Author::Column(column), .. }) = self.layout else {
            return false;
        };
        table.column(column).min() == table.column(column).max()
    }

    pub fn execute(
        mut self,
        reader: &Reader,
        table: &mut InputTable<'_>,
        collector: &mut Collector<'_>,
    ) -> Result<()> {
        self.notices.iter().for_each(|(problem, remedy)| collector.mention(problem, Some(remedy)));
        self.marker.inspect(|marker| collector.add_missing(marker));
        collector.joiners = self.joiners;
        let keeper = &mut collector.keeper;
        match &mut self.layout {
            Layout::Long(long) => keeper.begin_table(table, Some(&mut long.item)),
            Layout::Grid(grid) if !grid.is_transposed => {
                keeper.begin_table(table, grid.key.as_mut())
            }
            Layout::Lists(lists) => keeper.begin_table(table, lists.item.as_mut()),
            Layout::OneHot(one_hot) => keeper.begin_table(table, Some(&mut one_hot.item)),
            // A row of a survey is a worker's.
            Layout::Export((format, ..)) if *format != Format::Qualtrics => {
                keeper.begin_table(table, None);
                keeper.listen(keeper.is_active());
            }
            _ => {}
        }
        let format = match self.layout {
            Layout::Long(long) => long.read(table, collector)?,
            Layout::Grid(grid) => grid.read(table, collector)?,
            Layout::Lists(lists) => lists.read(table, collector).map(|()| Format::Votes)?,
            Layout::OneHot(one_hot) => one_hot.read(table, collector).map(|()| Format::OneHot)?,
            Layout::Export(&(format, _, read)) => {
                read(reader, table, collector).map(|()| format)?
            }
            Layout::Questions(questions) => return questions.list(table, collector),
            Layout::Other(content) => return collector.leave_out(content),
        };
        collector.end_file(format);
        Ok(())
    }
}

/// The name of a row's item: from its column, or else its number.
fn item_of(
    row: &Row,
    key: Option<&Key>,
    number: usize,
    collector: &mut Collector<'_>,
) -> Result<String> {
    match key {
        Some(key) => key.of(row, "item").map(Into::into),
        None => collector.row_item(number).map_err(|error| error.at(row.start())),
    }
}

/// A whole number of items or labels. Spreadsheets write 3 as `3.0`, and 0 as nothing.
fn count(cell: &str) -> Result<u64> {
    let digits = cell
        .split_once(['.', ','])
        .filter(|(_, zeros)| zeros.len() < 3 && zeros.bytes().all(|byte| byte == b'0'))
        .map_or(cell, |(whole, _)| whole);
    // R and spreadsheets write round numbers as 1e+05.
    let scientific = || {
        let number: f64 = cell.parse().ok().filter(|_| cell.contains(['e', 'E']))?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
    };
    match digits.parse().ok().or_else(scientific) {
        _ if cell.is_empty() => Ok(0),
        Some(count) => Ok(count),
        None => Err(Error::input(format!("{} is not a count", text::quote(cell)))),
    }
}
