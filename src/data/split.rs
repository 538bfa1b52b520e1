//! Some of the items of a data set, such as those to validate on.

use std::sync::Arc;

use rand::seq::SliceRandom;

use super::{Annotations, Catalog, Names, Repeats};
use crate::Result;
use crate::error::open_share;
use crate::numeric::random;

impl Annotations {
    /// The items that `keep` accepts, with their labels, gold, checked classes and classifiers' probabilities. The
    /// workers and the classes all stay, and keep their ids.
    #[must_use]
    pub fn filter_items(&self, mut keep: impl FnMut(&str) -> bool) -> Self {
        self.with_only(&positions_of(self.items().iter().map(&mut keep)))
    }

    /// Splits the items at random. The second part has this `share` of them, and the first has the rest.
    ///
    /// ```
    /// let (data, _) = crowdlabel::simulate::Simulation::new().items(500).crowd()?.annotations()?;
    /// let (training, validation) = data.split(0.2, 0)?;
    /// assert_eq!((training.items().len(), validation.items().len()), (400, 100));
    /// # Ok::<(), crowdlabel::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the share is not between 0 and 1, or there are fewer than two items.
    pub fn split(&self, share: f64, seed: u64) -> Result<(Self, Self)> {
        let [first, second] = deal(in_order_of_names(self.items().iter()), share, seed)?;
        Ok((self.with_only(&first), self.with_only(&second)))
    }

    /// The items at these positions, which ascend.
    pub(crate) fn with_only(&self, items: &[usize]) -> Self {
        let mut votes = self.votes.select(items.iter().copied());
        let mut catalog = Arc::clone(&self.catalog);
        if self.n_repeats() > 0 && catalog.repeats == Repeats::All {
            let n_repeats = votes.settle_repeats(self.n_workers(), Repeats::All);
            catalog = Catalog { n_repeats, ..catalog.copy() }.into();
        }
        Self {
            items: Names::new(items.iter().map(|&item| self.items().at(item)).collect()).into(),
            catalog,
            votes: votes.into(),
            priors: self.priors.select(items.iter().copied()),
            evidence: self.evidence.select(items, self.n_classes()),
            ..self.clone()
        }
    }
}

pub(crate) fn positions_of(are_kept: impl Iterator<Item = bool>) -> Vec<usize> {
    are_kept.enumerate().filter(|&(_, is_kept)| is_kept).map(|(position, _)| position).collect()
}

/// Starting from this order, a split does not depend on the order of the rows.
pub(crate) fn in_order_of_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut named = Vec::from_iter(names.zip(0..));
    named.sort_unstable();
    named.into_iter().map(|(_, position)| position).collect()
}

/// Deals positions into two parts that ascend. The second gets `share` of them, and neither is empty.
pub(crate) fn deal(mut positions: Vec<usize>, share: f64, seed: u64) -> Result<[Vec<usize>; 2]> {
    let n = positions.len();
    let n_second = (open_share("share", share)? * n as f64).round() as usize;
    if n < 2 {
        return Err(crate::Error::input(format!(
            "a split needs at least 2 to choose from, not {n}"
        )));
    }
    positions.shuffle(&mut random::stream(seed, 0));
    let mut second = positions.split_off(n - n_second.clamp(1, n - 1));
    positions.sort_unstable();
    second.sort_unstable();
    Ok([positions, second])
}
