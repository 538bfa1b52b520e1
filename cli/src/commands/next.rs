use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use crowdlabel::allocate::{AllocatorBuilder, Policy};
use crowdlabel::io::Reader;
use crowdlabel::output;

use crate::args::{self, CheckedArg, Given, ReadArgs};
use crate::console::{Console, count};
use crate::output::{OutputArgs, Outputs};

/// Far more than anyone buys at once, and few enough to hold.
const MAX_BUDGET: usize = 100_000_000;

/// Say which labels to buy next
///
/// It writes one row for each label, best first. An item may occur more than once.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel next labels.csv --budget 500
  crowdlabel next labels.csv --budget 500 --items all-items.txt --assign")]
pub struct Next {
    /// How many labels to buy
    #[arg(long, value_name = "N", value_parser = budget, allow_negative_numbers = true)]
    budget: usize,

    /// A list of items, one on each line; those without a label yet are added
    #[arg(long, value_name = "FILE", visible_alias = "unlabelled")]
    items: Option<PathBuf>,

    /// How to value a label
    #[arg(long, value_name = "NAME", default_value = "opt-kg")]
    policy: PolicyArg,

    /// Learn how reliable each worker is, and name one for each label
    #[arg(long)]
    assign: bool,

    /// Seeds the breaking of ties
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    checked: CheckedArg,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PolicyArg {
    /// The most that it could add to confidence
    OptKg,
    /// What it adds on average
    Kg,
    /// Items with the fewest labels first
    Uniform,
}

impl Next {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = Outputs::beside(
            self.input.inputs().chain(self.checked.inputs()).chain(self.items.as_deref()),
        );
        let sheet = self.output.open(&mut outputs)?;
        let data = self.checked.add_to(self.input.read(console)?, &self.input)?;
        console.warn(data.warnings());
        let mut new_items = self
            .items
            .as_deref()
            .map(|path| Reader::new().read_items(args::source(path)))
            .transpose()?
            .unwrap_or_default();
        let mut seen = HashSet::new();
        new_items.retain(|item| data.items().id(item).is_none() && seen.insert(item.clone()));
        ensure!(
            !self.assign || !data.workers().is_empty(),
            "--assign needs labels that name their workers"
        );
        ensure!(
            data.classes().len() > 1,
            "there is only one class so far; name the others with --classes"
        );

        let policy = match self.policy {
            PolicyArg::OptKg => Policy::Optimistic,
            PolicyArg::Kg => Policy::Expected,
            PolicyArg::Uniform => Policy::Uniform,
        };
        let builder = AllocatorBuilder::new()
            .policy(policy)
            .seed(self.seed)
            .with(self.assign.then_some(data.workers().len()), AllocatorBuilder::workers);
        let mut allocator = builder.resume(&data)?;
        new_items.iter().for_each(|_| _ = allocator.add_item());

        let requests = allocator.batch(self.budget);
        let n_chosen = requests.iter().map(|request| request.item()).collect::<HashSet<_>>().len();
        console.note(format!(
            "buy {} on {} of {}",
            count(requests.len(), "label"),
            n_chosen,
            count(data.items().len() + new_items.len(), "item")
        ));
        if requests.len() < self.budget {
            console.caution(
                "the budget is not used up: every item has gold, or a label from every worker",
            );
        }
        sheet.write(&output::requests(&data, &new_items, &requests, self.assign), console)?;
        outputs.commit()
    }
}

fn budget(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(0) => Err("a budget of zero buys nothing; give at least 1".to_owned()),
        Ok(n @ ..=MAX_BUDGET) => Ok(n),
        _ => Err(format!("give a whole number of labels, from 1 to {MAX_BUDGET}")),
    }
}
