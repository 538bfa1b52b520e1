//! Tables as bytes and as text.

#[cfg(feature = "tasks")]
mod audit;
mod bio;
mod coco;
mod delimited;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "tasks")]
mod presentation;
#[cfg(feature = "tasks")]
mod summary;
#[cfg(feature = "tasks")]
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fmt;
use std::io::Write;
use std::ops::Range;

pub use bio::write_bio;
pub use coco::write_coco;

#[cfg(feature = "tasks")]
pub use {
    presentation::Presentation,
    summary::{read_summary, write_summary},
};

use super::{Cell, Records};
use crate::Result;
use crate::numeric::parallel;

/// How many cells one thread formats at a time.
const BATCH_CELLS: usize = 1 << 13;

/// Writes a table, in one go or in parts, on all threads.
///
/// ```
/// use crowdlabel::output::{Records, TableWriter};
///
/// let table = Records::new(["item"], 1, |_, row| row.push("=1+1".into()));
/// let (mut writer, mut csv) = (TableWriter::csv(), Vec::new());
/// writer.write(&table, &mut csv)?;
/// writer.finish(&mut csv)?;
/// assert_eq!(csv, b"item\n'=1+1\n");
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[must_use]
pub struct TableWriter(Encoding);

enum Encoding {
    Delimited(delimited::Writer),
    Json(json::Writer),
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Writer>),
    #[cfg(feature = "xlsx")]
    /// After a panic its sheet only lacks some cells.
    Xlsx(std::panic::AssertUnwindSafe<Box<xlsx::Writer>>),
}

impl TableWriter {
    /// CSV. Text that a spreadsheet would run as a formula gets an apostrophe before it.
    pub fn csv() -> Self {
        Self(Encoding::Delimited(delimited::Writer::new(b',')))
    }

    /// As [`csv`](Self::csv), with tabs.
    pub fn tsv() -> Self {
        Self(Encoding::Delimited(delimited::Writer::new(b'\t')))
    }

    /// An object on each line.
    pub fn json_lines() -> Self {
        Self(Encoding::Json(json::Writer::lines()))
    }

    /// A list of objects.
    pub fn json() -> Self {
        Self(Encoding::Json(json::Writer::list()))
    }

    /// Parquet, with each column typed after its first value.
    #[cfg(feature = "parquet")]
    pub fn parquet() -> Self {
        Self(Encoding::Parquet(Box::default()))
    }

    /// An Excel workbook of one sheet, in which text is never a formula.
    #[cfg(feature = "xlsx")]
    pub fn xlsx() -> Self {
        Self(Encoding::Xlsx(std::panic::AssertUnwindSafe(Box::new(xlsx::Writer::new()))))
    }

    /// Whether to leave out the apostrophes.
    pub fn raw(mut self, raw: bool) -> Self {
        if let Encoding::Delimited(writer) = &mut self.0 {
            writer.escape_formulas(!raw);
        }
        self
    }

    /// Adds rows. Every call must have the same columns and the same `out`.
    ///
    /// # Errors
    /// If writing fails, or a workbook cannot hold the table.
    pub fn write(&mut self, records: &Records<'_>, mut out: impl Write) -> Result<()> {
        Ok(match &mut self.0 {
            Encoding::Delimited(writer) => writer.write(records, &mut out),
            Encoding::Json(writer) => writer.write(records, &mut out),
            #[cfg(feature = "parquet")]
            Encoding::Parquet(writer) => writer.write(records, &mut out),
            #[cfg(feature = "xlsx")]
            Encoding::Xlsx(writer) => return writer.write(records),
        }?)
    }

    /// How many cells have got an apostrophe.
    pub fn n_escaped(&self) -> usize {
        match &self.0 {
            Encoding::Delimited(writer) => writer.n_escaped(),
            _ => 0,
        }
    }

    /// Ends the table.
    ///
    /// # Errors
    /// If writing fails.
    pub fn finish(self, mut out: impl Write) -> Result<()> {
        Ok(match self.0 {
            Encoding::Delimited(_) => Ok(()),
            Encoding::Json(writer) => writer.finish(&mut out),
            #[cfg(feature = "parquet")]
            Encoding::Parquet(writer) => writer.finish(&mut out),
            #[cfg(feature = "xlsx")]
            Encoding::Xlsx(writer) => writer.0.finish(&mut out),
        }?)
    }
}

impl fmt::Debug for TableWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableWriter").finish_non_exhaustive()
    }
}

/// Formats batches of rows on all threads, and hands them to `emit` in order.
fn in_batches<T: Send, E>(
    records: &Records<'_>,
    format: impl Fn(Range<usize>) -> T + Sync,
    mut emit: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let (len, n_rows) = (BATCH_CELLS.div_ceil(records.columns().len().max(1)), records.n_rows());
    let (round_len, mut ready) = (4 * parallel::width() * len, Vec::new());
    for first in (0..n_rows).step_by(round_len) {
        let round: Vec<usize> = (first..n_rows.min(first + round_len)).step_by(len).collect();
        // One round is written while the next is formatted.
        let (written, next) = parallel::meanwhile(
            || ready.into_iter().try_for_each(&mut emit),
            || {
                parallel::map(round.len(), |batch| {
                    format(round[batch]..n_rows.min(round[batch] + len))
                })
            },
        );
        written?;
        ready = next;
    }
    ready.into_iter().try_for_each(emit)
}
