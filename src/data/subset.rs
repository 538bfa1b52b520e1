//! Parts of a data set, with the same workers, classes and labels.

use std::sync::Arc;

use super::{Annotations, Names};

impl Annotations {
    /// At most `n` items, evenly spaced.
    pub(crate) fn thinned(&self, n: usize) -> Self {
        if self.n_items() <= n {
            return self.clone();
        }
        let kept = (0..n).map(|step| (step as u64 * self.n_items() as u64 / n as u64) as usize);
        Self {
            items: Arc::new(Names::new(kept.clone().map(|item| self.items.at(item)).collect())),
            votes: Arc::new(self.votes.select(kept.clone())),
            gold: self.gold.as_ref().map(|gold| kept.map(|item| gold[item]).collect()),
            ..self.clone()
        }
    }
}
