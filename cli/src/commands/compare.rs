use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use crowdlabel::compare::Comparison;
use crowdlabel::models;
use crowdlabel::output::Presentation;

use crate::args::{self, ReadArgs, WitnessArgs};
use crate::console::Console;
use crate::output::{Outputs, ShowArgs};

/// Fit several models, and show them side by side
///
/// held_out is the mean log-probability of a fifth of the labels under a fit to the rest; higher
/// is better. It shows which model explains the labels, which is not always the most accurate.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel compare labels.csv
  crowdlabel compare labels.csv --models auto,majority,dawid-skene --truth truth.csv")]
pub struct Compare {
    /// The models [default: all that apply]
    #[arg(long, value_name = "A,B", value_delimiter = ',', visible_alias = "model")]
    #[arg(value_parser = PossibleValuesParser::new(models::names()))]
    models: Vec<String>,

    /// True classes to score the models against; they do not steer the fits
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,

    /// Seeds the held-out labels, and the models that start at random
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    witnesses: WitnessArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Compare {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(
            self.input.inputs().chain(self.witnesses.inputs()).chain(self.truth.as_deref()),
        );
        let view = self.show.open(&mut outputs, console)?;
        let data = self.witnesses.add_to(self.input.read(console)?, &self.input)?;
        let truth = self
            .truth
            .map(|path| self.input.beside(&data).read_truth(args::source(&path)))
            .transpose()?;
        let models = args::trimmed(&self.models);
        let comparison = console
            .watch(|monitor| Comparison::run(&data, &models, truth.as_ref(), self.seed, monitor))?;

        console.warn(comparison.warnings());
        if !comparison.left_out().is_empty() {
            let models = comparison.left_out().join(", ");
            console
                .note(format!("left out the models that do not apply or are too large: {models}"));
        }
        view.show(Presentation::comparison(&comparison), console)?;
        outputs.commit()
    }
}
