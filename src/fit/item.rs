//! One item's result.

use std::fmt;

use super::Fit;
use crate::numeric::{simplex, vector};
use crate::{ClassId, ItemId};

/// What a [`Fit`] says about one item.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub(crate) fit: &'a Fit,
    pub(super) id: ItemId,
}

impl<'a> Item<'a> {
    /// The item's id.
    pub fn id(&self) -> ItemId {
        self.id
    }

    /// The item's name.
    pub fn name(&self) -> &'a str {
        &self.fit.data.items()[self.id]
    }

    /// The name of the likeliest class; of the first, in a [tie](Self::is_tied).
    pub fn class(&self) -> &'a str {
        &self.fit.data.classes()[self.class_id()]
    }

    /// The id of [`class`](Self::class).
    pub fn class_id(&self) -> ClassId {
        ClassId(simplex::winner(self.probabilities()) as u32)
    }

    /// The probability of [`class`](Self::class).
    pub fn confidence(&self) -> f64 {
        self.probabilities()[self.class_id().index()]
    }

    /// Whether the two likeliest classes are within 10⁻⁹ of each other.
    pub fn is_tied(&self) -> bool {
        simplex::winners(self.probabilities()).nth(1).is_some()
    }

    /// Whether the confidence is at least `confidence`, rounding aside.
    pub fn is_settled(&self, confidence: f64) -> bool {
        self.confidence() >= confidence - simplex::TIE
    }

    /// The probability of each class, in order.
    pub fn probabilities(&self) -> &'a [f64] {
        self.fit.posterior(self.id.index())
    }

    /// The mean of the classes under their probabilities, if they are ordered and all are numbers.
    pub fn expected(&self) -> Option<f64> {
        self.fit.data.class_values().map(|values| vector::dot(&values, self.probabilities()))
    }

    /// How many labels the item has.
    pub fn n_labels(&self) -> usize {
        self.fit.data.votes.n_labels_on(self.id.index())
    }
}

impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Item")
            .field("name", &self.name())
            .field("class", &self.class())
            .field("confidence", &self.confidence())
            .finish_non_exhaustive()
    }
}
