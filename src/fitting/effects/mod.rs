//! Fits models in which both workers and items have parameters, under a normal penalty.
//!
//! The objective is Σ ln mean_c exp ℓ(c) over items, less the penalty, where ℓ(c) is the
//! log-likelihood of an item's labels if its class is `c`. A *point* holds every worker's
//! parameters and then every item's.

mod objective;

pub(crate) use objective::PenalizedLoss;

use super::em;
use crate::fitting::{Options, Start};
use crate::numeric::lbfgs::Lbfgs;
use crate::numeric::memory;
use crate::settings::{Limits, Optimizer};
use crate::{Annotations, Fit, FitBuilder, Monitor, Result, StopReason};

const LIMITS: Limits = Limits { max_iterations: 1000, tolerance: 1e-11 };
/// The first round only has to break the symmetry between the classes.
const FIRST_ROUND: Limits = Limits { max_iterations: 25, tolerance: 1e-5 };
const EM_ROUND_STEPS: usize = 100;
const MAX_STEP: f64 = 5.0;
/// How many vectors as long as a point a fit holds.
const N_POINTS: f64 = 27.0;

/// The parameters of one worker or one item.
pub(crate) struct Block {
    /// Where they start, and where the penalty pulls them.
    pub center: Vec<f64>,
    /// The penalty is half of this times the squared distance from the centre.
    pub precision: f64,
    /// Roughly how much one label bends the objective along each, to scale the steps.
    pub curvature: f64,
}

/// One item's inputs, and the gradients that it adds to.
pub(crate) struct ItemWork<'a> {
    pub workers: &'a [u32],
    pub labels: &'a [u32],
    pub item: &'a [f64],
    pub item_gradient: &'a mut [f64],
    /// Every worker's [prepared](Effects::prepare) values, and the gradient in the same shape.
    pub prepared: &'a [f64],
    pub prepared_gradient: &'a mut [f64],
    pub scratch: &'a mut Vec<f64>,
}

pub(crate) trait Effects: Sync {
    fn worker(&self) -> &Block;

    fn item(&self) -> &Block;

    fn prepared_len(&self) -> usize {
        self.worker().center.len()
    }

    /// Does once for a worker what each of their labels would repeat.
    fn prepare(&self, worker: &[f64], prepared: &mut [f64]) {
        prepared.copy_from_slice(worker);
    }

    /// Turns what the items added to a worker's gradient into that of the parameters.
    fn collect(&self, prepared_gradient: &[f64], gradient: &mut [f64]) {
        gradient.copy_from_slice(prepared_gradient);
    }

    /// Writes ℓ into `classes`, has `weigh` turn it into weights Q, and then sets the item's
    /// gradient of Σ Q(c) ℓ(c) and adds to the workers'.
    ///
    /// Implementations are `#[inline(always)]`, so that they are compiled for each CPU.
    fn sweep(&self, work: ItemWork<'_>, classes: &mut [f64], weigh: impl FnOnce(&mut [f64]));
}

/// Where a fit ended.
pub(crate) struct Solution {
    pub workers: Vec<f64>,
    pub items: Vec<f64>,
    pub probabilities: Vec<f64>,
    pub log_likelihood: f64,
    pub objective: f64,
    pub stop_reason: StopReason,
    pub iterations: usize,
    pub passes: usize,
}

impl Solution {
    /// A fit with the model's fixed, uniform prevalence.
    pub fn to_fit(&self, model: &str, options: &Options, data: &Annotations) -> FitBuilder {
        Fit::learned(model, &options.settings, data, self.probabilities.clone())
            .prevalence(data.uniform())
            .log_likelihood(self.log_likelihood)
            .objective(self.objective)
            .stopped(self.stop_reason, self.iterations, self.passes)
    }
}

/// Checks that a model with this many parameters for each worker and each item can be fitted.
pub(crate) fn check(model: &str, data: &Annotations, worker_len: f64, item_len: f64) -> Result<()> {
    data.require_workers(&format!("the {model} model"))?;
    let dimension = data.n_workers() as f64 * worker_len + data.n_items() as f64 * item_len;
    memory::check(
        N_POINTS * dimension + 3.0 * data.n_items() as f64 * data.n_classes() as f64,
        || format!("the {model} model for {}", data.size()),
        || "the auto model needs far less".to_owned(),
    )
}

pub(crate) fn solve(
    effects: &impl Effects,
    data: &Annotations,
    options: &Options,
    monitor: Monitor<'_>,
) -> Result<Solution> {
    let limits = options.settings.limits(LIMITS)?;
    let start = options.start(data)?;
    start.require_item_level()?;
    let mut loss = PenalizedLoss::new(effects, data);
    let mut point = loss.center();
    loss.hold(starting_weights(&start, data)?);

    let (stop_reason, iterations) = match options.settings.chosen_optimizer()? {
        Optimizer::Lbfgs => {
            minimizer(FIRST_ROUND).minimize_monitored(&mut loss, &mut point, monitor)?;
            loss.release();
            let minimum = options
                .settings
                .lbfgs_or(minimizer(limits))
                .minimize_monitored(&mut loss, &mut point, monitor)?;
            (minimum.stop_reason(), minimum.n_iterations())
        }
        Optimizer::Em => rounds(&mut loss, &mut point, limits, monitor)?,
    };
    let (log_likelihood, objective) = loss.settle(&point);
    let items = point.split_off(data.n_workers() * effects.worker().center.len());
    let (probabilities, passes) = loss.finish();
    Ok(Solution {
        workers: point,
        items,
        probabilities,
        log_likelihood,
        objective,
        stop_reason,
        iterations,
        passes,
    })
}

fn starting_weights(start: &Start, data: &Annotations) -> Result<Vec<f64>> {
    data.map_items(|item, weights| start.posterior(data, item, weights))
}

/// Expectation-maximisation, from the weights that the loss holds.
fn rounds(
    loss: &mut PenalizedLoss<'_, impl Effects>,
    point: &mut [f64],
    limits: Limits,
    monitor: Monitor<'_>,
) -> Result<(StopReason, usize)> {
    let step =
        minimizer(Limits { max_iterations: EM_ROUND_STEPS, tolerance: limits.tolerance / 100.0 });
    let mut previous = None;
    for round in 1..=limits.max_iterations {
        monitor.iteration(round - 1, limits.max_iterations)?;
        step.minimize(loss, point)?;
        let (_, objective) = loss.settle(point);
        if let Some(previous) = previous
            && let Some(reason) = em::judge(previous, objective, limits.tolerance)
        {
            return Ok((reason, round));
        }
        previous = Some(objective);
    }
    Ok((StopReason::IterationLimit, limits.max_iterations))
}

fn minimizer(limits: Limits) -> Lbfgs {
    limits.lbfgs().max_step(MAX_STEP)
}
