//! Each worker in each batch, and who gets worse.

mod record;

use std::fmt;

use record::{Fall, Records};

use crate::data::groups::Groups;
use crate::data::spelling;
use crate::{Annotations, Error, Fit, Result, Warning, WarningKind, WorkerId, text};

/// The chance that a steady worker is flagged in any batch, or that an update warns of any.
const RISK: f64 = 0.01;

/// Each worker in each batch of items.
///
/// ```
/// use crowdlabel::{AnnotationModel, ItemData, models::Auto, quality::Batches, simulate::Simulation};
///
/// let (data, _) = Simulation::new().workers(5).crowd()?.annotations()?;
/// let mut weeks = ItemData::new();
/// for (item, position) in data.items().iter().zip(0..) {
///     weeks.insert(item, "week", &(position / 250).to_string())?;
/// }
/// let batches = Batches::of(&Auto::new().fit(&data.with_item_data(&weeks)?)?, "week")?;
/// assert!(batches.stints().iter().all(|stint| stint.drift().is_none()));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Batches {
    column: String,
    names: Vec<String>,
    stints: Vec<Stint>,
}

/// One worker's labels in one batch.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Stint {
    worker: WorkerId,
    batch: usize,
    n_labels: usize,
    agreement: Option<f64>,
    drift: Option<Drift>,
}

/// The evidence that a worker got worse, which is displayed as a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Drift(Fall);

impl Batches {
    /// The batches are the cells of a column of the [items' data](crate::ItemData). They follow each other in the order of
    /// their numbers, if they are numbers, dates that start with the year, or names such as `week 2`. Otherwise they come
    /// in order of first appearance.
    ///
    /// # Errors
    /// If the labels do not name their workers, or an item has no cell in that column.
    pub fn of(fit: &Fit, column: &str) -> Result<Self> {
        let data = fit.data();
        data.require_workers("following workers through batches")?;
        let groups = Groups::new(data, &[column.to_owned()])?;
        if groups.len() < 2 {
            return Err(Error::setting(format!(
                "the column {} has only one batch",
                text::quote(column)
            )));
        }
        let order = order_in_time(&groups);
        let batches = Vec::from_iter(order.iter().map(|&group| &groups.items[group][..]));
        let records = Records::new(fit, &batches, |batch, _, _| batch)?;
        let stints = records.workers().flat_map(|(worker, record)| {
            let stints = record.tallies().iter().zip(record.falls(RISK));
            stints.map(move |((batch, tally), fall)| Stint {
                worker: WorkerId(worker as u32),
                batch: *batch,
                n_labels: tally.n_labels,
                agreement: tally.agreement(),
                drift: fall.map(Drift),
            })
        });
        let names = order.iter().map(|&group| groups.names[group][0].clone()).collect();
        Ok(Self { column: column.to_owned(), names, stints: stints.collect() })
    }

    /// The column that names the batches.
    pub fn column(&self) -> &str {
        &self.column
    }

    /// The batches, earliest first.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// By worker, and then by batch. A worker has none for a batch in which they gave no label.
    pub fn stints(&self) -> &[Stint] {
        &self.stints
    }
}

/// A warning for each worker whose new labels are worse than those that they gave in the `earlier` data, or else one if all the
/// workers agree much less.
///
/// # Errors
/// If there is not enough memory.
pub fn drift_since(earlier: &Annotations, fit: &Fit) -> Result<Vec<Warning>> {
    let data = fit.data();
    if data.is_anonymous() || data.n_labels() <= earlier.n_labels() {
        return Ok(Vec::new());
    }
    let old_items = Vec::from_iter(data.items().iter().map(|item| earlier.items().id(item)));
    let old_workers =
        Vec::from_iter(data.workers().iter().map(|worker| earlier.workers().id(worker)));
    // Searching an item's votes for each of them would cost the square of a test item's workers.
    let by_worker = earlier.votes.by_worker(earlier.n_workers());
    let is_old = |item: usize, worker: usize| match (old_items[item], old_workers[worker]) {
        (Some(item), Some(worker)) => {
            by_worker[worker.index()].binary_search_by_key(&item.0, |vote| vote.0).is_ok()
        }
        _ => false,
    };
    let all = Vec::from_iter(0..data.n_items() as u32);
    let records = Records::new(fit, &[&all], |_, item, worker| usize::from(!is_old(item, worker)))?;
    let both = || records.workers().filter(|(_, record)| record.tallies().len() == 2);
    let risk = RISK / both().count() as f64;
    let warning = |(worker, fall): (usize, Fall)| {
        let problem = format!(
            "{} is drifting: in the new labels, {}",
            text::quote(data.workers().at(worker)),
            Drift(fall)
        );
        Warning::new(WarningKind::Drift, problem).with_remedy(
            "check some of those labels, and find out what has changed for that worker",
        )
    };
    let mut warnings: Vec<Warning> = both()
        .filter_map(|(worker, record)| Some((worker, record.falls(risk)[1]?)))
        .map(warning)
        .collect();
    if let Some(fall) = records.common_fall().filter(|_| warnings.is_empty()) {
        let problem = format!("the workers agree much less in the new labels: {}", Drift(fall));
        warnings
            .push(Warning::new(WarningKind::Drift, problem).with_remedy(
                "check whether the items are harder, or several workers have changed",
            ));
    }
    Ok(warnings)
}

/// The positions of groups of one column.
fn order_in_time(groups: &Groups) -> Vec<usize> {
    let names = Vec::from_iter(groups.names.iter().map(|cells| cells[0].as_str()));
    let mut order = Vec::from_iter(0..names.len());
    if names.iter().all(|name| spelling::number(name).is_some()) {
        return order;
    }
    let numbers = |name: &str| {
        Vec::from_iter(
            name.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse::<u64>().ok()),
        )
    };
    let words = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
    // In 01/02/2026, nothing says which is the month.
    let is_counted = |name: &&str| {
        words(name) == words(names[0]) && matches!(numbers(name)[..], [_] | [(1000..), ..])
    };
    if names.iter().all(is_counted) {
        order.sort_by_cached_key(|&group| numbers(names[group]));
    } else {
        order.sort_by_key(|&group| groups.items[group][0]);
    }
    order
}

impl Stint {
    /// Whose labels these are.
    pub fn worker(&self) -> WorkerId {
        self.worker
    }

    /// The batch's position among the [names](Batches::names).
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// How many labels they gave in it.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// The mean probability that the other workers' labels, or a known class, give to theirs.
    pub fn agreement(&self) -> Option<f64> {
        self.agreement
    }

    /// The evidence, if they are worse here than before, and the other workers' change does not explain it.
    pub fn drift(&self) -> Option<Drift> {
        self.drift
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [self.0.before, self.0.after].map(|share| 100.0 * share);
        write!(
            f,
            "their agreement with the others fell from {before:.0}% to {after:.0}%, over {}",
            text::grouped_count(self.0.n_labels, "label")
        )
    }
}
