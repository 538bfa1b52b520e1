use anyhow::Result;
use crowdlabel::output;

use crate::args::ReadArgs;
use crate::console::{Console, count};
use crate::output::{OutputArgs, Outputs};

/// Write the votes as they were read: item, worker and label
///
/// Use it to check how a file is understood. The worker is empty where it is not known.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel convert export.json | head
  crowdlabel convert ratings.xlsx --worker-from sheet --output labels.parquet")]
pub struct Convert {
    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    output: OutputArgs,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs());
        let sheet = self.output.open(&mut outputs)?;
        if self.input.multi_label {
            sheet.write(&output::ticks(&self.input.read_ticks(None, console)?), console)?;
            return outputs.commit();
        }
        let data = self.input.read(console)?;
        console.note(output::size(&data));
        if data.n_gold() > 0 {
            console.caution(format!("the gold of {} is not written", count(data.n_gold(), "item")));
        }
        sheet.write(&output::labels(&data), console)?;
        outputs.commit()
    }
}
