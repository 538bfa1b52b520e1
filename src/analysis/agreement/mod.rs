//! How far workers agree, which shows whether the guidelines work.
//!
//! Only different workers are compared: one who repeats counts once on an item, shared out among
//! their labels. Any labels may be missing, and external labels count as missing. Intervals are 95%
//! ones, from up to 1,000 reweightings of the items, and hold in small samples.
//!
//! ```
//! use crowdlabel::agreement::{self, Level};
//!
//! let (data, _) = crowdlabel::simulate::Simulation::new().crowd()?.annotations()?;
//! let found = agreement::measure(&data, Level::Nominal, 0)?;
//! assert!(found.alpha() < found.pairwise());
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Method
//!
//! Cohen's kappa takes a worker's first label on an item. The intervals come from a Bayesian bootstrap with two imagined items. A pair's
//! interval is an adjusted normal one, and that of the mean of several pairs is as wide as Fleiss's. Where hundreds of workers share
//! items, that mean is of a random sample of the pairs, and is good to about 0.002.

mod bootstrap;
mod cohen;
mod patterns;
mod statistics;

pub use cohen::{Pair, pairs};
use statistics::{Scale, Statistics};

use crate::data::spelling;
use crate::{Annotations, Error, Monitor, Result, text};

/// The probability that an interval holds.
const LEVEL: f64 = 0.95;
/// More pairs of workers than this are listed only when they are asked for by name.
#[cfg(feature = "tasks")]
const MAX_LISTED_PAIRS: usize = 1_000_000;

/// How far apart two different labels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Level {
    /// Equally far, whichever they are.
    Nominal,
    /// By how many labels lie between them. The classes must be ordered, or be numbers.
    Ordinal,
    /// By the difference of their values. The classes must be numbers.
    Interval,
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Nominal => "nominal",
            Self::Ordinal => "ordinal",
            Self::Interval => "interval",
        })
    }
}

/// The agreement in a data set. A statistic is `None` where it is undefined.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Agreement {
    level: Level,
    n_items: usize,
    alpha: Option<f64>,
    alpha_interval: Option<(f64, f64)>,
    fleiss_kappa: Option<f64>,
    pairwise: Option<f64>,
    unanimous: Option<f64>,
    weighted_kappa: Option<f64>,
    gwet_ac1: Option<f64>,
    // What 0.1.0 serialised has no more intervals than alpha's.
    #[cfg_attr(feature = "serde", serde(default))]
    intervals: Statistics<(f64, f64)>,
    cohen: Option<cohen::Mean>,
    /// Whether a few test items hold a quarter of the labels.
    #[cfg_attr(feature = "serde", serde(default))]
    is_lopsided: bool,
}

/// Measures agreement. `seed` seeds the bootstrap.
///
/// # Errors
/// If the classes do not suit the level.
pub fn measure(data: &Annotations, level: Level, seed: u64) -> Result<Agreement> {
    measure_monitored(data, level, seed, Monitor::default())
}

/// As [`measure`], reporting progress to `monitor`.
///
/// # Errors
/// Also if the monitor cancels.
pub fn measure_monitored(
    data: &Annotations,
    level: Level,
    seed: u64,
    monitor: Monitor<'_>,
) -> Result<Agreement> {
    let values: Vec<Option<f64>> = data.classes().iter().map(spelling::number).collect();
    let word =
        values.iter().position(Option::is_none).map(|class| text::quote(data.classes().at(class)));
    match (level, word) {
        (Level::Interval, Some(word)) => {
            return Err(Error::unsupported(format!(
                "interval agreement needs classes that are numbers, and {word} is not"
            )));
        }
        (Level::Ordinal, Some(word)) if !data.is_ordinal() => {
            return Err(Error::unsupported(format!(
                "ordinal agreement needs an order, and {word} is no number"
            ))
            .with_remedy("set `ordinal` and give it with `classes`"));
        }
        _ => {}
    }
    let position = |(rank, value): (usize, Option<f64>)| match (level, value) {
        (Level::Interval, Some(value)) => value,
        _ => rank as f64,
    };
    let positions = values.into_iter().enumerate().map(position).collect();
    let scale = Scale { level, positions, is_pair: data.workers().len() == 2 };
    monitor.report("measuring agreement", 0, Some(1))?;
    let patterns = patterns::of(&data.without_external());
    let found = scale.statistics(patterns.iter().map(|pattern| (pattern, pattern.n_items)));
    let compared = patterns.iter().filter(|pattern| pattern.n_workers > 1.0);
    let n_items = compared.map(|pattern| pattern.n_items as usize).sum();
    let intervals = bootstrap::intervals(&scale, patterns, &found, seed, monitor)?;
    let Statistics { alpha, pairwise, unanimous, fleiss_kappa, weighted_kappa, gwet_ac1 } = found;
    Ok(Agreement {
        level,
        n_items,
        alpha,
        alpha_interval: intervals.alpha,
        fleiss_kappa,
        pairwise,
        unanimous,
        weighted_kappa,
        gwet_ac1,
        intervals,
        cohen: None,
        is_lopsided: !data.votes.is_folded()
            && 4 * data.n_usual_labels(|item| data.votes.n_labels_on(item)) < 3 * data.n_labels(),
    })
}

fn kappa(observed: f64, chance: f64) -> Option<f64> {
    (chance < 1.0 - 1e-12).then(|| (observed - chance) / (1.0 - chance))
}

