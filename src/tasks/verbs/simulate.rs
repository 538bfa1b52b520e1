use std::borrow::Cow;

use super::prelude::*;
use crate::error::at_least_one;
use crate::numeric::memory;
use crate::output::{Cell, Records};
use crate::simulate::{Crowd, DrawnItem, Simulation};
use crate::tasks::files::Sheet;

/// About this many labels are held at a time while they are written.
const BATCH_LABELS: usize = 1 << 18;

request! {
    /// Write a synthetic crowd
    pub struct Simulate {
        /// The number of items [default: 1000]
        items: Option<usize> as "N",
        /// The number of workers [default: 20]
        workers: Option<usize> as "N",
        /// The number of classes [default: 3]
        num_classes: Option<usize> as "N",
        /// How many different workers label each item [default: 5]
        labels_per_item: Option<usize> as "N",
        /// The workers' mean accuracy [default: 0.75]
        accuracy: Option<f64> as "SHARE",
        /// The share of labels that are the external label "unsure"
        unsure: Option<f64> as "SHARE",
        /// The share of workers who answer at random [default: 0]
        spammers: Option<f64> as "SHARE",
        /// How uneven the workloads are: 0, the default, is even, and real crowds are near 1
        skew: Option<f64> as "X",
        /// Take the classes, prevalence and workers from the summary that aggregate wrote
        parameters: Option<Input> as "FILE",
        /// Seeds the workers and their labels [default: 0]
        seed: Option<u64> as "N",
        /// Also write each item's true class
        truth: Option<PathBuf> as "FILE",
    }
    with {
        output: Output without [json],
    }
}

impl Perform for Simulate {
    fn perform(&self, job: &mut Job<'_>) -> Result<Finding> {
        job.exclude("parameters", &["num_classes"])?;
        let crowd = self.simulation(job)?.crowd()?;
        let labels = job.outputs.open_main(self.output.output.as_deref())?;
        let labels = labels.map(|file| Sheet::new(file, self.output.raw, job)).transpose()?;
        let truth = self.output.open_other(&self.truth, job)?;
        if labels.is_some() || truth.is_some() {
            write(&crowd, labels, truth, job)?;
        }
        let n_items = crowd.items().len();
        let n_labels = n_items * labels_per_item(&crowd);
        job.note(format!("simulated {} on {}", count(n_labels, "label"), count(n_items, "item")));
        Ok(Finding::Crowd(crowd.into()))
    }
}

impl Simulate {
    fn simulation(&self, job: &Job<'_>) -> Result<Simulation> {
        let read = |file: &Input| {
            output::read_summary(&file.text(job)?).map_err(|error| error.in_file(file.name()))
        };
        let n_classes = self.num_classes.map(|n| at_least_one("num_classes", n)).transpose()?;
        Ok(Simulation::new()
            .with(self.items, Simulation::items)
            .with(self.workers, Simulation::workers)
            .with(n_classes, Simulation::classes)
            .with(self.labels_per_item, Simulation::labels_per_item)
            .with(self.accuracy, Simulation::accuracy)
            .with(self.unsure, Simulation::unsure)
            .with(self.parameters.as_ref().map(read).transpose()?, Simulation::parameters)
            .with(self.spammers, Simulation::spammers)
            .with(self.skew, Simulation::skew)
            .with(self.seed, Simulation::seed))
    }
}

fn write(
    crowd: &Crowd,
    mut labels: Option<Sheet>,
    mut truth: Option<Sheet>,
    job: &mut Job<'_>,
) -> Result<()> {
    let mut items = crowd.items();
    let n_items = items.len();
    let batch_len = BATCH_LABELS.div_ceil(labels_per_item(crowd));
    for first in (0..n_items).step_by(batch_len) {
        job.monitor.report("simulating", first as u64, Some(n_items as u64))?;
        let batch = named(first, items.by_ref().take(batch_len));
        if let Some(sheet) = &mut labels {
            sheet.append(&label_rows(crowd, Cow::Borrowed(&batch)))?;
        }
        if let Some(sheet) = &mut truth {
            sheet.append(&truth_rows(crowd, Cow::Borrowed(&batch)))?;
        }
    }
    labels.into_iter().chain(truth).try_for_each(|sheet| sheet.finish(job))
}

pub(in crate::tasks) fn simulated_labels(crowd: &Crowd) -> Result<Records<'_>> {
    Ok(label_rows(crowd, all_items(crowd)?.into()))
}

pub(in crate::tasks) fn simulated_truth(crowd: &Crowd) -> Result<Records<'_>> {
    Ok(truth_rows(crowd, all_items(crowd)?.into()))
}

type NamedItem = (String, DrawnItem);

fn all_items(crowd: &Crowd) -> Result<Vec<NamedItem>> {
    /// An item's name and list, in numbers of eight bytes. Each label takes two more.
    const VALUES_PER_ITEM: f64 = 12.0;
    let n_items = crowd.items().len();
    memory::check(
        n_items as f64 * (VALUES_PER_ITEM + 2.0 * labels_per_item(crowd) as f64),
        || format!("a table of {}", count(n_items, "item")),
        || "write it to a file with `output`".to_owned(),
    )?;
    Ok(named(0, crowd.items()))
}

fn named(first: usize, items: impl Iterator<Item = DrawnItem>) -> Vec<NamedItem> {
    (first + 1..).map(|number| format!("i{number}")).zip(items).collect()
}

fn labels_per_item(crowd: &Crowd) -> usize {
    crowd.items().next().map_or(1, |item| item.labels().len())
}

fn label_rows<'a>(crowd: &'a Crowd, items: Cow<'a, [NamedItem]>) -> Records<'a> {
    let workers = Vec::from_iter(crowd.parameters().worker_names().into_iter().flatten());
    let labels = Vec::from_iter(crowd.parameters().label_names().into_iter().flatten());
    let per_item = labels_per_item(crowd);
    Records::new(["item", "worker", "label"], items.len() * per_item, move |index, row| {
        let (worker, label) = items[index / per_item].1.labels()[index % per_item];
        row.extend([
            name_of(&items, index / per_item),
            workers[worker].into(),
            labels[label].into(),
        ]);
    })
}

fn truth_rows<'a>(crowd: &'a Crowd, items: Cow<'a, [NamedItem]>) -> Records<'a> {
    let classes = Vec::from_iter(crowd.parameters().label_names().into_iter().flatten());
    Records::new(["item", "truth"], items.len(), move |index, row| {
        row.extend([name_of(&items, index), classes[items[index].1.class()].into()]);
    })
}

/// A batch that is being written lends its names, which spares a copy for each row.
fn name_of<'a>(items: &Cow<'a, [NamedItem]>, position: usize) -> Cell<'a> {
    match items {
        Cow::Borrowed(items) => items[position].0.as_str().into(),
        Cow::Owned(items) => items[position].0.clone().into(),
    }
}
