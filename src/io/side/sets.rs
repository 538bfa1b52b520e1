//! Files that go with sets and with comparisons: known sets and scores.

use super::files::{number, rows};
use crate::io::settings::{Answers, Missing, Reader};
use crate::io::table::{InputTable, Source};
use crate::io::terms::cells::Joiners;
use crate::io::terms::columns::{self, TRUTH};
use crate::{Result, Sets};

impl Reader {
    /// Reads known sets of classes, from columns such as `item` and `truth`.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_sets<'a>(&self, source: impl Into<Source<'a>>) -> Result<Sets> {
        let mut pairs = Vec::new();
        self.with_table(source.into(), |table, _| {
            let reader = Self { answers: Answers::Sets, ..self.in_memory(table.is_in_memory()) };
            let missing = Missing::new(&reader, &self.scheme);
            let (mut item, set) = self.item_and(TRUTH, table)?;
            let mut joiners = Joiners::in_cells(
                table.column(set).filter(|cell| self.scheme.declared().all(|class| class != *cell)),
            );
            rows(table, |row| {
                let cell = row.cell(set);
                if !row.is_null(set) && (cell.is_empty() || !missing.has(cell)) {
                    pairs.push((item.name(row)?.into_owned(), joiners.elements(cell)));
                }
                Ok(())
            })
        })?;
        Ok(Sets::from_pairs(pairs))
    }

    /// Reads each thing's `score`.
    ///
    /// # Errors
    /// As [`read_truth`](Self::read_truth).
    pub fn read_scores<'a>(&self, source: impl Into<Source<'a>>) -> Result<Vec<(String, f64)>> {
        let mut scores = Vec::new();
        self.with_table(source.into(), |table, _| {
            self.scores_in(table).map(|found| scores.extend(found))
        })?;
        Ok(scores.into_iter().map(|(score, thing)| (thing, score)).collect())
    }

    /// From the column `score`, or else from one that could hold a truth.
    pub(in crate::io) fn scores_in(
        &self,
        table: &mut InputTable<'_>,
    ) -> Result<Vec<(f64, String)>> {
        let label =
            columns::named(&table.header, "score").map(|column| table.header[column].clone());
        let (mut item, score) = Self { label, ..self.clone() }.item_and(TRUTH, table)?;
        let missing = Missing::new(&self.in_memory(table.is_in_memory()), &self.scheme);
        let mut scores = Vec::new();
        rows(table, |row| {
            if !missing.has(row.cell(score)) {
                scores.push((number(row, score)?, item.name(row)?.into_owned()));
            }
            Ok(())
        })?;
        Ok(scores)
    }
}
