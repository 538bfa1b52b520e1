//! Test items, which everyone labels, and which so say nothing of how many labels an item gets.

use super::Annotations;

/// An item is crowded if it has more than this many times the median's labels.
const CROWDED: usize = 20;

impl Annotations {
    /// The median of `n_labels` over the items that have any.
    pub(crate) fn median_labels(&self, n_labels: impl Fn(usize) -> usize) -> usize {
        let mut counts: Vec<usize> = (0..self.n_items()).map(n_labels).filter(|&n| n > 0).collect();
        match counts.len() {
            0 => 0,
            len => *counts.select_nth_unstable(len / 2).1,
        }
    }

    /// The sum of `n_labels` over the items, where a crowded one counts as the median.
    pub(crate) fn n_usual_labels(&self, n_labels: impl Fn(usize) -> usize) -> usize {
        let median = self.median_labels(&n_labels);
        let counts = (0..self.n_items()).map(n_labels);
        counts.map(|n| if n > CROWDED * median { median } else { n }).sum()
    }
}
