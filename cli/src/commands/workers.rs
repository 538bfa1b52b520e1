use anyhow::Result;
use crowdlabel::output;
use crowdlabel::quality::{self, Dropping, WorkerQuality};

use crate::args::ProjectArgs;
use crate::console::{Console, count};
use crate::output::{Outputs, ShowArgs};

/// Measure each worker, and flag those whom you may want to drop
///
/// Flagged workers come first, each group by harm: their wrong labels beyond a median worker's.
/// changes counts the items that would get another class without them. lower and upper are a 95%
/// interval. spammer_score runs from 0 to 1, where labels have nothing to do with the class.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel workers labels.csv
  crowdlabel workers labels.csv --gold known.csv --output workers.csv")]
pub struct Workers {
    #[command(flatten)]
    project: ProjectArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Workers {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.project.inputs());
        let view = self.show.open(&mut outputs)?;
        let fit = self.project.fit(console)?;
        let workers = quality::workers(&fit)?;
        let flagged = workers.iter().filter(|worker| !worker.flags().is_empty());
        let flagged: Vec<_> = flagged.map(WorkerQuality::id).collect();
        console.note(format!("flagged {} of {}", flagged.len(), count(workers.len(), "worker")));
        if !flagged.is_empty() {
            console.note(Dropping::of(&fit, flagged)?);
        }
        view.show(output::workers(fit.data(), workers), console)?;
        outputs.commit()
    }
}
