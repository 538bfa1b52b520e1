//! How good each worker is, and who needs a closer look.
//!
//! ```
//! use crowdlabel::{AnnotationModel, models::Auto, quality, simulate::Simulation};
//!
//! let (data, _) = Simulation::new().spammers(0.1).crowd()?.annotations()?;
//! for worker in quality::workers(&Auto::new().fit(&data)?)? {
//!     for flag in worker.flags() {
//!         println!("{}: {flag}", &data.workers()[worker.id()]);
//!     }
//! }
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Method
//!
//! An accuracy's interval is Wilson's, widened for doubt about the classes. A worker who does as well as the others on the same items is not
//! called random or inaccurate, nor constant for naming a class that three items in four have. Even a poor worker adds something, so
//! `inaccurate` names no more than the result can spare. With checked items, no flag stands against a worker who tells the checked classes
//! apart as well as the median one does.
//!
//! In [`Batches`], a worker's agreement is the mean probability that the other workers' labels, or a known class, give to theirs. The flag `drifting` marks
//! a batch in which that is at least five points lower than in the worker's earlier ones, beyond what chance, the mix of classes and
//! the other workers' own change explain. Batches that are too small to show this alone are taken together, from some point to the end,
//! and then all of those are flagged. It takes about a hundred labels to show that half of them have become random. Two workers
//! alone cannot show which of them has changed.
//!
//! The [`ReplacementTest`] leaves out each person in turn, and asks on each item whether the judge or that person is closer to the rest. The
//! person's lead is the share of the items on which they are closer, less the share on which the judge is. The judge matches a person
//! whose lead is shown to be below the allowance, and can replace the people if it matches half of them.

mod advice;
mod checked;
mod confidence;
mod consensus;
mod dissent;
mod drift;
mod dropping;
mod flags;
mod harm;
mod leave_one_out;
mod record;
mod replacement;

use foldhash::HashMap;

pub use advice::Advice;
pub use drift::{Batches, Drift, Stint, drift_since};
pub use dropping::Dropping;
pub use replacement::{Replacement, ReplacementTest};

pub use crate::fit::{Flag, FlagKind};

use checked::Checked;
use confidence::Sureness;

use crate::fitting::dependence::{Copies, pairs};
use crate::numeric::parallel;
use crate::{Annotations, ClassId, Fit, LabelId, Monitor, Result, WorkerId};

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A worker who agrees with a soft vote every time loses all by the formula, and yet is known.
const MIN_INFORMATION: f64 = 0.2;

/// Scoring an item again without each of its labels costs their square. Past this many pairs of
/// labels, only the close calls are tried.
const FEW_PAIRS: f64 = 1e5;

/// What a fit says about one worker.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WorkerQuality {
    id: WorkerId,
    name: String,
    n_labels: usize,
    accuracy: Option<f64>,
    accuracy_interval: (f64, f64),
    commonest_confusion: Option<(ClassId, LabelId, usize)>,
    /// The names of that class and that label.
    #[cfg(feature = "serde")]
    confuses: Option<[String; 2]>,
    spammer_score: Option<f64>,
    flags: Vec<Flag>,
    harm: f64,
    n_decided: usize,
    recalls: Vec<(ClassId, f64)>,
    sureness: Sureness,
    /// The labels that gold or another worker could check.
    #[cfg_attr(feature = "serde", serde(skip))]
    n_checked: usize,
    #[cfg_attr(feature = "serde", serde(skip))]
    shortfall: f64,
}

/// Each worker's quality, in the order of the fit's data.
///
/// With at least ten [checked items](crate::Annotations::with_checked), those decide: accuracy and its interval
/// are an [audit](crate::audit)'s, and no flag stands that they speak against.
///
/// # Errors
/// If the data has no labels, or does not say who gave them.
#[doc(alias = "annotators", alias = "raters")]
pub fn workers(fit: &Fit) -> Result<Vec<WorkerQuality>> {
    workers_monitored(fit, Monitor::default())
}

/// As [`workers`], reporting progress to `monitor`.
///
/// # Errors
/// Also if the monitor cancels.
pub fn workers_monitored(fit: &Fit, monitor: Monitor<'_>) -> Result<Vec<WorkerQuality>> {
    judge(fit, Detail::All, monitor)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    All,
    /// Without the commonest confusion, and the items that each worker decides.
    Flags,
}

