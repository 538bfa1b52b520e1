//! The settings that models share, as plain data that a fit keeps.

mod prior;

pub(crate) use prior::AddedCounts;
pub use prior::Prior;
#[cfg(feature = "serde")]
pub(crate) use prior::{Belief, Counts};

use crate::Annotations;
use crate::error::{Error, Result, at_least_one, non_negative};
use crate::numeric::lbfgs::Lbfgs;
use crate::numeric::{random, simplex};

/// How to climb to an optimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Optimizer {
    /// [L-BFGS](crate::lbfgs).
    Lbfgs,
    /// Plain expectation-maximisation, which never lowers the objective.
    Em,
}

/// A way to choose the order of the classes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Method {
    /// See [`assignment`](crate::relabel::assignment).
    #[default]
    Assignment,
    /// See [`algorithm2`](crate::relabel::algorithm2).
    Algorithm2,
}

/// What to do about label switching.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Repair {
    None,
    #[cfg_attr(feature = "serde", serde(untagged))]
    By(Method),
}

/// How strongly minimax entropy pulls its scores towards zero. The default is γ = ¼.
///
/// Workers' scores get the precision γ × classes², and items' that times items / workers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Penalty(pub(crate) Gamma);

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Gamma {
    Fixed(f64),
    CrossValidated,
    /// The precisions of the workers' scores and of the items'.
    Apart(f64, f64),
}

impl Penalty {
    /// This γ.
    pub fn fixed(gamma: f64) -> Self {
        Self(Gamma::Fixed(gamma))
    }

    /// Sets the two precisions themselves: α for the workers' scores, and β for the items'. A very large β leaves the
    /// items no scores of their own, so that only the workers have confusion matrices.
    pub fn apart(workers: f64, items: f64) -> Self {
        Self(Gamma::Apart(workers, items))
    }

    /// The γ among ¼, ½, 1, 2 and 4 that best predicts held-out labels. It takes 25 more fits.
    pub fn cross_validated() -> Self {
        Self(Gamma::CrossValidated)
    }
}

/// Every setting that was given, but for the start. Saved fits hold these under the same names.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(crate) struct Settings {
    pub optimizer: Option<Optimizer>,
    pub prior: Option<Prior>,
    pub prevalence: Option<Vec<f64>>,
    pub relabel: Option<Repair>,
    pub restarts: Option<usize>,
    pub penalty: Option<Penalty>,
    pub coins: Option<usize>,
    pub subtypes: Option<usize>,
    pub seed: Option<u64>,
    pub max_iterations: Option<usize>,
    pub tolerance: Option<f64>,
    pub hops: Option<usize>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub lbfgs: Option<Lbfgs>,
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

impl Settings {
    /// The names of the settings that have a value.
    pub fn given(&self) -> impl Iterator<Item = &'static str> + use<> {
        let settings = [
            ("optimizer", self.optimizer.is_some()),
            ("prior", self.prior.is_some()),
            ("prevalence", self.prevalence.is_some()),
            ("relabel", self.relabel.is_some()),
            ("restarts", self.restarts.is_some()),
            ("hops", self.hops.is_some()),
            ("penalty", self.penalty.is_some()),
            ("coins", self.coins.is_some()),
            ("subtypes", self.subtypes.is_some()),
            ("seed", self.seed.is_some()),
            ("max_iterations", self.max_iterations.is_some()),
            ("tolerance", self.tolerance.is_some()),
            ("lbfgs", self.lbfgs.is_some()),
        ];
        settings.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    /// These settings, with those of `earlier` where they have none.
    pub fn or(self, earlier: Self) -> Self {
        // What is given now wins over an earlier setting of L-BFGS that means the same.
        let outlasting = |kept: Lbfgs| Lbfgs {
            max_iterations: if self.max_iterations.is_some() { None } else { kept.max_iterations },
            relative_tolerance: if self.tolerance.is_some() {
                None
            } else {
                kept.relative_tolerance
            },
            ..kept
        };
        let kept = if self.optimizer == Some(Optimizer::Em) {
            None
        } else {
            earlier.lbfgs.map(outlasting)
        };
        let lbfgs = self.lbfgs.or(kept);
        Self {
            optimizer: self.optimizer.or(earlier.optimizer),
            prior: self.prior.or(earlier.prior),
            prevalence: self.prevalence.or(earlier.prevalence),
            relabel: self.relabel.or(earlier.relabel),
            restarts: self.restarts.or(earlier.restarts),
            hops: self.hops.or(earlier.hops),
            penalty: self.penalty.or(earlier.penalty),
            coins: self.coins.or(earlier.coins),
            subtypes: self.subtypes.or(earlier.subtypes),
            seed: self.seed.or(earlier.seed),
            max_iterations: self.max_iterations.or(earlier.max_iterations),
            tolerance: self.tolerance.or(earlier.tolerance),
            lbfgs,
        }
    }

    pub fn chosen_optimizer(&self) -> Result<Optimizer> {
        match self.optimizer {
            Some(Optimizer::Em) if self.lbfgs.is_some() => {
                Err(Error::setting("`lbfgs` holds settings for L-BFGS, but the `optimizer` is em"))
            }
            optimizer => Ok(optimizer.unwrap_or(Optimizer::Lbfgs)),
        }
    }

    /// The settings that were given for L-BFGS, with a model's own where there are none.
    pub fn lbfgs_or(&self, defaults: Lbfgs) -> Lbfgs {
        self.lbfgs.clone().unwrap_or_default().or(defaults)
    }

    pub fn limits(&self, defaults: Limits) -> Result<Limits> {
        let max_iterations = self.max_iterations.unwrap_or(defaults.max_iterations);
        Ok(Limits {
            max_iterations: at_least_one("max_iterations", max_iterations)?,
            tolerance: non_negative("tolerance", self.tolerance.unwrap_or(defaults.tolerance))?,
        })
    }

    pub fn stream(&self, index: usize) -> random::Stream {
        random::stream(self.seed.unwrap_or(0), index as u64)
    }

    pub fn relabel_method(&self) -> Option<Method> {
        match self.relabel {
            None => Some(Method::default()),
            Some(Repair::By(method)) => Some(method),
            Some(Repair::None) => None,
        }
    }

    /// The number of starts, the first included.
    pub fn n_starts(&self, default_restarts: usize) -> Result<usize> {
        Ok(1 + attempts("restarts", self.restarts.unwrap_or(default_restarts))?)
    }

    pub fn n_hops(&self) -> Result<usize> {
        attempts("hops", self.hops.unwrap_or(0))
    }

    pub fn fixed_prevalence(&self, data: &Annotations) -> Result<Option<Vec<f64>>> {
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

fn attempts(setting: &str, n: usize) -> Result<usize> {
    const MOST: usize = 100_000;
    match n {
        ..=MOST => Ok(n),
        _ => Err(Error::setting(format!("`{setting}` may be at most {MOST}"))),
    }
}
