//! Observed against expected patterns of labels, on the items that every worker labelled.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{FALSE_ALARMS, Verdict};
use crate::fit::Form;
use crate::kernel::StateTable;
use crate::models::{self, Options, Prior};
use crate::numeric::vector;
use crate::sample::Sampler;
use crate::{Annotations, Monitor, Result, text};

const MAX_PATTERNS: usize = 4096;
/// With fewer items for each pattern, G² is not chi-squared.
const ITEMS_PER_PATTERN: f64 = 10.0;

/// Every pattern, in lexicographic order.
#[derive(Clone)]
pub(crate) struct Patterns {
    /// Who gives each label of a pattern. A worker who repeats occurs more than once.
    pub workers: Vec<usize>,
    n_answers: usize,
    pub observed: Vec<f64>,
    /// At the maximum of the likelihood, which is where papers give G².
    pub expected: Vec<f64>,
    n_parameters: usize,
}

impl Patterns {
    pub(super) fn new(
        sampler: &Sampler,
        data: &Annotations,
        n_parameters: usize,
        monitor: Monitor<'_>,
    ) -> Result<Option<Self>> {
        let Some((workers, items, observed)) = count(data) else { return Ok(None) };
        let data = &data.selected(&items);
        let mut options = Options::new().prior(Prior::flat());
        options.settings.prevalence.clone_from(&sampler.options.settings.prevalence);
        let fit = models::by_name(sampler.model.name(), options)?.fit_monitored(data, monitor)?;
        let Some(Form::Matrices(matrices)) = &fit.predictor.form else { return Ok(None) };
        let n_answers = data.n_answers();
        let mut patterns =
            Self { workers, n_answers, observed, expected: Vec::new(), n_parameters };
        patterns.expected = patterns.chances(&matrices.to_table(data));
        vector::scale(&mut patterns.expected, data.n_copies() as f64);
        Ok(Some(patterns))
    }

    /// A pattern's `(worker, label)` pairs.
    pub fn votes(&self, pattern: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let mut place = self.observed.len();
        self.workers.iter().map(move |&worker| {
            place /= self.n_answers;
            (worker, pattern / place % self.n_answers)
        })
    }

    pub(super) fn chances(&self, table: &StateTable) -> Vec<f64> {
        let shape = table.shape;
        let mut joints = table.states().to_vec();
        for &worker in &self.workers {
            let mut longer = Vec::with_capacity(joints.len() * self.n_answers);
            for joint in joints.chunks_exact(shape.n_states()) {
                for row in (0..self.n_answers).map(|label| table.row(shape.row(worker, label))) {
                    longer.extend(joint.iter().zip(row).map(|(joint, chance)| joint * chance));
                }
            }
            joints = longer;
        }
        joints.chunks_exact(shape.n_states()).map(vector::sum).collect()
    }

    /// The likelihood-ratio statistic, and its degrees of freedom if any are left.
    pub fn g_squared(&self) -> Option<(f64, usize)> {
        let term = |observed: f64, expected: f64| {
            if observed > 0.0 {
                2.0 * observed * (observed / expected.max(f64::MIN_POSITIVE)).ln()
            } else {
                0.0
            }
        };
        let freedom =
            (self.observed.len() - 1).checked_sub(self.n_parameters).filter(|&n| n > 0)?;
        Some((vector::sum_pairs(&self.observed, &self.expected, term).max(0.0), freedom))
    }

    pub(super) fn verdict(&self, data: &Annotations) -> Option<Verdict> {
        let (statistic, freedom) = self.g_squared()?;
        let result = format!(
            "G² is {statistic:.1} on {} of freedom",
            text::grouped_count(freedom, "degree")
        );
        if vector::sum(&self.observed) < ITEMS_PER_PATTERN * self.observed.len() as f64 {
            return Some(Verdict::Fits(format!(
                "the test of how often each pattern of labels occurs needs more items, so the model neither passes nor fails it ({result})"
            )));
        }
        let chance = ChiSquared::new(freedom as f64).ok()?.sf(statistic);
        if chance >= FALSE_ALARMS {
            return Some(Verdict::Fits(format!(
                "the model passes a test of how often each pattern of labels occurs ({result}, p = {chance:.2})"
            )));
        }
        // Square roots steady the variance of counts.
        let gap =
            |pattern: usize| (self.observed[pattern].sqrt() - self.expected[pattern].sqrt()).abs();
        let worst = (0..self.observed.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b)))?;
        Some(Verdict::Dependence(format!(
            "{result} (the pattern {} is on {}, where {:.0} are expected)",
            text::list(self.votes(worst).map(|(_, label)| data.label_names().at(label))),
            text::grouped_count(self.observed[worst] as usize, "item"),
            self.expected[worst]
        )))
    }
}

/// The full panel, the items that it labelled, and each pattern's number of those. It must have
/// labelled half the items, and have few patterns.
fn count(data: &Annotations) -> Option<(Vec<usize>, Vec<usize>, Vec<f64>)> {
    if data.is_anonymous() {
        return None;
    }
    let fullest = (0..data.n_items()).max_by_key(|&item| data.votes.span(item).len())?;
    let mut workers: Vec<usize> = data.votes.of(fullest).map(|(worker, _)| worker).collect();
    workers.sort_unstable();
    let n_patterns = data.n_answers().checked_pow(workers.len().try_into().ok()?)?;
    let is_whole = workers.chunk_by(PartialEq::eq).count() == data.n_active_workers();
    if n_patterns > MAX_PATTERNS || !is_whole {
        return None;
    }
    let mut items = Vec::new();
    let mut observed = vec![0.0; n_patterns];
    let mut votes = Vec::new();
    for item in 0..data.n_items() {
        votes.clear();
        votes.extend(data.votes.of(item));
        votes.sort_by_key(|&(worker, _)| worker);
        if votes.iter().map(|(worker, _)| worker).eq(&workers) {
            items.push(item);
            let pattern =
                votes.iter().fold(0, |so_far, (_, label)| so_far * data.n_answers() + label);
            observed[pattern] += f64::from(data.votes.copies(item));
        }
    }
    (2.0 * vector::sum(&observed) >= data.n_copies() as f64).then_some((workers, items, observed))
}
