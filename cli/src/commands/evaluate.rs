use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use crowdlabel::audit::Auditor;
use crowdlabel::io::{Reader, Source};
use crowdlabel::output::Presentation;
use crowdlabel::{Scheme, metrics};
use crowdlabel::{output, ranking};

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

    /// The result has sets of classes, which its column labels usually shows
    #[arg(long, conflicts_with_all = ["ordinal", "classes", "comparisons"])]
    multi_label: bool,

    /// The result is a ranking, which its columns usually show; the truth has item and score
    #[arg(long, conflicts_with_all = ["ordinal", "classes"])]
    comparisons: bool,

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
        let view = self.show.open(&mut outputs, console)?;
        let scheme = Scheme::new()
            .ordinal(self.ordinal)
            .with(self.classes.as_deref().map(args::trimmed), Scheme::classes);
        // Standard input is held, since its columns say how to read it.
        let piped = (self.result.as_os_str() == "-")
            .then(|| std::io::stdin().lock().bytes().collect::<Result<Vec<u8>, _>>())
            .transpose()?;
        let source = || {
            piped.as_ref().map_or_else(
                || Source::path(&self.result),
                |bytes| Source::stream("standard input", &bytes[..]),
            )
        };
        let columns = Reader::new().read_header(source())?;
        let has = |name: &str| columns.iter().any(|column| column == name);
        let of_classes = [
            ("ordinal", self.ordinal),
            ("classes", self.classes.is_some()),
            ("missing", self.missing.is_some()),
        ];
        if self.multi_label || (!self.comparisons && has("labels") && has("n_labels")) {
            console.unused(of_classes, "on sets of classes");
            let scores = Reader::new()
                .evaluate_sets(source(), &Reader::new().read_sets(args::source(&self.truth))?)?;
            view.show(Presentation::measures(output::set_scores(&scores)), console)?;
            return outputs.commit();
        } else if self.comparisons || (has("score") && has("rank")) {
            console.unused(of_classes, "on a ranking");
            let [result, truth] =
                [source(), args::source(&self.truth)].map(|file| Reader::new().read_scores(file));
            let (tau, n_items) = ranking::kendall_tau(&result?, &truth?)?;
            let measures = vec![("n_items", n_items.into()), ("kendall_tau", tau.into())];
            view.show(Presentation::measures(output::Records::one_row(measures)), console)?;
            return outputs.commit();
        }
        let result = Reader::new().scheme(scheme).read_result(source())?;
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
