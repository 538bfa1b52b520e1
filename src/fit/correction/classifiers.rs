//! Learns how far each classifier is to be believed, from how well it foretells the labels.
//!
//! An item's prior is prevalence × Π (classifier ÷ its center)^weight, so a weight of 1 takes a
//! classifier at its word and 0 ignores it. The weights are those under which the labels are likeliest, but
//! never more than 1 together: a classifier that foretells the labels better than it claims has learned their errors.

use super::{echoes, labelled};
use crate::fit::{Adjustment, Dispute, EvidenceConstants, Fit, Footing, Term};
use crate::numeric::lbfgs::Lbfgs;
use crate::numeric::{simplex, vector};
use crate::{ClassId, Result, Warning, WarningKind};

/// The weights are learned from at most this many probabilities of each classifier.
const SAMPLE_VALUES: usize = 400_000;
/// A classifier is taken to be as biased as it seems once it has seen well over this many items.
const UNBIASED_ITEMS: f64 = 10.0;
/// A classifier and the workers dispute an item if both are at least this sure.
const CONFIDENT: f64 = 0.7;
/// A weight below this is no accident.
const CONTRARY: f64 = -0.25;

pub(super) fn weigh(
    fit: &mut Fit,
    mut adjustment: Adjustment,
    constants: &EvidenceConstants,
) -> Result<Adjustment> {
    let k = fit.data.n_classes();
    let classifiers = 0..adjustment.classifiers.len();
    let echoes =
        Vec::from_iter(classifiers.clone().map(|classifier| echoes::find(fit, classifier)));
    let is_echo = Vec::from_iter(echoes.iter().map(Option::is_some));
    let centers = classifiers.flat_map(|it| center(fit, it, &adjustment.prevalence)).collect();
    // The weights are learned for classifiers that count in full.
    let footing = Footing { centers, is_echo: is_echo.clone(), redundancy: 0.0, temperature: 1.0 };
    adjustment.footing = Some(footing.clone());
    let items = labelled(&fit.data);
    let step = (items.clone().count() * k).div_ceil(SAMPLE_VALUES).max(1);
    let sample: Vec<_> =
        items.step_by(step).map(|item| Scores::new(fit, &adjustment, item)).collect();

    let evidence =
        Evidence { sample, prior: adjustment.prevalence.iter().map(|p| p.ln()).collect() };
    let mut is_used = Vec::from_iter(is_echo.iter().map(|is| !is));
    let mut weights = loop {
        let weights = evidence.best_weights(&is_used)?;
        let Some(worst) = weights.iter().position(|&weight| weight < 0.0) else { break weights };
        is_used[worst] = false;
        if weights[worst] < CONTRARY {
            let problem =
                format!("{} goes against the labels, and is ignored", name(worst, &weights));
            let warning = Warning::new(WarningKind::SuspectInput, problem);
            fit.warnings.push(warning.with_remedy("check which class each of its columns is for"));
        }
    };
    let total = vector::sum(&weights).max(1.0);
    vector::scale(&mut weights, total.recip());
    for (index, echo) in echoes.into_iter().enumerate() {
        let name = name(index, &weights);
        match echo {
            Some(source) => {
                weights[index] = (weights.len() as f64).recip();
                fit.warnings.push(echoes::warning(&name, &source));
            }
            None => fit.notes.push(format!(
                "gave {name} a weight of {:.2}, on a scale from 0 (ignored) to 1 (fully trusted)",
                weights[index]
            )),
        }
    }

    let disputes = (0..fit.data.n_items()).filter_map(|item| {
        let prior = Scores::new(fit, &adjustment, item).weighed(&evidence.prior, &weights);
        dispute(fit, item, prior)
    });
    fit.diagnostics.disputes = disputes.collect();
    let redundancy = fit.dependence().map_or(0.0, |it| it.redundancy());
    let footing =
        Some(Footing { redundancy, temperature: constants.classifier_temperature, ..footing });
    Ok(Adjustment { classifiers: weights, footing, ..adjustment })
}

