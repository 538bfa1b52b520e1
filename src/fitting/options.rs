//! What a model is told: its settings, and where to start.

use std::borrow::Cow;

use super::init::{Init, Start};
use crate::lbfgs::Lbfgs;
use crate::settings::{Method, Optimizer, Penalty, Prior, Repair, Settings};
use crate::{Annotations, Fit, Result};

/// Settings for a model that is chosen [by name](crate::models::by_name).
///
/// A model's own type has setters for just the settings that it honours.
///
/// With the feature `serde` it is a map of settings. A start is no plain data, so options that have
/// [one](Self::init) refuse to be serialised.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) settings: Settings,
    pub(crate) init: Option<Init>,
}

impl Options {
    /// No settings, which leaves a model its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How to climb to the optimum.
    pub fn optimizer(mut self, optimizer: Optimizer) -> Self {
        self.settings.optimizer = Some(optimizer);
        self
    }

    /// Any of the settings of L-BFGS. Those that you leave unset stay the model's own, and those that you set win over
    /// [`max_iterations`](Self::max_iterations) and [`tolerance`](Self::tolerance).
    ///
    /// ```
    /// use crowdlabel::{lbfgs::Lbfgs, models::DawidSkene};
    ///
    /// let model = DawidSkene::new().lbfgs(Lbfgs::new().history(5).gradient_tolerance(1e-6));
    /// ```
    pub fn lbfgs(mut self, lbfgs: Lbfgs) -> Self {
        self.settings.lbfgs = Some(lbfgs);
        self
    }

    /// Where fitting starts.
    pub fn init(self, init: Init) -> Self {
        Self { init: Some(init), ..self }
    }

    /// The prior on prevalence and confusion.
    pub fn prior(mut self, prior: Prior) -> Self {
        self.settings.prior = Some(prior);
        self
    }

    /// Holds the prevalence at these shares, in class order, instead of estimating it.
    pub fn prevalence(mut self, prevalence: impl Into<Vec<f64>>) -> Self {
        self.settings.prevalence = Some(prevalence.into());
        self
    }

    /// How to repair label switching; `None` leaves it. The default is assignment.
    pub fn relabel(mut self, relabel: impl Into<Option<Method>>) -> Self {
        self.settings.relabel = Some(relabel.into().map_or(Repair::None, Repair::By));
        self
    }

    /// How many more fits to run from random starts, keeping the best.
    pub fn restarts(mut self, restarts: usize) -> Self {
        self.settings.restarts = Some(restarts);
        self
    }

    /// How many times to look for a higher peak near the best so far. Each hop costs about one fit,
    /// and on sparse crowds gains far more than a [restart](Self::restarts).
    pub fn hops(mut self, hops: usize) -> Self {
        self.settings.hops = Some(hops);
        self
    }

    /// How strongly scores are pulled towards zero.
    pub fn penalty(mut self, penalty: Penalty) -> Self {
        self.settings.penalty = Some(penalty);
        self
    }

    /// How many accuracies each worker has: 1, or 2 (the default) for one on each class.
    pub fn coins(mut self, coins: usize) -> Self {
        self.settings.coins = Some(coins);
        self
    }

    /// How many hidden subtypes each class has. The default is 10.
    pub fn subtypes(mut self, subtypes: usize) -> Self {
        self.settings.subtypes = Some(subtypes);
        self
    }

    /// Seeds whatever is random. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// Gives up, with a warning, after this many iterations.
    pub fn max_iterations(mut self, max_iterations: usize) -> Self {
        self.settings.max_iterations = Some(max_iterations);
        self
    }

    /// Stops once an iteration changes the fit by less than this.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = Some(tolerance);
        self
    }

    /// The names of the options that have a value.
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
        self.settings.given().chain(self.init.is_some().then_some("init"))
    }

    pub(crate) fn start(&self, data: &Annotations) -> Result<Cow<'_, Start>> {
        self.init.as_ref().map_or(&Start::Vote, |init| &init.0).resolve(data)
    }
}

impl Fit {
    /// The settings that the model was given, without the start. Fits from release 0.1.0 and from
    /// your own models have none.
    pub fn options(&self) -> Options {
        Options { settings: self.settings.clone(), init: None }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Options {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.init {
            Some(_) => Err(serde::ser::Error::custom("options with `init` cannot be serialised")),
            None => self.settings.serialize(serializer),
        }
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Options {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Settings::deserialize(deserializer).map(|settings| Self { settings, init: None })
    }
}
