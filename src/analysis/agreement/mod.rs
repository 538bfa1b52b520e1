//! How far workers agree, which shows whether the guidelines work.
//!
//! Any labels may be missing. External labels count as missing, and items with one label are left
//! out.
//!
//! ```
//! use crowdlabel::agreement::{self, Level};
//!
//! let (data, _) = crowdlabel::simulate::Simulation::new().crowd()?.annotations()?;
//! let found = agreement::measure(&data, Level::Nominal, 0)?;
//! assert!(found.alpha() < found.pairwise());
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod alpha;
mod cohen;

use foldhash::HashMap;

pub(crate) use cohen::mean_kappa;
pub use cohen::{Pair, pairs};

use crate::data::spelling;
use crate::{Annotations, Error, Result, text};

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
}

/// Items with the same labels: how many there are, and how often each label occurs on one.
struct Pattern {
    n_items: f64,
    counts: Vec<(usize, f64)>,
}

impl Pattern {
    fn n_labels(&self) -> f64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }
}

/// Measures agreement. `seed` seeds the bootstrap.
///
/// # Errors
/// If the classes do not suit the level.
pub fn measure(data: &Annotations, level: Level, seed: u64) -> Result<Agreement> {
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
    let patterns = patterns(&data.without_external());
    let n_items: f64 = patterns.iter().map(|pattern| pattern.n_items).sum();
    let mean = |of: &dyn Fn(&Pattern) -> f64| {
        (n_items > 0.0).then(|| {
            patterns.iter().map(|pattern| pattern.n_items * of(pattern)).sum::<f64>() / n_items
        })
    };
    let pairwise = mean(&|pattern| {
        let n = pattern.n_labels();
        pattern.counts.iter().map(|(_, count)| count * (count - 1.0)).sum::<f64>() / (n * (n - 1.0))
    });
    let mut shares = vec![0.0; data.n_classes()];
    for pattern in &patterns {
        let scale = pattern.n_items / pattern.n_labels() / n_items;
        pattern.counts.iter().for_each(|&(label, count)| shares[label] += scale * count);
    }

    let scale =
        alpha::Scale { level, values: values.into_iter().map(Option::unwrap_or_default).collect() };
    let alpha = scale.alpha(&patterns, |index| patterns[index].n_items);
    Ok(Agreement {
        level,
        n_items: n_items as usize,
        alpha,
        alpha_interval: alpha.and_then(|_| scale.bootstrap(&patterns, seed)),
        fleiss_kappa: pairwise
            .and_then(|observed| kappa(observed, shares.iter().map(|share| share * share).sum())),
        pairwise,
        unanimous: mean(&|pattern| f64::from(pattern.counts.len() == 1)),
    })
}

fn kappa(observed: f64, chance: f64) -> Option<f64> {
    (chance < 1.0 - 1e-12).then(|| (observed - chance) / (1.0 - chance))
}

fn patterns(data: &Annotations) -> Vec<Pattern> {
    let mut seen: HashMap<Vec<u32>, f64> = HashMap::default();
    for span in (0..data.n_items()).map(|item| data.votes.span(item)).filter(|span| span.len() > 1)
    {
        let mut labels = data.votes.labels[span].to_vec();
        labels.sort_unstable();
        *seen.entry(labels).or_default() += 1.0;
    }
    let mut sorted: Vec<_> = seen.into_iter().collect();
    sorted.sort_by(|a, b| a.0.cmp(&b.0));
    let counts = |labels: &[u32]| {
        labels
            .chunk_by(PartialEq::eq)
            .map(|alike| (alike[0] as usize, alike.len() as f64))
            .collect()
    };
    sorted
        .into_iter()
        .map(|(labels, n_items)| Pattern { n_items, counts: counts(&labels) })
        .collect()
}

impl Agreement {
    /// How far apart different labels were taken to be.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Why alpha may mislead, if it may.
    pub fn caveat(&self) -> Option<&str> {
        let caveat = "alpha is low although most labels agree: one class is so common that chance \
                      agreement is high too";
        (self.alpha? < 0.4 && self.pairwise? > 0.8).then_some(caveat)
    }

    /// The items with at least two labels.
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

    /// A 95% interval for alpha, from up to 1,000 resamples of the items.
    pub fn alpha_interval(&self) -> Option<(f64, f64)> {
        self.alpha_interval
    }

    /// Why alpha is undefined, if it is.
    pub fn why_undefined(&self) -> Option<&str> {
        match (self.alpha, self.n_items) {
            (Some(_), _) => None,
            (None, 0) => Some("no item has two labels"),
            (None, _) => Some(
                "all labels that can be compared are the same, so chance agreement is also perfect",
            ),
        }
    }

    /// Fleiss's kappa, with each item counting equally however many labels it has.
    pub fn fleiss_kappa(&self) -> Option<f64> {
        self.fleiss_kappa
    }

    /// Raw agreement: the share of an item's pairs of labels that agree, averaged over items.
    pub fn pairwise(&self) -> Option<f64> {
        self.pairwise
    }

    /// The share of items whose labels all agree.
    pub fn unanimous(&self) -> Option<f64> {
        self.unanimous
    }
}
