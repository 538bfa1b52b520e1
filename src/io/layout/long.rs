//! Tables with a row for each label.

use crate::Result;
use crate::io::Format;
use crate::io::collector::Collector;
use crate::io::table::Table;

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
    pub fn read(self, table: &mut Table<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        table.for_each_row(collector, |row, collector| {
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
        })?;
        Ok(if matches!(self.author, Author::Unknown { .. }) {
            Format::Counts
        } else {
            Format::Long
        })
    }
}
