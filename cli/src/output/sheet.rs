//! A table on its way to a file, in the format that the file's name asks for.

use anyhow::Result;
use crowdlabel::output::{Records, TableWriter};

use super::Destination;
use crate::console::{Console, count};
use crate::failure;

pub struct Sheet {
    destination: Destination,
    writer: TableWriter,
}

impl Sheet {
    pub fn new(destination: Destination, raw: bool) -> Result<Self> {
        let writer = match destination.extension().as_deref() {
            Some("tsv" | "tab") => TableWriter::tsv(),
            Some("jsonl" | "ndjson") => TableWriter::json_lines(),
            Some("json") => TableWriter::json(),
            Some("parquet" | "pq") => TableWriter::parquet(),
            Some(other @ ("xlsx" | "xls" | "ods" | "zip" | "html")) => {
                return Err(failure::usage(format!(
                    "cannot write a table as .{other}; use .csv, .tsv, .jsonl, .json or .parquet"
                )));
            }
            _ => TableWriter::csv(),
        };
        Ok(Self { destination, writer: writer.raw(raw) })
    }

    /// Adds rows. Every call must have the same columns.
    pub fn append(&mut self, records: &Records<'_>) -> Result<()> {
        self.destination.write_with(|out| Ok(self.writer.write(records, out)?))
    }

    pub fn finish(mut self, console: &Console) -> Result<()> {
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