pub(super) fn judge(fit: &Fit, detail: Detail, monitor: Monitor<'_>) -> Result<Vec<WorkerQuality>> {
    let data = fit.data();
    data.require_workers("judging workers")?;
    let steps = monitor.counter("judging workers", data.workers().len() + 1);
    steps.step()?;
    let ablation = dropping::Ablation::new(fit)?;
    let ((copies, winners), (votes, shortfalls)) = parallel::meanwhile(
        || (copies(fit), ablation.winners_without(&Vec::from_iter(0..data.n_items()), |_| false)),
        || (data.votes.by_worker(data.n_workers()), harm::shortfalls(fit)),
    );
    let records = record::of_workers(fit, &copies.originals, &votes, &winners)?;
    let typical = record::typical_skill(&records);
    let baseline = flags::Baseline::new(fit, typical);
    let checked = Checked::of(fit, &votes);
    let flag = |worker: usize| {
        let by_labels = flags::for_record(&records[worker], shortfalls[worker] > 0.0, &baseline);
        match &checked {
            Some(checked) => checked.flag(worker, by_labels, &baseline),
            None => by_labels,
        }
    };
    let mut flags: Vec<Vec<Flag>> = (0..records.len()).map(|it| Vec::from_iter(flag(it))).collect();
    flags::add_copies(&mut flags, &copies, data);

    let tries_all = pairs::count(data) <= FEW_PAIRS;
    let workers = parallel::map(data.workers().len(), |worker| {
        steps.step()?;
        let own = &votes[worker];
        let record = &records[worker];
        let (accuracy, information) = accuracy(fit, own).unzip();
        let proven = checked.as_ref().and_then(|checked| checked.accuracies[worker]);
        let items = match detail {
            Detail::Flags => Vec::new(),
            Detail::All if tries_all => ablation.turnable(own.iter().map(|&(item, _)| item)),
            Detail::All => ablation.turnable(record.close_calls.iter().copied()),
        };
        let turned = ablation.winners_without(&items, |other| other == worker);
        let n_effective = record.n_checked as f64 * information.unwrap_or(1.0);
        let confusion = match detail {
            Detail::All => commonest_confusion(fit, own),
            Detail::Flags => None,
        };
        Ok(WorkerQuality {
            id: WorkerId(worker as u32),
            name: data.workers().at(worker).to_owned(),
            #[cfg(feature = "serde")]
            confuses: confusion.map(|(class, label, _)| {
                [&data.classes()[class], &data.label_names()[label]].map(String::from)
            }),
            n_labels: own.len(),
            accuracy: proven.map(|it| it.estimate()).or(accuracy),
            accuracy_interval: proven.map_or_else(
                || wilson(accuracy.unwrap_or(0.5), n_effective),
                |it| (it.lower(), it.upper()),
            ),
            recalls: checked.as_ref().map_or_else(Vec::new, |it| it.recalls[worker].clone()),
            commonest_confusion: confusion,
            spammer_score: match checked.as_ref().filter(|checked| checked.decides(worker)) {
                Some(checked) => checked.records[worker].spammer_score(checked.typical_skill),
                None => record.spammer_score(typical),
            },
            flags: flags[worker].clone(),
            harm: 0.0,
            sureness: Sureness::default(),
            n_decided: items
                .iter()
                .zip(turned)
                .filter(|&(&item, class)| class != winners[item])
                .count(),
            n_checked: record.n_checked,
            shortfall: shortfalls[worker],
        })
    });
    let mut workers = workers.into_iter().collect::<Result<Vec<_>>>()?;
    if detail == Detail::All && data.has_confidence() {
        confidence::describe(fit, &mut workers)?;
    }
    if let Some(median) = harm::median_accuracy(&workers) {
        for worker in &mut workers {
            worker.harm =
                worker.accuracy.map_or(0.0, |own| (median - own) * worker.n_checked as f64);
        }
        let is_cleared = |worker: &WorkerQuality| {
            let index = worker.id.index();
            let (_, upper) = worker.accuracy_interval();
            checked
                .as_ref()
                .is_some_and(|it| it.is_skilled(index) || (it.decides(index) && upper >= median))
        };
        harm::flag_inaccurate(
            &mut workers,
            (fit, &ablation),
            winners.clone(),
            &votes,
            median,
            is_cleared,
        );
        let is_open = |worker| checked.as_ref().is_none_or(|checked| !checked.decides(worker));
        mark_dissent(&mut workers, (data, &winners), &votes, median, is_open);
    }
    Ok(workers)
}

/// Puts dissent in place of a flag that takes the majority to be right, for those whose case `is_open`.
fn mark_dissent(
    workers: &mut [WorkerQuality],
    (data, winners): (&Annotations, &[usize]),
    votes: &[Vec<(u32, u32)>],
    median: f64,
    is_open: impl Fn(usize) -> bool + Sync,
) {
    let is_outvoted: Vec<bool> = workers.iter().map(|it| it.accuracy < Some(median)).collect();
    parallel::for_each(workers, |index, worker| {
        let may_side = |other: usize| other != index && is_outvoted[other];
        if let Some(flag) = worker.flags.iter_mut().find(|flag| flag.rests_on_the_majority())
            && is_open(index)
            && let Some(ally) = dissent::ally(data, winners, &votes[index], may_side)
        {
            *flag = Flag::dissenting(&ally, data);
        }
    });
}

/// A model that measures dependence has looked for them already, and seldom finds any.
fn copies(fit: &Fit) -> Copies {
    match fit.dependence() {
        Some(dependence) if dependence.copies().is_empty() => Copies::none(fit.data()),
        _ => Copies::find(fit.data()),
    }
}

