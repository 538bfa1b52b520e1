//! What is known of the items from outside the labels, and hidden from the models: a random sample
//! that someone has checked, and classifiers' probabilities.
//!
//! A model that saw the sample could not be scored on it, so both come in once a fit is built.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::truth::find_item;
use super::vocabulary::Matcher;
use super::{Annotations, ClassId, ItemId, Truth, weights};
use crate::{Error, Result, Warning, WarningKind, text};

#[derive(Clone, Default)]
pub(crate) struct OutsideEvidence {
    /// By item. None of them has gold.
    pub checked: Arc<BTreeMap<usize, ClassId>>,
    /// The sampling weights of the checked items, where those are not 1.
    pub weights: Arc<BTreeMap<usize, f64>>,
    /// Each is items × classes, with zeros for an item that it says nothing of.
    pub classifiers: Vec<Arc<Vec<f64>>>,
}

impl OutsideEvidence {
    /// Just the classifiers, for some items that are numbered afresh.
    pub fn classifiers_of(&self, items: &[usize], n_classes: usize) -> Self {
        let select = |rows: &Arc<Vec<f64>>| {
            Arc::new(
                items
                    .iter()
                    .flat_map(|item| &rows[item * n_classes..][..n_classes])
                    .copied()
                    .collect(),
            )
        };
        Self { classifiers: self.classifiers.iter().map(select).collect(), ..Self::default() }
    }

    /// All that is known of some items, which ascend and are numbered afresh.
    pub(super) fn select(&self, items: &[usize], n_classes: usize) -> Self {
        fn kept<T: Copy>(by_item: &BTreeMap<usize, T>, items: &[usize]) -> Arc<BTreeMap<usize, T>> {
            Arc::new(
                by_item
                    .iter()
                    .filter_map(|(item, &value)| Some((items.binary_search(item).ok()?, value)))
                    .collect(),
            )
        }
        Self {
            checked: kept(&self.checked, items),
            weights: kept(&self.weights, items),
            ..self.classifiers_of(items, n_classes)
        }
    }

    /// The evidence of `from` in the terms of `to`, which has all its items, at `position`.
    pub(super) fn carried(
        from: &Annotations,
        to: &Annotations,
        position: impl Fn(usize) -> usize,
    ) -> Result<Self> {
        let is_tolerant = from.catalog.merge_spellings || to.catalog.merge_spellings;
        let matcher = Matcher::new(to.classes().iter(), is_tolerant);
        let classes: Vec<_> = from.classes().iter().map(|class| matcher.find(class)).collect();
        let class = |index: usize| {
            classes[index].map(ClassId).ok_or_else(|| {
                let name = text::quote(from.classes().at(index));
                Error::input(format!("{name} must stay a class, for `checked` or `probabilities`"))
            })
        };
        let checked =
            from.checked_classes().map(|(item, own)| Ok((position(item), class(own.index())?)));
        let classifier = |rows: &Arc<Vec<f64>>| {
            let mut moved = vec![0.0; to.n_items() * to.n_classes()];
            for (item, row) in rows.chunks_exact(from.n_classes()).enumerate() {
                let target = &mut moved[position(item) * to.n_classes()..];
                for (own, share) in row.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
                    target[class(own)?.index()] += share;
                }
            }
            Ok(Arc::new(moved))
        };
        Ok(Self {
            checked: Arc::new(checked.collect::<Result<_>>()?),
            weights: Arc::new(
                from.evidence
                    .weights
                    .iter()
                    .map(|(&item, &weight)| (position(item), weight))
                    .collect(),
            ),
            classifiers: from.evidence.classifiers.iter().map(classifier).collect::<Result<_>>()?,
        })
    }
}

