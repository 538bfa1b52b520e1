//! Annotations as they are in a saved fit. See `docs/saved-fits.md` before changing a field.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ids::sealed::Id;
use super::interner::Interner;
use super::votes::{MAX_VOTES, Votes};
use super::{Annotations, Catalog, ClassId, Names, Repeats};
use crate::{Error, Result, Warning};

const REPEATS: [(Repeats, &str); 3] =
    [(Repeats::All, "all"), (Repeats::First, "first"), (Repeats::Last, "last")];

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredData<'a> {
    items: Vec<Cow<'a, str>>,
    workers: Vec<Cow<'a, str>>,
    /// The classes, then the external labels.
    labels: Vec<Cow<'a, str>>,
    n_classes: usize,
    declared: bool,
    ordinal: bool,
    anonymous: bool,
    merge_spellings: bool,
    repeats: Cow<'a, str>,
    n_repeats: usize,
    votes_per_item: Vec<u32>,
    vote_workers: Cow<'a, [u32]>,
    vote_labels: Cow<'a, [u32]>,
    /// Pairs of item and class.
    gold: Vec<[usize; 2]>,
}

impl<'a> StoredData<'a> {
    pub fn new(data: &'a Annotations) -> Self {
        let catalog = &data.catalog;
        Self {
            items: data.items().iter().map(Cow::from).collect(),
            workers: data.workers().iter().map(Cow::from).collect(),
            labels: data.label_names().iter().map(Cow::from).collect(),
            n_classes: data.n_classes(),
            declared: catalog.is_declared,
            ordinal: catalog.ordinal,
            anonymous: catalog.anonymous,
            merge_spellings: catalog.merge_spellings,
            repeats: REPEATS[catalog.repeats as usize].1.into(),
            n_repeats: catalog.n_repeats,
            votes_per_item: (0..data.n_items())
                .map(|item| data.votes.span(item).len() as u32)
                .collect(),
            vote_workers: Cow::from(&data.votes.workers),
            vote_labels: Cow::from(&data.votes.labels),
            gold: (0..data.n_items())
                .filter_map(|item| Some([item, data.gold_at(item)?]))
                .collect(),
        }
    }

    pub fn restore(self, warnings: Vec<Warning>) -> Result<Annotations> {
        let (n_items, n_votes) = (self.items.len(), self.vote_labels.len());
        let n_workers = if self.anonymous { 1 } else { self.workers.len() };
        let is_consistent = (1..=self.labels.len()).contains(&self.n_classes)
            && self.anonymous == self.workers.is_empty()
            && self.votes_per_item.len() == n_items
            && self.votes_per_item.iter().map(|&n| u64::from(n)).sum::<u64>() == n_votes as u64
            && self.vote_workers.len() == n_votes
            && n_votes <= MAX_VOTES
            && self.vote_workers.iter().all(|&worker| (worker as usize) < n_workers)
            && self.vote_labels.iter().all(|&label| (label as usize) < self.labels.len())
            && self.gold.iter().all(|&[item, class]| item < n_items && class < self.n_classes);
        let repeats =
            REPEATS.iter().find(|(_, name)| *name == self.repeats).filter(|_| is_consistent);
        let &(repeats, _) =
            repeats.ok_or_else(|| Error::input("its labels contradict each other"))?;

        let mut gold = vec![None; n_items];
        self.gold.iter().for_each(|&[item, class]| gold[item] = Some(ClassId(class as u32)));
        let catalog = Catalog {
            workers: distinct(&self.workers)?,
            classes: distinct(&self.labels[..self.n_classes])?,
            labels: distinct(&self.labels)?,
            is_declared: self.declared,
            ordinal: self.ordinal,
            repeats,
            merge_spellings: self.merge_spellings,
            anonymous: self.anonymous,
            n_repeats: self.n_repeats,
        };
        Ok(Annotations {
            items: Arc::new(distinct(&self.items)?),
            catalog: Arc::new(catalog),
            votes: Arc::new(Votes::from_lengths(
                self.votes_per_item,
                self.vote_workers.into_owned(),
                self.vote_labels.into_owned(),
            )),
            gold: (!self.gold.is_empty()).then(|| gold.into()),
            warnings,
        })
    }
}

fn distinct<I: Id>(names: &[Cow<'_, str>]) -> Result<Names<I>> {
    let mut interner = Interner::default();
    match names.iter().zip(0..).all(|(name, index)| interner.intern(name) == index) {
        true => Ok(Names::new(interner.into_strings())),
        false => Err(Error::input("it has a name twice")),
    }
}
