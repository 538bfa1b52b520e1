//! The accuracy that more or fewer labels would give, with its range.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::curve::Curve;
use super::projection::Constants;
use super::{MAX_LABELS, simulation};
use crate::error::{at_least_one, open_share};
use crate::models::Auto;
use crate::{AnnotationModel, Error, Fit, Monitor, Result, text};

/// More labels do not help if twice as many add less than this.
const WORTHWHILE: f64 = 0.02;

/// What workers like those of a fit would reach with more or fewer labels on each item.
///
/// A fit of [`Auto`] starts from its mean confidence, and levels off as far as its workers err together.
/// Another model's crowd is simulated as independent, which promises too much, so its range also
/// takes in that of `Auto`. [Checked items](crate::Annotations::with_checked) say where any model
/// really stands, and narrow the range.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Auto, plan::Forecast, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(200).crowd()?.annotations()?;
/// let fit = Auto::new().fit(&data)?;
/// for outlook in Forecast::new(&fit, 0)?.at(&[3, 7])? {
///     println!("{} labels an item give {:.2?}", outlook.labels_per_item(), outlook.range());
/// }
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Forecast<'a> {
    fit: &'a Fit,
    /// `None` if no labelled item is in doubt.
    curve: Option<Curve>,
    is_simulated: bool,
    n_items: usize,
    /// The labels so far, but for the surplus on test items.
    n_labels: usize,
    seed: u64,
    monitor: Monitor<'a>,
}

// Only the monitor keeps these from being derived, and a forecast never changes.
impl UnwindSafe for Forecast<'_> {}
impl RefUnwindSafe for Forecast<'_> {}

/// One point of a [`Forecast`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    labels_per_item: f64,
    n_more_labels: usize,
    /// The expected one, and the lower and upper ends of its range.
    accuracy: [f64; 3],
}

/// The labels that it takes to reach a [target](Forecast::for_target).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Reach {
    expected: Outlook,
    assured: Option<Outlook>,
}

impl Reach {
    /// The fewest labels an item that are expected to reach the target.
    pub fn expected(&self) -> Outlook {
        self.expected
    }

    /// The fewest with which the whole range does, if 50 or fewer do.
    pub fn assured(&self) -> Option<Outlook> {
        self.assured
    }
}

/// Whether more labels on every item would help. It prints as its evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    outlooks: [Outlook; 2],
    is_proven: bool,
}

impl<'a> Forecast<'a> {
    /// A [target](Self::for_target) is looked for up to this many labels an item.
    pub(crate) const MOST_SEARCHED: usize = 50;

    /// The seed serves any simulation.
    ///
    /// # Errors
    /// If the labels cannot show how good workers are, or the fit is not of `Auto` and has no
    /// confusion matrices.
    pub fn new(fit: &'a Fit, seed: u64) -> Result<Self> {
        Self::monitored(fit, seed, Monitor::default())
    }

