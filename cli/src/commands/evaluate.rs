use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::audit::Auditor;
use crowdlabel::io::Reader;
use crowdlabel::output::Presentation;
use crowdlabel::{Scheme, metrics};

use crate::args::{self, Given};
use crate::console::{self, Console};
use crate::output::{Outputs, ShowArgs};

/// Score a result against known classes
///
/// If they cover only some of its items, it also says what they prove of the rest, as a random sample.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel evaluate classes.csv --truth truth.csv
  crowdlabel aggregate labels.csv | crowdlabel evaluate - --truth truth.csv --ordinal --json")]
pub struct Evaluate {
    /// What "aggregate" wrote, or any table of item and label; - is standard input
    #[arg(value_name = "RESULT")]
    result: PathBuf,

    /// The true classes, with the columns item and truth
    #[arg(long, value_name = "FILE")]
    truth: PathBuf,

    /// The classes are ordered, as in the result or in --classes; adds L1 and L2
    #[arg(long)]
    ordinal: bool,

    /// The classes and their order
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,

    /// What stands for no truth, beside an empty cell [default: NA, NaN, null, #N/A and their like]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Option<Vec<String>>,

    #[command(flatten)]
    show: ShowArgs,
}

impl Evaluate {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside([&self.result, &self.truth]);
        let view = self.show.open(&mut outputs)?;
        let scheme = Scheme::new()
            .ordinal(self.ordinal)
            .with(self.classes.as_deref().map(args::trimmed), Scheme::classes);
        let result = Reader::new().scheme(scheme).read_result(args::source(&self.result))?;
        let reader =
            Reader::new().with(self.missing.as_deref().map(args::trimmed), Reader::missing);
        let truth = reader.beside(result.data()).read_truth(args::source(&self.truth))?;
        let scores = metrics::evaluate(&result, &truth)?;
        result.notes().iter().for_each(|note| console.note(note));
        console.warn(scores.warnings());
        let is_sample = scores.n_items() < result.items().len();
        let audit = is_sample.then(|| Auditor::new().audit_against(&result, &truth));
        let audit = audit.and_then(|audit| {
            audit.inspect_err(|error| console.note(error.describe(console::flag))).ok()
        });
        view.show(
            Presentation::scores(&scores, result.notes().is_empty(), audit.as_ref()),
            console,
        )?;
        outputs.commit()
    }
}
