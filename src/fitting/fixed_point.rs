//! Iterates a model that turns one pass's counts into the next pass's table.

use crate::kernel::{Kernel, StateTable};
use crate::numeric::vectorized;
use crate::settings::Limits;
use crate::{Monitor, Result, StopReason};

/// How an iteration ended.
#[derive(Clone, Copy)]
pub(crate) struct FixedPoint {
    /// What the last pass returned.
    pub log_evidence: f64,
    pub stop_reason: StopReason,
    pub iterations: usize,
}

/// From the kernel's counts, calls `update(counts, table)` and passes until no entry of the table
/// moves by the tolerance. The kernel is left with the last table and its counts.
pub(crate) fn iterate(
    kernel: &mut Kernel,
    limits: Limits,
    monitor: Monitor<'_>,
    mut update: impl FnMut(&StateTable, &mut StateTable),
) -> Result<FixedPoint> {
    let mut previous = StateTable::zeros(kernel.table.shape);
    let mut iterations = 0;
    loop {
        monitor.iteration(iterations, limits.max_iterations)?;
        iterations += 1;
        std::mem::swap(&mut previous, &mut kernel.table);
        let (counts, table) = kernel.counts_and_table();
        update(counts, table);
        let log_evidence = kernel.pass();
        let changes = previous.values.iter().zip(kernel.table.values.iter());
        let n_moving =
            vectorized!(changes.filter(|&(old, new)| (old - new).abs() > limits.tolerance).count());
        let stop_reason = match n_moving {
            0 => StopReason::Parameters,
            _ if iterations == limits.max_iterations => StopReason::IterationLimit,
            _ => continue,
        };
        return Ok(FixedPoint { log_evidence, stop_reason, iterations });
    }
}
