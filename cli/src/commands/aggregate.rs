use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use crowdlabel::io::Reader;
use crowdlabel::multilabel::SetFit;
use crowdlabel::{Fit, output};

use crate::args::{Given, ModelArgs, ReadArgs};
use crate::console::{self, Console};
use crate::failure;
use crate::output::{OutputArgs, Outputs, Turn};

/// Find each item's class and its probabilities
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel aggregate labels.csv --output classes.csv
  crowdlabel aggregate labels.csv --external 'not sure' --checked sample.csv
  crowdlabel aggregate labels.csv --gold reviewed.csv --probabilities classifier.csv
  crowdlabel aggregate judges/*.jsonl --ordinal --save judges.fit
  crowdlabel aggregate tags.jsonl --multi-label
  crowdlabel aggregate tuesday.csv --update project.fit --save project.fit
  crowdlabel aggregate labels.csv --model dawid-skene --prior flat --summary fit.json")]
pub struct Aggregate {
    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,

    /// Add the labels to those of a saved fit, and refit its model with its settings
    #[arg(long, value_name = "FIT", conflicts_with_all = ["model", "init"])]
    update: Option<PathBuf>,

    #[command(flatten)]
    output: OutputArgs,

    /// Write prevalence, confusion matrices and more, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,

    /// Save the fit, with its labels and settings, for "predict" and --update
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Aggregate {
    pub fn run(self, console: &Console) -> Result<()> {
        let _turn = Turn::take(self.save.as_deref(), self.update.is_some(), console)?;
        if self.input.multi_label || self.input.all_questions {
            return self.run_for_other_answers(console);
        }
        let earlier = self.update.as_ref().map(Fit::load).transpose()?;
        self.model.check(earlier.as_ref())?;
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.model.inputs()));
        // Only the new fit, which holds all that the old one did, may replace it.
        let save = outputs.open_fit(self.save.as_deref())?;
        outputs.protect(&self.update);
        let sheet = self.output.open(&mut outputs)?;
        let summary = outputs.open_if(self.summary.as_deref())?;
        let summary = summary.map(|file| file.holding("a summary", &["json"])).transpose()?;

        let began = Instant::now();
        let reader = Reader::new().scheme(self.input.scheme());
        let reader = reader.with(earlier.as_ref().map(Fit::data), Reader::after);
        let data = self.input.read_with(reader, console)?;
        let data = self.model.complete(data, &self.input, console)?;
        let reading = began.elapsed();
        let fit = match &earlier {
            Some(earlier) => self.model.refit(earlier, &data, console)?,
            None => self
                .model
                .fit(&data, console)
                .inspect(|fit| self.model.check_seed(Some(fit), console))?,
        };
        let durations = [reading, began.elapsed() - reading];

        console.announce(&fit);
        sheet.write(&output::items(&fit), console)?;
        if let Some(summary) = summary {
            summary.write_all(|out| output::write_summary(&fit, durations, console::flag, out))?;
        }
        save.map_or(Ok(()), |save| save.write_all(|out| fit.write_to(out)))?;
        outputs.commit()
    }

    fn run_for_other_answers(self, console: &Console) -> Result<()> {
        if self.summary.is_some()
            || (self.input.all_questions && (self.save.is_some() || self.update.is_some()))
        {
            return Err(failure::usage(
                "--summary is of one question with one label an answer, and --save and --update of one question",
            ));
        }
        let mut outputs = Outputs::beside(self.input.inputs());
        let save = outputs.open_fit(self.save.as_deref())?;
        outputs.protect(&self.update);
        let sheet = self.output.open(&mut outputs)?;
        if self.input.all_questions {
            let fits = self.model.fit_questions(&self.input, console)?;
            self.model.check_seed(fits.first().map(|(_, fit)| fit), console);
            sheet.write(&output::questions(&fits), console)?;
        } else {
            let earlier = self.update.as_ref().map(SetFit::load).transpose()?;
            let fit =
                self.model.fit_ticks(&self.input, earlier.as_ref().map(SetFit::data), console)?;
            sheet.write(&output::sets(&fit), console)?;
            save.map_or(Ok(()), |save| save.write_all(|out| fit.write_to(out)))?;
        }
        outputs.commit()
    }
}
