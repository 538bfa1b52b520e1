//! Tables with a row for each label.

use super::bulk::Bulk;
use crate::io::collector::Collector;
use crate::io::columns::{self, ITEM, LABEL};
use crate::io::table::{InputTable, Row};
use crate::io::{Format, Reader};
use crate::{Result, text};

/// How many rows are read singly before blocks are tried again. Each try in vain doubles it.
const FIRST_PAUSE: usize = 256;
const LONGEST_PAUSE: usize = 1 << 17;

pub(super) struct Columns {
    pub item: usize,
    pub author: Author,
    pub label: usize,
}

/// Who gave a row's label.
pub(super) enum Author {
    Column(usize),
    File(String),
    /// Nobody that is known; a column may say how many did.
    Unknown {
        count: Option<usize>,
    },
}

impl Columns {
    /// Says so where a better name, not the user, chose between columns.
    pub fn mention_rivals(
        &self,
        reader: &Reader,
        header: &[String],
        collector: &mut Collector<'_>,
    ) {
        let worker = if let Author::Column(column) = self.author { Some(column) } else { None };
        let unused = (0..header.len())
            .filter(|&column| ![Some(self.item), worker, Some(self.label)].contains(&Some(column)));
        for (role, given, chosen) in
            [(ITEM, &reader.item, self.item), (LABEL, &reader.label, self.label)]
        {
            let rivals = text::list(
                unused
                    .clone()
                    .map(|column| &header[column])
                    .filter(|name| role.tier(name).is_some()),
            );
            // Only `item` leaves no doubt: beside an `answer`, a `label` may be the truth.
            if given.is_none()
                && !rivals.is_empty()
                && columns::key(&header[chosen]) != ITEM.setting
            {
                let (chosen, setting) = (text::quote(&header[chosen]), role.setting);
                collector.mention(
                    format_args!("took {chosen} as the {setting}, and not {rivals}"),
                    Some(&format!("`{setting}` chooses")),
                );
            }
        }
    }

    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        let (mut bulk, mut pause) = (Bulk::default(), FIRST_PAUSE);
        while table.for_next_rows(pause, collector, |row, collector| self.take(row, collector))? {
            let has_read = bulk.read(&self, table, collector)?;
            pause = if has_read { FIRST_PAUSE } else { LONGEST_PAUSE.min(2 * pause) };
        }
        Ok(match self.author {
            Author::Unknown { .. } => Format::Counts,
            _ => Format::Long,
        })
    }

    #[inline]
    fn take(&self, row: &Row, collector: &mut Collector<'_>) -> Result<()> {
        let label = row.label(self.label, collector.keeps_spaces());
        if !collector.has_label(label) {
            return Ok(());
        }
        let item = row.name(self.item, "item")?;
        match &self.author {
            Author::Column(column) => collector.push(item, row.name(*column, "worker")?, label),
            Author::File(worker) => collector.push(item, worker, label),
            Author::Unknown { count } => {
                let parse = |column| {
                    super::count(row.cell(column)).map_err(|error| error.at(row.place(column)))
                };
                collector.push_count(item, label, count.map_or(Ok(1), parse)?)
            }
        }
        .map_err(|error| error.at(row.place(self.label)))
    }
}
