//! Intervals from the posterior of the pooled, Dawid-Skene and random-effects models, with a check
//! that the model fits.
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
//!
//! # Method
//!
//! The pooled model and the three Dawid-Skene ones have a Gibbs sampler, whose draws are aligned by the method of Stephens (2000).
//! The random-effects model has Hamiltonian Monte Carlo. A flat prior is Dirichlet(1), as in Stan. R-hat is the split one.
//!
//! A misfit is a warning that says what to try. Items with gold take no part in the check, which has two tests.
//!
//! - **Agreement.** Under 200 of the draws, the same workers label as many items again. It compares how
//!   often each two of the 32 busiest agree, and how much agreement varies between items, both at the
//!   observed level of overall agreement. If that level itself is far off, the prior is the likely cause.
//! - **Patterns.** Where all workers label at least half the items, G² compares those items' patterns with
//!   the maximum-likelihood fit. It is tested if there are ten items for each possible pattern.
//!
//! It also counts the parameters against the design's degrees of freedom, as `aggregate` does for these
//! models. Two tests give three degrees for five parameters, and random effects need four raters.

mod check;
mod diagnostic;
mod draws;
mod effects;
mod estimate;
mod gibbs;
mod model;
mod posterior;
mod stephens;

pub use diagnostic::Diagnostic;
use draws::Draws;
pub use estimate::Estimate;
pub use model::Model;
pub use posterior::Posterior;

use crate::data::vocabulary::Matcher;
use crate::error::{Error, Result, at_least_one, open_share};
use crate::fitting::{Options, Problem, identification};
use crate::kernel::Shape;
use crate::models::random_effects::Surface;
use crate::models::{Init, Prior};
use crate::numeric::convergence::MIN_DRAWS;
use crate::numeric::{memory, parallel};
use crate::{Annotations, ClassId, Monitor, text};

/// The sampler's settings.
///
/// By default it runs 4 chains of `dawid-skene` from the vote, each with 500 warm-up sweeps and
/// 1,000 draws, aligns the draws by the method of Stephens (2000), and checks the model.
///
/// ```
/// use crowdlabel::{sample::{Model, Sampler}, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(200).crowd()?.annotations()?;
/// let posterior = Sampler::new().model(Model::Homogeneous).chains(2).draws(200).sample(&data)?;
/// assert_eq!(posterior.draws().len(), 400);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sampler {
    model: Model,
    options: Options,
    chains: usize,
    warmup: usize,
    draws: usize,
    level: f64,
    align: bool,
    check: bool,
    positive: Option<String>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            model: Model::default(),
            options: Options::new(),
            chains: 4,
            warmup: 500,
            draws: 1000,
            level: 0.9,
            align: true,
            check: true,
            positive: None,
        }
    }
}

impl Sampler {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The model to sample. The default is Dawid-Skene.
    pub fn model(self, model: Model) -> Self {
        Self { model, ..self }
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

    /// Whether to compare the labels with those that the model would give, and warn of a misfit. The
    /// default is to do so.
    pub fn check(self, check: bool) -> Self {
        Self { check, ..self }
    }

    /// The class that the workers test for, which gives the posterior its
    /// [`diagnostics`](Posterior::diagnostics).
    pub fn positive(self, class: impl Into<String>) -> Self {
        Self { positive: Some(class.into()), ..self }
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
        if self.draws < MIN_DRAWS {
            return Err(Error::setting("`draws` must be at least 8, to judge convergence"));
        }
        if data.n_classifiers() > 0 {
            return Err(Error::unsupported(
                "the sampler cannot weigh a classifier's probabilities",
            ));
        }
        let positive =
            self.positive.as_deref().map(|name| positive_class(name, data)).transpose()?;
        let mut data = data.checked_as_gold();
        let name = self.model.name();
        let (draws, n_parameters, unidentified) = if let Some(family) = self.model.family() {
            let room = (self.chains.min(parallel::width()), 4);
            let problem = Problem::new(name, family, &data, &self.options, room)?;
            self.check_memory(&data, problem.shape().size())?;
            let draws = gibbs::draw(self, &problem, monitor)?;
            (
                draws,
                problem.n_parameters(),
                identification::of_family(name, family, &data, &self.options),
            )
        } else {
            data = data.classes_only();
            let surface = Surface::new(&data, &self.options)?.into_density();
            self.check_memory(&data, 2.0 * Shape::per_worker(&data).size())?;
            let draws = effects::draw(self, &surface, data.n_workers(), monitor)?;
            (draws, surface.n_parameters(), surface.identification_warning())
        };
        let check = if self.check {
            check::run(self, &data, &draws, n_parameters, monitor)?
        } else {
            check::Check::default()
        };
        let mut posterior = Posterior::new(self, &data, draws, positive, check);
        posterior.warn(unidentified);
        Ok(posterior)
    }

    fn n_sweeps(&self) -> usize {
        self.warmup.saturating_add(self.draws).saturating_mul(self.chains)
    }

    fn check_memory(&self, data: &Annotations, draw_size: f64) -> Result<()> {
        memory::check(
            self.chains as f64 * self.draws as f64 * (draw_size + 16.0),
            || format!("keeping the draws for {}", data.size()),
            || "lower `draws` or `chains`".to_owned(),
        )
    }
}

fn positive_class(name: &str, data: &Annotations) -> Result<ClassId> {
    let classes = data.classes();
    match Matcher::new(classes.iter(), data.catalog.merge_spellings).find(name) {
        Some(_) if classes.len() == 1 => Err(Error::setting("`positive` needs a second class")),
        Some(class) => Ok(ClassId(class)),
        None => Err(Error::setting(format!(
            "`positive` names {}, which is no class",
            text::quote(name)
        ))
        .with_remedy(format!("choose from {}", text::list(classes.iter())))),
    }
}
