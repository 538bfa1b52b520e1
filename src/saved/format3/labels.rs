//! The section `labels`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mirror::each;
use super::warning::Warning;
use super::{Mirror, contradiction, distinct};
use crate::data::votes::{MAX_COUNTED, MAX_VOTES, Votes};
use crate::data::{Catalog, Origin, OutsideEvidence, batches, statements};
use crate::intern::Strings;
use crate::{Annotations, ClassId, ItemData, Result};

/// A digest of each batch of counts or comparisons, by which one that comes again is noticed.
pub(super) type Batches = Vec<(u64, u64)>;
mirror!(type Batches = batches::Batches(_));

impl Mirror<batches::Digest> for (u64, u64) {
    fn of(today: &batches::Digest) -> Self {
        (today.0, today.1)
    }

    fn restore(self) -> batches::Digest {
        batches::Digest(self.0, self.1)
    }
}

mirror!(type u32 = statements::Chance(_));

mirror! {
    /// Probabilities are in ten-millionths.
    #[derive(Default)]
    struct Statements = statements::Statements { confidences: Vec<u32>, shares: Vec<Vec<u32>> }
}

impl Statements {
    fn is_empty(&self) -> bool {
        self.confidences.is_empty() && self.shares.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct LabelsSection<'a> {
    pub items: Strings,
    pub items_are_rows: bool,
    /// The fingerprint of each item's data, where an export has both.
    pub tasks: Cow<'a, BTreeMap<String, u64>>,
    /// Whether spellings such as `2.1` and `2.10` are different codes, by their key.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub codes: BTreeMap<String, bool>,
    #[serde(default)]
    pub batches: Batches,
    pub n_repeats: usize,
    pub votes_per_item: Vec<u32>,
    pub vote_workers: Cow<'a, [u32]>,
    pub vote_labels: Cow<'a, [u32]>,
    /// Empty if all are 1, as they are unless the labels are anonymous.
    pub vote_counts: Cow<'a, [f64]>,
    #[serde(default, skip_serializing_if = "Statements::is_empty")]
    pub statements: Statements,
    /// Pairs of item and class.
    pub gold: Vec<[usize; 2]>,
    /// The same by name, for items that have no label yet.
    pub waiting_gold: Cow<'a, [[String; 2]]>,
    /// Pairs of item and class.
    pub checked: Vec<[usize; 2]>,
    /// Pairs of checked item and sampling weight.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<(usize, f64)>,
    /// Each is items × classes.
    pub classifiers: Vec<Cow<'a, [f64]>>,
    #[serde(default)]
    pub item_data: ItemData,
    pub warnings: Vec<Warning>,
}

impl<'a> LabelsSection<'a> {
    pub fn new(data: &'a Annotations) -> Self {
        let n_votes = |item| data.votes.span(item).len() as u32;
        Self {
            items: data.items().iter().collect(),
            items_are_rows: data.catalog.items_are_rows,
            tasks: Cow::Borrowed(&data.catalog.origin.tasks),
            codes: data.catalog.origin.codes.clone(),
            batches: Mirror::of(&data.catalog.origin.batches),
            n_repeats: data.n_repeats(),
            votes_per_item: (0..data.n_items()).map(n_votes).collect(),
            vote_workers: Cow::from(&data.votes.workers),
            vote_labels: Cow::from(&data.votes.labels),
            vote_counts: data.votes.counts(0..data.votes.len()).into(),
            statements: Mirror::of(&data.votes.statements),
            gold: data.known_classes().map(|(item, class)| [item, class.index()]).collect(),
            waiting_gold: data.waiting_gold().into(),
            checked: data.checked_classes().map(|(item, class)| [item, class.index()]).collect(),
            weights: data.evidence.weights.iter().map(|(&item, &weight)| (item, weight)).collect(),
            classifiers: data
                .evidence
                .classifiers
                .iter()
                .map(|rows| rows.as_slice().into())
                .collect(),
            item_data: data.item_data.clone(),
            warnings: each(data.warnings()),
        }
    }

    pub fn restore(self, catalog: Catalog) -> Result<Annotations> {
        let (n_items, n_votes) = (self.items.len(), self.vote_labels.len());
        let n_workers = if catalog.anonymous { 1 } else { catalog.workers.len() };
        let statements: statements::Statements = self.statements.restore();
        let is_consistent = self.votes_per_item.len() == n_items
            && self.votes_per_item.iter().map(|&n| u64::from(n)).sum::<u64>() == n_votes as u64
            && self.vote_workers.len() == n_votes
            && n_votes <= MAX_VOTES
            && (self.vote_counts.is_empty()
                || catalog.anonymous && self.vote_counts.len() == n_votes)
            && self.vote_counts.iter().all(|&count| count >= 1.0 && count.fract() == 0.0)
            && self.vote_counts.iter().sum::<f64>() <= MAX_COUNTED as f64
            && statements.suit(if catalog.anonymous { 0 } else { n_votes }, catalog.labels.len())
            && self.vote_workers.iter().all(|&worker| (worker as usize) < n_workers)
            && self.vote_labels.iter().all(|&label| (label as usize) < catalog.labels.len())
            && self
                .gold
                .iter()
                .chain(&self.checked)
                .all(|&[item, class]| item < n_items && class < catalog.classes.len())
            && self
                .weights
                .iter()
                .all(|&(item, weight)| item < n_items && crate::data::weights::is_valid(weight))
            && self.classifiers.iter().all(|rows| {
                rows.len() == n_items * catalog.classes.len()
                    && rows.iter().all(|share| (0.0..=1.0).contains(share))
            });
        if !is_consistent {
            return Err(contradiction());
        }
        let (workers, labels) = (self.vote_workers.into_owned(), self.vote_labels.into_owned());
        let (tasks, batches) = (self.tasks.into_owned(), self.batches.restore());
        let origin =
            Origin { tasks, codes: self.codes, batches, ..(*catalog.origin).clone() }.into();
        let mut votes = Votes::from_lengths(self.votes_per_item, workers, labels)
            .with_counts(self.vote_counts.into_owned());
        votes.statements = statements;
        let mut data = Annotations::from_parts(
            distinct(self.items)?,
            Catalog {
                items_are_rows: self.items_are_rows,
                n_repeats: self.n_repeats,
                origin,
                ..catalog
            },
            votes,
            self.warnings.restore(),
        );
        let known = |[item, class]: [usize; 2]| (item, ClassId(class as u32));
        data.add_gold(self.gold.into_iter().map(known), self.waiting_gold.into_owned());
        data.item_data = self.item_data;
        data.evidence = OutsideEvidence {
            checked: Arc::new(self.checked.into_iter().map(known).collect()),
            weights: Arc::new(self.weights.into_iter().collect()),
            classifiers: self
                .classifiers
                .into_iter()
                .map(|rows| rows.into_owned().into())
                .collect(),
        };
        Ok(data)
    }
}
