use std::path::PathBuf;

use anyhow::{Context, Result};
use crowdlabel::output::{self, Cell, Records};
use crowdlabel::simulate::{DrawnItem, Simulation};

use crate::args::{self, Given};
use crate::console::{Console, count};

use crate::output::{OutputArgs, Outputs};

/// About this many labels are held at a time.
const BATCH_LABELS: usize = 1 << 18;

/// Write a synthetic crowd
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crowdlabel simulate --items 500 --spammers 0.2 --truth truth.csv > labels.csv
  crowdlabel simulate --parameters summary.json --labels-per-item 3")]
pub struct Simulate {
    /// The number of items [default: 1000]
    #[arg(long, value_name = "N")]
    items: Option<usize>,

    /// The number of workers [default: 20]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,

    /// The number of classes [default: 3]
    #[arg(long, value_name = "N")]
    num_classes: Option<std::num::NonZeroUsize>,

    /// How many different workers label each item [default: 5]
    #[arg(long, value_name = "N")]
    labels_per_item: Option<usize>,

    /// The workers' mean accuracy [default: 0.75]
    #[arg(long, value_name = "SHARE")]
    accuracy: Option<f64>,

    /// The share of labels that are the external label "unsure"
    #[arg(long, value_name = "SHARE")]
    unsure: Option<f64>,

    /// The share of workers who answer at random
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    spammers: f64,

    /// How uneven the workloads are: 0 is even, real crowds are near 1
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    skew: f64,

    /// Take the classes, prevalence and workers from what "aggregate --summary" wrote
    #[arg(long, value_name = "FILE", conflicts_with = "num_classes")]
    parameters: Option<PathBuf>,

    /// Seeds the workers and their labels
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    output: OutputArgs,

    /// Also write each item's true class
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
}

impl Simulate {
    pub fn run(self, console: &Console) -> Result<()> {
        let read = |path: &PathBuf| {
            output::read_summary(&args::read_text(path)?)
                .with_context(|| path.display().to_string())
        };
        let given = self.parameters.as_ref().map(read).transpose()?;
        let crowd = Simulation::new()
            .with(self.items, Simulation::items)
            .with(self.workers, Simulation::workers)
            .with(self.num_classes.map(usize::from), Simulation::classes)
            .with(self.labels_per_item, Simulation::labels_per_item)
            .with(self.accuracy, Simulation::accuracy)
            .with(self.unsure, Simulation::unsure)
            .with(given, Simulation::parameters)
            .spammers(self.spammers)
            .skew(self.skew)
            .seed(self.seed)
            .crowd()?;
        let workers: Vec<&str> = crowd.parameters().worker_names().into_iter().flatten().collect();
        let labels: Vec<&str> = crowd.parameters().label_names().into_iter().flatten().collect();

        let mut outputs = Outputs::beside(&self.parameters);
        let mut sheet = self.output.open(&mut outputs)?;
        let mut truth = self.output.open_other(self.truth.as_deref(), &mut outputs)?;
        let mut items = crowd.items().peekable();
        let (n_items, per_item) = (items.len(), items.peek().map_or(1, |item| item.labels().len()));
        console.watch(|monitor| {
            let batch_len = BATCH_LABELS.div_ceil(per_item);
            (0..n_items).step_by(batch_len).try_for_each(|first| {
                monitor.report("simulating", first as u64, Some(n_items as u64))?;
                let batch: Vec<DrawnItem> = items.by_ref().take(batch_len).collect();
                let names: Vec<String> =
                    (1..=batch.len()).map(|n| format!("i{}", first + n)).collect();
                sheet.append(&Records::new(
                    ["item", "worker", "label"],
                    batch.len() * per_item,
                    |index, row| {
                        let (worker, label) = batch[index / per_item].labels()[index % per_item];
                        row.extend(
                            [&*names[index / per_item], workers[worker], labels[label]]
                                .map(Cell::from),
                        );
                    },
                ))?;
                let classes = Records::new(["item", "truth"], batch.len(), |index, row| {
                    row.extend([&*names[index], labels[batch[index].class()]].map(Cell::from));
                });
                truth.iter_mut().try_for_each(|truth| truth.append(&classes))
            })
        })?;
        std::iter::once(sheet).chain(truth).try_for_each(|sheet| sheet.finish(console))?;
        console.note(format!(
            "simulated {} on {}",
            count(n_items * per_item, "label"),
            count(n_items, "item")
        ));
        outputs.commit()
    }
}
