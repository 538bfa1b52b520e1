use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::io::Reader;
use crowdlabel::multilabel::SetFit;
use crowdlabel::output;

use crate::args::{ReadArgs, WitnessArgs};
use crate::console::Console;
use crate::output::{OutputArgs, Outputs};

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
    witnesses: WitnessArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Predict {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(
            self.input.inputs().chain(self.witnesses.inputs()).chain([self.fit.as_path()]),
        );
        let sheet = self.output.open(&mut outputs)?;
        if self.input.multi_label {
            if self.prevalence.is_some() || self.witnesses.inputs().next().is_some() {
                return Err(crate::failure::usage(
                    "--multi-label takes no --prevalence, --checked or --probabilities",
                ));
            }
            let prediction =
                SetFit::load(&self.fit)?.predict(&self.input.read_ticks(None, console)?)?;
            console.announce_sets(&prediction);
            sheet.write(&output::sets(&prediction), console)?;
            return outputs.commit();
        }
        let predictor = Reader::new().read_predictor(&self.fit, self.prevalence.as_deref())?;
        let predictor = predictor.under(&self.input.scheme())?;
        let batch = self.input.read_with(Reader::new().scheme(predictor.scheme()), console)?;
        let prediction = predictor.predict(&self.witnesses.add_to(batch, &self.input)?)?;
        console.announce(&prediction);
        sheet.write(&output::items(&prediction), console)?;
        outputs.commit()
    }
}
