use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use crowdlabel::allocate::{AllocatorBuilder, Policy};
use crowdlabel::io::Reader;

use crate::args::{self, Given, ReadArgs};
use crate::console::{Console, count};
use crate::output::{Cell, OutputArgs, Outputs, Records};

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
        let mut outputs = Outputs::beside(self.input.inputs().chain(self.items.as_deref()));
        let sheet = self.output.open(&mut outputs)?;
        let data = self.input.read(console)?;
        console.warn(data.warnings());
        let listed = self
            .items
            .as_deref()
            .map(|path| Reader::new().read_items(args::source(path)))
            .transpose()?
            .unwrap_or_default();
        let workers: Vec<&str> = data.workers().iter().collect();
        ensure!(
            !self.assign || !workers.is_empty(),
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
            .with(self.assign.then_some(workers.len()), AllocatorBuilder::workers);
        let mut allocator = builder.resume(&data)?;
        let mut items: Vec<(&str, usize)> =
            data.items().ids().map(|id| (&data.items()[id], data.labels_on(id).len())).collect();
        let mut added = HashSet::new();
        for item in
            listed.iter().filter(|item| data.items().id(item).is_none() && added.insert(*item))
        {
            allocator.add_item();
            items.push((item, 0));
        }

        let requests = allocator.batch(self.budget);
        let n_chosen = requests.iter().map(|request| request.item()).collect::<HashSet<_>>().len();
        console.note(format!(
            "buy {} on {} of {}",
            count(requests.len(), "label"),
            n_chosen,
            count(items.len(), "item")
        ));
        console.warn((requests.len() < self.budget).then_some(
            "the budget is not used up: every item has gold, or a label from every worker",
        ));
        let columns = ["item", "worker", "n_labels", "gain"]
            .into_iter()
            .filter(|&column| self.assign || column != "worker");
        let records = Records::new(columns, requests.len(), |index, row| {
            let (request, (item, n_labels)) = (requests[index], items[requests[index].item()]);
            row.push(item.into());
            row.extend(request.worker().map(|worker| Cell::from(workers[worker])));
            row.extend([n_labels.into(), request.gain().into()]);
        });
        sheet.write(&records, console)?;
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
