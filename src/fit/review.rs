//! Which items need a second look.

use std::fmt;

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

/// Why an item needs a second look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Doubt {
    /// The class that most of its workers gave it is probably wrong: another is likelier than not, or a classifier is sure of another.
    Mislabelled,
    /// Its workers are divided.
    Ambiguous,
    /// Its workers agree, but they are too few to be sure.
    FewLabels,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mislabelled => "mislabelled",
            Self::Ambiguous => "ambiguous",
            Self::FewLabels => "few labels",
        })
    }
}

impl Item<'_> {
    /// Why it is in doubt, if it is among the [items to review](Fit::items_to_review).
    pub fn doubt(&self) -> Doubt {
        let (data, item) = (self.fit.data(), self.id().index());
        let mut shares = vec![0.0; data.n_classes()];
        data.label_shares(item, &mut shares);
        let top = simplex::max(&shares);
        let is_overruled = shares[self.class_id().index()] < top && self.confidence() > 0.5;
        if is_overruled || self.fit.dispute(item).is_some() {
            Doubt::Mislabelled
        } else if self.n_labels() == 0
            || (top == 1.0 && data.n_class_labels(item) == self.n_labels())
        {
            Doubt::FewLabels
        } else {
            Doubt::Ambiguous
        }
    }
}

fn by_doubt(mut items: Vec<Item<'_>>) -> Vec<Item<'_>> {
    // The bits of positive floats sort as their values do.
    items.sort_by_cached_key(|item| (item.confidence().to_bits(), item.n_labels()));
    items
}
