//! The columns that say whose answer to which item a row is.

use super::collector::Collector;
use super::kind::Readable;
use crate::Result;
use crate::io::side::ItemColumns;
use crate::io::table::{InputTable, Row};
use crate::io::terms::columns::{ITEM, WORKER};

pub struct Keys {
    item: ItemColumns,
    pub worker: Option<usize>,
}

impl Keys {
    /// `taken` has the columns of marks. Those that are left over are named in the account.
    pub fn find<M: Readable>(
        table: &InputTable<'_>,
        taken: &[usize],
        collector: &mut Collector<'_, M>,
    ) -> Result<Self> {
        let kept = table.kept.iter().map(|&(column, _)| column);
        let used = Vec::from_iter(taken.iter().copied().chain(kept));
        let worker = WORKER.find(&table.header, collector.reader.worker.as_deref(), &used);
        let worker = worker.map_err(|error| table.blame_header(error))?;
        let taken = Vec::from_iter(taken.iter().copied().chain(worker));
        Ok(Self { worker, ..Self::of_items(table, &taken, collector)? })
    }

    /// The same for a table in which no column names the worker.
    pub fn of_items<M: Readable>(
        table: &InputTable<'_>,
        taken: &[usize],
        collector: &mut Collector<'_, M>,
    ) -> Result<Self> {
        let reader = collector.reader;
        let header = &table.header;
        let mut used = Vec::from_iter(
            taken.iter().copied().chain(table.kept.iter().map(|&(column, _)| column)),
        );
        let mut find = || {
            let item = match ItemColumns::told(reader, table)? {
                Some(item) => item,
                None => ITEM.find(header, None, &used)?.ok_or_else(|| ITEM.missing(header))?.into(),
            };
            used.extend(item.columns());
            Ok(Self { item, worker: None })
        };
        let keys = find().map_err(|error| table.blame_header(error))?;
        for column in
            (0..header.len()).filter(|column| !used.contains(column) && !header[*column].is_empty())
        {
            let turn = collector.account.left_out.len();
            collector.account.left_out.entry(header[column].clone()).or_insert(turn);
        }
        Ok(keys)
    }

    /// Hands `take` each row that holds data, with its item and any worker.
    pub fn for_each_row<M: Readable>(
        &mut self,
        table: &mut InputTable<'_>,
        collector: &mut Collector<'_, M>,
        mut take: impl FnMut(&Row, &str, Option<&str>, &mut Collector<'_, M>) -> Result<()>,
    ) -> Result<()> {
        let kept = table.kept.clone();
        let mut read = |row: &Row, skipped: Option<&'static str>| {
            collector.account.n_rows += 1;
            let is_unnamed = collector.reader.skip_unnamed && self.item.is_blank(row);
            if let Some(reason) = skipped.or(is_unnamed.then_some("without an item")) {
                collector.skip(reason);
                return Ok(());
            }
            let item = self.item.name(row)?;
            let worker = self.worker.map(|column| row.name(column, "worker")).transpose()?;
            kept.iter().try_for_each(|(column, name)| {
                collector.describe(&item, name, row.cell(*column))
            })?;
            collector.account.n_rows_used += 1;
            take(row, &item, worker, collector)
        };
        table
            .visit(usize::MAX, |row, skipped| {
                read(row, skipped).map_err(|error| error.at(row.start()))
            })
            .map(drop)
    }
}
