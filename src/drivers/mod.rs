//! What every [`Family`] of confusion matrices shares: starts, optimisers, repair and restarts.

mod climber;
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

use climber::Run;
pub(crate) use climber::{Climb, Climber};
pub(crate) use family::{EvenErrors, Family, Unrestricted};
pub(crate) use problem::{Evaluator, Problem};
use restarts::Attempt;

use crate::kernel::{self, Table};
use crate::numeric::parallel;
use crate::settings::{Options, Start};
use crate::{Annotations, Fit, Monitor, Result};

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