/// The [accuracy](WorkerQuality::accuracy) of each worker who has one, with their number of labels.
pub(super) fn accuracies(fit: &Fit) -> Vec<(f64, f64)> {
    let votes = fit.data().votes.by_worker(fit.data().n_workers());
    votes.iter().filter_map(|own| Some((accuracy(fit, own)?.0, own.len() as f64))).collect()
}

/// The expected share of right labels, and the share of the information on it that doubt about the
/// classes leaves (Louis 1982).
fn accuracy(fit: &Fit, votes: &[(u32, u32)]) -> Option<(f64, f64)> {
    let credits =
        votes.iter().filter_map(|&(item, label)| fit.posterior(item as usize).get(label as usize));
    let [n, right, doubt] =
        credits.fold([0.0; 3], |[n, right, doubt], q| [n + 1.0, right + q, doubt + q * (1.0 - q)]);
    let share = right / n;
    let lost = doubt / (n * share * (1.0 - share) + 1e-9);
    (n > 0.0).then(|| (share, (1.0 - lost).clamp(MIN_INFORMATION, 1.0)))
}

/// Wilson's interval for a share `p` of `n`.
fn wilson(p: f64, n: f64) -> (f64, f64) {
    let center = n * p + Z * Z / 2.0;
    let reach = Z * (n * p * (1.0 - p).max(0.0) + Z * Z / 4.0).sqrt();
    (
        ((center - reach) / (n + Z * Z)).clamp(0.0, p),
        ((center + reach) / (n + Z * Z)).max(p).min(1.0),
    )
}

fn commonest_confusion(fit: &Fit, votes: &[(u32, u32)]) -> Option<(ClassId, LabelId, usize)> {
    let mut counts: HashMap<(ClassId, LabelId), f64> = HashMap::default();
    for &(item, label) in votes {
        for (class, share) in fit.mistaken(item as usize, label as usize) {
            *counts.entry((ClassId(class as u32), LabelId(label))).or_default() += share;
        }
    }
    let commonest = counts.into_iter().min_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    commonest.map(|((class, label), count)| (class, label, count.ceil() as usize))
}

impl WorkerQuality {
    /// The worker.
    pub fn id(&self) -> WorkerId {
        self.id
    }

    /// The worker's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many labels they gave.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// The expected share of their labels that are right, leaving out external ones.
    pub fn accuracy(&self) -> Option<f64> {
        self.accuracy
    }

    /// A 95% Wilson interval for the accuracy. It counts only the labels that another worker or
    /// gold could check, so with none it runs from 0 to 1, and it widens as their classes are in doubt.
    /// With checked items it is an audit's, and holds however wrong the model is.
    pub fn accuracy_interval(&self) -> (f64, f64) {
        self.accuracy_interval
    }

    /// The share of their labels on checked items of this class that name it, if they gave any.
    pub fn recall(&self, class: ClassId) -> Option<f64> {
        let at = self.recalls.binary_search_by_key(&class, |&(class, _)| class).ok()?;
        Some(self.recalls[at].1)
    }

    /// The class that they most often miss, the label that they give it, and how many times.
    pub fn commonest_confusion(&self) -> Option<(ClassId, LabelId, usize)> {
        self.commonest_confusion
    }

    /// From 0, if their labels follow from the class, to 1, if they have nothing to do with it.
    /// With few labels it stays near the crowd's typical score.
    pub fn spammer_score(&self) -> Option<f64> {
        self.spammer_score
    }

    /// How many more of their labels are wrong than the median worker's would be. It is negative for
    /// a better worker.
    pub fn harm(&self) -> f64 {
        self.harm
    }

    /// How many items would get another class if they alone were [dropped](Dropping).
    pub fn n_decided(&self) -> usize {
        self.n_decided
    }

    /// The mean of the confidence that they stated, if they stated it as a probability and not as a score.
    pub fn mean_confidence(&self) -> Option<f64> {
        self.sureness.mean
    }

    /// Whether the labels of which they were surer are clearly more often right. `None` if too few can be checked.
    pub fn is_confidence_informative(&self) -> Option<bool> {
        self.sureness.is_informative
    }

    /// Whether their mean confidence is more than 0.05 above the [interval](Self::accuracy_interval) for their
    /// accuracy. `None` if too few of their labels can be checked.
    pub fn is_too_sure(&self) -> Option<bool> {
        self.sureness.is_too_sure
    }

    pub(super) fn n_checked(&self) -> usize {
        self.n_checked
    }

    /// What is wrong with them, where the evidence is clear.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// Whether they are flagged, and not as [dissenting](FlagKind::Dissenting).
    pub fn may_be_dropped(&self) -> bool {
        !self.flags.is_empty() && self.flags.iter().all(|flag| flag.kind() != FlagKind::Dissenting)
    }
}
