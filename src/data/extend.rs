//! Brings two data sets to the same terms.

use std::sync::Arc;

use super::vocabulary::Matcher;
use super::{Annotations, AnnotationsBuilder, Catalog, ClassId, Names, Truth};
use crate::{Error, Result, text};

impl Annotations {
    /// These labels followed by a batch of new ones. Items and workers are matched by name, and the
    /// batch's gold wins over ours.
    ///
    /// # Errors
    /// If our classes were declared and the batch has another label.
    pub fn extended(&self, batch: &Self) -> Result<Self> {
        let mut scheme = self.scheme();
        if !self.catalog.is_declared {
            scheme.classes = None;
            let external = batch.label_names().iter().skip(batch.n_classes());
            scheme.external.extend(
                external.filter(|label| self.label_names().id(label).is_none()).map(String::from),
            );
        }
        let mut builder = AnnotationsBuilder::new(scheme);
        for part in [self, batch] {
            part.workers().iter().try_for_each(|worker| builder.push_worker(worker))?;
            part.classes().iter().try_for_each(|class| builder.push_label(class))?;
            for (index, item) in part.items().iter().enumerate() {
                builder.push_item(item)?;
                part.votes.of(index).try_for_each(|(worker, label)| match part.is_anonymous() {
                    true => builder.push_count(item, part.label_names().at(label), 1),
                    false => {
                        builder.push(item, part.workers().at(worker), part.label_names().at(label))
                    }
                })?;
            }
        }
        let mut data = builder.build()?;
        let unsaid = batch
            .warnings
            .iter()
            .filter(|new| data.warnings.iter().all(|own| own.kind() != new.kind()));
        data.warnings = [data.warnings.clone(), unsaid.cloned().collect()].concat();
        [self, batch].into_iter().filter(|part| part.n_gold() > 0).try_fold(data, |data, part| {
            let gold = part
                .items()
                .ids()
                .filter_map(|item| Some((&part.items()[item], &part.classes()[part.gold(item)?])));
            data.with_gold(&Truth::from_pairs(gold))
        })
    }

    /// The same votes, under the classes and labels of `known`.
    pub(crate) fn conformed(&self, known: &Self) -> Result<Self> {
        if (self.classes(), self.label_names(), self.is_ordinal())
            == (known.classes(), known.label_names(), known.is_ordinal())
        {
            return Ok(self.clone());
        }
        let matcher = Matcher::new(
            known.label_names().iter(),
            self.catalog.merge_spellings || known.catalog.merge_spellings,
        );
        let labels: Vec<Option<u32>> =
            self.label_names().iter().map(|label| matcher.find(label)).collect();
        let translate = |label: u32, n_allowed: usize| {
            labels[label as usize].filter(|&theirs| (theirs as usize) < n_allowed).ok_or_else(
                || {
                    let (label, known) = (
                        text::quote(self.label_names().at(label as usize)),
                        text::list(known.label_names().iter().take(n_allowed)),
                    );
                    Error::input(format!("the fit does not know the label {label}, only {known}"))
                },
            )
        };
        let mut votes = (*self.votes).clone();
        votes.labels.iter_mut().try_for_each(|label| {
            translate(*label, known.n_answers()).map(|theirs| *label = theirs)
        })?;
        let translate_gold = |class: &Option<ClassId>| {
            class.map(|class| translate(class.0, known.n_classes()).map(ClassId)).transpose()
        };
        let catalog = Catalog {
            workers: Names::new(self.workers().iter().collect()),
            classes: Names::new(known.classes().iter().collect()),
            labels: Names::new(known.label_names().iter().collect()),
            ordinal: known.is_ordinal(),
            is_declared: true,
            ..*self.catalog
        };
        Ok(Self {
            catalog: Arc::new(catalog),
            votes: Arc::new(votes),
            gold: self
                .gold
                .as_ref()
                .map(|gold| gold.iter().map(translate_gold).collect())
                .transpose()?,
            ..self.clone()
        })
    }
}
