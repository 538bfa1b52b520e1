use anyhow::Result;
use crowdlabel::{output, quality};

use crate::args::{ModelArgs, ReadArgs};
use crate::console::{Console, count};
use crate::output::{Outputs, ShowArgs};

/// Measure each worker, and flag those who need a closer look
///
/// Flagged workers come first, then the least accurate. lower and upper are a 95% interval.
/// spammer_score runs from 0 to 1, where labels have nothing to do with the class.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel workers labels.csv
  crowdlabel workers labels.csv --gold known.csv --output workers.csv")]
pub struct Workers {
    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Workers {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.model.inputs()));
        let view = self.show.open(&mut outputs)?;
        let fit = self.model.read_and_fit(&self.input, console)?;
        let workers = quality::workers(&fit)?;
        let n_flagged = workers.iter().filter(|worker| !worker.flags().is_empty()).count();
        console.note(format!("flagged {n_flagged} of {}", count(workers.len(), "worker")));
        view.show(output::workers(fit.data(), workers), console)?;
        outputs.commit()
    }
}
