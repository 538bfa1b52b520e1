//! Puts one data set in the terms of another.

use std::sync::Arc;

use super::vocabulary::Matcher;
use super::{Annotations, Catalog, ClassId, OutsideEvidence};
use crate::{Error, Result, text};

impl Annotations {
    /// The same votes, under the classes and labels of `known`.
    pub(crate) fn conformed(&self, known: &Self) -> Result<Self> {
        if (self.classes(), self.label_names(), self.is_ordinal())
            == (known.classes(), known.label_names(), known.is_ordinal())
        {
            return Ok(self.clone());
        }
        let translate = self.translator(known);
        let mut votes = (*self.votes).clone();
        for label in &mut votes.labels {
            *label = translate(*label, known.n_answers())?;
        }
        votes.statements =
            votes.statements.relabelled(|label| translate(label, known.n_answers()))?;
        let priors =
            self.priors.renumbered(|class| translate(class.0, known.n_classes()).map(ClassId))?;
        let catalog = Catalog {
            classes: known.classes().copy(),
            labels: known.label_names().copy(),
            ordinal: known.is_ordinal(),
            is_declared: true,
            ..self.catalog.copy()
        };
        let data =
            Self { catalog: Arc::new(catalog), votes: Arc::new(votes), priors, ..self.clone() };
        Ok(Self { evidence: OutsideEvidence::carried(self, &data, |item| item)?, ..data })
    }

    /// Finds one of our labels among the first so many of `known`.
    pub(super) fn translator(&self, known: &Self) -> impl Fn(u32, usize) -> Result<u32> {
        let is_tolerant = self.catalog.merge_spellings || known.catalog.merge_spellings;
        let matcher = Matcher::new(known.label_names().iter(), is_tolerant);
        let theirs: Vec<_> = self.label_names().iter().map(|label| matcher.find(label)).collect();
        move |label, n_allowed| match theirs[label as usize] {
            Some(found) if (found as usize) < n_allowed => Ok(found),
            _ => {
                let label = text::quote(self.label_names().at(label as usize));
                let known = text::list(known.label_names().iter().take(n_allowed));
                Err(Error::input(format!("the fit does not know the label {label}, only {known}")))
            }
        }
    }
}
