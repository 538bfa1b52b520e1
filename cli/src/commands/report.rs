use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::audit::Auditor;
use crowdlabel::output;

use crate::args::{self, Given, ProjectArgs};
use crate::console::Console;
use crate::output::Outputs;

/// Write one HTML page on the items, the workers and their agreement
///
/// The page needs no network and no other file.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("proof").args(["checked", "fit"]))]
#[command(after_help = "\
Examples:
  crowdlabel report labels.csv --output report.html
  crowdlabel report labels.csv --title 'Week 12' --confidence 0.95 --output report.html
  crowdlabel report --fit delivered.fit --pseudonyms --output client.html")]
pub struct Report {
    /// Write to this file, which is replaced only once the new one is complete
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The page's heading
    #[arg(long, value_name = "TEXT", default_value = "Labelling report")]
    title: String,

    /// Call the workers "Worker 1" and so on, for a reader outside the team
    #[arg(long)]
    pseudonyms: bool,

    /// An item with at least this confidence is settled
    #[arg(long, value_name = "P", default_value_t = 0.9, value_parser = args::probability)]
    confidence: f64,

    /// The probability that each claim from --checked holds [default: 0.95]
    #[arg(long, value_name = "P", value_parser = args::open_share, requires = "proof")]
    level: Option<f64>,

    /// With --checked, the share of wrong items that a threshold may accept [default: 0.05]
    #[arg(long, value_name = "P", value_parser = args::open_share, requires = "proof")]
    max_error: Option<f64>,

    #[command(flatten)]
    project: ProjectArgs,
}

impl Report {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.project.inputs());
        let destination = outputs
            .open_or_stdout(self.output.as_deref())?
            .holding("a report", &["html", "htm"])?;
        let auditor = Auditor::new()
            .with(self.level, Auditor::level)
            .with(self.max_error, Auditor::max_error);
        let report =
            output::Report::new().auditor(auditor).title(self.title).confidence(self.confidence);
        let (report, project) =
            (report.seed(self.project.seed()).pseudonyms(self.pseudonyms), self.project);
        destination.write_text(&match project.input.all_questions {
            true => {
                report.questions_to_html(&project.model.fit_questions(&project.input, console)?)?
            }
            false => {
                let fit = project.fit(console)?;
                if fit.data().n_checked() == 0 {
                    let of_proof =
                        [("level", self.level.is_some()), ("max-error", self.max_error.is_some())];
                    console.unused(of_proof, "on a fit without checked items");
                }
                report.to_html(&fit)?
            }
        })?;
        outputs.commit()
    }
}
