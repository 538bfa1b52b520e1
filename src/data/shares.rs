//! A value for each item and class, starting with the vote.

use super::Annotations;
use crate::Result;
use crate::numeric::{memory, parallel, vectorized};

/// How many values one thread takes at a time.
const BATCH: usize = 1 << 14;

impl Annotations {
    /// Equal shares for the classes.
    pub(crate) fn uniform(&self) -> Vec<f64> {
        vec![(self.n_classes() as f64).recip(); self.n_classes()]
    }

    /// How many of an item's labels name a class.
    #[inline(always)]
    pub(crate) fn n_class_labels(&self, item: usize) -> usize {
        let n_classes = self.n_classes();
        if self.n_answers() == n_classes {
            return self.votes.n_labels_on(item);
        }
        let naming = self.votes.counted(item).filter(|&(_, label, _)| label < n_classes);
        naming.map(|(.., count)| count as usize).sum()
    }

    /// Whether any does.
    #[inline(always)]
    pub(crate) fn is_classified(&self, item: usize) -> bool {
        self.n_class_labels(item) > 0
    }

    /// Writes an item's share of votes for each class, which is uniform if no label names one.
    #[inline(always)]
    pub(crate) fn label_shares(&self, item: usize, shares: &mut [f64]) {
        let labels = &self.votes.labels[self.votes.span(item)];
        if shares.len() <= 4 && labels.len() < 1 << 16 && !self.votes.is_counted() {
            // Four counters fit in one register, where no count waits for memory.
            let one = |&label: &u32| 1_u64.unbounded_shl(16 * label);
            let counts: u64 = labels.iter().map(one).sum();
            let count = |class: usize| f64::from((counts >> (16 * class)) as u16);
            shares.iter_mut().enumerate().for_each(|(class, share)| *share = count(class));
        } else {
            shares.fill(0.0);
            for (_, label, count) in self.votes.counted(item) {
                shares.get_mut(label).into_iter().for_each(|share| *share += count);
            }
        }
        // Dividing, where others multiply, keeps shares such as 3/5 exact to the last digit.
        let total: f64 = shares.iter().sum();
        let even = (shares.len() as f64).recip();
        shares
            .iter_mut()
            .for_each(|share| *share = if total > 0.0 { *share / total } else { even });
    }

    /// Writes an item's gold class, or else its [`label_shares`](Self::label_shares).
    #[inline(always)]
    pub(crate) fn vote_shares(&self, item: usize, shares: &mut [f64]) {
        self.label_shares(item, shares);
        self.prior(item).impose(shares);
    }

    pub(crate) fn all_vote_shares(&self) -> Result<Vec<f64>> {
        self.map_items(|item, shares| self.vote_shares(item, shares))
    }

    /// An items × classes matrix, whose rows `fill(item, row)` writes on all threads.
    pub(crate) fn map_items(&self, fill: impl Fn(usize, &mut [f64]) + Sync) -> Result<Vec<f64>> {
        self.map_items_with(
            #[inline(always)]
            |item, row, ()| fill(item, row),
        )
    }

    /// As [`map_items`](Self::map_items), with scratch space.
    pub(crate) fn map_items_with<S: Default>(
        &self,
        fill: impl Fn(usize, &mut [f64], &mut S) + Sync,
    ) -> Result<Vec<f64>> {
        self.map_items_to(self.n_classes(), fill)
    }

    /// The same, for rows of any length.
    pub(crate) fn map_items_to<S: Default>(
        &self,
        row_len: usize,
        fill: impl Fn(usize, &mut [f64], &mut S) + Sync,
    ) -> Result<Vec<f64>> {
        self.check_rows_fit(row_len)?;
        let mut values = vec![0.0; self.n_items() * row_len];
        parallel::for_each_chunk(&mut values, BATCH.next_multiple_of(row_len), |start, rows| {
            let mut scratch = S::default();
            vectorized!(
                for (item, row) in (start / row_len..).zip(rows.chunks_exact_mut(row_len)) {
                    fill(item, row, &mut scratch);
                }
            );
        });
        Ok(values)
    }

    /// Checks that a probability for each item and class fits in memory.
    pub(crate) fn check_result_fits(&self) -> Result<()> {
        self.check_rows_fit(self.n_classes())
    }

    fn check_rows_fit(&self, row_len: usize) -> Result<()> {
        let what = || format!("the result for {}", self.size());
        memory::check(self.n_items() as f64 * row_len as f64, what, || "split the items".to_owned())
    }
}
