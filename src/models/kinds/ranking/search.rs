//! Finds the likeliest scores and workers.
//!
//! Where things meet only their neighbours, as on a ladder, a long stretch of scores can shift at almost no cost. L-BFGS
//! stops before it has found that shift, which a Newton step in the scores finds at once. So the two take turns.

use super::graph::centre;
use super::objective::{Posterior, Precisions};
use super::point::Point;
use super::terms::Terms;
use crate::lbfgs::{Lbfgs, Objective};
use crate::numeric::laplacian::Laplacian;
use crate::numeric::vector;
use crate::{Monitor, Result, StopReason};

/// The scores are found once a Newton step would move none by more than this, in log odds.
const SETTLED: f64 = 0.01;
const MAX_TURNS: usize = 20;
const MAX_HALVINGS: usize = 20;

pub(super) struct Search<'a> {
    pub terms: &'a Terms,
    pub precisions: &'a Precisions<'a>,
    pub monitor: Monitor<'a>,
}

pub(super) struct Optimum<'a> {
    /// Of the loss, in the scores.
    pub curvature: Laplacian<'a>,
    pub n_passes: usize,
    pub is_converged: bool,
}

impl<'a> Search<'a> {
    /// Enough to show how far scores and workers differ. Returns the passes that it took.
    pub fn roughly(&self, values: &mut [f64]) -> Result<usize> {
        let posterior = &mut Posterior::new(self.terms, self.precisions);
        Ok(until_gain(0.05).minimize_monitored(posterior, values, self.monitor)?.n_evaluations())
    }

    /// With no prior it goes on until rounding stalls it.
    pub fn fully(
        &self,
        values: &mut [f64],
        groups: &[usize],
        has_prior: bool,
    ) -> Result<Optimum<'a>> {
        let lbfgs = if has_prior {
            until_gain(1e-3)
        } else {
            until_gain(0.0).relative_tolerance(f64::EPSILON)
        };
        let posterior = &mut Posterior::new(self.terms, self.precisions);
        let (mut n_passes, mut n_turns) = (0, 0);
        loop {
            let minimum = lbfgs.minimize_monitored(posterior, values, self.monitor)?;
            let mut gradient = vec![0.0; values.len()];
            let loss = posterior.evaluate(values, &mut gradient);
            n_passes += minimum.n_evaluations() + 1;
            n_turns += 1;

            let curvature = self.curvature(Point::new(self.terms, values));
            let mut slopes =
                Vec::from_iter(gradient[..self.terms.n_things].iter().map(|&slope| [-slope]));
            centre(&mut slopes, groups);
            let mut step = curvature.solve(&slopes);
            centre(&mut step, groups);
            let is_settled = vector::largest_magnitude(step.as_flattened()) <= SETTLED;
            if is_settled
                || n_turns == MAX_TURNS
                || !descend(posterior, values, loss, step.as_flattened(), &mut n_passes)
            {
                let stop = minimum.stop_reason();
                let is_converged =
                    is_settled && (stop.is_converged() || stop == StopReason::Stalled);
                return Ok(Optimum { curvature, n_passes, is_converged });
            }
        }
    }

    fn curvature(&self, point: Point<'_>) -> Laplacian<'a> {
        let mut of_terms = Vec::with_capacity(self.terms.all.len());
        for (worker, own) in self.terms.by_worker() {
            let effects = point.worker(worker);
            let squared = effects.sharpness * effects.sharpness;
            of_terms.extend(
                own.iter().map(|term| squared * point.derivatives(term, effects).curvature),
            );
        }
        let prior = &self.precisions.scores;
        let mut curvature = self.terms.graph.laplacian(of_terms.into_iter(), prior.ridge);
        vector::add(&mut curvature.weights, &prior.weights);
        curvature
    }
}

fn until_gain(gain: f64) -> Lbfgs {
    Lbfgs::new().max_step(2.0).objective_tolerance(gain).relative_tolerance(0.0)
}

/// Moves the scores by as much of `step` as lowers the `loss`, and says whether any did.
fn descend(
    posterior: &mut Posterior<'_>,
    values: &mut [f64],
    loss: f64,
    step: &[f64],
    n_passes: &mut usize,
) -> bool {
    let mut gradient = vec![0.0; values.len()];
    let mut share = 1.0;
    for _ in 0..MAX_HALVINGS {
        let mut moved = values.to_vec();
        vector::add_scaled(&mut moved[..step.len()], share, step);
        *n_passes += 1;
        if posterior.evaluate(&moved, &mut gradient) < loss {
            values.copy_from_slice(&moved);
            return true;
        }
        share /= 2.0;
    }
    false
}
