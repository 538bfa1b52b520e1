//! What became of each part of the input.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use crate::io::settings::Format;
use crate::{Suggestion, text};

/// What a read saw, used and skipped.
#[derive(Clone, Debug, Default)]
pub struct Account {
    pub(in crate::io) formats: Vec<Format>,
    pub(in crate::io) n_rows: usize,
    pub(in crate::io) n_rows_used: usize,
    pub(in crate::io) skipped: BTreeMap<&'static str, usize>,
    /// The column that says how many comparisons a row stands for.
    pub(in crate::io) counted_by: Option<String>,
    /// Who each of several files would be by, if it named no worker.
    pub(in crate::io) authors: BTreeSet<String>,
    /// The files that have just the columns that we write, with their numbers of rows.
    pub(in crate::io) plain_tables: Vec<(PathBuf, usize)>,
    /// The columns that were not read, and that no warning names, each with its turn.
    pub(in crate::io) left_out: BTreeMap<String, usize>,
    /// The rows of votes without workers that were added to an earlier row's.
    pub(in crate::io) n_summed: usize,
    /// The first table's longer names for its items.
    pub(in crate::io) longer_keys: Vec<Suggestion>,
    /// The numbers of rows of the wide tables whose workers hardly agree.
    pub(in crate::io) weak_tables: Vec<usize>,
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
        let mut left_out = Vec::from_iter(self.left_out.keys());
        left_out.sort_by_key(|&name| self.left_out[name]);
        if !left_out.is_empty() {
            write!(f, "; left out the columns {}", text::list(left_out))?;
        }
        Ok(())
    }
}