    /// As [`new`](Self::new). This call and the forecast's own report their progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn monitored(fit: &'a Fit, seed: u64, monitor: Monitor<'a>) -> Result<Self> {
        let data = fit.data();
        if data.n_classes() == 1 || (data.n_labels() > 0 && !data.has_evidence()) {
            return Err(Error::unsupported(
                "a forecast needs labels of two classes, and gold or items that two workers labelled",
            ));
        }
        let is_auto = fit.dependence().is_some();
        let has_doubt =
            (0..data.n_items()).any(|item| data.is_classified(item) && data.is_open(item));
        let is_simulated =
            !has_doubt || !(is_auto || data.n_representative() >= crate::audit::MIN_CHECKED);
        if is_simulated {
            fit.require_generator("a forecast")?;
        }
        let curve = match (has_doubt, is_auto) {
            (false, _) => None,
            (true, true) => Some(Curve::new(fit, fit)?),
            (true, false) => Some(Curve::new(fit, &Auto::new().fit_monitored(data, monitor)?)?),
        };
        let n_labels = data.n_usual_labels(|item| data.votes.n_labels_on(item));
        Ok(Self {
            fit,
            curve,
            is_simulated,
            n_items: data.n_items().max(1),
            n_labels,
            seed,
            monitor,
        })
    }

    /// Counts the labels to buy for a project of this many items, the fit's own among them.
    ///
    /// # Errors
    /// If the fit has more.
    pub fn for_items(self, total_items: usize) -> Result<Self> {
        let own = self.fit.data().n_items();
        if at_least_one("total_items", total_items)? < own {
            return Err(Error::setting(format!(
                "`total_items` must take in the {own} that have labels"
            )));
        }
        Ok(Self { n_items: total_items, ..self })
    }

    /// The outlook at each number of labels an item.
    ///
    /// # Errors
    /// If a number is above 1,000.
    pub fn at(&self, labels_per_item: &[usize]) -> Result<Vec<Outlook>> {
        if labels_per_item.iter().any(|&n| n > MAX_LABELS) {
            return Err(Error::setting(format!("`labels_per_item` may be at most {MAX_LABELS}")));
        }
        self.monitor.report("forecasting", 0, Some(1))?;
        let mut points = match &self.curve {
            Some(curve) => {
                let projections = curve.at(labels_per_item, self.seed, self.monitor)?;
                projections.iter().map(|it| it.accuracy(&Constants::CURRENT)).collect()
            }
            // An empty range, which the simulation then fills.
            None => vec![[0.0, 1.0, 0.0]; labels_per_item.len()],
        };
        if self.is_simulated {
            for (point, own) in points.iter_mut().zip(simulation::accuracy(
                self.fit,
                labels_per_item,
                self.seed,
                self.monitor,
            )?) {
                let [_, lower, upper] = *point;
                *point = [own, own.min(lower), own.max(upper)];
            }
        }
        let outlook = |(&n, accuracy): (&usize, [f64; 3])| Outlook {
            labels_per_item: n as f64,
            n_more_labels: n.saturating_mul(self.n_items).saturating_sub(self.n_labels),
            accuracy,
        };
        Ok(labels_per_item.iter().zip(points).map(outlook).collect())
    }

    /// What this many more labels would give, spread evenly.
    ///
    /// # Errors
    /// If they make more than 1,000 an item.
    pub fn for_budget(&self, budget: usize) -> Result<Outlook> {
        let labels_per_item = (self.n_labels as f64 + budget as f64) / self.n_items as f64;
        if labels_per_item > MAX_LABELS as f64 {
            return Err(Error::setting(format!(
                "`budget` may bring an item at most {MAX_LABELS} labels"
            )));
        }
        // Some items get the whole number below, and the rest the one above.
        let ends =
            self.at(&[labels_per_item.floor(), labels_per_item.ceil()].map(|n| n as usize))?;
        let mix = |index: usize| {
            let below = ends[0].accuracy[index];
            let above = ends[1].accuracy[index];
            below + labels_per_item.fract() * (above - below)
        };
        Ok(Outlook { labels_per_item, n_more_labels: budget, accuracy: std::array::from_fn(mix) })
    }

    /// The labels an item that it takes to reach an accuracy, or `None` if 50 are not expected to.
    ///
    /// # Errors
    /// If the target is not between 0 and 1.
    pub fn for_target(&self, target: f64) -> Result<Option<Reach>> {
        open_share("target", target)?;
        let outlooks = self.at(&Vec::from_iter(1..=Self::MOST_SEARCHED))?;
        let expected = outlooks.iter().find(|outlook| outlook.accuracy() >= target);
        let assured = outlooks.iter().find(|outlook| outlook.range().0 >= target);
        Ok(expected.map(|&expected| Reach { expected, assured: assured.copied() }))
    }

    /// Compares the fit's own number of labels an item with twice as many.
    ///
    /// # Errors
    /// If the simulation does not fit in memory.
    pub fn verdict(&self) -> Result<Verdict> {
        let now = (self.n_labels as f64 / self.fit.data().n_items() as f64).round() as usize;
        let now = now.clamp(1, MAX_LABELS / 2);
        let outlooks = self.at(&[now, 2 * now])?;
        let is_proven = self.curve.as_ref().is_none_or(Curve::is_proven);
        Ok(Verdict { outlooks: [outlooks[0], outlooks[1]], is_proven })
    }
}

impl Outlook {
    /// The mean number of labels an item.
    pub fn labels_per_item(&self) -> f64 {
        self.labels_per_item
    }

    /// How many labels that takes, beyond those that the fit has.
    pub fn n_more_labels(&self) -> usize {
        self.n_more_labels
    }

    /// The expected share of items that get their true class.
    pub fn accuracy(&self) -> f64 {
        self.accuracy[0]
    }

    /// A range that holds the real accuracy for at least eight public crowds in ten.
    pub fn range(&self) -> (f64, f64) {
        (self.accuracy[1], self.accuracy[2])
    }
}

impl Verdict {
    /// Whether twice the labels would add two points of accuracy.
    pub fn would_more_help(&self) -> bool {
        let [today, doubled] = self.outlooks;
        doubled.accuracy() - today.accuracy() >= WORTHWHILE
    }

    /// Unless checked items show where the fit stands, a sentence that gives the range in which it may. Put it
    /// before any single figure.
    pub fn doubt(&self) -> Option<String> {
        let [(now, (lower, upper)), (more, (least, most))] =
            self.outlooks.map(|it| (it.labels_per_item, it.range()));
        let [lower, upper, least, most] = [lower, upper, least, most].map(|share| 100.0 * share);
        let labels = text::count(now as usize, "label");
        (!self.is_proven).then(|| {
            format!(
                "the accuracy may be anywhere from {lower:.0}% to {upper:.0}% with {labels} per item, and from {least:.0}% to \
                 {most:.0}% with {more}; to narrow that, check about 100 random items"
            )
        })
    }

    /// The outlook today, and with twice the labels.
    pub fn outlooks(&self) -> [Outlook; 2] {
        self.outlooks
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [(now, before), (more, after)] =
            self.outlooks.map(|it| (it.labels_per_item, 100.0 * it.accuracy()));
        write!(
            f,
            "going from {now} to {more} labels per item would take the expected accuracy from {before:.1}% to {after:.1}%"
        )
    }
}
