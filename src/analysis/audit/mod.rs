//! What a random sample of checked items proves, however wrong the model is.
//!
//! ```
//! use crowdlabel::{AnnotationModel, Truth, audit::Auditor, models::Auto, simulate::Simulation};
//!
//! let (data, truth) = Simulation::new().crowd()?.annotations()?;
//! let draw = Auditor::new().draw(&Auto::new().fit(&data)?, 100, 0)?;
//!
//! // Someone finds the true class of each item that was drawn.
//! let is_drawn = |name| draw.items().iter().any(|&item| &data.items()[item] == name);
//! let checked = Truth::from_pairs(truth.iter().filter(|&(item, _)| is_drawn(item)));
//!
//! let fit = Auto::new().fit(&data.with_checked(&checked)?)?;
//! let audit = Auditor::new().max_error(0.1).audit(&fit)?;
//! assert!(audit.accuracy().is_some_and(|accuracy| accuracy.lower() > 0.7));
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! Every claim is about the items of the data, not about a population that they came from.
//!
//! # Method
//!
//! The model never sees the checked items. A small regression on them then corrects its probabilities,
//! by class, label and worker. Each checked item is scored with its tenth of the sample left out, which
//! makes the level approximate. Where the
//! correction overrules the model, it has chosen the side on which the sample did better, so the accuracy's lower
//! end is lowered for those items.
//!
//! Intervals are prediction-powered (Angelopoulos and others 2023): the sample's share, moved by what
//! the model says of the other items. With fewer than three checked items on one side they are exact
//! instead. The threshold tests ever larger shares of the most confident items, by the hypergeometric
//! distribution (learn then test; Angelopoulos and others 2021).
//!
//! Checked items that are gold too leave the sample, unless there are so many that the gold was plainly copied from it.
//! `sample` and `next` take checked items as known classes, and `predict` only fixes those that it is given.
//!
//! With unequal sampling weights, claims about all the items rest on a random part of the sample, in which every item had the
//! same chance. The other checked items are known, but speak only for their own group.
//!
//! For a [`Subset`], the checked items correct the fit of all the workers, and each panel is scored against that fit, on up to
//! 10,000 items. So another sample gives much the same choice.

mod draw;
mod estimators;
mod interval;
mod more;
mod subset;
mod threshold;

pub use draw::Draw;
pub use interval::Interval;
pub use subset::{Panel, Subset};
pub use threshold::Threshold;

use estimators::Estimators;

use crate::error::open_share;
use crate::fit::Diagnostics;
use crate::metrics::{Bin, Reliability};
use crate::numeric::simplex;
use crate::{Annotations, Error, Fit, Result, Truth, text};

/// Fewer checked items than this prove next to nothing.
pub(crate) const MIN_CHECKED: usize = 10;

/// Cross-validation understates its own variance where leaving items out changes the answers. Each
/// such item sways its own outcome, and about as much again of the others'.
const VARIANCE_PER_SWAYED: f64 = 2.0;

/// Where the sample has overruled the model, it has also chosen the side on which it did better itself. The
/// outcome of such an item has at most the variance of a coin, which is counted once more against the result.
const VARIANCE_PER_OVERRULED: f64 = 0.25;

/// Draws a sample to check, and says what it proves.
///
/// ```
/// use crowdlabel::{AnnotationModel, audit::Auditor, models::Auto, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(200).crowd()?.annotations()?;
/// let draw = Auditor::new().level(0.9).draw(&Auto::new().fit(&data)?, 50, 0)?;
/// assert_eq!(draw.items().len(), 50);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Auditor {
    level: f64,
    max_error: f64,
}

impl Default for Auditor {
    fn default() -> Self {
        Self { level: 0.95, max_error: 0.05 }
    }
}

