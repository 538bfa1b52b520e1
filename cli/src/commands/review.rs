use anyhow::Result;
use crowdlabel::output;

use crate::args::{self, ProjectArgs};
use crate::console::{Console, count};
use crate::output::{Outputs, ShowArgs};

/// List the items that are not settled, most doubtful first, with their votes
///
/// With --probabilities, the items on which the classifier and the workers confidently differ come first.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel review labels.csv --limit 20
  crowdlabel review labels.csv --confidence 0.95 --output to-check.csv")]
pub struct Review {
    /// An item with at least this confidence is settled
    #[arg(long, value_name = "P", default_value_t = 0.9, value_parser = args::probability)]
    confidence: f64,

    /// List at most this many items
    #[arg(long, value_name = "N")]
    limit: Option<usize>,

    #[command(flatten)]
    project: ProjectArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Review {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.project.inputs());
        let view = self.show.open(&mut outputs, console)?;
        let fit = self.project.fit(console)?;
        self.project.check_seed(Some(&fit), console);
        let mut items = fit.items_to_review(self.confidence);
        let settled = 100.0 * fit.settled_share(self.confidence);
        console.note(format!(
            "{settled:.1}% of the items are settled at {}, which leaves {} to review",
            self.confidence,
            count(items.len(), "item")
        ));

        items.truncate(self.limit.unwrap_or(usize::MAX));
        view.show(output::review(&fit, &items), console)?;
        outputs.commit()
    }
}
