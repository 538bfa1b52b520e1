//! Ranks things from comparisons of two at a time.
//!
//! ```
//! use crowdlabel::{Comparisons, Winner, ranking::Ranker};
//!
//! let mut data = Comparisons::new();
//! data.push("ann", "tea", "coffee", Winner::Left)?;
//! data.push("bo", "cocoa", "tea", Winner::Right)?;
//! data.push("bo", "coffee", "cocoa", Winner::Tie)?;
//! assert_eq!(Ranker::new().rank(&data)?.places()[0].name(), "tea");
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # The model
//!
//! Bradley-Terry, with the margin for ties of Rao and Kupper (1967), fitted by L-BFGS and Newton steps. The default gives each worker a reliability that
//! multiplies the difference of scores, and a bias for the first position. Normal priors, whose widths come from a first fit, keep all finite.
//!
//! # The intervals
//!
//! They come from the curvature of the fit. The scores' prior is on the differences between things that met, so
//! two leagues with few links between them get wide intervals. Past 1,000 things the curvature's inverse is
//! estimated from 64 simulated data sets, which moves a width by up to about a tenth.
//!
//! Comparisons that repeat each other widen the intervals, and make flags slower to come:
//!
//! - **Clusters.** A model that answers a prompt well wins all its comparisons on that prompt. Naming the clusters measures
//!   how much of that there is. A warning suggests it if rows share a column such as `prompt` or `question_id`.
//! - **Whole rankings** that were broken into pairs are recognised if they make up half the rows. A worker's
//!   ranking may be in any order if it is their only one. Otherwise keep each ranking's rows together, or name
//!   it as a cluster.
//! - **Tastes.** Where workers clearly like some things better than the crowd does, each counts as one opinion. That
//!   also serves a worker's ranking that lacks some pairs, or has only its top places.
//!
//! Along a long chain the scores come out closer together than they are, and the intervals are widened for that.

mod cell;
mod clusters;
mod graph;
mod judges;
mod kendall;
mod objective;
mod point;
mod priors;
mod redundancy;
mod result;
mod search;
mod terms;
mod variances;

pub use judges::Judge;
pub use kendall::kendall_tau;
#[cfg(feature = "json")]
pub(crate) use result::Found;
pub use result::{Place, Ranking};

use clusters::Grouping;
use point::{N_SHARED, Point};
use redundancy::Redundancy;
use search::Search;
use terms::Terms;

use crate::numeric::{parallel, vector};
use crate::{Comparisons, Error, Monitor, Result, Warning, WarningKind, text};

/// The scale of a ranking's scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Scale {
    /// A difference of scores is the log odds of a win, and their mean is 0.
    #[default]
    LogOdds,
    /// A difference of 400 means odds of ten to one, and the mean is 1,000.
    Elo,
}

impl Scale {
    fn unit(self) -> f64 {
        match self {
            Self::LogOdds => 1.0,
            Self::Elo => 400.0 / std::f64::consts::LN_10,
        }
    }

    fn middle(self) -> f64 {
        match self {
            Self::LogOdds => 0.0,
            Self::Elo => 1000.0,
        }
    }
}

/// The Bradley-Terry model with ties, fitted by L-BFGS.
///
/// By default it also learns how sharply each worker tells things apart, and their bias for the first
/// position. Normal priors, whose widths come from the data, keep every score finite.
///
/// ```
/// use crowdlabel::{Comparisons, Winner, ranking::{Ranker, Scale}};
///
/// let mut data = Comparisons::new();
/// for worker in ["ann", "bo", "cy"] {
///     data.push(worker, "elm", "oak", Winner::Right)?;
/// }
/// assert_eq!(Ranker::new().scale(Scale::Elo).rank(&data)?.places()[0].name(), "oak");
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(alias = "rank")]
pub struct Ranker {
    pub(crate) workers: bool,
    pub(crate) prior: bool,
    #[cfg_attr(feature = "serde", serde(default))]
    pub(crate) scale: Scale,
}

impl Default for Ranker {
    fn default() -> Self {
        Self { workers: true, prior: true, scale: Scale::default() }
    }
}

impl Ranker {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to learn about the workers. Without them it is plain Bradley-Terry.
    pub fn workers(self, workers: bool) -> Self {
        Self { workers, ..self }
    }

    /// Whether the scores have a prior. Without one, they maximise the likelihood.
    pub fn prior(self, prior: bool) -> Self {
        Self { prior, ..self }
    }

    /// The scale of the scores, their intervals and the control's effect.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Scores the things.
    ///
    /// # Errors
    /// If there is no comparison, or there is no prior and a score would be infinite.
    pub fn rank(&self, data: &Comparisons) -> Result<Ranking> {
        self.rank_monitored(data, Monitor::default())
    }

    /// As [`rank`](Self::rank), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn rank_monitored(&self, data: &Comparisons, monitor: Monitor<'_>) -> Result<Ranking> {
        if data.is_empty() {
            return Err(Error::input("there are no comparisons"));
        }
        let (terms, grouping) =
            parallel::meanwhile(|| Terms::new(data, self.workers), || Grouping::new(data));
        let groups = terms.graph.groups();
        if !self.prior
            && let Some(thing) = terms.unbounded(&groups)
        {
            let name = text::quote(data.things.strings().get(thing));
            let problem = format!(
                "{name} is among things that never beat the rest, or never lose to them, so a score would be infinite"
            );
            return Err(Error::unsupported(problem).with_remedy("leave `prior` as it is"));
        }

        // A rough first fit takes all workers to be alike. It measures the priors of the second, if that has any.
        let mut values = vec![0.0; terms.n_things + N_SHARED];
        let mut n_rough_passes = 0;
        if self.prior || self.workers {
            let precisions = &priors::first_precisions(&terms);
            n_rough_passes = Search { terms: &terms, precisions, monitor }.roughly(&mut values)?;
        }
        let point = Point::new(&terms, &values);
        let redundancy = Redundancy::new(data, &terms, grouping);
        let of_workers = redundancy.of_workers(point);
        let precisions = priors::precisions(&terms, point, &of_workers, self.prior);
        values.resize(values.len() + 2 * terms.n_workers, 0.0);
        let search = Search { terms: &terms, precisions: &precisions, monitor };
        let optimum = search.fully(&mut values, &groups, self.prior)?;

        let point = Point::new(&terms, &values);
        let (mut variances, ((judges, unit), factors)) = parallel::meanwhile(
            || variances::variances(data, &terms, point, &precisions, &optimum.curvature, &groups),
            || (judges::of(&terms, point, &of_workers), redundancy.of_things(point)),
        );
        vector::multiply(&mut variances, &factors);
        let scores = point
            .scores
            .iter()
            .zip(variances)
            .map(|(score, variance)| (unit * score, unit * variance.sqrt()));
        let places = result::places(data, scores.collect(), &groups, self.scale);
        let mut warnings = data.warnings.clone();
        warnings.extend(result::spellings_warning(data));
        warnings.extend(result::groups_warning(&places));
        warnings.extend(result::confounding_warnings(terms.variation));
        if !optimum.is_converged {
            warnings.push(Warning::new(WarningKind::NotConverged, "the scores have not converged"));
        }
        let control = (terms.units.control > 0.0)
            .then(|| self.scale.unit() * unit * point.control * terms.units.control);
        Ok(Ranking {
            data: data.clone(),
            found: result::Found {
                ranker: self.clone(),
                places,
                judges,
                control,
                n_passes: n_rough_passes + optimum.n_passes,
                n_whole_rankings: redundancy.n_rankings(),
                warnings,
            },
        })
    }
}
