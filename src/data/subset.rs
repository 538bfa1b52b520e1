//! Parts of a data set, with the same workers, classes and labels.

use std::sync::Arc;

use super::votes::Votes;
use super::{Annotations, Catalog, Names};

impl Annotations {
    /// Other items, without names or gold, under our workers and labels.
    pub(crate) fn with_votes(&self, votes: Votes) -> Self {
        Self {
            items: Arc::new(Names::numbered(votes.n_items())),
            catalog: Arc::clone(&self.catalog),
            votes: Arc::new(votes),
            priors: Default::default(),
            witnesses: Default::default(),
            warnings: Vec::new(),
        }
    }

    /// Just the workers, classes and labels.
    pub(crate) fn without_items(&self) -> Self {
        self.with_votes(Votes::from_lengths(Vec::new(), Vec::new(), Vec::new()))
    }

    /// The votes at the positions that `keep` accepts. Every item stays.
    pub(crate) fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self { votes: Arc::new(self.votes.filter(|_, position| keep(position))), ..self.clone() }
    }

    /// Only the votes that name a class.
    pub(crate) fn without_external(&self) -> Self {
        match self.n_answers() == self.n_classes() {
            true => self.clone(),
            false => {
                self.filtered(|position| (self.votes.labels[position] as usize) < self.n_classes())
            }
        }
    }

    /// As [`without_external`](Self::without_external), with those labels no longer declared.
    pub(crate) fn classes_only(&self) -> Self {
        if self.n_answers() == self.n_classes() {
            return self.clone();
        }
        let catalog = Catalog {
            workers: self.workers().copy(),
            classes: self.classes().copy(),
            labels: Names::new(self.classes().iter().collect()),
            ..*self.catalog
        };
        Self { catalog: catalog.into(), ..self.without_external() }
    }

    /// The names must be distinct.
    #[cfg(feature = "report")]
    pub(crate) fn with_worker_names(&self, name: impl Fn(usize) -> String) -> Self {
        let catalog = Catalog {
            workers: Names::new((0..self.workers().len()).map(name).collect()),
            classes: self.classes().copy(),
            labels: self.label_names().copy(),
            ..*self.catalog
        };
        Self { catalog: catalog.into(), ..self.clone() }
    }

    /// Some items, in ascending order. Unless that is all of them, they lose their names.
    pub(crate) fn selected(&self, items: &[usize]) -> Self {
        if items.len() == self.n_items() {
            return self.clone();
        }
        let items = items.iter().copied();
        Self {
            priors: self.priors.select(items.clone()),
            ..self.with_votes(self.votes.select(items))
        }
    }

    /// As [`thinned`](Self::thinned), without the names.
    pub(crate) fn sampled(&self, n: usize) -> Self {
        let n = n.min(self.n_items());
        self.selected(&(0..n).map(|step| self.thinned_source(n, step)).collect::<Vec<_>>())
    }

    /// Each worker's votes given to their original, who then has only their commonest label on
    /// an item, once; or each of those that tie.
    pub(crate) fn merged(&self, originals: &[usize]) -> Self {
        let has_copies = originals.iter().enumerate().any(|(worker, &original)| worker != original);
        match !self.is_anonymous() && (has_copies || self.n_repeats() > 0) {
            true => Self { votes: Arc::new(self.votes.merge(originals)), ..self.clone() },
            false => self.clone(),
        }
    }

    /// Which of our items is at `position` among the `n` that [`thinned`](Self::thinned) keeps.
    #[inline(always)]
    fn thinned_source(&self, n: usize, position: usize) -> usize {
        if n == self.n_items() {
            position
        } else {
            (position as u64 * self.n_items() as u64 / n as u64) as usize
        }
    }

    /// At most `n` items, evenly spaced.
    pub(crate) fn thinned(&self, n: usize) -> Self {
        if self.n_items() <= n {
            return self.clone();
        }
        let kept = (0..n).map(|step| self.thinned_source(n, step));
        Self {
            items: Arc::new(Names::new(kept.clone().map(|item| self.items.at(item)).collect())),
            votes: Arc::new(self.votes.select(kept.clone())),
            priors: self.priors.select(kept),
            witnesses: Default::default(),
            ..self.clone()
        }
    }
}
