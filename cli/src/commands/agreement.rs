use anyhow::Result;
use crowdlabel::agreement::{self, Level};
use crowdlabel::multilabel;
use crowdlabel::output::{self, Presentation};

use crate::args::ReadArgs;
use crate::console::Console;
use crate::output::{Outputs, ShowArgs, View};

/// Measure how far the workers agree
///
/// alpha is Krippendorff's, and pairwise is raw agreement. In it, fleiss_kappa and gwet_ac1 each item
/// counts equally. mean_cohen_kappa weighs each pair of workers by the items that they share. Ordered
/// labels also get weighted_kappa. Each has a 95% interval. Only different workers are compared, and
/// missing and external labels are left out. With --multi-label, alpha has the MASI distance.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel agreement labels.csv
  crowdlabel agreement ratings.csv --level interval --json
  crowdlabel agreement labels.csv --pairs --min-items 20 --output pairs.csv")]
pub struct Agreement {
    /// How far apart different labels are [default: ordinal with --ordinal, else nominal]
    #[arg(long, value_name = "LEVEL", conflicts_with = "multi_label")]
    level: Option<LevelArg>,

    /// Show Cohen's kappa for each pair of workers instead
    #[arg(long, conflicts_with_all = ["level", "multi_label"])]
    pairs: bool,

    /// Compare only workers who share this many items [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "multi_label")]
    min_items: Option<usize>,

    /// Seeds the bootstrap [default: 0]
    #[arg(long, value_name = "N", conflicts_with = "multi_label")]
    seed: Option<u64>,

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
        let view = self.show.open(&mut outputs, console)?;
        console.unused(
            [("gold", self.input.has_gold())],
            "on agreement, which compares workers with each other",
        );
        if self.input.multi_label {
            let (alpha, n_items) = multilabel::alpha(&self.input.read_ticks(None, console)?);
            let measures = vec![
                ("n_items", n_items.into()),
                ("level", "masi".into()),
                ("alpha", alpha.into()),
            ];
            view.show(Presentation::measures(output::Records::one_row(measures)), console)?;
            return outputs.commit();
        }
        let data = self.input.read_folded(false, console)?;
        let (min_items, seed) = (self.min_items.unwrap_or(2), self.seed.unwrap_or(0));
        if self.pairs {
            console.unused(
                [("seed", self.seed.is_some()), ("ordinal", self.input.ordinal)],
                "with --pairs",
            );
            view.show(output::pairs(&data, &agreement::pairs(&data, min_items)?), console)?;
            return outputs.commit();
        }

        let has_minimum = self.min_items.is_some() && data.is_anonymous();
        console.unused([("min-items", has_minimum)], "on labels that name no worker");
        let level = match (self.level, data.is_ordinal()) {
            (Some(LevelArg::Nominal), _) | (None, false) => Level::Nominal,
            (Some(LevelArg::Ordinal), _) | (None, true) => Level::Ordinal,
            (Some(LevelArg::Interval), _) => Level::Interval,
        };
        let found = agreement::measure(&data, level, seed)?;
        let found = found.with_cohen(&data, min_items, seed);
        if found.has_many_pairs() && matches!(view, View::Json(_)) {
            console
                .caution("the pairs of workers are too many to list here; --pairs writes them all");
        }
        found.caveat().into_iter().for_each(|caveat| console.note(caveat));
        view.show(Presentation::agreement(&data, &found), console)?;
        outputs.commit()
    }
}