/// What a sample proves. *Unchecked* items are those that are neither checked nor gold.
#[derive(Clone, Debug)]
pub struct Audit {
    pub(crate) data: Annotations,
    level: f64,
    max_error: f64,
    n_checked: usize,
    n_unchecked: usize,
    accuracy: Option<Interval>,
    shares: Vec<Interval>,
    workers: Vec<Option<Interval>>,
    threshold: Option<Threshold>,
    looks: threshold::Looks,
    reliability: Reliability,
    note: Option<String>,
}

/// An item as a fit sees it without knowing its class, and that class if it was checked.
#[derive(Clone, Copy)]
struct Case<'a> {
    item: usize,
    probabilities: &'a [f64],
    class: Option<usize>,
}

impl Case<'_> {
    fn confidence(&self) -> f64 {
        simplex::max(self.probabilities)
    }

    fn is_right(&self) -> Option<bool> {
        self.class.map(|class| class == simplex::winner(self.probabilities))
    }
}

impl Auditor {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The probability that each claim holds. The default is 0.95.
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// The largest share of wrong items that a [`Threshold`] may accept. The default is 0.05.
    pub fn max_error(self, max_error: f64) -> Self {
        Self { max_error, ..self }
    }

    /// Audits a fit by its data's [checked items](Annotations::with_checked).
    ///
    /// The fit has learned from them, so each is scored as it would be had its tenth of the sample
    /// been left out. That makes the level approximate; `docs/evidence/accuracy.md` measures it.
    ///
    /// # Errors
    /// If a setting is not between 0 and 1, or there are fewer than 10 checked items.
    pub fn audit(&self, fit: &Fit) -> Result<Audit> {
        self.audit_cases(fit, cases(fit), &fit.diagnostics)
    }

    /// Audits a result by a random sample that it has never seen, such as one from another tool.
    ///
    /// # Errors
    /// As [`audit`](Self::audit), if no item of the sample has a result, or if the result has
    /// plainly been told the sample.
    pub fn audit_against(&self, result: &Fit, sample: &Truth) -> Result<Audit> {
        let classes = sample.even_part().resolve(result.data(), false)?.classes;
        let mut cases: Vec<Case<'_>> = open_cases(result).collect();
        for case in &mut cases {
            case.class = classes[case.item].map(|class| class.index());
        }
        let (checked, others): (Vec<Case<'_>>, Vec<_>) =
            cases.iter().partition(|case| case.class.is_some());
        let n_certain = others.iter().filter(|case| case.confidence() == 1.0).count();
        if checked.len() >= MIN_CHECKED
            && 2 * n_certain < others.len()
            && checked.iter().all(|case| case.confidence() == 1.0 && case.is_right() == Some(true))
        {
            let problem = "the result is certain of every item with a truth, so it was told them, \
                           and they prove nothing of the rest";
            return Err(
                Error::input(problem).with_remedy("audit the labels, with those as `checked`")
            );
        }
        self.audit_cases(result, cases, &Diagnostics::default())
    }

    fn validate(&self) -> Result<()> {
        open_share("level", self.level)?;
        open_share("max_error", self.max_error).map(drop)
    }

    fn audit_cases(&self, fit: &Fit, cases: Vec<Case<'_>>, learned: &Diagnostics) -> Result<Audit> {
        self.validate()?;
        let data = fit.data();
        let n_checked = cases.iter().filter(|case| case.class.is_some()).count();
        if n_checked < cases.len().clamp(1, MIN_CHECKED) {
            let mut items = text::count(n_checked, "checked item");
            if n_checked < data.n_checked() {
                items += &format!(" that speak for all the groups, of {},", data.n_checked());
            }
            return Err(Error::input(format!(
                "{items} cannot support an audit, which needs {MIN_CHECKED}"
            ))
            .with_remedy("about 100 give useful intervals"));
        }
        let mut estimators = Estimators::new(fit, &cases);
        estimators.accuracy.extra_variance = VARIANCE_PER_SWAYED * learned.swayed_share;
        estimators.accuracy.flattery = VARIANCE_PER_OVERRULED * learned.overruled_share;
        let shares: Vec<_> =
            estimators.shares.iter().filter_map(|it| it.of_all(self.level)).collect();
        let looks = threshold::Looks::new(&cases, self.level, self.max_error);
        let threshold = looks.threshold();
        Ok(Audit {
            data: data.clone(),
            level: self.level,
            max_error: self.max_error,
            n_checked,
            n_unchecked: cases.len() - n_checked,
            accuracy: estimators.accuracy.of_unchecked(self.level),
            note: fit.lost_classes(shares.iter().map(|it| (it.estimate(), it.lower()))),
            shares,
            workers: estimators.workers.iter().map(|worker| worker.of_all(self.level)).collect(),
            threshold,
            looks,
            reliability: estimators.reliability,
        })
    }
}

/// The checked items that speak for the rest, as the fit would see them had they not been, and then the unchecked ones.
fn cases(fit: &Fit) -> Vec<Case<'_>> {
    let held_out = fit.diagnostics.held_out.chunks_exact(fit.data().n_classes());
    let checked =
        fit.data().checked_classes().zip(held_out).map(|((item, class), probabilities)| Case {
            item,
            probabilities,
            class: Some(class.index()),
        });
    let representative =
        checked.zip(fit.data().are_representative()).filter_map(|(case, is)| is.then_some(case));
    representative.chain(open_cases(fit)).collect()
}

