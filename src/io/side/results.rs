//! Reads back a result, so that a task can score it.

use super::files::{number, rows, share_columns};
use super::item_columns::ItemColumns;
use crate::io::settings::Reader;
use crate::io::table::Source;
use crate::io::terms::{cells, columns};
use crate::multilabel::SetScores;
use crate::{Result, Sets};

impl Reader {
    /// Scores a result for sets: `item`, `labels`, and perhaps a column `p_<class>` for each class.
    pub(crate) fn evaluate_sets<'a>(
        &self,
        result: impl Into<Source<'a>>,
        truth: &Sets,
    ) -> Result<SetScores> {
        let mut found = Vec::new();
        self.with_table(result.into(), |table, _| {
            let named =
                ItemColumns::find(self, table)?.zip(columns::named(&table.header, "labels"));
            let (mut item, set) = named.map_or_else(|| self.item_and(columns::LABEL, table), Ok)?;
            let shares = share_columns(table);
            rows(table, |row| {
                let shares =
                    shares.iter().map(|(column, class)| Ok((class.clone(), number(row, *column)?)));
                found.push((
                    item.name(row)?.into_owned(),
                    cells::elements(row.cell(set), &['|']),
                    shares.collect::<Result<_>>()?,
                ));
                Ok(())
            })
        })?;
        SetScores::of_rows(found, truth)
    }

    /// Reads the names of a table's columns.
    pub(crate) fn read_header<'a>(&self, source: impl Into<Source<'a>>) -> Result<Vec<String>> {
        let mut header = Vec::new();
        self.with_table(source.into(), |table, _| {
            header.clone_from(&table.header);
            Ok(())
        })?;
        Ok(header)
    }
}
