//! What a result would be without some of its workers.

use std::fmt;

use crate::fit::Rescorer;
use crate::numeric::simplex;
use crate::text::grouped_count as count;
use crate::{Fit, Result, WorkerId};

/// One label of more than this many decides nothing, and trying each would cost their square.
const MAX_VOTES: usize = 200;

/// What dropping some workers would change, if the rest kept their weights. It prints as a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
        let (data, dropped) = (
            fit.data(),
            foldhash::HashSet::from_iter(workers.into_iter().map(|worker| worker.index())),
        );
        data.require_workers("dropping workers")?;
        let (mut found, mut items) = (Self::default(), Vec::new());
        for item in 0..data.n_items() {
            let n_lost = data.votes.of(item).filter(|(worker, _)| dropped.contains(worker)).count();
            found.n_labels += n_lost;
            if n_lost > 0 && data.is_open(item) {
                found.n_emptied += usize::from(n_lost == data.votes.span(item).len());
                items.push(item);
            }
        }
        let trial = Trial::new(fit)?;
        let winners = trial.winners_without(&items, |worker| dropped.contains(&worker));
        found.n_changed = trial.n_changed(&items, &winners);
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
        let (labels, items) = (count(self.n_labels, "label"), count(self.n_changed, "item"));
        write!(f, "dropping their {labels} would change the class of about {items}")?;
        match self.n_emptied {
            0 => Ok(()),
            n => write!(f, ", and leave {} without a label", count(n, "item")),
        }
    }
}

/// Scores a fit's items without some of their labels.
pub(super) struct Trial<'a> {
    fit: &'a Fit,
    rescorer: Rescorer,
    /// Each item's class, with every label.
    pub winners: Vec<usize>,
}

impl<'a> Trial<'a> {
    pub fn new(fit: &'a Fit) -> Result<Self> {
        let mut trial =
            Self { fit, rescorer: Rescorer::new(fit.predictor())?, winners: Vec::new() };
        trial.winners = trial.winners_without(&Vec::from_iter(0..fit.data().n_items()), |_| false);
        Ok(trial)
    }

    /// The items that one of these votes could turn.
    pub fn items_of(&self, votes: &[(u32, u32)]) -> Vec<usize> {
        let data = self.fit.data();
        let mut items: Vec<usize> = votes.iter().map(|&(item, _)| item as usize).collect();
        items.dedup();
        items.retain(|&item| data.is_open(item) && data.votes.span(item).len() <= MAX_VOTES);
        items
    }

    pub fn winners_without(
        &self,
        items: &[usize],
        is_dropped: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        const BATCH_VALUES: usize = 1 << 16;
        let (data, k) = (self.fit.data(), self.fit.data().n_classes());
        let winners = |items: &[usize]| -> Vec<usize> {
            let rows = self.rescorer.with_only(data, items, |worker| !is_dropped(worker));
            rows.chunks_exact(k).map(simplex::winner).collect()
        };
        items.chunks(BATCH_VALUES.div_ceil(k)).flat_map(winners).collect()
    }

    pub fn n_changed(&self, items: &[usize], winners: &[usize]) -> usize {
        items.iter().zip(winners).filter(|&(&item, &winner)| winner != self.winners[item]).count()
    }
}
