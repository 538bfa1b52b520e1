//! Puts every draw's classes in the same order (Stephens 2000).
//!
//! Each round averages the items' class probabilities over the draws, and then permutes each draw
//! to minimise its KL divergence from that average.

use super::Draws;
use crate::fitting::Problem;
use crate::kernel::{self, StateTable};
use crate::numeric::{assignment, elementary, parallel, vector, vectorized};
use crate::relabel::{self, Permutation};
use crate::settings::AddedCounts;
use crate::{Annotations, Monitor, Parameters, Result};

/// A few hundred items settle a permutation as surely as all of them.
const MAX_ITEMS: usize = 500;
const MAX_DRAWS: usize = 1000;
const MAX_ROUNDS: usize = 30;
/// How many draws one thread takes at a time.
const BATCH: usize = 128;

pub(super) fn align(
    draws: &mut Draws,
    problem: &Problem<'_>,
    prior: &AddedCounts,
    monitor: Monitor<'_>,
) -> Result<()> {
    let data = problem.data();
    let items = data.sampled(MAX_ITEMS);
    let loads: Vec<f64> = data.worker_loads().into_iter().map(|load| load as f64).collect();
    let loads = (problem.shape().n_matrices > 1).then_some(&loads[..]);
    // Where the prior tells the copies apart, a draw only ever moves to a likelier one.
    let moved = |draw: &Parameters, permutation: &Permutation| {
        if permutation.is_identity() {
            return None;
        }
        let moved = permutation.apply(draw).ok()?;
        (prior.is_symmetric() || log_prior(&moved, prior) > log_prior(draw, prior)).then_some(moved)
    };

    // Assignment gives the rounds a start that is right for nearly every draw.
    parallel::for_each(&mut draws.parameters, |_, draw| {
        let repair = relabel::assignment(draw, loads).ok();
        if let Some(repaired) = repair.and_then(|repair| moved(draw, repair.permutation())) {
            *draw = repaired;
        }
    });
    for round in 0..MAX_ROUNDS {
        monitor.report_up_to("aligning", round as u64, MAX_ROUNDS as u64)?;
        let mut log_mean = draws.mean_probabilities(&items, MAX_DRAWS);
        for p in &mut log_mean {
            *p = elementary::ln(*p);
        }
        let batches: Vec<_> = draws.parameters.chunks(BATCH).collect();
        let changes = parallel::map(batches.len(), |batch| {
            let mut table = StateTable::zeros(problem.shape());
            let change = |draw| moved(draw, &closest(draw, &items, &log_mean, &mut table));
            batches[batch].iter().map(change).collect::<Vec<_>>()
        });
        let mut is_settled = true;
        for (draw, change) in draws.parameters.iter_mut().zip(changes.into_iter().flatten()) {
            if let Some(change) = change {
                *draw = change;
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
    }
    Ok(())
}

fn closest(
    draw: &Parameters,
    items: &Annotations,
    log_mean: &[f64],
    table: &mut StateTable,
) -> Permutation {
    let n_classes = draw.n_classes();
    table.states_mut().copy_from_slice(&draw.prevalence);
    table.set_matrices(&draw.confusion);
    let probabilities = kernel::posteriors(items, table);
    let mut gain = vec![0.0; n_classes * n_classes];
    vectorized!(for (ours, logs) in
        probabilities.chunks_exact(n_classes).zip(log_mean.chunks_exact(n_classes))
    {
        for (row, p) in gain.chunks_exact_mut(n_classes).zip(ours) {
            vector::zip_with(row, logs, |total, log| total + p * log);
        }
    });
    Permutation(assignment::maximize(&gain, n_classes).columns)
}

fn log_prior(draw: &Parameters, prior: &AddedCounts) -> f64 {
    let term = |counts: &[f64], values: &[f64]| {
        vector::sum_pairs(counts, values, |n, p| n * elementary::ln(p))
    };
    let confusion = draw
        .confusion()
        .enumerate()
        .map(|(worker, matrix)| term(prior.of(worker), matrix.as_slice()));
    term(&prior.prevalence, &draw.prevalence) + confusion.sum::<f64>()
}
