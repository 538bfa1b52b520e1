//! Prediction under a scheme that is not quite the fit's.

use super::Predictor;
use crate::data::vocabulary::Matcher;
use crate::{Annotations, AnnotationsBuilder, Error, Fit, Monitor, Result, Scheme, text};

impl Predictor {
    /// The same predictor, honouring what `given` says. Results have the classes in its order, and
    /// its external labels are allowed; any that the fit has not seen say nothing of the class.
    /// Spellings are [merged](Scheme::merge_spellings) unless it says otherwise.
    ///
    /// # Errors
    /// If it has other classes than the fit, or an order that the fit was not made with.
    pub fn under(&self, given: &Scheme) -> Result<Self> {
        let terms = &self.terms;
        let own = self.terms.scheme();
        let is_tolerant = given.merge_spellings != Some(false);
        let labels = Matcher::new(terms.label_names().iter(), is_tolerant);
        let position = |name: &str| labels.find(name).map(|label| label as usize);
        let refusal = |problem: String| {
            Err(Error::setting(problem).with_remedy("fit the labels again with that setting"))
        };

        let in_order: Vec<_> = (0..terms.n_classes()).map(Some).collect();
        let order: Vec<_> = match &given.classes {
            Some(classes) => classes.iter().map(|class| position(class)).collect(),
            None => in_order.clone(),
        };
        let mut sorted = order.clone();
        sorted.sort_unstable();
        let classes = text::list(terms.classes().iter());
        if sorted != in_order {
            return refusal(format!("`classes` must be those of the fit: {classes}"));
        } else if terms.is_ordinal() && order != in_order && !order.iter().rev().eq(&in_order) {
            return refusal(format!("`classes` must keep the order of the fit's scale: {classes}"));
        } else if given.ordinal && !terms.is_ordinal() {
            return refusal(
                "`ordinal` cannot apply, since the fit was made without an order".into(),
            );
        }
        let mut external = own.external;
        for label in &given.external {
            match position(label) {
                Some(class) if class < terms.n_classes() => {
                    let label = text::quote(label);
                    return refusal(format!(
                        "`external` names {label}, which the fit has as a class"
                    ));
                }
                Some(_) => {}
                None => external.push(label.clone()),
            }
        }

        let scheme = Scheme { missing: own.missing, stating: own.stating, ..Scheme::new() }
            .classes(order.into_iter().flatten().map(|class| terms.classes().at(class)))
            .external(external)
            .ordinal(own.ordinal)
            .repeats(given.repeats.or(own.repeats).unwrap_or_default())
            .merge_spellings(is_tolerant);
        Ok(Self { restated: Some(AnnotationsBuilder::new(scheme).build()?), ..self.clone() })
    }

    pub(super) fn predict_restated(
        &self,
        batch: &Annotations,
        monitor: Monitor<'_>,
    ) -> Result<Fit> {
        if batch.label_names() == self.terms.label_names() {
            return self.predict_conformed(batch, monitor);
        }
        // Labels that the fit has not seen come last.
        let is_known = |vote: usize| (batch.votes.labels[vote] as usize) < self.terms.n_answers();
        let own =
            self.predict_conformed(&batch.filtered(is_known).conformed(&self.terms)?, monitor)?;
        let sources: Vec<_> =
            batch.classes().iter().filter_map(|class| self.terms.classes().id(class)).collect();
        let probabilities = batch.map_items(|item, row| {
            for (probability, source) in row.iter_mut().zip(&sources) {
                *probability = own.posterior(item)[source.index()];
            }
        })?;
        let warnings = own.warnings()[batch.warnings().len()..].iter().cloned();
        Fit::builder(&self.model, batch, probabilities).warnings(warnings).assemble()
    }
}
