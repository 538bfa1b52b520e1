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

    /// Whether it was one long table, used whole, of which there is nothing to say.
    #[cfg(feature = "tasks")]
    pub(crate) fn is_plain(&self) -> bool {
        self.formats == [Format::Long]
            && self.n_rows_used == self.n_rows
            && self.skipped.is_empty()
            && self.left_out.is_empty()
            && self.counted_by.is_none()
    }

    /// The columns that were left out, and that seem to hold the items themselves. An export does not list its own.
    #[cfg(feature = "tasks")]
    pub(crate) fn content_columns(&self) -> Vec<String> {
        let is_of_texts = |format: &Format| {
            matches!(
                format,
                Format::LabelStudio | Format::Doccano | Format::Prodigy | Format::Argilla
            )
        };
        if self.formats.iter().any(is_of_texts) {
            return vec!["text".to_owned()];
        }
        self.left_out_in_order()
            .into_iter()
            .filter(|name| crate::ItemData::holds_content(name))
            .cloned()
            .collect()
    }

    fn left_out_in_order(&self) -> Vec<&String> {
        let mut names = Vec::from_iter(self.left_out.keys());
        names.sort_by_key(|&name| self.left_out[name]);
        names
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.formats.is_empty() {
            return write!(f, "read no rows");
        }
        let formats =
            BTreeSet::from_iter(self.formats.iter().filter_map(|format| format.description()));
        write!(f, "read {}", text::grouped_count(self.n_rows, "row"))?;
        if self.formats.len() > 1 {
            write!(f, " in {} files", self.formats.len())?;
        }
        if !formats.is_empty() {
            write!(f, " ({})", Vec::from_iter(formats).join("; "))?;
        }
        if self.n_rows_used != self.n_rows {
            write!(f, " and used {}", text::grouped(self.n_rows_used))?;
        }
        if let Some(column) = &self.counted_by {
            write!(f, ", each as many times as its {} says", text::quote(column))?;
        }
        for (index, (reason, count)) in self.skipped().enumerate() {
            write!(f, "{} {count} {reason}", if index == 0 { "; skipped" } else { "," })?;
        }
        match &self.left_out_in_order()[..] {
            [] => {}
            [one] => write!(f, "; left out the column {}", text::quote(one))?,
            several => write!(f, "; left out the columns {}", text::list(several))?,
        }
        Ok(())
    }
}
