//! A table on its way to a file, in the format that the file's name asks for.

use anyhow::Result;

use super::{Destination, Records, delimited, json, parquet};
use crate::console::{Console, count};
use crate::failure;

pub struct Sheet {
    destination: Destination,
    writer: Writer,
}

enum Writer {
    Delimited(delimited::Writer),
    Json(json::Writer),
    Parquet(Box<parquet::Writer>),
}

impl Sheet {
    pub fn new(destination: Destination, raw: bool) -> Result<Self> {
        let writer = match destination.extension().as_deref() {
            Some("tsv" | "tab") => Writer::Delimited(delimited::Writer::new(b'\t', !raw)),
            Some("jsonl" | "ndjson") => Writer::Json(json::Writer::lines()),
            Some("json") => Writer::Json(json::Writer::list()),
            Some("parquet" | "pq") => Writer::Parquet(Box::default()),
            Some(other @ ("xlsx" | "xls" | "ods" | "zip" | "html")) => {
                return Err(failure::usage(format!(
                    "cannot write a table as .{other}; use .csv, .tsv, .jsonl, .json or .parquet"
                )));
            }
            _ => Writer::Delimited(delimited::Writer::new(b',', !raw)),
        };
        Ok(Self { destination, writer })
    }

    /// Adds rows. Every call must have the same columns.
    pub fn append(&mut self, records: &Records<'_>) -> Result<()> {
        self.destination.write_with(|out| match &mut self.writer {
            Writer::Delimited(writer) => Ok(writer.write(records, out)?),
            Writer::Json(writer) => Ok(writer.write(records, out)?),
            Writer::Parquet(writer) => writer.write(records, out),
        })
    }

    pub fn finish(mut self, console: &Console) -> Result<()> {
        match self.writer {
            Writer::Delimited(writer) => console.warn((writer.n_escaped() > 0).then(|| {
                let cells = count(writer.n_escaped(), "cell");
                format!("put an apostrophe before {cells} that a spreadsheet would run as a formula; --raw turns that off")
            })),
            Writer::Json(writer) => self.destination.write_with(|out| Ok(writer.finish(out)?))?,
            Writer::Parquet(writer) => self.destination.write_with(|out| writer.finish(out))?,
        }
        self.destination.finish()
    }

    pub fn write(mut self, records: &Records<'_>, console: &Console) -> Result<()> {
        self.append(records)?;
        self.finish(console)
    }
}
