use std::path::Path;

use anyhow::{Result, bail};
use crowdlabel::audit::{Auditor, Subset};
use crowdlabel::io::Reader;
use crowdlabel::output::{self, Presentation};

use crate::args::{self, Given, ModelArgs, ReadArgs};
use crate::console::{Console, count};
use crate::output::{Outputs, ShowArgs};

/// Draw items to check, and then say what they prove, however wrong the model is
///
/// Shares concern all the items. Accuracy and the threshold concern those that are not checked, as
/// "aggregate --checked" gives them.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("task").args(["draw", "checked"]).required(true).multiple(true))]
#[command(after_help = "\
Examples:
  crowdlabel audit labels.csv --draw 100 --output sample.csv
  crowdlabel audit labels.csv --checked sample.csv
  crowdlabel audit judges/*.jsonl --checked sample.csv --max-error 0.1 --subset --json")]
pub struct Audit {
    /// Write this many random items, with an empty column truth to fill in; with --checked, further ones
    #[arg(long, value_name = "N")]
    draw: Option<usize>,

    /// The probability that each claim holds [default: 0.95]
    #[arg(long, value_name = "P", value_parser = args::open_share)]
    level: Option<f64>,

    /// Find the confidence above which at most this share of the items is wrong [default: 0.05]
    #[arg(long, value_name = "P", value_parser = args::open_share, conflicts_with = "draw")]
    max_error: Option<f64>,

    /// Also find the fewest workers who do as well as all
    #[arg(long, conflicts_with = "draw")]
    subset: bool,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    show: ShowArgs,
}

impl Audit {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.model.inputs()));
        let auditor = Auditor::new()
            .with(self.level, Auditor::level)
            .with(self.max_error, Auditor::max_error);
        if let Some(path) = self.show.path().filter(|path| self.draw.is_some() && has_answers(path))
        {
            bail!(
                "{} has classes in its column truth, which a new draw would erase; write to another file",
                path.display()
            );
        }
        let view = match self.draw {
            Some(_) => self.show.open_table(&mut outputs, console)?,
            None => self.show.open(&mut outputs, console)?,
        };
        let fit = self.model.read_and_fit(&self.input, console)?;
        if let Some(n_items) = self.draw {
            let draw = auditor.draw(&fit, n_items, self.model.seed())?;
            console.note(format!(
                "drew {}; checking them should give an interval of about ±{:.1}% for the accuracy, \
                 and ±{:.1}% for each share, or wider if the model is too sure",
                count(n_items, "item"),
                100.0 * draw.accuracy_margin(),
                100.0 * draw.share_margin()
            ));
            console.note("fill in truth on every row, and give the file as --checked");
            view.show(output::draw(fit.data(), &draw), console)?;
        } else {
            self.model.check_seed(Some(&fit), console);
            let audit = auditor.audit(&fit)?;
            let subset = self.subset.then(|| Subset::choose(fit.data())).transpose()?;
            view.show(Presentation::audit(&audit, subset.as_ref()), console)?;
        }
        outputs.commit()
    }
}

/// Whether this is a sample that someone has begun to check.
fn has_answers(path: &Path) -> bool {
    let reader = Reader::new().item("item").label("truth");
    path.is_file() && reader.read_truth(path).is_ok_and(|truth| truth.iter().len() > 0)
}
