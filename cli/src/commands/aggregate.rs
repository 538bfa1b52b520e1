use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use crate::args::{ModelArgs, ReadArgs};
use crate::console::Console;
use crate::output::{OutputArgs, Outputs};
use crate::results::{self, Seconds};

/// Find each item's class and its probabilities
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel aggregate labels.csv --output classes.csv
  crowdlabel aggregate labels.csv --external 'not sure' --gold known.csv
  crowdlabel aggregate labels.csv --model dawid-skene --prior flat --summary fit.json")]
pub struct Aggregate {
    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// Write prevalence, confusion matrices and more, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

impl Aggregate {
    pub fn run(self, console: &Console) -> Result<()> {
        self.model.check()?;
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.model.inputs()));
        let sheet = self.output.open(&mut outputs)?;
        let summary = outputs.open_if(self.summary.as_deref())?;

        let began = Instant::now();
        let data = self.input.read(console)?;
        let read = began.elapsed();
        let fit = self.model.fit(&data, console)?;
        let seconds = Seconds { read, fit: began.elapsed() - read };

        results::announce(&fit, console);
        sheet.write(&results::items(&fit), console)?;
        if let Some(summary) = summary {
            summary.write_json(&results::summary(&fit, seconds))?;
        }
        outputs.commit()
    }
}
