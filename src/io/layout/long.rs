//! Tables with a row for each label.

use super::bulk::Bulk;
use super::{Author, Key};
use crate::Result;
use crate::io::Format;
use crate::io::collector::Collector;
use crate::io::table::{InputTable, Row};

/// How many rows are read singly before blocks are tried again. Each try in vain doubles it.
const FIRST_PAUSE: usize = 256;
const LONGEST_PAUSE: usize = 1 << 17;

pub(super) struct Long {
    pub item: Key,
    pub author: Author,
    pub label: usize,
    /// The column that says how many unknown workers gave the label.
    pub count: Option<usize>,
    /// A column, and what it says in the rows to read.
    pub only: Option<(usize, String)>,
    /// Whether an empty cell is an answer with no tick.
    pub is_blank_a_set: bool,
}

impl Long {
    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        let (mut bulk, mut pause) = (Bulk::default(), FIRST_PAUSE);
        while table.for_next_rows(pause, collector, |row, collector| self.take(row, collector))? {
            let has_read = self.only.is_none()
                && !collector.reads_sets()
                && !collector.keeper.is_active()
                && bulk.read(&self, table, collector)?;
            pause = if has_read { FIRST_PAUSE } else { LONGEST_PAUSE.min(2 * pause) };
        }
        Ok(match self.author {
            Author::Unknown => Format::Counts,
            _ => Format::Long,
        })
    }

    #[inline]
    fn take(&self, row: &Row, collector: &mut Collector<'_>) -> Result<()> {
        let label = row.label(self.label, collector.keeps_spaces());
        if self.only.as_ref().is_some_and(|(column, question)| row.cell(*column) != question) {
            collector.skip("for other questions");
            return Ok(());
        }
        collector.keeper.keep_by(&self.item, row)?;
        if self.is_blank_a_set && row.cell(self.label).is_empty() && !row.is_null(self.label) {
            return collector
                .blank(&self.item.of(row, "item")?, self.author.of(row)?.unwrap_or_default());
        } else if !collector.has_label(label) {
            return Ok(());
        }
        let item = &self.item.of(row, "item")?;
        match self.count {
            None => collector.push(item, self.author.of(row)?, label),
            Some(column) => {
                let count =
                    super::count(row.cell(column)).map_err(|error| error.at(row.place(column)))?;
                collector.push_count(item, label, count)
            }
        }
        .map_err(|error| error.at(row.place(self.label)))
    }
}
