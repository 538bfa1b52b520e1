//! Which items need a second look.

use super::{Fit, Item};
use crate::numeric::simplex;

impl Fit {
    /// The items, least confident first. Of equally confident ones, those with fewer labels lead.
    pub fn items_by_doubt(&self) -> Vec<Item<'_>> {
        by_doubt(self.items().collect())
    }

    /// What to look at again: the items on which the [classifiers](crate::Annotations::with_probabilities)
    /// and the workers confidently differ, surest first, and then the others that are not settled at
    /// `confidence`, most doubtful first.
    #[doc(alias = "review")]
    pub fn items_to_review(&self, confidence: f64) -> Vec<Item<'_>> {
        let dispute = |item: &Item<'_>| {
            self.dispute(item.id().index()).map(|(strength, _)| strength.to_bits())
        };
        let is_open = |item: &Item<'_>| !item.is_settled(confidence) || dispute(item).is_some();
        let mut items = by_doubt(self.items().filter(is_open).collect());
        items.sort_by_cached_key(|item| std::cmp::Reverse(dispute(item)));
        items
    }

    /// The classes that win an item, each with its equal share of it.
    pub(crate) fn winners(&self, item: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let winners = simplex::winners(self.posterior(item));
        let share = (winners.clone().count() as f64).recip();
        winners.map(move |class| (class, share))
    }

    /// The same, if a label names a class and none of them; otherwise nothing.
    pub(crate) fn mistaken(&self, item: usize, label: usize) -> impl Iterator<Item = (usize, f64)> {
        let is_wrong = self.posterior(item).get(label).is_some_and(|&share| {
            share <= 0.5 && self.winners(item).all(|(class, _)| class != label)
        });
        is_wrong.then(|| self.winners(item)).into_iter().flatten()
    }

    /// How many items each class wins.
    pub(crate) fn class_sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.data.n_classes()];
        for item in 0..self.data.n_items() {
            for (class, share) in self.winners(item) {
                sizes[class] += share;
            }
        }
        sizes
    }

    /// The accuracy to expect, if the fit is calibrated.
    pub(crate) fn mean_confidence(&self) -> f64 {
        self.items().map(|item| item.confidence()).sum::<f64>() / self.items().len() as f64
    }

    /// The share of items with at least this confidence; 1 if there are no items.
    pub fn settled_share(&self, confidence: f64) -> f64 {
        let n_open = self.items().filter(|item| !item.is_settled(confidence)).count();
        1.0 - n_open as f64 / self.items().len().max(1) as f64
    }
}

fn by_doubt(mut items: Vec<Item<'_>>) -> Vec<Item<'_>> {
    // The bits of positive floats sort as their values do.
    items.sort_by_cached_key(|item| (item.confidence().to_bits(), item.n_labels()));
    items
}
