use anyhow::Result;
use crowdlabel::Annotations;
use crowdlabel::agreement::{self, Level, Pair};

use crate::args::ReadArgs;
use crate::console::Console;
use crate::output::{self, Cell, Outputs, Records, ShowArgs};

/// Text shows every pair of workers only if there are this few.
const FEW_PAIRS: usize = 15;

/// Measure how far the workers agree
///
/// alpha is Krippendorff's, with a 95% bootstrap interval. pairwise is raw agreement. In it and
/// in fleiss_kappa each item counts equally. mean_cohen_kappa weighs each pair of workers by the
/// items that they share. Missing and external labels are left out.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel agreement labels.csv
  crowdlabel agreement ratings.csv --level interval --json
  crowdlabel agreement labels.csv --pairs --min-items 20 --output pairs.csv")]
pub struct Agreement {
    /// How far apart different labels are [default: ordinal with --ordinal, else nominal]
    #[arg(long, value_name = "LEVEL")]
    level: Option<LevelArg>,

    /// Show Cohen's kappa for each pair of workers instead
    #[arg(long, conflicts_with = "level")]
    pairs: bool,

    /// Compare only workers who share this many items
    #[arg(long, value_name = "N", default_value_t = 2)]
    min_items: usize,

    /// Seeds the bootstrap
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    show: ShowArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LevelArg {
    Nominal,
    Ordinal,
    Interval,
}

impl Agreement {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(self.input.inputs());
        let view = self.show.open(&mut outputs)?;
        let data = self.input.read(console)?;
        console.warn(data.warnings());
        let pairs = if data.is_anonymous() && !self.pairs {
            Vec::new()
        } else {
            agreement::pairs(&data, self.min_items)?
        };
        let pair_records = pair_records(&data, &pairs);
        if self.pairs {
            view.show_table(&pair_records, console)?;
            return outputs.commit();
        }

        let (level, level_name) = match (self.level, data.is_ordinal()) {
            (Some(LevelArg::Nominal), _) | (None, false) => (Level::Nominal, "nominal"),
            (Some(LevelArg::Ordinal), _) | (None, true) => (Level::Ordinal, "ordinal"),
            (Some(LevelArg::Interval), _) => (Level::Interval, "interval"),
        };
        let found = agreement::measure(&data, level, self.seed)?;
        let (lower, upper) = found.alpha_interval().unzip();
        let mut measures: Vec<(&str, Cell<'_>)> = vec![
            ("n_items", found.n_items().into()),
            ("level", level_name.into()),
            ("alpha", found.alpha().into()),
            ("alpha_lower", lower.into()),
            ("alpha_upper", upper.into()),
            ("pairwise", found.pairwise().into()),
            ("unanimous", found.unanimous().into()),
            ("fleiss_kappa", found.fleiss_kappa().into()),
            ("mean_cohen_kappa", mean_kappa(&pairs).into()),
            ("why_undefined", found.why_undefined().into()),
        ];
        if found.alpha().zip(found.pairwise()).is_some_and(|(alpha, raw)| alpha < 0.4 && raw > 0.8)
        {
            console.note("alpha is low although most labels agree: one class is so common that chance agreement is high too");
        }
        let all = measures.clone();
        let records = Records::from_pairs(&all);
        if let Some(reason) = found.why_undefined() {
            measures[2].1 = format!("undefined: {reason}").into();
            measures.pop();
        }
        let text = || match pairs.len() {
            1..=FEW_PAIRS => {
                format!("{}\n{}", output::listed(&measures), output::aligned(&pair_records))
            }
            _ => output::listed(&measures),
        };
        let json = || {
            let mut json = output::objects(&records)[0].take();
            json["pairs"] = output::objects(&pair_records);
            json
        };
        view.show(&records, text, json, console)?;
        outputs.commit()
    }
}

/// Weighted by the items that each pair shares.
fn mean_kappa(pairs: &[Pair]) -> f64 {
    let defined = pairs.iter().filter_map(|pair| Some((pair.kappa()?, pair.n_items() as f64)));
    let (total, weight) =
        defined.fold((0.0, 0.0), |(total, weight), (kappa, n)| (total + kappa * n, weight + n));
    total / weight
}

fn pair_records<'a>(data: &'a Annotations, pairs: &'a [Pair]) -> Records<'a> {
    Records::new(
        ["worker_a", "worker_b", "n_items", "agreement", "cohen_kappa"],
        pairs.len(),
        |index, row| {
            let pair = &pairs[index];
            row.extend(pair.workers().map(|worker| Cell::from(&data.workers()[worker])));
            row.extend([pair.n_items().into(), pair.agreement().into(), pair.kappa().into()]);
        },
    )
}
