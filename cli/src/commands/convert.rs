use anyhow::{Result, ensure};
use crowdlabel::output;

use crate::args::ReadArgs;
use crate::console::{Console, count};
use crate::output::{OutputArgs, Outputs};

/// No more could be read back.
const MAX_ROWS: u64 = u32::MAX as u64 - 1;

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
        console.unused([("ordinal", self.input.ordinal)], "on the votes");
        let data = self.input.read(console)?;
        console.note(output::size(&data));
        ensure!(
            data.n_labels() as u64 <= MAX_ROWS,
            "the counts stand for more than {MAX_ROWS} rows"
        );
        if data.n_gold() > 0 {
            console.caution(format!("the gold of {} is not written", count(data.n_gold(), "item")));
        }
        sheet.write(&output::labels(&data), console)?;
        outputs.commit()
    }
}
