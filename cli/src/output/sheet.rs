//! A table on its way to a file, in the format that the file's name asks for.

use anyhow::Result;
use crowdlabel::output::{Records, TableWriter};

use super::{Destination, ONLY_SPREADSHEETS};
use crate::console::{Console, count};

pub struct Sheet {
    destination: Destination,
    writer: TableWriter,
    is_raw_in_vain: bool,
}

impl Sheet {
    pub fn new(destination: Destination, raw: bool) -> Result<Self> {
        let formats = ["csv", "tsv", "tab", "jsonl", "ndjson", "json", "parquet", "pq"];
        let destination = destination.holding("a table", &formats)?;
        let extension = destination.extension();
        let writer = match extension.as_deref() {
            Some("tsv" | "tab") => TableWriter::tsv(),
            Some("jsonl" | "ndjson") => TableWriter::json_lines(),
            Some("json") => TableWriter::json(),
            Some("parquet" | "pq") => TableWriter::parquet(),
            _ => TableWriter::csv(),
        };
        let is_typed =
            matches!(extension.as_deref(), Some("jsonl" | "ndjson" | "json" | "parquet" | "pq"));
        Ok(Self { destination, writer: writer.raw(raw), is_raw_in_vain: raw && is_typed })
    }

    /// Adds rows. Every call must have the same columns.
    pub fn append(&mut self, records: &Records<'_>) -> Result<()> {
        self.destination.write_with(|out| Ok(self.writer.write(records, out)?))
    }

    pub fn finish(mut self, console: &Console) -> Result<()> {
        console.unused([("raw", self.is_raw_in_vain)], ONLY_SPREADSHEETS);
        if self.writer.n_escaped() > 0 {
            let cells = count(self.writer.n_escaped(), "cell");
            console.caution(format!(
                "put an apostrophe before {cells} that a spreadsheet would run as a formula; --raw \
                 turns that off"
            ));
        }
        self.destination.write_with(|out| Ok(self.writer.finish(out)?))?;
        self.destination.finish()
    }

    pub fn write(mut self, records: &Records<'_>, console: &Console) -> Result<()> {
        self.append(records)?;
        self.finish(console)
    }
}
