//! Test items, which everyone labels, and which so say nothing of how many labels an item gets.

use super::Annotations;

/// An item is crowded if it has more than this many times the median's labels.
const CROWDED: usize = 20;

impl Annotations {
    /// The sum of `n_labels` over the items, where a crowded one counts as the median.
    pub(crate) fn n_usual_labels(&self, n_labels: impl Fn(usize) -> usize) -> usize {
        let mut counts: Vec<usize> = (0..self.n_items()).map(n_labels).filter(|&n| n > 0).collect();
        let Some(middle) = counts.len().checked_sub(1).map(|last| last.div_ceil(2)) else {
            return 0;
        };
        let median = *counts.select_nth_unstable(middle).1;
        counts.into_iter().map(|n| if n > CROWDED * median { median } else { n }).sum()
    }
}
