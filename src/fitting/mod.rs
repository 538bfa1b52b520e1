//! What models share when they fit: options, starts, optimisers, repair, restarts and dependence.

mod basin_hopping;
pub(crate) mod dependence;
pub(crate) mod effects;
pub(crate) mod em;
mod family;
pub(crate) mod fixed_point;
pub(crate) mod identification;
mod init;
mod log_posterior;
mod optimization;
mod options;
mod problem;
pub(crate) mod repair;
pub(crate) mod restarts;
mod roots;
mod sparse;
pub(crate) mod start;
#[cfg(test)]
mod tests;

pub(crate) use family::{EvenErrors, Family, Unrestricted};
pub use init::Init;
pub(crate) use init::Start;
pub(crate) use log_posterior::LogPosterior;
use optimization::Repaired;
pub(crate) use optimization::{Climb, Optimization};
pub use options::Options;
pub(crate) use problem::{Evaluator, Problem};
use restarts::Attempt;

use crate::kernel::{self, StateTable};
use crate::numeric::parallel;
use crate::{Annotations, Fit, Monitor, Result};

/// Fits a family to the data.
pub(crate) fn fit(
    model: &str,
    family: &dyn Family,
    data: &Annotations,
    options: &Options,
    monitor: Monitor<'_>,
) -> Result<Fit> {
    let optimization = Optimization::new(options, monitor)?;
    let first_start = options.start(data)?;
    let n_starts = options.settings.n_starts(0)?;
    if n_starts == 1
        && options.settings.n_hops()? == 0
        && let Some(fit) = sparse::fit(model, family, data, &first_start, optimization)?
    {
        return Ok(fit);
    }
    let memory = (n_starts.min(parallel::width()), optimization.n_points());
    let problem = Problem::new(model, family, data, options, memory)?;

    let attempt = |index: usize| {
        let mut evaluator = Evaluator::new(&problem);
        let start = if index == 0 { &first_start } else { &Start::Random };
        let stream = &mut options.settings.stream(index);
        let point = start::starting_point(&mut evaluator, start, optimization, stream)?;
        let point = basin_hopping::explore(&mut evaluator, point, optimization, stream)?;
        let run = optimization.run(&mut evaluator, point)?;
        Ok(Attempt {
            objective: run.climb.objective,
            n_passes: evaluator.kernel.n_passes,
            result: run,
        })
    };
    let posteriors = |run: &Repaired| {
        let mut table = StateTable::zeros(problem.shape());
        problem.expand(&run.climb.point, &mut table);
        kernel::posteriors(data, &mut table)
    };
    let best = restarts::best_of(n_starts, data.n_classes(), attempt, posteriors)?;

    let Repaired { climb, log_likelihood, doubt, permutation } = best.result;
    let parameters = problem.parameters(&climb.point);
    Fit::learned(model, &options.settings, data, best.probabilities)
        .prevalence(parameters.prevalence)
        .confusion(parameters.confusion)
        .log_likelihood(log_likelihood)
        .objective(best.objective)
        .stopped(climb.stop_reason, climb.iterations, best.n_passes)
        .starts(best.n_starts, best.n_agreeing)
        .repaired(permutation.map(|permutation| permutation.0))
        .warnings(identification::of_family(model, family, data, options))
        .warnings(doubt.into_iter().chain(best.warning))
        .build()
}
