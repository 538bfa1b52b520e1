//! Workers who have one label to give, and otherwise abstain.
//!
//! A confusion matrix finds such a worker useless, yet the evidence is that they spoke at all. So
//! a rule is weighed by how often the others bear it out, and by how rarely it fires.

use super::constants::{RULE_COVERAGE, RULE_PRECISION};
use super::work::Work;
use crate::fit::Form;
use crate::kernel::{self, Weighted};
use crate::numeric::vector;
use crate::{Annotations, Result, StopReason};

/// One weight for each worker. The data has no external label.
pub(super) fn fit(data: &Annotations, work: &mut Work<'_>) -> Result<Form> {
    let (k, (expected, belief)) = (data.n_classes() as f64, RULE_PRECISION);
    // A rule fires for cause, and is then right, or else on any item.
    let weight = |for_cause: f64| (k * for_cause / (1.0 - for_cause)).ln_1p();
    let coverages = coverages(data);
    let mut weights = vec![weight(expected); data.n_workers()];
    let mut round = 0;
    let reason = loop {
        work.monitor.iteration(round)?;
        round += 1;
        let reweigh = |((n_checked, n_right), coverage): ((f64, f64), &f64)| {
            let beyond_chance = (k * n_right - n_checked) / (k - 1.0);
            let measured = (beyond_chance + belief * expected) / (n_checked + belief);
            // Overlaps are a biased sample of what a rule fires on, so they get half the say.
            let for_cause = f64::midpoint(measured.clamp(0.05, 0.95), expected);
            weight(for_cause / (1.0 + RULE_COVERAGE * k * coverage))
        };
        let next: Vec<f64> =
            support(data, &weights).into_iter().zip(&coverages).map(reweigh).collect();
        let change = vector::sum_pairs(&next, &weights, |new, old| (new - old).abs());
        weights = next;
        if change <= work.limits.tolerance * weights.len() as f64 {
            break StopReason::Parameters;
        } else if round == work.limits.max_iterations {
            break StopReason::IterationLimit;
        }
    };
    work.record((reason, round));
    Ok(Form::Weights { prevalence: data.uniform(), weights, is_ordinal: false })
}

/// The share of the items that each worker gives a label, for each label that they use.
fn coverages(data: &Annotations) -> Vec<f64> {
    let coverage = |votes: Vec<(u32, u32)>| {
        let mut labels: Vec<u32> = votes.iter().map(|&(_, label)| label).collect();
        labels.sort_unstable();
        labels.dedup();
        votes.len() as f64 / (labels.len().max(1) * data.n_items()) as f64
    };
    data.votes.by_worker(data.n_workers()).into_iter().map(coverage).collect()
}

/// For each worker: their labels on items with another label or gold, and how many of those the
/// others expect to be right.
fn support(data: &Annotations, weights: &[f64]) -> Vec<(f64, f64)> {
    let (source, uniform) = (Weighted::new(weights.to_vec(), false), data.uniform());
    let falls: Vec<f64> = weights.iter().map(|weight| (-weight).exp()).collect();
    let (mut support, mut posterior) = (vec![(0.0, 0.0); weights.len()], data.uniform());
    for item in 0..data.n_items() {
        if data.votes.span(item).len() > 1 || data.prior(item).is_known() {
            kernel::score(&uniform, data.votes.of(item), &source, &mut posterior);
            data.prior(item).impose(&mut posterior);
            for (worker, label) in data.votes.of(item) {
                let without_them = posterior[label] * falls[worker];
                support[worker].0 += 1.0;
                support[worker].1 += without_them / (without_them + 1.0 - posterior[label]);
            }
        }
    }
    support
}
