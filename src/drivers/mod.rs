//! What every [`Family`] of confusion matrices shares: starts, optimisers, repair and restarts.

pub(crate) mod effects;
pub(crate) mod em;
mod family;
pub(crate) mod fixed_point;
mod problem;
pub(crate) mod repair;
pub(crate) mod restarts;
mod roots;
pub(crate) mod start;
#[cfg(test)]
mod tests;

pub(crate) use family::{EvenErrors, Family, Unrestricted};
pub(crate) use problem::{Evaluator, Problem};
use restarts::Attempt;

use crate::kernel::{self, Table};
use crate::numeric::parallel;
use crate::relabel::Method;
use crate::settings::{Limits, Optimizer, Options, Start};
use crate::{Annotations, Fit, Monitor, Result, StopReason, Warning};

const LIMITS: Limits = Limits { max_iterations: 2000, tolerance: 1e-13 };

/// Fits a family to the data.
pub(crate) fn fit(
    model: &str,
    family: &dyn Family,
    data: &Annotations,
    options: &Options,
    monitor: Monitor<'_>,
) -> Result<Fit> {
    let climber = Climber::new(options, monitor)?;
    let (first_start, n_starts) = (options.start(data)?, options.n_starts(0)?);
    let memory = (n_starts.min(parallel::width()), climber.n_points());
    let problem = Problem::new(model, family, data, options, memory)?;

    let attempt = |index: usize| {
        let mut evaluator = Evaluator::new(&problem);
        let start = if index == 0 { &first_start } else { &Start::Random };
        let point =
            start::starting_point(&mut evaluator, start, climber, &mut options.stream(index))?;
        let run = climber.run(&mut evaluator, point)?;
        Ok(Attempt {
            objective: run.climb.objective,
            n_passes: evaluator.kernel.n_passes,
            result: run,
        })
    };
    let posteriors = |run: &Run| {
        let mut table = Table::zeros(problem.shape());
        problem.expand(&run.climb.point, &mut table);
        kernel::posteriors(data, &mut table)
    };
    let best = restarts::best_of(n_starts, data.n_classes(), attempt, posteriors)?;

    let Run { climb, log_likelihood, doubt } = best.result;
    let parameters = problem.parameters(&climb.point);
    Fit::learned(model, data, best.probabilities)
        .prevalence(parameters.prevalence)
        .confusion(parameters.confusion)
        .log_likelihood(log_likelihood)
        .objective(best.objective)
        .stopped(climb.stop_reason, climb.iterations, best.n_passes)
        .starts(best.n_starts, best.n_agreeing)
        .warnings(doubt.into_iter().chain(best.warning))
        .build()
}

/// Where an optimiser ended.
pub(crate) struct Climb {
    pub point: Vec<f64>,
    pub objective: f64,
    pub stop_reason: StopReason,
    pub iterations: usize,
}

/// A climb with its classes in order.
pub(crate) struct Run {
    pub climb: Climb,
    log_likelihood: f64,
    doubt: Option<Warning>,
}

/// Takes a starting point to a repaired optimum.
#[derive(Clone, Copy)]
pub(crate) struct Climber<'a> {
    options: &'a Options,
    optimizer: Optimizer,
    limits: Limits,
    monitor: Monitor<'a>,
}

impl<'a> Climber<'a> {
    pub fn new(options: &'a Options, monitor: Monitor<'a>) -> Result<Self> {
        let optimizer = options.optimizer.unwrap_or(Optimizer::Lbfgs);
        Ok(Self { options, optimizer, limits: options.limits(LIMITS)?, monitor })
    }

    /// How many vectors as long as a point a run holds.
    pub fn n_points(self) -> usize {
        match self.optimizer {
            Optimizer::Lbfgs => 29,
            Optimizer::Em => 5,
        }
    }

    pub fn run(self, evaluator: &mut Evaluator<'_>, point: Vec<f64>) -> Result<Run> {
        let problem = evaluator.problem;
        let climb = self.climb(evaluator, point)?;
        let mut run = Run { climb, log_likelihood: evaluator.log_likelihood, doubt: None };
        let Some(method) = self.options.relabel_method() else { return Ok(run) };
        if method == Method::Assignment {
            run = self.repair_groups(evaluator, run)?;
        }
        let choose = |evaluator: &Evaluator<'_>, point: &[f64]| {
            repair::choose(method, evaluator.kernel.counts(), || problem.parameters(point))
        };

        let (permutation, doubt) = choose(evaluator, &run.climb.point);
        if permutation.is_identity() {
            run.doubt = doubt;
        } else if problem.is_symmetric {
            let (prevalence, rows) = run.climb.point.split_at_mut(problem.shape().n_classes);
            permutation.move_rows(prevalence, 1);
            permutation.move_rows(rows, problem.shape().n_answers);
            run.doubt = doubt;
        } else {
            // The permuted point is no copy here, only a new start that has to prove itself.
            let point =
                problem.maximize(&repair::permuted(evaluator.kernel.counts(), &permutation));
            let refit = self.climb(evaluator, point)?;
            if refit.objective > run.climb.objective
                || restarts::equally_good(refit.objective, run.climb.objective)
            {
                let doubt = choose(evaluator, &refit.point).1;
                run = Run { climb: refit, log_likelihood: evaluator.log_likelihood, doubt };
            }
        }
        // Gold anchors the classes, however the workers' labels line up with them.
        run.doubt = run.doubt.filter(|_| problem.data().n_gold() == 0);
        Ok(run)
    }

    /// Leaves the evaluator at the result.
    fn repair_groups(self, evaluator: &mut Evaluator<'_>, run: Run) -> Result<Run> {
        let problem = evaluator.problem;
        let groups = (problem.shape().n_matrices > 1).then(|| problem.data().separate_groups());
        let counts = evaluator.kernel.counts();
        let Some(moved) = groups.flatten().and_then(|all| repair::permuted_by_group(counts, &all))
        else {
            return Ok(run);
        };
        let climb = self.climb(evaluator, problem.maximize(&moved))?;
        // A switched group may suit the shared prevalence better by chance, so without an anchor
        // the objective has no say.
        let is_anchored = problem.data().n_gold() > 0 || problem.fixed_prevalence.is_some();
        if !is_anchored || climb.objective > run.climb.objective {
            return Ok(Run { climb, log_likelihood: evaluator.log_likelihood, doubt: None });
        }
        evaluator.evaluate(&run.climb.point);
        Ok(run)
    }

    fn climb(self, evaluator: &mut Evaluator<'_>, point: Vec<f64>) -> Result<Climb> {
        // With one class nothing is hidden, and one step of EM is exact.
        match if evaluator.problem.shape().n_classes == 1 { Optimizer::Em } else { self.optimizer }
        {
            Optimizer::Lbfgs => roots::climb(evaluator, point, self.limits, self.monitor),
            Optimizer::Em => em::climb(evaluator, point, self.limits, self.monitor),
        }
    }
}
