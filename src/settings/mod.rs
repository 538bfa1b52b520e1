//! The settings that models share.

mod init;
mod prior;

use std::borrow::Cow;

pub use init::Init;
pub(crate) use init::Start;
pub(crate) use prior::AddedCounts;
pub use prior::Prior;

use crate::error::{Error, Result, at_least_one, non_negative};
use crate::lbfgs::Lbfgs;
use crate::numeric::simplex;
use crate::{Annotations, relabel};

/// How to climb to an optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Optimizer {
    /// [L-BFGS](crate::lbfgs).
    Lbfgs,
    /// Plain expectation-maximisation, which never lowers the objective.
    Em,
}

/// How strongly minimax entropy pulls its scores towards zero. The default is γ = ¼.
///
/// Workers' scores get the precision γ × classes², and items' that times items / workers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty(pub(crate) Option<f64>);

impl Penalty {
    /// This γ.
    pub fn fixed(gamma: f64) -> Self {
        Self(Some(gamma))
    }

    /// The γ among ¼, ½, 1, 2 and 4 that best predicts held-out labels. It takes 25 more fits.
    pub fn cross_validated() -> Self {
        Self(None)
    }
}

/// Declares each setting once: a field of [`Options`], and an arm of `setter!` that gives any
/// model the setter and its documentation.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident($argument:ty) -> $stored:ty,)*) => {
        /// Settings for a model that is chosen [by name](crate::models::by_name).
        ///
        /// A model's own type has setters for just the settings that it honours.
        #[derive(Clone, Debug, Default)]
        #[must_use]
        pub struct Options {
            $(pub(crate) $name: Option<$stored>,)*
        }

        impl Options {
            $(
                $(#[$doc])*
                pub fn $name(mut self, $name: $argument) -> Self {
                    self.$name = Some(Into::<$stored>::into($name));
                    self
                }
            )*

            /// The names of the settings that have been given a value.
            pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$name.is_some().then_some(stringify!($name)),)*].into_iter().flatten()
            }
        }

        macro_rules! setter {
            $(($name) => {
                $(#[$doc])*
                pub fn $name(self, $name: $argument) -> Self {
                    Self(self.0.$name($name))
                }
            };)*
        }
        pub(crate) use setter;
    };
}

settings! {
    /// How to climb to the optimum.
    optimizer(crate::models::Optimizer) -> Optimizer,
    /// Where fitting starts.
    init(crate::models::Init) -> Init,
    /// The prior on prevalence and confusion.
    prior(crate::models::Prior) -> Prior,
    /// Holds the prevalence at these shares, in class order, instead of estimating it.
    prevalence(impl Into<Vec<f64>>) -> Vec<f64>,
    /// How to repair label switching; `None` leaves it. The default is assignment.
    relabel(impl Into<Option<crate::relabel::Method>>) -> Option<relabel::Method>,
    /// How many more fits to run from random starts, keeping the best.
    restarts(usize) -> usize,
    /// How strongly scores are pulled towards zero.
    penalty(crate::models::Penalty) -> Penalty,
    /// How many accuracies each worker has: 1, or 2 (the default) for one on each class.
    coins(usize) -> usize,
    /// How many hidden subtypes each class has. The default is 10.
    subtypes(usize) -> usize,
    /// Seeds whatever is random. The default is 0.
    seed(u64) -> u64,
    /// Gives up, with a warning, after this many iterations.
    max_iterations(usize) -> usize,
    /// Stops once an iteration changes the fit by less than this.
    tolerance(f64) -> f64,
}

/// When an iterative fit stops.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub max_iterations: usize,
    pub tolerance: f64,
}

impl Limits {
    /// L-BFGS that stops at these limits.
    pub fn lbfgs(self) -> Lbfgs {
        let tolerance = self.tolerance.max(4.0 * f64::EPSILON);
        Lbfgs::new()
            .max_iterations(self.max_iterations)
            .objective_tolerance(0.0)
            .relative_tolerance(tolerance)
    }
}

impl Options {
    /// No settings, which leaves a model its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn limits(&self, defaults: Limits) -> Result<Limits> {
        Ok(Limits {
            max_iterations: at_least_one(
                "max_iterations",
                self.max_iterations.unwrap_or(defaults.max_iterations),
            )?,
            tolerance: non_negative("tolerance", self.tolerance.unwrap_or(defaults.tolerance))?,
        })
    }

    pub(crate) fn start(&self, data: &Annotations) -> Result<Cow<'_, Start>> {
        self.init.as_ref().map_or(&Start::Vote, |init| &init.0).resolve(data)
    }

    pub(crate) fn stream(&self, index: usize) -> crate::numeric::random::Stream {
        crate::numeric::random::stream(self.seed.unwrap_or(0), index as u64)
    }

    pub(crate) fn relabel_method(&self) -> Option<relabel::Method> {
        self.relabel.unwrap_or(Some(relabel::Method::default()))
    }

    /// The number of starts, the first included.
    pub(crate) fn n_starts(&self, default_restarts: usize) -> Result<usize> {
        const MAX_RESTARTS: usize = 100_000;
        match self.restarts.unwrap_or(default_restarts) {
            restarts @ ..=MAX_RESTARTS => Ok(restarts + 1),
            _ => Err(Error::setting(format!("`restarts` may be at most {MAX_RESTARTS}"))),
        }
    }

    pub(crate) fn fixed_prevalence(&self, data: &Annotations) -> Result<Option<Vec<f64>>> {
        let Some(mut shares) = self.prevalence.clone() else { return Ok(None) };
        if shares.len() != data.n_classes() {
            let (found, classes) = (shares.len(), data.classes());
            return Err(Error::setting(format!(
                "`prevalence` has {found} shares for the classes {classes:?}"
            )));
        }
        simplex::validate(&shares)
            .map_err(|error| Error::setting(format!("`prevalence`: {error}")))?;
        simplex::normalize(&mut shares);
        Ok(Some(shares))
    }
}
