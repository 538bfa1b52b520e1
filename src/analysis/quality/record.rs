//! Each worker's labels against what the others say of the same items.

use std::collections::BTreeMap;

use crate::fitting::Start;
use crate::fitting::dependence::Consensus;
use crate::kernel::{self, Dense, Shape};
use crate::numeric::{parallel, statistics, vector};
use crate::settings::Limits;
use crate::{Fit, Monitor, Result};

const CONSENSUS: Limits = Limits { max_iterations: 30, tolerance: 1e-3 };
/// No one label may rule a class out.
const SMALLEST_PROBABILITY: f64 = 1e-6;
/// How far workers' skills scatter, for shrinking those that rest on few labels.
const SKILL_DEVIATION: f64 = 0.3;

#[derive(Default)]
pub(super) struct Record {
    /// The labels on items that have gold or another worker's label.
    pub n_checked: usize,
    /// How often they match the others, and would if shuffled among the worker's items.
    pub agreement: f64,
    pub chance: f64,
    /// The share of the way from chance to a perfect worker, and its standard error if it is zero.
    pub skill: Option<(f64, f64)>,
    /// Their commonest label, how many times they gave it, and how common it is among the others.
    pub favourite: (usize, usize, f64),
}

impl Record {
    pub fn spammer_score(&self, typical: f64) -> Option<f64> {
        let (skill, error) = self.skill?;
        let trust = SKILL_DEVIATION.powi(2) / (SKILL_DEVIATION.powi(2) + error * error);
        Some(1.0 - (typical + trust * (skill - typical)).abs().min(1.0))
    }
}

/// The skill of a sound worker in this crowd: the upper quartile, since many may be spammers.
pub(super) fn typical_skill(records: &[Record]) -> f64 {
    let known = records.iter().filter_map(|record| record.skill);
    let mut skills: Vec<f64> = known
        .filter(|&(_, error)| error > 0.0 && error < SKILL_DEVIATION)
        .map(|(skill, _)| skill)
        .collect();
    if skills.is_empty() { 0.5 } else { statistics::quantile(&mut skills, 0.75).min(1.0) }
}

/// A worker's copies are no check on them, so they are left out too.
pub(super) fn of_workers(fit: &Fit, originals: &[usize]) -> Result<Vec<Record>> {
    let data = fit.data().checked_as_gold().without_external();
    let (merged, k) = (data.merged(originals), data.n_classes());
    let matrices = fit.parameters().map(|parameters| {
        let mut table = parameters.to_table();
        table.raise_to(SMALLEST_PROBABILITY);
        table
    });
    let consensus = matrices
        .is_none()
        .then(|| Consensus::fit(&merged, &Start::Vote, CONSENSUS, Monitor::default()))
        .transpose()?;
    let infer = |others: &[(usize, usize)], states: &mut [f64]| {
        if let Some((consensus, ..)) = &consensus {
            let others = others.iter().copied();
            kernel::score(&consensus.prevalence, others, &consensus.source, &mut states[..k]);
        } else if let Some(table) = &matrices {
            let rows = others.iter().map(|&(worker, label)| table.shape.row(worker, label));
            kernel::score(table.padded_states(), rows, &Dense(&table.values), states);
        }
    };

    let by_worker = data.votes.by_worker(data.n_workers());
    Ok(parallel::map(by_worker.len(), |worker| {
        let mut tally = Tally {
            labels: BTreeMap::new(),
            classes: vec![0.0; k],
            others: vec![0.0; k],
            ..Tally::default()
        };
        let (mut states, mut others) = (vec![0.0; Shape::padded(k)], Vec::new());
        for &(item, label) in &by_worker[worker] {
            let votes = merged.votes.of(item as usize);
            others.clear();
            others.extend(votes.filter(|&(other, _)| other != originals[worker]).take(MAX_OTHERS));
            let prior = data.prior(item as usize);
            if prior.is_known() {
                prior.impose(&mut states[..k]);
                vector::add(&mut tally.others, &states);
            } else if others.is_empty() {
                continue;
            } else {
                infer(&others, &mut states);
                for &(_, theirs) in &others {
                    tally.others[theirs] += (others.len() as f64).recip();
                }
            }
            tally.add(label as usize, &states[..k]);
        }
        tally.into_record()
    }))
}

/// More labels than this on one item settle nothing further, and would cost their square.
const MAX_OTHERS: usize = 50;

#[derive(Default)]
struct Tally {
    labels: BTreeMap<usize, usize>,
    /// Sums over the worker's items: of the others' posteriors, and of the shares of their labels.
    classes: Vec<f64>,
    others: Vec<f64>,
    agreement: f64,
    /// What a perfect worker's agreement would be.
    ceiling: f64,
}

impl Tally {
    fn add(&mut self, label: usize, posterior: &[f64]) {
        *self.labels.entry(label).or_default() += 1;
        vector::add(&mut self.classes, posterior);
        self.agreement += posterior[label];
        self.ceiling += vector::sum_pairs(posterior, posterior, |a, b| a * b);
    }

    fn into_record(self) -> Record {
        let n_checked: usize = self.labels.values().sum();
        let Some((&label, &count)) = self.labels.iter().max_by_key(|&(_, count)| count) else {
            return Record::default();
        };
        let n = n_checked as f64;
        let chance = self
            .labels
            .iter()
            .map(|(&label, &count)| count as f64 * self.classes[label])
            .sum::<f64>()
            / (n * n);
        let perfect_chance =
            vector::sum_pairs(&self.classes, &self.classes, |a, b| a * b) / (n * n);
        let (agreement, range) = (self.agreement / n, self.ceiling / n - perfect_chance);
        // Under shuffling, agreement varies by the posteriors' spread times that of the labels.
        let evenness =
            1.0 - self.labels.values().map(|&count| (count as f64 / n).powi(2)).sum::<f64>();
        let freedom = perfect_chance.recip().max(2.0) - 1.0;
        let error = (evenness.max(n.recip()) / freedom / range / (n - 1.0).max(1.0)).sqrt();
        Record {
            n_checked,
            agreement,
            chance,
            skill: (range > 1e-3).then(|| ((agreement - chance) / range, error)),
            favourite: (label, count, self.others[label] / n),
        }
    }
}
