//! What a result would be without some of its workers.

use std::fmt;

use crate::fit::Rescorer;
use crate::numeric::{parallel, simplex};
use crate::text::grouped_count as count;
use crate::{Fit, Result, WorkerId};

/// One label of more than this many decides nothing, and trying each would cost their square.
const MAX_VOTES: usize = 200;

/// What dropping some workers would change, if the rest kept their weights. It prints as a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Dropping {
    n_labels: usize,
    n_changed: usize,
    n_emptied: usize,
}

impl Dropping {
    /// Scores the items of a fit again, without the labels of these workers.
    ///
    /// # Errors
    /// If the data has no labels, or does not say who gave them.
    pub fn of(fit: &Fit, workers: impl IntoIterator<Item = WorkerId>) -> Result<Self> {
        let data = fit.data();
        data.require_workers("dropping workers")?;
        let mut is_dropped = vec![false; data.n_workers()];
        for worker in workers.into_iter().filter(|worker| worker.index() < data.n_workers()) {
            is_dropped[worker.index()] = true;
        }
        let mut found = Self::default();
        let mut items = Vec::new();
        for item in 0..data.n_items() {
            let n_lost = data.votes.of(item).filter(|&(worker, _)| is_dropped[worker]).count();
            found.n_labels += n_lost;
            if n_lost > 0 && data.is_open(item) {
                found.n_emptied += usize::from(n_lost == data.votes.span(item).len());
                items.push(item);
            }
        }
        let ablation = Ablation::new(fit)?;
        let before = ablation.winners_without(&items, |_| false);
        let after = ablation.winners_without(&items, |worker| is_dropped[worker]);
        found.n_changed =
            before.iter().zip(after).filter(|&(&before, after)| before != after).count();
        Ok(found)
    }

    /// How many labels they gave.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// How many items would get another class.
    pub fn n_changed(&self) -> usize {
        self.n_changed
    }

    /// How many items would have no label left.
    pub fn n_emptied(&self) -> usize {
        self.n_emptied
    }
}

impl fmt::Display for Dropping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = count(self.n_labels, "label");
        let items = match self.n_changed {
            0 => "hardly any item".to_owned(),
            n => format!("about {}", count(n, "item")),
        };
        write!(f, "dropping their {labels} would change the class of {items}")?;
        match self.n_emptied {
            0 => Ok(()),
            n => write!(f, ", and leave {} without a label", count(n, "item")),
        }
    }
}

/// Scores a fit's items without some of their labels.
pub(super) struct Ablation<'a> {
    fit: &'a Fit,
    rescorer: Rescorer,
}

impl<'a> Ablation<'a> {
    pub fn new(fit: &'a Fit) -> Result<Self> {
        Ok(Self { fit, rescorer: Rescorer::new(fit.predictor())? })
    }

    /// Those of a worker's items, in order, that their labels alone could turn.
    pub fn turnable(&self, items: impl Iterator<Item = u32>) -> Vec<usize> {
        let data = self.fit.data();
        let mut items: Vec<usize> = items.map(|item| item as usize).collect();
        items.dedup();
        items.retain(|&item| data.is_open(item) && data.votes.span(item).len() <= MAX_VOTES);
        items
    }

    pub fn winners_without(
        &self,
        items: &[usize],
        is_dropped: impl Fn(usize) -> bool + Sync,
    ) -> Vec<usize> {
        const BATCH_VALUES: usize = 1 << 13;
        let data = self.fit.data();
        let k = data.n_classes();
        let mut winners = items.to_vec();
        parallel::for_each_chunk(&mut winners, BATCH_VALUES.div_ceil(k), |_, batch| {
            let rows = self.rescorer.with_only(data, batch, |worker| !is_dropped(worker));
            for (winner, row) in batch.iter_mut().zip(rows.chunks_exact(k)) {
                *winner = simplex::winner(row);
            }
        });
        winners
    }
}
