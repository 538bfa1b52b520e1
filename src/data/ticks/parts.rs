//! Splits and joins answers that are sets.

use super::{SetAnswers, Ticks};
use crate::data::split::{deal, in_order_of_names, positions_of};
use crate::{AnnotationsBuilder, Result, Scheme};

impl Ticks {
    /// As [`Annotations::filter_items`](crate::Annotations::filter_items).
    #[must_use]
    pub fn filter_items(&self, mut keep: impl FnMut(&str) -> bool) -> Self {
        self.with_only(&positions_of(self.items().iter().map(&mut keep)))
    }

    /// As [`Annotations::split`](crate::Annotations::split).
    ///
    /// # Errors
    /// If the share is not between 0 and 1, or there are fewer than two items.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let [first, second] = deal(in_order_of_names(self.items().iter()), share, seed)?;
        Ok((self.with_only(&first), self.with_only(&second)))
    }

    /// These answers followed by a batch of new ones. Where a worker has answered an item in both, our policy for
    /// [repeats](Scheme::repeats) decides. The batch's gold and item data win over ours.
    ///
    /// # Errors
    /// If our classes were declared, and the batch has another.
    pub fn extended(&self, batch: &Self) -> Result<Self> {
        let scheme = Scheme { repeats: None, ..self.names.scheme_asked_by(&batch.names) };
        let mut builder = AnnotationsBuilder::after(&self.names, scheme)?;
        builder.push_all(&batch.names)?;
        builder.push_earlier_ticks(self, 0)?;
        builder.push_earlier_ticks(batch, 1)?;
        builder.item_data = batch.item_data().clone();
        let mut data =
            builder.build_ticks()?.with_gold(&self.named_gold())?.with_gold(&batch.named_gold())?;
        data.names.inherit_warnings(batch.warnings());
        Ok(data)
    }

    fn with_only(&self, items: &[usize]) -> Self {
        let votes = self.answers.votes.select(items.iter().copied());
        let gold = self
            .gold
            .iter()
            .filter_map(|(item, classes)| Some((items.binary_search(item).ok()?, classes.clone())));
        let mut names = self.names.with_only(items);
        // Repeated answers were settled, so there are no votes to count them from again.
        names.catalog = self.names.catalog.clone();
        Self {
            names,
            answers: SetAnswers { votes, sets: self.answers.sets.clone() }.into(),
            gold: gold.collect(),
        }
    }
}
