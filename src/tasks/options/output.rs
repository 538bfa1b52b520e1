//! Where a result is written.

use std::path::{Path, PathBuf};

use crate::io::Reader;
use crate::tasks::files::{Destination, ONLY_SPREADSHEETS, Sheet, View};
use crate::tasks::job::Job;
use crate::tasks::request::request;
use crate::{Error, Result};

request! {
    /// Where a task's table is written. It is in the [`Outcome`](crate::tasks::Outcome) in any case.
    pub struct Output {
        /// Write to this file: .csv, .tsv, .jsonl, .json, .parquet or .xlsx, the text ones also with .gz. It is
        /// replaced only once the new one is complete
        output: Option<PathBuf> as "FILE",
        /// Do not put an apostrophe before text that a spreadsheet would run as a formula
        raw: bool,
        /// Write JSON, not text
        json: bool,
    }
}

impl Output {
    /// For a result that programs read, which is never aligned text.
    pub(in crate::tasks) fn open_table(&self, job: &mut Job<'_>) -> Result<View> {
        if self.json {
            return self.open_text(job);
        }
        View::table(job.outputs.open_main(self.output.as_deref())?, self.raw, job)
    }

    pub(in crate::tasks) fn open_text(&self, job: &mut Job<'_>) -> Result<View> {
        View::text(job.outputs.open_main(self.output.as_deref())?, self.raw, self.json, job)
    }

    /// For a sheet to be filled in. One in which somebody has begun must not be replaced.
    pub(in crate::tasks) fn protect_answers(&self) -> Result<()> {
        let has_answers = |path: &&Path| {
            path.is_file() && Reader::new().item("item").label("truth").read_truth(*path).is_ok()
        };
        match self.output.as_deref().filter(has_answers) {
            Some(path) => {
                let error = Error::input(
                    "somebody has filled in its column truth, and a new sheet would erase that",
                );
                Err(error.with_remedy("write to another file").in_file(path))
            }
            None => Ok(()),
        }
    }

    /// For a result in another tool's format.
    pub(in crate::tasks) fn open_document(&self, job: &mut Job<'_>) -> Result<Option<Destination>> {
        job.unused(&["raw"], ONLY_SPREADSHEETS);
        let file = job.outputs.open_main(self.output.as_deref())?;
        file.map(Some).ok_or_else(|| Error::setting("`to` needs `output`"))
    }

    /// A further table, if it was asked for.
    pub(in crate::tasks) fn open_other(
        &self,
        path: &Option<PathBuf>,
        job: &mut Job<'_>,
    ) -> Result<Option<Sheet>> {
        let file = job.outputs.open(path.as_deref())?;
        file.map(|file| Sheet::new(file, self.raw, job)).transpose()
    }
}
