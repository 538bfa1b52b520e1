//! Gibbs sampling of the pooled and Dawid-Skene models.
//!
//! ```
//! use crowdlabel::{sample::Sampler, simulate::Simulation};
//!
//! let (data, _) = Simulation::new().items(300).crowd()?.annotations()?;
//! let posterior = Sampler::new().sample(&data)?;
//! for estimate in posterior.prevalence() {
//!     let (lower, upper) = estimate.interval();
//!     println!("{:.3} ({lower:.3} to {upper:.3}), R-hat {:.2}", estimate.mean(), estimate.r_hat());
//! }
//! # Ok::<(), crowdlabel::Error>(())
//! ```

mod chain;
mod estimate;
mod posterior;
mod stephens;

pub use estimate::Estimate;
pub use posterior::Posterior;

use crate::error::{Error, Result, at_least_one, open_share};
use crate::fitting::Options;
use crate::fitting::Problem;
use crate::models::{self, Init, Prior};
use crate::numeric::{memory, parallel};
use crate::{Annotations, Monitor, Parameters};

/// The sampler's settings.
///
/// By default it runs 4 chains of `dawid-skene` from the vote, each with 500 warm-up sweeps and
/// 1,000 draws, and aligns the draws by the method of Stephens (2000).
#[derive(Clone, Debug)]
#[must_use]
pub struct Sampler {
    model: String,
    options: Options,
    chains: usize,
    warmup: usize,
    draws: usize,
    level: f64,
    align: bool,
}

impl Default for Sampler {
    fn default() -> Self {
        let (model, options) = ("dawid-skene".to_owned(), Options::new());
        Self { model, options, chains: 4, warmup: 500, draws: 1000, level: 0.9, align: true }
    }
}

impl Sampler {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// `pooled`, `dawid-skene`, `class-conditional` or `homogeneous`.
    pub fn model(self, model: impl Into<String>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// The prior on prevalence and confusion.
    pub fn prior(self, prior: Prior) -> Self {
        Self { options: self.options.prior(prior), ..self }
    }

    /// Holds the prevalence at these shares, in class order.
    pub fn prevalence(self, prevalence: impl Into<Vec<f64>>) -> Self {
        Self { options: self.options.prevalence(prevalence), ..self }
    }

    /// Where each chain starts.
    pub fn init(self, init: Init) -> Self {
        Self { options: self.options.init(init), ..self }
    }

    /// Seeds the chains. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { options: self.options.seed(seed), ..self }
    }

    /// The number of chains, which run in parallel.
    pub fn chains(self, chains: usize) -> Self {
        Self { chains, ..self }
    }

    /// The sweeps that each chain discards first.
    pub fn warmup(self, warmup: usize) -> Self {
        Self { warmup, ..self }
    }

    /// The draws that each chain keeps; at least 8.
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// The probability that each interval holds. The default is 0.9.
    pub fn level(self, level: f64) -> Self {
        Self { level, ..self }
    }

    /// Whether to put every draw's classes in the same order. The default is to do so, unless
    /// gold or a fixed prevalence already pins them.
    pub fn align(self, align: bool) -> Self {
        Self { align, ..self }
    }

    /// Runs the chains.
    ///
    /// # Errors
    /// If a setting is invalid, the model does not apply to the data, or the draws do not fit in
    /// memory.
    pub fn sample(&self, data: &Annotations) -> Result<Posterior> {
        self.sample_monitored(data, Monitor::default())
    }

    /// As [`sample`](Self::sample), reporting progress to `monitor`.
    ///
    /// # Errors
    /// Also if the monitor cancels.
    pub fn sample_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Posterior> {
        at_least_one("chains", self.chains)?;
        open_share("level", self.level)?;
        if self.draws < 8 {
            return Err(Error::setting("`draws` must be at least 8, to judge convergence"));
        }
        if data.n_classifiers() > 0 {
            return Err(Error::unsupported(
                "the sampler cannot weigh a classifier's probabilities",
            ));
        }
        let data = &data.checked_as_gold();
        let family = models::family(&self.model)?;
        let room = (self.chains.min(parallel::width()), 4);
        let problem = Problem::new(&self.model, family, data, &self.options, room)?;
        memory::check(
            self.chains as f64 * self.draws as f64 * (problem.shape().size() + 16.0),
            || format!("keeping the draws for {}", data.size()),
            || "lower `draws` or `chains`".to_owned(),
        )?;

        let is_pinned = data.n_gold() > 0 || problem.fixed_prevalence.is_some();
        let can_switch = (family.is_symmetric() || data.n_classes() == 2) && !is_pinned;
        let aligns = self.align && can_switch;
        let total = self.warmup.saturating_add(self.draws).saturating_mul(self.chains);
        let sweeps = monitor.counter("sampling", total);
        let chains =
            parallel::map(self.chains, |index| chain::run(self, &problem, index, aligns, &sweeps));
        let mut draws: Vec<Parameters> = Vec::with_capacity(self.chains * self.draws);
        for chain in chains {
            draws.extend(chain?);
        }
        if aligns {
            let prior =
                self.options.settings.prior.clone().unwrap_or_default().added_counts(data)?;
            stephens::align(&mut draws, &problem, &prior, monitor)?;
        }
        Ok(Posterior::new(self, data, draws))
    }
}
