//! A result on its way to a file, in the format that the file's name asks for.

use super::Destination;
use crate::output::{Records, TableWriter};
use crate::tasks::job::Job;
use crate::tasks::outcome::Finding;
use crate::text::grouped_count;
use crate::{Result, Warning, WarningKind};

pub const ONLY_SPREADSHEETS: &str = "except on CSV and TSV";

pub struct Sheet {
    destination: Destination,
    writer: TableWriter,
}

impl Sheet {
    pub fn new(destination: Destination, raw: bool, job: &mut Job<'_>) -> Result<Self> {
        let formats = ["csv", "tsv", "tab", "jsonl", "ndjson", "json", "parquet", "pq", "xlsx"];
        let destination = destination.holding("a table", &formats)?;
        let (writer, is_spreadsheet) = match destination.extension().as_deref() {
            Some("jsonl" | "ndjson") => (TableWriter::json_lines(), false),
            Some("json") => (TableWriter::json(), false),
            Some("parquet" | "pq") => (TableWriter::parquet(), false),
            Some("xlsx") => (TableWriter::xlsx(), false),
            Some("tsv" | "tab") => (TableWriter::tsv(), true),
            _ => (TableWriter::csv(), true),
        };
        if !is_spreadsheet {
            job.unused(&["raw"], ONLY_SPREADSHEETS);
        }
        Ok(Self { destination, writer: writer.raw(raw) })
    }

    /// Adds rows. Every call must have the same columns.
    pub fn append(&mut self, records: &Records<'_>) -> Result<()> {
        self.destination.append(|out| self.writer.write(records, out))
    }

    pub fn finish(self, job: &mut Job<'_>) -> Result<()> {
        if self.writer.n_escaped() > 0 {
            let cells = grouped_count(self.writer.n_escaped(), "cell");
            let problem = format!(
                "put an apostrophe before {cells} that a spreadsheet would run as a formula"
            );
            let warning = Warning::new(WarningKind::Other, problem);
            job.warn_of(&[warning.with_remedy("`raw` turns that off")]);
        }
        self.destination.write(|out| self.writer.finish(out))
    }

    pub fn write(mut self, records: &Records<'_>, job: &mut Job<'_>) -> Result<()> {
        self.append(records)?;
        self.finish(job)
    }
}

/// How a task's main result is written.
pub enum View {
    /// It is only in the outcome.
    Unwritten,
    Text(Destination),
    Json(Destination),
    Sheet(Box<Sheet>),
}

impl View {
    pub fn table(destination: Option<Destination>, raw: bool, job: &mut Job<'_>) -> Result<Self> {
        match destination {
            Some(destination) => Ok(Self::Sheet(Sheet::new(destination, raw, job)?.into())),
            None => Ok(Self::Unwritten),
        }
    }

    /// For a result that people read, which is text unless the file's name or `json` says otherwise.
    pub fn text(
        destination: Option<Destination>,
        raw: bool,
        json: bool,
        job: &mut Job<'_>,
    ) -> Result<Self> {
        let Some(destination) = destination else { return Ok(Self::Unwritten) };
        let view = match destination.extension().as_deref() {
            _ if json => Self::Json(destination.holding("JSON", &["json"])?),
            Some("json") => Self::Json(destination),
            None | Some("txt") => Self::Text(destination),
            Some(_) => return Self::table(Some(destination), raw, job),
        };
        job.unused(&["raw"], ONLY_SPREADSHEETS);
        Ok(view)
    }

    pub fn is_written(&self) -> bool {
        !matches!(self, Self::Unwritten)
    }

    pub fn is_json(&self) -> bool {
        matches!(self, Self::Json(_))
    }

    /// Whether only the table is shown, without what text and JSON add to it.
    pub fn is_table(&self) -> bool {
        matches!(self, Self::Unwritten | Self::Sheet(_))
    }

    pub fn show(self, finding: Finding, job: &mut Job<'_>) -> Result<Finding> {
        job.listener.printing();
        match self {
            Self::Unwritten => {}
            Self::Text(destination) => {
                destination.write_text(&finding.presentation()?.to_text())?
            }
            Self::Json(destination) => {
                destination.write_text(&finding.presentation()?.to_json())?
            }
            Self::Sheet(sheet) => sheet.write(&finding.presentation()?.into_table(), job)?,
        }
        Ok(finding)
    }
}