/// The prevalence, as a classifier with this one's bias would give it. Were it measured against the true
/// prevalence, its bias would count as evidence on every item.
fn center(fit: &Fit, classifier: usize, prevalence: &[f64]) -> Vec<f64> {
    let mut said = Vec::from_iter(prevalence.iter().map(|share| UNBIASED_ITEMS * share));
    let mut found = said.clone();
    for item in labelled(&fit.data) {
        if let Some(row) = fit.data.classifier_row(classifier, item) {
            vector::add(&mut said, row);
            vector::add(&mut found, fit.posterior(item));
        }
    }
    vector::zip_with(&mut said, &found, |said, found| said / found);
    vector::multiply(&mut said, prevalence);
    simplex::normalize(&mut said);
    said
}

fn name(index: usize, weights: &[f64]) -> String {
    if weights.len() == 1 {
        "the classifier".to_owned()
    } else {
        format!("classifier {}", index + 1)
    }
}

/// `None` unless the classifiers and the workers are sure of different classes.
fn dispute(fit: &Fit, item: usize, mut prior: Vec<f64>) -> Option<Dispute> {
    simplex::softmax(&mut prior);
    let data = &fit.data;
    let workers = fit.posterior(item);
    let class = simplex::winner(&prior);
    // A common class is likely before any classifier speaks.
    let is_backed = |classifier| {
        data.classifier_row(classifier, item).is_some_and(|row| row[class] >= CONFIDENT)
    };
    let strength = prior[class].min(simplex::max(workers));
    let is_disputed = strength >= CONFIDENT
        && class != simplex::winner(workers)
        && data.is_classified(item)
        && (0..data.n_classifiers()).any(is_backed);
    is_disputed.then_some(Dispute { item, class: ClassId(class as u32), strength })
}

/// One item's terms.
struct Scores {
    /// The model's log-probabilities.
    posterior: Vec<f64>,
    /// Classifiers × classes.
    ratios: Vec<f64>,
}

impl Scores {
    fn new(fit: &Fit, adjustment: &Adjustment, item: usize) -> Self {
        let k = fit.data.n_classes();
        let mut posterior = vec![0.0; k];
        let mut ratios = vec![0.0; k * adjustment.classifiers.len()];
        adjustment.terms(&fit.data, item, fit.posterior(item), |term, class, value| match term {
            Term::Classifier(index) => ratios[index * k + class] = value,
            _ => posterior[class] = value,
        });
        Self { posterior, ratios }
    }

    /// `logs`, with what the classifiers add.
    fn weighed(&self, logs: &[f64], weights: &[f64]) -> Vec<f64> {
        let mut logs = logs.to_vec();
        for (ratios, &weight) in self.ratios.chunks_exact(logs.len()).zip(weights) {
            vector::add_scaled(&mut logs, weight, ratios);
        }
        logs
    }
}

struct Evidence {
    sample: Vec<Scores>,
    /// The log-prevalence.
    prior: Vec<f64>,
}

impl Evidence {
    /// How many nats likelier the labels are than with no classifier. Adds its gradient to `slopes`.
    fn gain(&self, weights: &[f64], slopes: &mut [f64]) -> f64 {
        let gain = |scores: &Scores| {
            let [mut after, mut before] =
                [&scores.posterior, &self.prior].map(|logs| scores.weighed(logs, weights));
            let gain = simplex::softmax(&mut after) - simplex::softmax(&mut before);
            for (slope, ratios) in slopes.iter_mut().zip(scores.ratios.chunks_exact(after.len())) {
                *slope += vector::dot(&after, ratios) - vector::dot(&before, ratios);
            }
            gain
        };
        self.sample.iter().map(gain).sum()
    }

    /// The weights are expected to sum to 1, give or take 1 each. Those not used stay 0.
    fn best_weights(&self, is_used: &[bool]) -> Result<Vec<f64>> {
        let expected = (is_used.iter().filter(|&&is| is).count() as f64).recip();
        let centers: Vec<f64> = is_used.iter().map(|&is| if is { expected } else { 0.0 }).collect();
        let mut loss = |weights: &[f64], gradient: &mut [f64]| {
            gradient.fill(0.0);
            let mut loss = -self.gain(weights, gradient);
            for (index, slope) in gradient.iter_mut().enumerate() {
                let excess = weights[index] - centers[index];
                *slope = if is_used[index] { excess - *slope } else { 0.0 };
                loss += excess * excess / 2.0;
            }
            loss
        };
        let mut weights = vec![0.0; is_used.len()];
        Lbfgs::new().max_step(1.0).parameter_tolerance(1e-5).minimize(&mut loss, &mut weights)?;
        Ok(weights)
    }
}
