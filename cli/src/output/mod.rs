//! Everything that goes to standard output or to a file.

mod destination;
mod inert;
mod interrupt;
mod sheet;
mod turn;

use std::path::{Path, PathBuf};

use anyhow::Result;
use crowdlabel::output::Presentation;
pub use destination::{Destination, Outputs};
pub use inert::Inert;
pub use interrupt::discard_on_interrupt;
pub use sheet::Sheet;
pub use turn::Turn;

use crate::console::Console;

const ONLY_SPREADSHEETS: &str = "except on CSV and TSV";

/// Where a table for programs goes.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write to this file: .csv, .tsv, .jsonl, .json or .parquet, the text ones also with .gz. It
    /// is replaced only once the new one is complete
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Do not put an apostrophe before text that a spreadsheet would run as a formula
    #[arg(long)]
    pub raw: bool,
}

impl OutputArgs {
    pub fn open(&self, outputs: &mut Outputs) -> Result<Sheet> {
        Sheet::new(outputs.open_or_stdout(self.output.as_deref())?, self.raw)
    }

    /// A further table, if the user asked for it.
    pub fn open_other(&self, path: Option<&Path>, outputs: &mut Outputs) -> Result<Option<Sheet>> {
        outputs.open_if(path)?.map(|file| Sheet::new(file, self.raw)).transpose()
    }
}

/// Where a table for people goes.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ShowArgs {
    /// Write JSON, not text
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    output: OutputArgs,
}

impl ShowArgs {
    pub fn path(&self) -> Option<&Path> {
        self.output.output.as_deref()
    }

    /// For a table that is to be read back, and so is never text.
    pub fn open_table(&self, outputs: &mut Outputs, console: &Console) -> Result<View> {
        match self.json {
            true => self.open(outputs, console),
            false => Ok(View::Sheet(Box::new(self.output.open(outputs)?))),
        }
    }

    pub fn open(&self, outputs: &mut Outputs, console: &Console) -> Result<View> {
        let destination = outputs.open_or_stdout(self.output.output.as_deref())?;
        let view = match destination.extension().as_deref() {
            _ if self.json => View::Json(destination.holding("JSON", &["json"])?),
            Some("json") => View::Json(destination),
            None | Some("txt") => View::Text(destination),
            Some(_) => View::Sheet(Box::new(Sheet::new(destination, self.output.raw)?)),
        };
        if !matches!(view, View::Sheet(_)) {
            console.unused([("raw", self.output.raw)], ONLY_SPREADSHEETS);
        }
        Ok(view)
    }
}

pub enum View {
    Text(Destination),
    Json(Destination),
    Sheet(Box<Sheet>),
}

impl View {
    pub fn show<'a>(self, result: impl Into<Presentation<'a>>, console: &Console) -> Result<()> {
        let result = result.into();
        match self {
            Self::Text(destination) => destination.write_text(&result.to_text()),
            Self::Json(destination) => destination.write_text(&result.to_json()),
            Self::Sheet(sheet) => sheet.write(result.table(), console),
        }
    }
}
