use anyhow::Result;
use crowdlabel::output;
use crowdlabel::plan::{self, ErrorBounds};

use crate::args::{ModelArgs, ReadArgs};
use crate::console::Console;
use crate::output::{Outputs, ShowArgs};

/// Forecast the accuracy that these workers reach with more or fewer labels on each item
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel plan pilot.csv
  crowdlabel plan pilot.csv --labels-per-item 2,4,8,16 --json")]
pub struct Plan {
    /// The numbers of labels to forecast for
    #[arg(long, value_name = "N,M", value_delimiter = ',', default_value = "1,3,5,7,9,11,15")]
    labels_per_item: Vec<usize>,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Plan {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.model.inputs()));
        let view = self.show.open(&mut outputs)?;
        let fit = self.model.read_and_fit(&self.input, console)?;
        let accuracy = plan::expected_accuracy(&fit, &self.labels_per_item, self.model.seed())?;
        if let Some(bounds) = ErrorBounds::of(&fit)? {
            let (slowest, fastest) = bounds.exponents();
            console.note(format!(
                "by the Gao-Zhou bounds, each further independent worker lowers ln(error) by \
                 {slowest:.3} to {fastest:.3}"
            ));
            console.warn(bounds.warning());
        }
        view.show(output::forecast(&self.labels_per_item, &accuracy), console)?;
        outputs.commit()
    }
}
