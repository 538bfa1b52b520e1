//! Runs from several starts, keeping the best.

use crate::numeric::{parallel, simplex};
use crate::{Result, Warning, WarningKind, text};

/// Objectives this close, relative to their size, are the same optimum or equally good ones.
const SAME_OBJECTIVE: f64 = 1e-8;
/// An item changes class between two fits if the winner of one loses this much in the other.
const REAL_CHANGE: f64 = 0.01;

pub(crate) fn equally_good(a: f64, b: f64) -> bool {
    (a - b).abs() <= SAME_OBJECTIVE * a.abs().max(1.0)
}

/// What one start led to.
pub(crate) struct Attempt<T> {
    pub result: T,
    pub objective: f64,
    pub n_passes: usize,
}

pub(crate) struct Best<T> {
    pub result: T,
    pub objective: f64,
    pub probabilities: Vec<f64>,
    pub n_passes: usize,
    pub n_starts: usize,
    pub n_agreeing: usize,
    pub warning: Option<Warning>,
}

/// Calls `attempt` for each start, in parallel, and keeps the earliest of the best.
pub(crate) fn best_of<T: Send>(
    n_starts: usize,
    n_classes: usize,
    attempt: impl Fn(usize) -> Result<Attempt<T>> + Sync,
    posteriors: impl Fn(&T) -> Vec<f64>,
) -> Result<Best<T>> {
    let mut leaders: Vec<Attempt<T>> = Vec::new();
    let mut top = f64::NEG_INFINITY;
    let mut n_passes = 1;
    // Going in batches bounds the memory. Which runs survive does not depend on their size.
    let batch = 2 * parallel::width();
    for first in (0..n_starts).step_by(batch) {
        for run in parallel::map(batch.min(n_starts - first), |offset| attempt(first + offset)) {
            let run = run?;
            top = top.max(run.objective);
            n_passes += run.n_passes;
            leaders.push(run);
        }
        leaders.retain(|run| equally_good(top, run.objective));
    }

    let n_agreeing = leaders.len();
    let mut leaders = leaders.into_iter();
    let Some(Attempt { result, objective, .. }) = leaders.next() else {
        return Err(crate::Error::unsupported("no start reached a finite objective"));
    };
    let probabilities = posteriors(&result);
    let mut disputed = vec![false; probabilities.len() / n_classes];
    for rival in leaders {
        n_passes += 1;
        let theirs = posteriors(&rival.result);
        let rows = probabilities.chunks_exact(n_classes).zip(theirs.chunks_exact(n_classes));
        for (disputed, (ours, theirs)) in disputed.iter_mut().zip(rows) {
            *disputed |= simplex::max(theirs) - theirs[simplex::winner(ours)] > REAL_CHANGE;
        }
    }
    let n_disputed = disputed.iter().filter(|&&disputed| disputed).count();
    let warning = (n_disputed > 0).then(|| {
        let items = text::count(n_disputed, "item");
        let message =
            format!("equally good fits disagree on {items}; their classes are uncertain, whatever the confidence says");
        Warning::new(WarningKind::RestartsDisagree, message)
    });
    Ok(Best { result, objective, probabilities, n_passes, n_starts, n_agreeing, warning })
}
