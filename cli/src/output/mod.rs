//! Everything that goes to standard output or to a file.

mod delimited;
mod destination;
mod records;

use std::path::PathBuf;

use anyhow::Result;
pub use destination::{Destination, Outputs, discard_on_interrupt};
pub use records::{Cell, Records};

use crate::console::{Console, count};

/// Where a command's table goes.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write to this file, which is replaced only once the new one is complete
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Do not put an apostrophe before text that a spreadsheet would run as a formula
    #[arg(long)]
    pub raw: bool,
}

impl OutputArgs {
    pub fn open(&self, outputs: &mut Outputs) -> Result<Sheet> {
        Ok(Sheet::new(outputs.open_or_stdout(self.output.as_deref())?, self.raw))
    }
}

/// A table on its way to a [`Destination`].
pub struct Sheet {
    destination: Destination,
    writer: delimited::Writer,
}

impl Sheet {
    pub fn new(destination: Destination, raw: bool) -> Self {
        Self { destination, writer: delimited::Writer::new(b',', !raw) }
    }

    /// Adds rows. Every call must have the same columns.
    pub fn append(&mut self, records: &Records<'_>) -> Result<()> {
        self.destination.write_with(|out| Ok(self.writer.write(records, out)?))
    }

    pub fn finish(self, console: &Console) -> Result<()> {
        let n_escaped = self.writer.n_escaped();
        console.warn((n_escaped > 0).then(|| {
            format!(
                "put an apostrophe before {} that a spreadsheet would run as a formula; --raw turns that off",
                count(n_escaped, "cell")
            )
        }));
        self.destination.finish()
    }

    pub fn write(mut self, records: &Records<'_>, console: &Console) -> Result<()> {
        self.append(records)?;
        self.finish(console)
    }
}
