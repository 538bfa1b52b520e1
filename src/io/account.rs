//! What became of each part of the input.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use super::Format;
use crate::text;

/// What a read saw, used and skipped.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub(super) formats: Vec<Format>,
    pub(super) n_rows: usize,
    pub(super) n_rows_used: usize,
    pub(super) skipped: BTreeMap<&'static str, usize>,
    /// The column that says how many comparisons a row stands for.
    pub(super) counted_by: Option<String>,
    /// Who each of several files would be by, if it named no worker.
    pub(super) authors: BTreeSet<String>,
    /// The files that have just the columns that we write, with their numbers of rows.
    pub(super) plain_tables: Vec<(PathBuf, usize)>,
}

impl Account {
    /// The format of each file, in order.
    pub fn formats(&self) -> &[Format] {
        &self.formats
    }

    /// The rows below the headers, or the records of JSON.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// The rows that gave at least one label or gold answer.
    pub fn n_rows_used(&self) -> usize {
        self.n_rows_used
    }

    /// Each reason for skipping, with how often it applied. Where a row holds several answers,
    /// those are counted.
    pub fn skipped(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.skipped.iter().map(|(&reason, &count)| (reason, count))
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.formats.is_empty() {
            return write!(f, "read no rows");
        }
        let mut formats: Vec<String> = self.formats.iter().map(Format::to_string).collect();
        formats.sort();
        formats.dedup();
        write!(f, "read {}", text::count(self.n_rows, "row"))?;
        if self.formats.len() > 1 {
            write!(f, " in {} files", self.formats.len())?;
        }
        write!(f, " ({}) and used {}", formats.join(", "), self.n_rows_used)?;
        if let Some(column) = &self.counted_by {
            write!(f, ", each as many times as its {} says", text::quote(column))?;
        }
        for (index, (reason, count)) in self.skipped().enumerate() {
            write!(f, "{} {count} {reason}", if index == 0 { "; skipped" } else { "," })?;
        }
        Ok(())
    }
}
