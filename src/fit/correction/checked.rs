//! Corrects a fit by a regression of the checked items' classes on what it said of them.

use foldhash::HashMap;

use crate::fit::{Adjustment, EvidenceConstants, Fit, Form, Leads, Term};
use crate::numeric::logistic::{self, Example, Feature};
use crate::numeric::{parallel, simplex, statistics};
use crate::{Annotations, Result, Warning, WarningKind, text};

const N_FOLDS: usize = 10;
/// From this many, a model's request for checked items is met.
pub(super) const ENOUGH_CHECKED: usize = 50;
/// With more classes, no sample could show which are mistaken for which.
const MAX_CONFUSED_CLASSES: usize = 64;
/// A random sample's mean confidence is this many standard errors from the whole's about once in
/// 15,000 times.
const SUSPICIOUS_ERRORS: f64 = 4.0;

/// How far each weight is expected to stray from no correction. On public data, the result hardly
/// changes if any one of these is half as large again.
fn deviation(term: Term) -> f64 {
    match term {
        Term::Power | Term::Classifier(_) | Term::Offset(_) => 0.4,
        Term::Worker(_) | Term::Confusion(_) | Term::Stated(_) => 1.0,
    }
}

/// `counted` is the fit's data as its predictor counts it.
pub(super) fn correct(
    fit: &mut Fit,
    counted: &Annotations,
    blank: Adjustment,
    constants: &EvidenceConstants,
) -> Result<Adjustment> {
    let k = counted.n_classes();
    let n_cells = if k <= MAX_CONFUSED_CLASSES { k * counted.n_answers() } else { 0 };
    let reads_confidence = fit.predictor.form.as_ref().is_some_and(Form::reads_confidence);
    let mut adjustment = Adjustment {
        stated: reads_confidence
            .then(|| (Leads::measure(counted, constants), vec![0.0; counted.n_workers()])),
        offsets: vec![0.0; k],
        workers: vec![0.0; counted.n_workers()],
        confusion: vec![0.0; n_cells],
        ..blank
    };
    let (examples, terms) = examples(fit, counted, &adjustment);

    let is_taught = counted.are_representative();
    let n_taught = is_taught.iter().filter(|&&is| is).count();

    // The last run leaves no fold out.
    let run = |fold: usize| {
        let kept = examples
            .iter()
            .enumerate()
            .filter(|&(index, _)| index % N_FOLDS != fold && is_taught[index]);
        logistic::fit(kept.map(|(_, example)| example), terms.len())
    };
    let runs = parallel::map(N_FOLDS + 1, run).into_iter().collect::<Result<Vec<_>>>()?;
    let mut held_out = vec![0.0; examples.len() * k];
    let mut n_swayed = 0;
    for (index, (example, row)) in examples.iter().zip(held_out.chunks_exact_mut(k)).enumerate() {
        example.predict(&runs[N_FOLDS], row);
        let with_it = simplex::winner(row);
        example.predict(&runs[index % N_FOLDS], row);
        n_swayed += usize::from(is_taught[index] && simplex::winner(row) != with_it);
    }
    // The features were scaled by each term's deviation, so the weights are in those units.
    for (&term, weight) in terms.iter().zip(&runs[N_FOLDS]) {
        *adjustment.weight_mut(term) += deviation(term) * weight;
    }
    for (worker, &original) in fit.predictor.originals.iter().flatten().enumerate() {
        adjustment.workers[worker] = adjustment.workers[original];
    }

    if n_taught >= ENOUGH_CHECKED {
        fit.warnings.retain(|warning| warning.kind() != WarningKind::NeedsChecking);
    }
    fit.warnings.extend(bias_warning(fit));
    fit.diagnostics.held_out = held_out;
    fit.diagnostics.swayed_share = n_swayed as f64 / n_taught as f64;
    let checked = text::count(n_taught, "checked item");
    fit.notes.push(format!("corrected the probabilities by how the model does on {checked}"));
    if n_taught < examples.len() {
        fit.notes.push(format!(
            "the other {} come from groups that were sampled more densely, so they speak only for those groups",
            examples.len() - n_taught
        ));
    }
    Ok(adjustment)
}

/// An example for each checked item, and the term of each weight that they have.
fn examples(
    fit: &Fit,
    counted: &Annotations,
    adjustment: &Adjustment,
) -> (Vec<Example>, Vec<Term>) {
    let mut terms = Vec::new();
    let mut positions = HashMap::default();
    let example = |(item, class): (usize, crate::ClassId)| {
        let mut offsets = vec![0.0; counted.n_classes()];
        let mut features = Vec::new();
        adjustment.terms(counted, item, fit.posterior(item), |term, class, value| {
            let weight = *positions.entry(term).or_insert_with(|| {
                terms.push(term);
                terms.len() - 1
            });
            offsets[class] += adjustment.weight(term) * value;
            features.push(Feature { weight, class, value: deviation(term) * value });
        });
        Example::new(offsets, features, class.index())
    };
    (counted.checked_classes().map(example).collect(), terms)
}

/// Such as a list of doubtful items, given as a sample.
fn bias_warning(fit: &Fit) -> Option<Warning> {
    let confidence = |item: usize| simplex::max(fit.posterior(item));
    let eligible = (0..fit.data.n_items()).filter(|&item| !fit.data.prior(item).is_known());
    let all: Vec<f64> = eligible.map(confidence).collect();
    let sample: Vec<f64> =
        fit.data.representative_classes().into_iter().map(|(item, _)| confidence(item)).collect();
    let own = statistics::mean(&sample);
    let whole = statistics::mean(&all);
    let variance =
        statistics::variance(&all) * (1.0 / sample.len() as f64 - 1.0 / all.len() as f64);
    // The second part keeps one odd item among many sure ones from counting.
    let limit = SUSPICIOUS_ERRORS * variance.sqrt() + 1.0 / sample.len() as f64;
    if (own - whole).abs() > limit {
        let problem = format!(
            "the checked items do not look like a random sample: the model's confidence in them is \
             {own:.2}, against {whole:.2} in all"
        );
        let warning = Warning::new(WarningKind::BiasedSample, problem);
        return Some(
            warning.with_remedy("if they were not drawn at random, give them as `gold` instead"),
        );
    }
    None
}
