//! Which flag a worker's labels earn, and its evidence.

use super::WorkerQuality;
use super::dissent::Ally;
use super::record::Record;
use crate::fit::{Flag, FlagKind, MIN_LABELS};
use crate::fitting::dependence::{Copies, Rules};
use crate::numeric::statistics::binomial_surprise;
use crate::{Annotations, Fit, text};

const DOMINANT_SHARE: f64 = 0.75;
const CONSTANT_SHARE: f64 = 0.95;
/// In nats: chance gives this about once in ten thousand workers.
const CONSTANT_SURPRISE: f64 = 9.0;
/// With very many labels, a skill can be certain and still be worth nothing.
const NEGLIGIBLE_SKILL: f64 = 0.08;
/// In standard errors.
pub(super) const RANDOM_MARGIN: f64 = 1.9;
const ADVERSARIAL_MARGIN: f64 = 3.3;

impl Flag {
    pub(super) fn inaccurate(worker: &WorkerQuality, median: f64) -> Self {
        let own = 100.0 * worker.accuracy.unwrap_or(0.0);
        let median = 100.0 * median;
        let labels = text::count(worker.n_labels, "label");
        let evidence = format!(
            "right on about {own:.0}% of {labels}, where the median worker is on {median:.0}%"
        );
        Self::new(FlagKind::Inaccurate, evidence)
    }

    pub(super) fn dissenting(ally: &Ally, data: &Annotations) -> Self {
        let evidence = format!(
            "disagrees with the rest, but gave the same label as {} on {} of {} shared items",
            text::quote(data.workers().at(ally.worker)),
            ally.n_same,
            ally.n_shared
        );
        Self::new(FlagKind::Dissenting, evidence)
    }

    /// Whether it takes the other workers to be right.
    pub(super) fn rests_on_the_majority(&self) -> bool {
        matches!(self.kind(), FlagKind::Random | FlagKind::Adversarial | FlagKind::Inaccurate)
    }
}

/// What a worker is held against.
#[derive(Clone, Copy)]
pub(super) struct Baseline<'a> {
    data: &'a Annotations,
    /// The skill of a sound worker.
    typical: f64,
    /// Whether the workers are mostly rules, whose job it is to be constant.
    are_rules: bool,
    /// The class that nearly all items have. A good worker may then say little else, and show no skill.
    dominant: Option<usize>,
    /// Whom the labels are matched with, for the evidence.
    judge: &'static str,
}

impl<'a> Baseline<'a> {
    pub fn new(fit: &'a Fit, typical: f64) -> Self {
        let data = fit.data();
        let least = DOMINANT_SHARE * data.n_items() as f64;
        let dominant = fit.class_sizes().iter().position(|&size| size >= least);
        let classified = data.without_external();
        Self {
            data,
            typical,
            are_rules: Rules::find(&classified).share(&classified) > 0.5,
            dominant,
            judge: "the others",
        }
    }

    /// For records of checked items, among which a sound worker has this skill.
    pub fn of_checked_items(self, typical: f64) -> Self {
        Self { typical, judge: "the checked classes", ..self }
    }
}

/// `lags` is whether the others are more often right on the worker's items.
pub(super) fn for_record(record: &Record, lags: bool, baseline: &Baseline<'_>) -> Option<Flag> {
    let &Baseline { data, typical, are_rules, dominant, judge } = baseline;
    let n = record.n_checked;
    let (label, count, usual) = record.favourite;
    if n < MIN_LABELS || (are_rules && count == n) || (dominant == Some(label) && !lags) {
        return None;
    }
    let share = count as f64 / n as f64;
    if share >= CONSTANT_SHARE
        && share > usual + 0.1
        && binomial_surprise(n as f64, share, usual) >= CONSTANT_SURPRISE
    {
        let label = text::quote(data.label_names().at(label));
        let usual = 100.0 * usual;
        let evidence =
            format!("said {label} in {count} of {n} labels, where {judge} said it in {usual:.0}%");
        return Some(Flag::new(FlagKind::Constant, evidence));
    }
    let (skill, error) = record.skill?;
    let kind = if skill < -NEGLIGIBLE_SKILL.max(ADVERSARIAL_MARGIN * error) {
        FlagKind::Adversarial
    } else if lags
        && skill < NEGLIGIBLE_SKILL.max(RANDOM_MARGIN * error)
        && 2.0 * RANDOM_MARGIN * error < typical.max(0.0) + 0.05
        && skill + RANDOM_MARGIN * error < typical
    {
        FlagKind::Random
    } else {
        return None;
    };
    let agreement = 100.0 * record.agreement;
    let chance = 100.0 * record.chance;
    let evidence = format!(
        "matched {judge} in {agreement:.0}% of {n} labels, where chance gives {chance:.0}%"
    );
    Some(Flag::new(kind, evidence))
}

/// Flags each worker in a group of copies, once.
pub(super) fn add_copies(flags: &mut [Vec<Flag>], copies: &Copies, data: &Annotations) {
    for pair in &copies.evidence {
        let [first, second] = pair.workers;
        for (worker, other) in [(first, second), (second, first)] {
            if flags[worker].iter().all(|flag| flag.kind() != FlagKind::Copying) {
                let evidence = format!(
                    "gave the same label as {} on {} of {} shared items, even where the other \
                     workers agree on another",
                    text::quote(data.workers().at(other)),
                    pair.n_same,
                    pair.n_shared
                );
                flags[worker].push(Flag::new(FlagKind::Copying, evidence));
            }
        }
    }
}
