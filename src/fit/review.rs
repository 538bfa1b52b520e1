//! Which items need a second look.

use super::{Fit, Item};

impl Fit {
    /// The items, least confident first. Of equally confident ones, those with fewer labels lead.
    pub fn items_by_doubt(&self) -> Vec<Item<'_>> {
        let mut items: Vec<Item<'_>> = self.items().collect();
        // The bits of positive floats sort as their values do.
        items.sort_by_cached_key(|item| (item.confidence().to_bits(), item.n_labels()));
        items
    }

    /// What to look at again: the items on which the [classifiers](crate::Annotations::with_probabilities)
    /// and the workers confidently differ, surest first, and then the others that are not settled at
    /// `confidence`, most doubtful first.
    pub fn items_to_review(&self, confidence: f64) -> Vec<Item<'_>> {
        let dispute = |item: &Item<'_>| {
            self.dispute(item.id().index()).map(|(strength, _)| strength.to_bits())
        };
        let mut items = self.items_by_doubt();
        items.retain(|item| !item.is_settled(confidence) || dispute(item).is_some());
        items.sort_by_cached_key(|item| std::cmp::Reverse(dispute(item)));
        items
    }

    /// How many items each class wins. A tied item is shared equally among its classes.
    #[cfg(feature = "report")]
    pub(crate) fn class_sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.data.n_classes()];
        for winners in
            self.items().map(|item| crate::numeric::simplex::winners(item.probabilities()))
        {
            let share = (winners.clone().count() as f64).recip();
            winners.for_each(|class| sizes[class] += share);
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
