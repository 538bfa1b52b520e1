//! What the minimiser may be told.

use crate::error::{Error, Result, non_negative};

const DEFAULT_HISTORY: usize = 7;
const MAX_HISTORY: usize = 20;

/// The minimiser's settings. It stops on the first rule that holds; a tolerance of zero turns
/// its rule off.
///
/// A model takes them as [`Options::lbfgs`](crate::models::Options::lbfgs), and keeps its own defaults for those that
/// you have not set.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
///
/// ```
/// use crowdlabel::lbfgs::Lbfgs;
///
/// let mut valley = |x: &[f64], gradient: &mut [f64]| {
///     gradient[0] = x[0].sinh();
///     x[0].cosh()
/// };
/// let minimum = Lbfgs::new().history(5).max_step(1.0).minimize(&mut valley, &mut [2.0])?;
/// assert!((minimum.value() - 1.0).abs() < 1e-9);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
pub struct Lbfgs {
    pub(crate) history: Option<usize>,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) max_step: Option<f64>,
    pub(crate) parameter_tolerance: Option<f64>,
    pub(crate) objective_tolerance: Option<f64>,
    pub(crate) relative_tolerance: Option<f64>,
    pub(crate) gradient_tolerance: Option<f64>,
}

/// The settings with their defaults filled in, and checked.
pub(super) struct Minimizer {
    pub history: usize,
    pub max_iterations: usize,
    pub max_step: f64,
    pub parameter_tolerance: f64,
    pub objective_tolerance: f64,
    pub relative_tolerance: f64,
    pub gradient_tolerance: f64,
}

impl Lbfgs {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many steps shape the next one, from 3 to 20. The default is 7.
    pub fn history(self, history: usize) -> Self {
        Self { history: Some(history), ..self }
    }

    /// Gives up after this many steps. The default is 2,000.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations: Some(max_iterations), ..self }
    }

    /// The most that one step may move any parameter. The default is no limit.
    pub fn max_step(self, max_step: f64) -> Self {
        // JSON has no infinity.
        Self { max_step: Some(if max_step == f64::INFINITY { f64::MAX } else { max_step }), ..self }
    }

    /// Stops when a step's length is at most this. The default is 10⁻⁸.
    pub fn parameter_tolerance(self, parameter_tolerance: f64) -> Self {
        Self { parameter_tolerance: Some(parameter_tolerance), ..self }
    }

    /// Stops when a step gains less than this. The default is 10⁻¹².
    pub fn objective_tolerance(self, objective_tolerance: f64) -> Self {
        Self { objective_tolerance: Some(objective_tolerance), ..self }
    }

    /// Stops when a step gains less than this share of the objective's size (or of 1, if that is
    /// larger). The default is 10⁴ × [`f64::EPSILON`].
    pub fn relative_tolerance(self, relative_tolerance: f64) -> Self {
        Self { relative_tolerance: Some(relative_tolerance), ..self }
    }

    /// Stops when the gradient's norm is below this. The default is 10⁻⁸.
    pub fn gradient_tolerance(self, gradient_tolerance: f64) -> Self {
        Self { gradient_tolerance: Some(gradient_tolerance), ..self }
    }

    /// These settings, with those of `defaults` where they have none.
    pub(crate) fn or(self, defaults: Self) -> Self {
        Self {
            history: self.history.or(defaults.history),
            max_iterations: self.max_iterations.or(defaults.max_iterations),
            max_step: self.max_step.or(defaults.max_step),
            parameter_tolerance: self.parameter_tolerance.or(defaults.parameter_tolerance),
            objective_tolerance: self.objective_tolerance.or(defaults.objective_tolerance),
            relative_tolerance: self.relative_tolerance.or(defaults.relative_tolerance),
            gradient_tolerance: self.gradient_tolerance.or(defaults.gradient_tolerance),
        }
    }

    /// How many steps it holds in memory.
    pub(crate) fn n_remembered(&self) -> usize {
        self.history.unwrap_or(DEFAULT_HISTORY).min(MAX_HISTORY)
    }

    pub(super) fn minimizer(&self) -> Result<Minimizer> {
        let history = self.history.unwrap_or(DEFAULT_HISTORY);
        if !(3..=MAX_HISTORY).contains(&history) {
            return Err(Error::setting(format!(
                "`history` must be 3 to {MAX_HISTORY}, not {history}"
            )));
        }
        let max_step = self.max_step.unwrap_or(f64::INFINITY);
        if max_step.is_nan() || max_step <= 0.0 {
            return Err(Error::setting(format!("`max_step` must be above zero, not {max_step}")));
        }
        Ok(Minimizer {
            history,
            max_iterations: self.max_iterations.unwrap_or(2000),
            max_step,
            parameter_tolerance: non_negative(
                "parameter_tolerance",
                self.parameter_tolerance.unwrap_or(1e-8),
            )?,
            objective_tolerance: non_negative(
                "objective_tolerance",
                self.objective_tolerance.unwrap_or(1e-12),
            )?,
            relative_tolerance: non_negative(
                "relative_tolerance",
                self.relative_tolerance.unwrap_or(1e4 * f64::EPSILON),
            )?,
            gradient_tolerance: non_negative(
                "gradient_tolerance",
                self.gradient_tolerance.unwrap_or(1e-8),
            )?,
        })
    }
}
