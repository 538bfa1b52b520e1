use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::Scheme;
use crowdlabel::io::Reader;
use crowdlabel::metrics::{self, Scores};
use serde_json::json;

use crate::args::{self, Given};
use crate::console::Console;
use crate::output::{self, Cell, Outputs, Records, ShowArgs};
use crate::results;

/// A larger confusion table fits no terminal, and no JSON reader's patience.
const MAX_SHOWN_CLASSES: (usize, usize) = (20, 1000);

/// Score a result against known classes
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
        let scores =
            metrics::evaluate(&result, &Reader::new().read_truth(args::source(&self.truth))?)?;
        result.notes().iter().for_each(|note| console.note(note));
        console.warn(scores.warnings());

        let mut measures = vec![("n_items", scores.n_items().into())];
        measures.extend(
            results::measures(&scores, result.notes().is_empty())
                .map(|(name, value)| (name, Cell::from(value))),
        );
        let records = Records::from_pairs(&measures);
        let text = || match scores.classes().len() <= MAX_SHOWN_CLASSES.0 {
            true => {
                format!("{}\n{}", output::listed(&measures), output::aligned(&confusion(&scores)))
            }
            false => output::listed(&measures),
        };
        let json = || {
            let (mut json, classes) =
                (output::objects(&records)[0].take(), 0..scores.classes().len());
            let rows = classes.clone().map(|truth| {
                classes.clone().map(|given| scores.count(truth, given)).collect::<Vec<_>>()
            });
            json["classes"] = json!(scores.classes());
            json["confusion"] =
                json!((classes.len() <= MAX_SHOWN_CLASSES.1).then(|| rows.collect::<Vec<_>>()));
            json
        };
        view.show(&records, text, json, console)?;
        outputs.commit()
    }
}

fn confusion(scores: &Scores) -> Records<'_> {
    let classes = scores.classes();
    let columns = std::iter::once("truth \\ result").chain(classes.iter().map(String::as_str));
    Records::new(columns, classes.len(), move |truth, row| {
        // Ties share an item out, so a count need not be whole.
        let cell = |count: f64| {
            if (count - count.round()).abs() < 1e-9 {
                Cell::Count(count.round() as u64)
            } else {
                count.into()
            }
        };
        row.push(classes[truth].as_str().into());
        row.extend((0..classes.len()).map(|given| cell(scores.count(truth, given))));
    })
}