/// As [`Audit::workers`] at the default level, if the fit has learned from enough checked items.
pub(super) fn worker_accuracies(fit: &Fit) -> Option<Vec<Option<Interval>>> {
    if fit.diagnostics.held_out.is_empty() || fit.data().n_representative() < MIN_CHECKED {
        return None;
    }
    let workers = Estimators::new(fit, &cases(fit)).workers;
    Some(workers.iter().map(|worker| worker.of_all(Auditor::new().level)).collect())
}

fn open_cases(fit: &Fit) -> impl Iterator<Item = Case<'_>> {
    let open = (0..fit.data().n_items()).filter(|&item| fit.data().is_open(item));
    open.map(|item| Case { item, probabilities: fit.posterior(item), class: None })
}

impl Audit {
    /// The probability that each claim holds.
    pub fn level(&self) -> f64 {
        self.level
    }

    /// The largest share of wrong items that the threshold may accept.
    pub fn max_error(&self) -> f64 {
        self.max_error
    }

    /// How many items are checked.
    pub fn n_checked(&self) -> usize {
        self.n_checked
    }

    /// How many are unchecked.
    pub fn n_unchecked(&self) -> usize {
        self.n_unchecked
    }

    /// The share of the unchecked items that have their true class, unless there are none.
    pub fn accuracy(&self) -> Option<Interval> {
        self.accuracy
    }

    /// Each class's share of all the items, in order.
    pub fn shares(&self) -> &[Interval] {
        &self.shares
    }

    /// The share of each worker's labels that are right, in order. External labels are left out, so a
    /// worker who gave no other has none.
    pub fn workers(&self) -> &[Option<Interval>] {
        &self.workers
    }

    /// The most unchecked items whose error can be guaranteed, if any can.
    pub fn threshold(&self) -> Option<Threshold> {
        self.threshold
    }

    /// Without a threshold, how many more checked items would give one at least four times in five. `None` if
    /// the sample so far makes no number that likely to. It is worked out by simulation at each call.
    pub fn n_more_needed(&self) -> Option<usize> {
        if self.threshold.is_some() { None } else { self.looks.n_more_needed() }
    }

    /// Without a threshold, about how many more checked items would give one if none of them is wrong.
    pub fn n_more_at_best(&self) -> Option<usize> {
        if self.threshold.is_some() { None } else { self.looks.n_more_at_best() }
    }

    /// Why the result gives a class to far fewer items than its [share](Self::shares), if it does.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// Confidence against accuracy on the checked items, as in
    /// [`Scores::reliability`](crate::metrics::Scores::reliability).
    pub fn reliability(&self) -> impl Iterator<Item = Bin> + use<> {
        self.reliability.bins()
    }
}
