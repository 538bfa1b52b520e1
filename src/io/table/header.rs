//! Finds a table's header among its first rows.

use super::{InputTable, Row};
use crate::io::Reader;
use crate::io::columns::{COUNT, ITEM, LABEL, TRUTH, WORKER};
use crate::{Error, Result};

/// A title and notes above the header may take this many rows.
const MAX_PREAMBLE: usize = 30;

impl InputTable<'_> {
    /// Where the table starts: at a row of known names, or else at the first that is no title.
    pub(super) fn first_row(&self, reader: &Reader) -> Result<usize> {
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

    /// pandas gives each level of the columns a row, and then one to the name of the index.
    pub(super) fn flatten_levels(&mut self, n_above: usize) {
        let is_index_row = |row: &Row| row.width() == 1 && !row.cell(0).is_empty();
        let is_one_name = |row: &Row| {
            row.cell(0).is_empty()
                && row.cells().skip(2).all(|cell| cell.is_empty() || cell == row.cell(1))
        };
        let n_levels = match &self.sample[..] {
            [_, index, _, ..]
                if self.header_row.as_ref().is_some_and(is_one_name) && is_index_row(index) =>
            {
                2
            }
            [index, _, ..]
                if n_above > 0
                    && is_index_row(index)
                    && self.header.len() > 2
                    && has_role(&self.header[0]) =>
            {
                1
            }
            _ => return,
        };
        let levels: Vec<Row> = self.sample.drain(..n_levels).collect();
        if let [names, _] = &levels[..] {
            self.header = names.cells().map(str::to_owned).collect();
        }
        levels[n_levels - 1].cell(0).clone_into(&mut self.header[0]);
    }

    /// R leaves the column of row names out of its header.
    pub(super) fn name_row_names(&mut self) {
        let (n_named, mut names) = (self.header.len(), foldhash::HashSet::default());
        let is_short = !self.is_unnamed
            && self.sample.iter().any(|row| row.width() > n_named)
            && self
                .sample
                .iter()
                .filter(|row| row.width() > 0)
                .all(|row| row.ends.len() == n_named + 1 && names.insert(row.cell(0)));
        if is_short && names.len() > 1 {
            self.header.insert(0, String::new());
        }
    }

    /// Whether the first row names nothing known, and most of its cells recur in their columns.
    pub(super) fn header_is_data(&self) -> bool {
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
}

pub(in crate::io) fn has_role(name: &str) -> bool {
    name.len() > 1
        && [ITEM, WORKER, LABEL, TRUTH, COUNT].iter().any(|role| role.tier(name).is_some())
}
