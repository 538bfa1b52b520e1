use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use crowdlabel::allocate::{Buyer, Policy};
use crowdlabel::{Annotations, output};

use crate::args::{self, Given, ReadArgs, WitnessArgs};
use crate::console::{Console, count};
use crate::failure;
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
  crowdlabel next labels.csv --budget 500 --items all-items.txt --skip broken.txt
  crowdlabel next labels.csv --budget 500 --assign --max-per-worker 50 --exclude ann,bo")]
pub struct Next {
    /// How many labels to buy
    #[arg(long, value_name = "N", value_parser = budget, allow_negative_numbers = true)]
    budget: usize,

    /// A list of items, one on each line; those without a label yet are added
    #[arg(long, value_name = "FILE", visible_alias = "unlabelled")]
    items: Option<PathBuf>,

    /// A list of items not to buy for, as for --items
    #[arg(long, value_name = "FILE")]
    skip: Option<PathBuf>,

    /// How to value a label
    #[arg(long, value_name = "NAME", default_value = "auto")]
    policy: PolicyArg,

    /// Learn how reliable each worker is, and name one for each label
    #[arg(long)]
    assign: bool,

    /// Workers not to ask
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "assign")]
    exclude: Vec<String>,

    /// Give no worker more of these labels than this
    #[arg(long, value_name = "N", requires = "assign")]
    max_per_worker: Option<NonZeroUsize>,

    /// Seeds the breaking of ties
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    input: ReadArgs,

    #[command(flatten)]
    witnesses: WitnessArgs,

    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PolicyArg {
    /// What it adds to the accuracy of the fitted model
    Auto,
    /// The most that it could add to confidence, by the count of votes
    OptKg,
    /// What it adds on average
    Kg,
    /// Items with the fewest labels first
    Uniform,
}

/// What the options name, as positions. Those of new items follow the labelled ones.
struct Scope {
    new_items: Vec<String>,
    skipped: Vec<usize>,
    excluded: Vec<usize>,
}

impl Next {
    pub fn run(self, console: &Console) -> Result<()> {
        let policy = match self.policy {
            PolicyArg::Auto => None,
            PolicyArg::OptKg => Some(Policy::Optimistic),
            PolicyArg::Kg => Some(Policy::Expected),
            PolicyArg::Uniform => Some(Policy::Uniform),
        };
        if policy.is_some() && self.witnesses.has_classifiers() {
            return Err(failure::usage("only --policy auto can use --probabilities"));
        }
        console.unused([("ordinal", self.input.ordinal && policy.is_some())], "with this policy");
        let lists = [&self.items, &self.skip].into_iter().filter_map(Option::as_deref);
        let mut outputs =
            Outputs::beside(self.input.inputs().chain(self.witnesses.inputs()).chain(lists));
        let sheet = self.output.open(&mut outputs)?;
        let data = self.witnesses.add_to(self.input.read(console)?, &self.input)?;
        ensure!(
            !self.assign || !data.workers().is_empty(),
            "--assign needs labels that name their workers"
        );
        ensure!(
            data.classes().len() > 1,
            "there is only one class so far; name the others with --classes"
        );

        console.warn(data.warnings());
        let scope = self.scope(&data, console)?;
        let buyer = Buyer::new()
            .with(policy, Buyer::policy)
            .new_items(scope.new_items.len())
            .skip(scope.skipped)
            .assign(self.assign)
            .exclude(scope.excluded)
            .with(self.max_per_worker.map(usize::from), Buyer::max_per_worker)
            .seed(self.seed);
        let (requests, warnings) =
            console.watch(|monitor| buyer.batch_for(&data, self.budget, monitor))?;
        console.warn(&warnings);
        let mut is_chosen = vec![false; data.items().len() + scope.new_items.len()];
        requests.iter().for_each(|request| is_chosen[request.item()] = true);
        let n_chosen = is_chosen.iter().filter(|&&is_chosen| is_chosen).count();
        console.note(format!(
            "buy {} on {n_chosen} of {}",
            count(requests.len(), "label"),
            count(is_chosen.len(), "item")
        ));
        if requests.len() < self.budget {
            console.caution(match self.assign {
                true => {
                    "the budget is not used up: no item that is left has a worker who may be asked"
                }
                false => "the budget is not used up: every item has a known class, or is skipped",
            });
        }
        sheet.write(&output::requests(&data, &scope.new_items, &requests, self.assign), console)?;
        outputs.commit()
    }

    fn scope(&self, data: &Annotations, console: &Console) -> Result<Scope> {
        let read = |path: &Option<PathBuf>| {
            let list =
                path.as_deref().map(|path| self.input.beside(data).read_items(args::source(path)));
            list.transpose().map(Option::unwrap_or_default)
        };
        let (mut new_items, mut unknown) = (read(&self.items)?, HashSet::new());
        new_items.retain(|item| data.items().id(item).is_none() && unknown.insert(item.clone()));

        let skip: HashSet<String> = read(&self.skip)?.into_iter().collect();
        let names = data.items().iter().chain(new_items.iter().map(String::as_str));
        let skipped: Vec<usize> = names
            .enumerate()
            .filter(|(_, name)| skip.contains(*name))
            .map(|(item, _)| item)
            .collect();
        if skipped.len() < skip.len() {
            console.caution(format!(
                "--skip lists {} that neither the labels nor --items have",
                count(skip.len() - skipped.len(), "item")
            ));
        }
        let worker = |name: &str| {
            let found = data.workers().id(name).map(|worker| worker.index());
            found.with_context(|| format!("--exclude names {name:?}, who is not among the workers"))
        };
        let excluded =
            args::trimmed(&self.exclude).into_iter().map(worker).collect::<Result<_>>()?;
        Ok(Scope { new_items, skipped, excluded })
    }
}

fn budget(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(0) => Err("a budget of zero buys nothing; give at least 1".to_owned()),
        Ok(n @ ..=MAX_BUDGET) => Ok(n),
        _ => Err(format!("give a whole number of labels, from 1 to {MAX_BUDGET}")),
    }
}