impl Annotations {
    /// The same labels with the true classes of a random sample of the items, in addition to any
    /// that it had. [`audit`](crate::audit) draws such a sample, and says what it proves.
    ///
    /// A fit gives these items their classes, and corrects the others' probabilities by how it would
    /// have done on these. Items that were chosen in any other way are [gold](Self::with_gold), unless the sample has
    /// [weights](Truth::from_weighted).
    ///
    /// # Errors
    /// If an item or a class is not in the data, or an item is given two classes.
    pub fn with_checked(&self, checked: &Truth) -> Result<Self> {
        checked.require_items_of(self)?;
        let classes = checked.resolve(self, true)?.classes.into_iter().enumerate();
        let mut data = self.clone();
        Arc::make_mut(&mut data.evidence.checked)
            .extend(classes.filter_map(|(item, class)| Some((item, class?))));
        let weights = checked
            .weights()
            .filter_map(|(name, weight)| Some((find_item(self, name)?.index(), weight)));
        Arc::make_mut(&mut data.evidence.weights).extend(weights);
        data.drop_checked_gold();
        if let Some(warning) = unanswered_warning(checked, &data) {
            data.warn(warning);
        }
        Ok(data)
    }

    /// How many items are [checked](Self::with_checked).
    pub fn n_checked(&self) -> usize {
        self.evidence.checked.len()
    }

    /// Each checked item with its class, in order.
    pub(crate) fn checked_classes(
        &self,
    ) -> impl ExactSizeIterator<Item = (usize, ClassId)> + Clone {
        self.evidence.checked.iter().map(|(&item, &class)| (item, class))
    }

    pub(crate) fn sampling_weight(&self, item: usize) -> f64 {
        self.evidence.weights.get(&item).copied().unwrap_or(1.0)
    }

    /// For each checked item, whether it is in the [part of the sample](weights) that speaks for all the items.
    pub(crate) fn are_representative(&self) -> Vec<bool> {
        let items = || self.checked_classes().map(|(item, _)| item);
        let weights = Vec::from_iter(items().map(|item| self.sampling_weight(item)));
        let weights = weights::of_unchecked(&weights, self.n_items() - self.n_gold());
        weights::even_part(items().map(|item| self.items().at(item)).zip(weights))
    }

    /// The checked items that are in that part, with their classes.
    pub(crate) fn representative_classes(&self) -> Vec<(usize, ClassId)> {
        self.checked_classes()
            .zip(self.are_representative())
            .filter_map(|(it, is)| is.then_some(it))
            .collect()
    }

    pub(crate) fn n_representative(&self) -> usize {
        self.representative_classes().len()
    }

    /// Whether the item has neither gold nor a checked class.
    pub(crate) fn is_open(&self, item: usize) -> bool {
        self.gold(ItemId(item as u32)).is_none() && !self.evidence.checked.contains_key(&item)
    }

    /// For work that only needs to know the classes, however the items were chosen.
    pub(crate) fn checked_as_gold(&self) -> Self {
        let mut data = self.clone();
        (data.evidence.checked, data.evidence.weights) = Default::default();
        data.add_gold(self.checked_classes(), []);
        data
    }

    /// Takes over the evidence of data whose items are all among ours. Theirs win.
    pub(super) fn inherit_evidence(&mut self, part: &Self) -> Result<()> {
        let position =
            |item| self.items().id(part.items().at(item)).map_or(0, |found| found.index());
        let theirs = OutsideEvidence::carried(part, self, position)?;
        Arc::make_mut(&mut self.evidence.checked).extend(theirs.checked.iter());
        Arc::make_mut(&mut self.evidence.weights).extend(theirs.weights.iter());
        self.overlay_classifiers(theirs.classifiers);
        self.drop_checked_gold();
        if part.n_checked() > 0 && part.n_items() < self.n_items() {
            let problem = format!(
                "the checked items were not drawn from {}, so they may not speak for those",
                text::count(self.n_items() - part.n_items(), "other item")
            );
            self.warn(Warning::new(WarningKind::BiasedSample, problem));
        }
        Ok(())
    }
}

fn unanswered_warning(checked: &Truth, data: &Annotations) -> Option<Warning> {
    let is_open = |name: &&str| find_item(data, name).is_none_or(|item| data.is_open(item.index()));
    let skipped: Vec<&str> = checked.unanswered().filter(is_open).collect();
    let problem = format!(
        "the sample leaves {} of its {} rows empty. Skipping hard items makes the result look better than it is, so fill in every row: {}",
        skipped.len(),
        skipped.len() + checked.iter().len(),
        text::list(&skipped)
    );
    (!skipped.is_empty())
        .then(|| Warning::new(WarningKind::BiasedSample, problem).with_remedy("check those too"))
}
