//! Gibbs sampling, which draws the items' classes and the parameters in turn.

use super::{Draws, Sampler, stephens};
use crate::fitting::{Evaluator, Optimization, Problem, repair, start};
use crate::monitor::Counter;
use crate::numeric::{parallel, random, vector};
use crate::relabel::Method;
use crate::{Monitor, Parameters, Result};

pub(super) fn draw(
    sampler: &Sampler,
    problem: &Problem<'_>,
    monitor: Monitor<'_>,
) -> Result<Draws> {
    let data = problem.data();
    let is_pinned = data.n_gold() > 0 || problem.fixed_prevalence.is_some();
    let can_switch = (problem.family.is_symmetric() || data.n_classes() == 2) && !is_pinned;
    let aligns = sampler.align && can_switch;
    let sweeps = monitor.counter("sampling", sampler.n_sweeps());
    let chains =
        parallel::map(sampler.chains, |index| run(sampler, problem, index, aligns, &sweeps));
    let mut draws = Draws { n_chains: sampler.chains, parameters: Vec::new(), curves: Vec::new() };
    for chain in chains {
        draws.parameters.extend(chain?);
    }
    if aligns {
        let prior =
            sampler.options.settings.prior.clone().unwrap_or_default().added_counts(data)?;
        stephens::align(&mut draws, problem, &prior, monitor)?;
    }
    Ok(draws)
}

/// One chain.
fn run(
    sampler: &Sampler,
    problem: &Problem<'_>,
    index: usize,
    repairs: bool,
    sweeps: &Counter<'_>,
) -> Result<Vec<Parameters>> {
    let Sampler { options, warmup, draws, .. } = sampler;
    let stream = &mut options.settings.stream(index);
    let mut evaluator = Evaluator::new(problem);
    let optimization = Optimization::new(options, Monitor::default())?;
    let mut point = start::starting_point(
        &mut evaluator,
        &*options.start(problem.data())?,
        optimization,
        stream,
    )?;
    let kernel = &mut evaluator.kernel;
    problem.expand(&point, &mut kernel.table);

    let mut kept = Vec::with_capacity(*draws);
    for sweep in 0..warmup.saturating_add(*draws) {
        sweeps.step()?;
        kernel.draw(stream);
        if repairs && sweep == warmup / 2 {
            // A prior that favours the diagonal must not spend the draws on a switched copy.
            let (permutation, _) =
                repair::choose(Method::Assignment, kernel.counts(), || problem.parameters(&point));
            problem.collect(&repair::permuted(kernel.counts(), &permutation), &mut point);
        } else {
            problem.collect(kernel.counts(), &mut point);
        }
        // The added counts are those of the posterior's mode: a Dirichlet parameter is one more.
        vector::zip_with(&mut point, &problem.added, |count, added| count + added + 1.0);
        for counts in problem.split_mut(&mut point) {
            random::dirichlet(counts, stream);
        }
        problem.expand(&point, &mut kernel.table);
        if sweep >= *warmup {
            kept.push(Parameters::from_table(&kernel.table));
        }
    }
    Ok(kept)
}
