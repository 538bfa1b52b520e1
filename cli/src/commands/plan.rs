use anyhow::Result;
use crowdlabel::output;
use crowdlabel::plan::{ErrorBounds, Forecast, Outlook};

use crate::args::{self, ProjectArgs};
use crate::console::{Console, count};
use crate::output::{Outputs, ShowArgs};

/// Forecast the accuracy that these workers reach with more or fewer labels on each item
///
/// lower and upper are a range that holds for about eight crowds in ten. --checked narrows it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel plan pilot.csv
  crowdlabel plan pilot.csv --target 0.9 --total-items 20000
  crowdlabel plan pilot.csv --budget 5000 --checked sample.csv
  crowdlabel plan pilot.csv --labels-per-item 2,4,8,16 --json")]
pub struct Plan {
    /// The numbers of labels to forecast for
    #[arg(long, value_name = "N,M", value_delimiter = ',', default_value = "1,3,5,7,9,11,15")]
    labels_per_item: Vec<usize>,

    /// Find the fewest labels that reach this accuracy
    #[arg(long, value_name = "P", value_parser = args::open_share, conflicts_with_all = ["labels_per_item", "budget"])]
    target: Option<f64>,

    /// Say what this many more labels would give
    #[arg(long, value_name = "N", conflicts_with = "labels_per_item")]
    budget: Option<usize>,

    /// The items of the whole project, if the labels are from a pilot on some of them
    #[arg(long, value_name = "N")]
    total_items: Option<usize>,

    #[command(flatten)]
    project: ProjectArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Plan {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.project.inputs());
        let view = self.show.open(&mut outputs, console)?;
        let fit = self.project.fit(console)?;
        let mut forecast = Forecast::new(&fit, self.project.seed())?;
        if let Some(total_items) = self.total_items {
            forecast = forecast.for_items(total_items)?;
        }
        let verdict = forecast.verdict()?;
        verdict.doubt().into_iter().for_each(|doubt| console.note(doubt));
        let advice =
            if verdict.would_more_help() { "would help" } else { "on every item would add little" };
        console.note(format!("more labels {advice}: {verdict}"));
        let outlooks = match (self.target, self.budget) {
            (Some(target), _) => reach(&forecast, target, console)?,
            (_, Some(budget)) => vec![forecast.for_budget(budget)?],
            _ => forecast.at(&self.labels_per_item)?,
        };
        if let Some(bounds) = ErrorBounds::of(&fit)? {
            let (slowest, fastest) = bounds.exponents();
            console.note(format!(
                "by the Gao-Zhou bounds, each further independent worker lowers ln(error) by \
                 {slowest:.3} to {fastest:.3}"
            ));
            console.warn(bounds.warning());
        }
        view.show(output::outlooks(&outlooks), console)?;
        outputs.commit()
    }
}

/// The outlooks that meet a target, or else the best that there is.
fn reach(forecast: &Forecast<'_>, target: f64, console: &Console) -> Result<Vec<Outlook>> {
    let [Some(likely), sure] = forecast.for_target(target)? else {
        console.caution(format!(
            "by this forecast, more labels from these workers will not reach {target}; that takes better workers or guidelines"
        ));
        return Ok(forecast.at(&[Forecast::MOST_SEARCHED])?);
    };
    let safety = match sure {
        Some(sure) => format!("{} to be safe", sure.labels_per_item()),
        None => "no number is safe".to_owned(),
    };
    console.note(format!(
        "{target} should take {} an item, and {safety}",
        count(likely.labels_per_item() as usize, "label")
    ));
    Ok([likely].into_iter().chain(sure.filter(|&sure| sure != likely)).collect())
}
