//! Draws of the random-effects model. Its items' effects are summed out, which leaves no Gibbs step.

use super::{Draws, Sampler};
use crate::models::random_effects::{Curves, Surface};
use crate::numeric::{hamiltonian, parallel};
use crate::{Error, Monitor, Result};

/// Each step multiplies by a matrix that grows with the square of the workers.
const MAX_WORKERS: usize = 200;

pub(super) fn draw(
    sampler: &Sampler,
    surface: &Surface<'_>,
    n_workers: usize,
    monitor: Monitor<'_>,
) -> Result<Draws> {
    if n_workers > MAX_WORKERS {
        let problem = format!(
            "random effects can be sampled for {MAX_WORKERS} workers, and there are {n_workers}"
        );
        return Err(Error::unsupported(problem).with_remedy("fit the model without intervals"));
    }
    let mode = surface.summit(monitor)?.result.0.point;
    let scales = hamiltonian::scales(&mut surface.energy(), &mode);
    let sweeps = monitor.counter("sampling", sampler.n_sweeps());
    let chains = parallel::map(sampler.chains, |index| -> Result<Vec<Curves>> {
        let stream = &mut sampler.options.settings.stream(index);
        let mut chain = hamiltonian::Chain::new(surface.energy(), &scales, &mode);
        let mut kept = Vec::with_capacity(sampler.draws);
        for sweep in 0..sampler.warmup.saturating_add(sampler.draws) {
            sweeps.step()?;
            chain.advance(sweep < sampler.warmup, stream);
            if sweep >= sampler.warmup {
                let curves = surface.curves(chain.point());
                let is_switched = sampler.align && surface.is_switched(&curves);
                kept.push(if is_switched { curves.switched() } else { curves });
            }
        }
        Ok(kept)
    });
    let curves = chains.into_iter().collect::<Result<Vec<_>>>()?.concat();
    let parameters = curves.iter().map(Curves::averages).collect();
    Ok(Draws { n_chains: sampler.chains, parameters, curves })
}
