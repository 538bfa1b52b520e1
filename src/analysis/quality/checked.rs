//! What a random sample of checked items shows of each worker, however wrong the model is.

use std::collections::BTreeMap;

use super::Flag;
use super::flags::{self, Baseline, RANDOM_MARGIN};
use super::record::{self, Record};
use crate::audit::{self, Interval};
use crate::fit::MIN_LABELS;
use crate::numeric::statistics;
use crate::{ClassId, Fit};

/// Fewer checked labels than this clear nobody.
const FEW_LABELS: usize = 5;

pub(super) struct Checked {
    /// As an audit at 95% gives them.
    pub accuracies: Vec<Option<Interval>>,
    pub records: Vec<Record>,
    pub recalls: Vec<Vec<(ClassId, f64)>>,
    /// Of the workers who have a few checked labels.
    median_skill: f64,
    pub typical_skill: f64,
}

impl Checked {
    /// `None` if the fit has learned from too few checked items for an audit. `votes` has each worker's.
    pub fn of(fit: &Fit, votes: &[Vec<(u32, u32)>]) -> Option<Self> {
        let accuracies = audit::worker_accuracies(fit)?;
        let data = fit.data();
        let mut classes = vec![None; data.n_items()];
        for (item, class) in data.representative_classes() {
            classes[item] = Some(class);
        }
        let on_checked =
            |own: &Vec<_>| Record::against(data.n_classes(), with_classes(&classes, own));
        let records: Vec<Record> = votes.iter().map(on_checked).collect();
        let judged = records.iter().filter(|record| record.n_checked >= FEW_LABELS);
        let mut skills: Vec<f64> = judged.filter_map(|record| Some(record.skill?.0)).collect();
        let median_skill =
            if skills.is_empty() { 1.0 } else { statistics::quantile(&mut skills, 0.5) };
        let recalls = votes.iter().map(|own| recalls(with_classes(&classes, own))).collect();
        let typical_skill = record::typical_skill(&records);
        Some(Self { accuracies, records, recalls, median_skill, typical_skill })
    }

    /// The flag that the checked items give a worker. Where they give none, the one that `by_labels` gave
    /// stands only if they do not speak for the worker.
    pub fn flag(
        &self,
        worker: usize,
        by_labels: Option<Flag>,
        baseline: &Baseline<'_>,
    ) -> Option<Flag> {
        let record = &self.records[worker];
        let beats_chance = record.skill.is_some_and(|(skill, error)| skill > RANDOM_MARGIN * error);
        let is_cleared =
            self.is_skilled(worker) || (beats_chance && record.n_checked >= FEW_LABELS);
        let baseline = baseline.of_checked_items(self.typical_skill);
        let by_checked = flags::for_record(record, !self.is_skilled(worker), &baseline);
        if is_cleared { by_checked } else { by_checked.or(by_labels) }
    }

    /// Whether they tell the checked items' classes apart as well as the median worker. One who catches a rare
    /// class may do that, and yet be right less often than those who never name it.
    pub fn is_skilled(&self, worker: usize) -> bool {
        let record = &self.records[worker];
        let is_good = |(skill, _): (f64, f64)| skill >= self.median_skill && skill > 0.0;
        record.n_checked >= FEW_LABELS && record.skill.is_some_and(is_good)
    }

    /// Whether enough of their labels are checked to judge them by those alone.
    pub fn decides(&self, worker: usize) -> bool {
        self.records[worker].n_checked >= MIN_LABELS
    }
}

/// The class and the label of each of a worker's votes on a checked item.
fn with_classes<'a>(
    classes: &'a [Option<ClassId>],
    votes: &'a [(u32, u32)],
) -> impl Iterator<Item = (ClassId, usize)> {
    votes.iter().filter_map(|&(item, label)| Some((classes[item as usize]?, label as usize)))
}

/// For each class that occurs, the share of its labels that name it.
fn recalls(votes: impl Iterator<Item = (ClassId, usize)>) -> Vec<(ClassId, f64)> {
    let mut counts: BTreeMap<ClassId, [f64; 2]> = BTreeMap::new();
    for (class, label) in votes {
        let [n_right, n] = counts.entry(class).or_default();
        *n_right += f64::from(class.index() == label);
        *n += 1.0;
    }
    counts.into_iter().map(|(class, [n_right, n])| (class, n_right / n)).collect()
}
