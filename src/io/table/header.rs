//! Finds a table's header among its first rows.

use super::row::Row;
use crate::io::settings::Reader;
use crate::io::terms::columns::has_role;
use crate::{Error, Result};

/// A title and notes above the header may take this many rows.
const MAX_PREAMBLE: usize = 30;

#[derive(Default)]
pub struct Header {
    pub names: Vec<String>,
    /// The row that the names came from, if one did.
    pub row: Option<Row>,
    /// Whether the names are only the columns' positions.
    pub is_unnamed: bool,
    pub n_above: usize,
}

impl Header {
    /// Takes the header, and all above it, out of the first rows.
    pub fn take_from(sample: &mut Vec<Row>, reader: &Reader) -> Result<Self> {
        if sample.is_empty() {
            return Err(Error::input("the file is empty"));
        }
        let n_above = sample.drain(..Self::first_row(sample, reader)?).count();
        let row = sample.remove(0);
        let names = row.cells().map(str::to_owned).collect();
        let mut header = Self { names, row: Some(row), is_unnamed: false, n_above };
        if reader.header_row.is_none() {
            header.flatten_levels(sample);
        }
        if reader.header_row.map_or_else(|| header.is_data(sample), |line| line == 0) {
            sample.splice(..0, header.row.take());
            (header.names, header.is_unnamed) = (positions(header.names.len()), true);
        }
        header.name_row_names(sample);
        Ok(header)
    }

    /// Where the table starts: at a row of known names, or else at the first that is no title.
    fn first_row(sample: &[Row], reader: &Reader) -> Result<usize> {
        match reader.header_row {
            Some(0) => return Ok(0),
            Some(line) => {
                let found = sample.iter().position(|row| row.line == Some(line) && row.width() > 0);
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
        let widest = sample.iter().map(n_filled).max().unwrap_or(0);
        let top = || {
            sample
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
    fn flatten_levels(&mut self, sample: &mut Vec<Row>) {
        let is_index_row = |row: &Row| row.width() == 1 && !row.cell(0).is_empty();
        let is_one_name = |row: &Row| {
            row.cell(0).is_empty()
                && row.cells().skip(2).all(|cell| cell.is_empty() || cell == row.cell(1))
        };
        let n_levels = match &sample[..] {
            [_, index, _, ..]
                if self.row.as_ref().is_some_and(is_one_name) && is_index_row(index) =>
            {
                2
            }
            [index, _, ..]
                if self.n_above > 0
                    && is_index_row(index)
                    && self.names.len() > 2
                    && has_role(&self.names[0]) =>
            {
                1
            }
            _ => return,
        };
        let levels: Vec<Row> = sample.drain(..n_levels).collect();
        if let [names, _] = &levels[..] {
            self.names = names.cells().map(str::to_owned).collect();
        }
        levels[n_levels - 1].cell(0).clone_into(&mut self.names[0]);
    }

    /// R leaves the column of row names out of its header.
    fn name_row_names(&mut self, sample: &[Row]) {
        let (n_named, mut names) = (self.names.len(), foldhash::HashSet::default());
        let is_short = !self.is_unnamed
            && sample.iter().any(|row| row.width() > n_named)
            && sample
                .iter()
                .filter(|row| row.width() > 0)
                .all(|row| row.ends.len() == n_named + 1 && names.insert(row.cell(0)));
        if is_short && names.len() > 1 {
            self.names.insert(0, String::new());
        }
    }

    /// Whether the first row names nothing known, and most of its cells recur in their columns.
    fn is_data(&self, sample: &[Row]) -> bool {
        let recurs =
            |(column, name): &(usize, &String)| sample.iter().any(|row| row.cell(*column) == *name);
        let named = self.names.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let is_numbering = self.names.iter().zip(0..).all(|(name, index): (_, usize)| {
            *name == index.to_string() || *name == (index + 1).to_string()
        });
        !self.names.iter().any(|name| has_role(name))
            && !is_numbering
            && 2 * named.clone().filter(recurs).count() >= named.count()
    }
}

pub fn positions(n_columns: usize) -> Vec<String> {
    (1..=n_columns).map(|position| position.to_string()).collect()
}