impl Agreement {
    /// Adds the [mean of Cohen's kappa](Self::mean_cohen_kappa) over the pairs of workers who share at
    /// least `min_items` of `data`, which is what was measured. Anonymous data has none.
    ///
    /// Where hundreds of workers share items, the mean is of a random sample of the pairs, which
    /// `seed` seeds, and is good to about 0.002.
    #[must_use]
    pub fn with_cohen(self, data: &Annotations, min_items: usize, seed: u64) -> Self {
        if data.is_anonymous() {
            return self;
        }
        let mut mean = cohen::Mean::of(data, min_items, seed);
        // For several pairs it reaches as far to each side as that of Fleiss's kappa, which rests on
        // the same comparisons.
        let around = || {
            let shift = mean.kappa? - self.fleiss_kappa?;
            let (lower, upper) = self.fleiss_kappa_interval()?;
            Some(((lower + shift).max(-1.0), (upper + shift).min(1.0)))
        };
        mean.interval = match mean.n_pairs {
            Some(1) => pairs(data, min_items).ok().and_then(|only| only[0].kappa_interval()),
            _ => around(),
        };
        Self { cohen: Some(mean), ..self }
    }

    /// Cohen's kappa over the pairs of workers, each weighted by the items that it shares, if that
    /// was [added](Self::with_cohen).
    pub fn mean_cohen_kappa(&self) -> Option<f64> {
        self.cohen?.kappa
    }

    /// The interval for [`mean_cohen_kappa`](Self::mean_cohen_kappa).
    pub fn mean_cohen_kappa_interval(&self) -> Option<(f64, f64)> {
        self.cohen?.interval
    }

    /// Whether the pairs behind that mean were sampled, or are more than a million.
    #[cfg(feature = "tasks")]
    pub(crate) fn has_many_pairs(&self) -> bool {
        self.cohen.is_some_and(|mean| mean.n_pairs.is_none_or(|n| n > MAX_LISTED_PAIRS))
    }

    /// The pairs behind that mean, unless they are many, or more than `most`.
    #[cfg(feature = "tasks")]
    pub(crate) fn listed_pairs(&self, data: &Annotations, most: usize) -> Option<Vec<Pair>> {
        let Some(mean) = self.cohen else { return Some(Vec::new()) };
        mean.n_pairs.filter(|&n| n <= most && !self.has_many_pairs())?;
        pairs(data, mean.min_items).ok()
    }

    /// How far apart different labels were taken to be.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Why alpha may mislead, if it may.
    pub fn caveat(&self) -> Option<&str> {
        let caveat = "alpha is low although most labels agree: one class is so common that chance \
                      agreement is high too";
        let of_tests = "a few items have many of the labels, and so dominate alpha and Cohen's kappa; \
                        in Fleiss's kappa each item counts once";
        if self.alpha? < 0.4 && self.pairwise? > 0.8 {
            Some(caveat)
        } else {
            self.is_lopsided.then_some(of_tests)
        }
    }

    /// The items with labels from at least two workers.
    pub fn n_items(&self) -> usize {
        self.n_items
    }

    /// Krippendorff's alpha: 1 for perfect agreement, 0 for that of chance.
    ///
    /// It can be low although nearly all labels agree, if one class has nearly all of them. Show it
    /// beside [`pairwise`](Self::pairwise).
    pub fn alpha(&self) -> Option<f64> {
        self.alpha
    }

    /// The interval for alpha.
    pub fn alpha_interval(&self) -> Option<(f64, f64)> {
        self.alpha_interval
    }

    /// Why alpha is undefined, if it is.
    pub fn why_undefined(&self) -> Option<&str> {
        match (self.alpha, self.n_items) {
            (Some(_), _) => None,
            (None, 0) => Some("no item has two labels from different workers"),
            (None, _) => Some(
                "all labels that can be compared are the same, so chance agreement is also perfect",
            ),
        }
    }

    /// Fleiss's kappa, with each item counting equally however many labels it has.
    pub fn fleiss_kappa(&self) -> Option<f64> {
        self.fleiss_kappa
    }

    /// Raw agreement: the share of an item's pairs of workers who agree, averaged over items.
    pub fn pairwise(&self) -> Option<f64> {
        self.pairwise
    }

    /// The share of items whose labels all agree.
    pub fn unanimous(&self) -> Option<f64> {
        self.unanimous
    }

    /// Kappa with quadratic weights, unless the level is nominal. It is Cohen's for two workers, and
    /// Fleiss's for more. Ordinal classes are one step apart, and interval ones lie at their values.
    pub fn weighted_kappa(&self) -> Option<f64> {
        self.weighted_kappa
    }

    /// Gwet's AC1, which unlike kappa stays high when workers agree and one class is common.
    pub fn gwet_ac1(&self) -> Option<f64> {
        self.gwet_ac1
    }

    /// The interval for [`fleiss_kappa`](Self::fleiss_kappa).
    pub fn fleiss_kappa_interval(&self) -> Option<(f64, f64)> {
        self.intervals.fleiss_kappa
    }

    /// The interval for [`pairwise`](Self::pairwise).
    pub fn pairwise_interval(&self) -> Option<(f64, f64)> {
        self.intervals.pairwise
    }

    /// The interval for [`unanimous`](Self::unanimous).
    pub fn unanimous_interval(&self) -> Option<(f64, f64)> {
        self.intervals.unanimous
    }

    /// The interval for [`weighted_kappa`](Self::weighted_kappa).
    pub fn weighted_kappa_interval(&self) -> Option<(f64, f64)> {
        self.intervals.weighted_kappa
    }

    /// The interval for [`gwet_ac1`](Self::gwet_ac1).
    pub fn gwet_ac1_interval(&self) -> Option<(f64, f64)> {
        self.intervals.gwet_ac1
    }
}
