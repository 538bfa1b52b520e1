//! Parts of a data set, with the same classes and labels.

use std::sync::Arc;

use super::dropping::Remaining;
use super::votes::Votes;
use super::{Annotations, Catalog, Names, Repeats};

impl Annotations {
    /// The same data without these workers and their labels. Every item stays, and the other workers
    /// get new ids. A name that is no worker's draws a warning.
    #[must_use]
    pub fn without_workers(&self, workers: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let find = |name: &str| Some(self.workers().id(name)?.index());
        let remaining = Remaining::without(workers, self.n_workers(), find);
        let mut data = self.clone();
        if !remaining.are_all() {
            let stays = |_, vote: usize| remaining.position(self.votes.workers[vote]).is_some();
            let mut votes = self.votes.filter(stays).reseated(&remaining.positions());
            let workers = Names::new(remaining.names(self.workers().iter()).collect());
            let n_repeats = match self.catalog.repeats {
                Repeats::All => votes.settle_repeats(workers.len(), Repeats::All),
                _ => self.n_repeats(),
            };
            data.catalog = Catalog { workers, n_repeats, ..self.catalog.copy() }.into();
            data.votes = votes.into();
        }
        data.warnings.extend(remaining.warning);
        data
    }

    /// Other items, without names or gold, under our workers and labels.
    pub(crate) fn with_votes(&self, votes: Votes) -> Self {
        Self {
            items: Arc::new(Names::numbered(votes.n_items())),
            catalog: Arc::clone(&self.catalog),
            votes: Arc::new(votes),
            priors: Default::default(),
            evidence: Default::default(),
            item_data: Default::default(),
            warnings: Vec::new(),
        }
    }

    /// Just the workers, classes and labels.
    pub(crate) fn without_items(&self) -> Self {
        self.with_votes(Votes::empty())
    }

    /// The votes at the positions that `keep` accepts. Every item stays.
    pub(crate) fn filtered(&self, keep: impl Fn(usize) -> bool) -> Self {
        Self { votes: Arc::new(self.votes.filter(|_, position| keep(position))), ..self.clone() }
    }

    /// Each vote with another count, which may be 0. Every item stays.
    pub(crate) fn recounted(&self, mut counts: Vec<f64>) -> Self {
        let votes = self.votes.filter(|_, position| counts[position] > 0.0);
        counts.retain(|&count| count > 0.0);
        Self { votes: Arc::new(votes.with_counts(counts)), ..self.clone() }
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
        let catalog =
            Catalog { labels: Names::new(self.classes().iter().collect()), ..self.catalog.copy() };
        Self { catalog: catalog.into(), ..self.without_external() }
    }

    /// The names must be distinct.
    #[cfg(feature = "report")]
    pub(crate) fn with_worker_names(&self, name: impl Fn(usize) -> String) -> Self {
        let workers = Names::new((0..self.workers().len()).map(name).collect());
        Self { catalog: Catalog { workers, ..self.catalog.copy() }.into(), ..self.clone() }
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

    /// The same, for the items that `keep` accepts.
    pub(crate) fn selected_if(&self, keep: impl Fn(usize) -> bool + Sync) -> Self {
        match self.votes.map_chunks(0, |mut items| items.all(&keep)).into_iter().all(|all| all) {
            true => self.clone(),
            false => self.selected(&Vec::from_iter((0..self.n_items()).filter(|&item| keep(item)))),
        }
    }

    /// At most `n` items, evenly spaced.
    pub(crate) fn sampled(&self, n: usize) -> Self {
        let (n_copies, n) = (self.n_copies() as u64, n.min(self.n_copies()) as u64);
        let positions = (0..n).map(|step| (step * n_copies / n) as usize);
        match self.votes.is_folded() {
            true => self.copies_at(positions),
            false => self.selected(&Vec::from_iter(positions)),
        }
    }
}
