//! Brings a data set's classifiers and checked items into any model's fit.

mod checked;
mod classifiers;
mod echoes;
mod lost_classes;

use super::{Adjustment, Completion, EvidenceConstants, Fit, Form};
use crate::numeric::{simplex, vector};
use crate::{Annotations, Result};

impl Fit {
    /// Corrects the fit by the classifiers and then by the checked items. The model has seen neither.
    pub(super) fn apply_corrections(&mut self, constants: &EvidenceConstants) -> Result<()> {
        let data = &self.data;
        if data.n_classifiers() + data.n_checked() == 0 {
            return Ok(());
        }
        let originals = self.predictor.originals.as_ref();
        let counted = originals.map_or_else(|| data.clone(), |originals| data.merged(originals));
        let mut blank = Adjustment::new(
            self.mean_probabilities(),
            data.n_classifiers(),
            constants.classifier_floor,
        );
        if counted.n_classifiers() > 0 {
            self.complete(&blank.prevalence);
            let adjustment = classifiers::weigh(self, blank.clone(), constants)?;
            blank.footing = adjustment.footing.clone();
            self.adjust(adjustment, &counted);
        }
        if counted.n_checked() > 0 {
            let adjustment = checked::correct(self, &counted, blank, constants)?;
            let before = self.open_winners();
            self.adjust(adjustment, &counted);
            let n_overruled =
                before.iter().zip(self.open_winners()).filter(|&(&a, b)| a != b).count();
            self.diagnostics.overruled_share = n_overruled as f64 / before.len().max(1) as f64;
            if counted.n_representative() >= checked::ENOUGH_CHECKED {
                // The corrected probabilities have about the sample's shares.
                let shares = self.mean_probabilities().into_iter().map(|share| (share, share));
                self.notes.extend(self.lost_classes(shares));
            }
        }
        let k = counted.n_classes();
        let known = counted.known_classes();
        for (item, class) in known.chain(counted.checked_classes()) {
            simplex::set_one_hot(&mut self.probabilities[item * k..][..k], class.index());
        }
        Ok(())
    }

    fn open_winners(&self) -> Vec<usize> {
        let open = (0..self.data.n_items()).filter(|&item| self.data.is_open(item));
        open.map(|item| simplex::winner(self.posterior(item))).collect()
    }

    /// Over the items that have labels and no gold, with one even item thrown in.
    fn mean_probabilities(&self) -> Vec<f64> {
        let mut mean = self.data.uniform();
        for item in labelled(&self.data) {
            vector::add(&mut mean, self.posterior(item));
        }
        simplex::normalize(&mut mean);
        mean
    }

    /// Starts the items without labels at `prevalence`. Some models know none, and call every class
    /// of such an item equally likely.
    fn complete(&mut self, prevalence: &[f64]) {
        if self.prevalence.is_some() {
            return;
        }
        let data = &self.data;
        let k = prevalence.len();
        let external_logs = vec![0.0; (data.n_answers() - k) * k];
        let completion = Completion { prevalence: prevalence.to_vec(), external_logs };
        completion.apply(data, 0, &mut self.probabilities);
        let form = self.predictor.form.take();
        self.predictor.form = form.map(|form| Form::Completed(completion, form.into()));
    }

    fn adjust(&mut self, adjustment: Adjustment, counted: &Annotations) {
        adjustment.apply_to_all(counted, &mut self.probabilities);
        let form = self.predictor.form.take();
        self.predictor.form = form.map(|form| Form::Adjusted(adjustment.into(), form.into()));
    }
}

/// Gold is no sample, so it has no say in how far anything else is believed.
fn labelled(data: &Annotations) -> impl Iterator<Item = usize> + Clone {
    (0..data.n_items()).filter(|&item| data.is_classified(item) && !data.prior(item).is_known())
}
