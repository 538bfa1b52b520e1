//! Loops that use threads when the `parallel` feature is on.
//!
//! Callers split work by the data alone and combine results in order, so the number of threads
//! never changes a bit.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// For fewer votes or terms than this, waking a thread costs more than it saves.
pub(crate) const MIN_STEPS: usize = 5000;

/// Calls `work` with each element and its index.
pub(crate) fn for_each<T: Send>(elements: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    for_each_chunk(elements, 1, |index, chunk| work(index, &mut chunk[0]));
}

/// Calls `work` with each chunk of `len` elements and the index of its first element.
pub(crate) fn for_each_chunk<T: Send>(
    elements: &mut [T],
    len: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let work = |(index, chunk)| work(index * len, chunk);
    #[cfg(feature = "parallel")]
    if elements.len() > len {
        return elements.par_chunks_mut(len).enumerate().for_each(work);
    }
    elements.chunks_mut(len).enumerate().for_each(work);
}

/// Collects `work(0)`, `work(1)` … `work(n - 1)`.
pub(crate) fn map<T: Send>(n: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    #[cfg(feature = "parallel")]
    if n > 1 {
        return (0..n).into_par_iter().map(&work).collect();
    }
    (0..n).map(work).collect()
}

/// Runs two jobs, at once if it can.
#[cfg(feature = "csv")]
pub(crate) fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    #[cfg(feature = "parallel")]
    rayon::join(first, second);
    #[cfg(not(feature = "parallel"))]
    {
        first();
        second();
    }
}

/// Runs `here` on this thread while the others run `elsewhere`, if there are any to spare.
pub(crate) fn meanwhile<A, B: Send>(
    here: impl FnOnce() -> A,
    elsewhere: impl FnOnce() -> B + Send,
) -> (A, B) {
    #[cfg(feature = "parallel")]
    if width() > 1 {
        let mut theirs = None;
        let ours = rayon::in_place_scope(|scope| {
            scope.spawn(|_| theirs = Some(elsewhere()));
            here()
        });
        return (ours, theirs.expect("a scope waits for its jobs"));
    }
    (here(), elsewhere())
}

/// Into how many chunks to split a pass over `n_steps` votes or terms, each with `n_totals` totals of its own. It is a power of
/// two, so that the usual numbers of threads share them evenly.
pub(crate) fn n_chunks(n_steps: usize, n_totals: usize) -> usize {
    /// A chunk's totals must stay cheap beside its steps.
    const STEPS_PER_TOTAL: usize = 4;
    const MAX_CHUNKS: usize = 64;
    1 << (n_steps / MIN_STEPS.max(STEPS_PER_TOTAL * n_totals)).clamp(1, MAX_CHUNKS).ilog2()
}

/// How many jobs may run at once. It may size a batch of jobs, never change what they give.
pub(crate) fn width() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}
