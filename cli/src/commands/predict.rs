use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use crowdlabel::io::Reader;
use crowdlabel::{Fit, KnownWorkers, models};

use crate::args::ReadArgs;
use crate::console::Console;
use crate::output::{OutputArgs, Outputs};
use crate::{failure, results};

/// Score new labels with a saved fit, or with confusion matrices that you know
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel aggregate monday.csv --save project.fit
  crowdlabel predict project.fit tuesday.csv --output classes.csv
  crowdlabel predict matrices.csv labels.csv --prevalence 0.9,0.1")]
pub struct Predict {
    /// What "aggregate --save" wrote, or a table with the columns worker, truth, label and prob
    #[arg(value_name = "FIT")]
    fit: PathBuf,

    /// With a table of matrices, the share of each class in sorted order [default: equal]
    #[arg(long, value_name = "P,Q", value_delimiter = ',')]
    prevalence: Option<Vec<f64>>,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Predict {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs().chain([self.fit.as_path()]));
        let sheet = self.output.open(&mut outputs)?;
        let fit = self.load()?;
        let data = self
            .input
            .read_under(fit.data().scheme().merge_spellings(true), console)
            .map_err(|error| {
                // The reader's own remedy, to declare the label, cannot teach it to the fit.
                match error.to_string().split_once("; add it to") {
                    Some((fault, _)) => {
                        anyhow!("{fault} that the fit knows; learn it with aggregate --update")
                    }
                    None => error,
                }
            })?;
        let prediction = models::predict(&fit, &data)?;
        results::announce(&prediction, console);
        sheet.write(&results::items(&prediction), console)?;
        outputs.commit()
    }

    fn load(&self) -> Result<Fit> {
        let name = || self.fit.display().to_string();
        let mut head = Vec::new();
        File::open(&self.fit)
            .and_then(|file| file.take(256).read_to_end(&mut head))
            .with_context(name)?;
        let head = String::from_utf8_lossy(&head).to_lowercase();
        let is_saved = head.is_empty()
            || head.contains("crowdlabel-fit")
            || (head.starts_with('{') && !head.contains("\"worker\""));
        if !is_saved {
            let known: KnownWorkers = Reader::new()
                .read_known_workers(&self.fit)
                .context("FIT is no saved fit, nor a table of matrices")?;
            return known.to_fit(self.prevalence.as_deref()).with_context(name);
        } else if self.prevalence.is_some() {
            return Err(failure::usage(
                "--prevalence goes with a table of matrices; a saved fit has its own",
            ));
        }
        Ok(Fit::load(&self.fit)?)
    }
}
