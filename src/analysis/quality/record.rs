//! Each worker's labels against what the others say of the same items.

use super::leave_one_out::LeaveOneOut;
use crate::numeric::{parallel, simplex, statistics, unrolled, vector};
use crate::{Annotations, ClassId, Fit, Result};

/// One label cannot turn an item if, without it, the matrices are this sure and the vote agrees.
const SURE: f64 = 0.95;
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
    /// The items that might get another class without them.
    pub close_calls: Vec<u32>,
}

impl Record {
    /// From labels, each after its item's known class.
    pub fn against(k: usize, votes: impl Iterator<Item = (ClassId, usize)>) -> Self {
        let mut values = vec![0.0; 4 * k];
        let (known, rest) = values.split_at_mut(k);
        let mut sums = AgreementSums::new(k, rest);
        for (class, label) in votes.filter(|&(_, label)| label < k) {
            simplex::set_one_hot(known, class.index());
            sums.add(label, known, known);
        }
        sums.into_record()
    }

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

/// A worker's copies are no check on them, so they are left out too. `votes` has each worker's, and
/// `winners` each item's class.
pub(super) fn of_workers(
    fit: &Fit,
    originals: &[usize],
    votes: &[Vec<(u32, u32)>],
    winners: &[usize],
) -> Result<Vec<Record>> {
    let data = fit.data().checked_as_gold().without_external();
    let merged = data.merged(originals);
    let others = LeaveOneOut::new(fit, &merged)?;
    let is_merged = !std::sync::Arc::ptr_eq(&merged.votes, &fit.data().votes);
    let merged_votes = is_merged.then(|| merged.votes.by_worker(data.n_workers()));
    let builder = RecordBuilder { data: &data, others: &others, winners };
    Ok(parallel::map(votes.len(), |worker| {
        let original = originals[worker];
        let counted = &merged_votes.as_deref().unwrap_or(votes)[original];
        unrolled!(
            k = data.n_classes(),
            [2, 3, 4],
            builder.record(k, &votes[worker], original, counted)
        )
    }))
}

struct RecordBuilder<'a> {
    data: &'a Annotations,
    others: &'a LeaveOneOut<'a>,
    winners: &'a [usize],
}

impl RecordBuilder<'_> {
    /// `counted` are the votes of the worker's original, as the others' view has them.
    #[inline(always)]
    fn record(
        &self,
        k: usize,
        votes: &[(u32, u32)],
        original: usize,
        mut counted: &[(u32, u32)],
    ) -> Record {
        let mut values = vec![0.0; 5 * k];
        let (posterior, rest) = values.split_at_mut(k);
        let (counts, rest) = rest.split_at_mut(k);
        let mut sums = AgreementSums::new(k, rest);
        let mut close_calls = Vec::new();
        for &(item, label) in votes.iter().filter(|vote| (vote.1 as usize) < k) {
            let prior = self.data.prior(item as usize);
            if prior.is_known() {
                prior.impose(posterior);
                sums.add(label as usize, posterior, posterior);
                continue;
            }
            // Both lists are in the items' order, so one pass over `counted` serves all the votes.
            counted = &counted[counted.iter().take_while(|vote| vote.0 < item).count()..];
            let own = counted.iter().take_while(|vote| vote.0 == item).map(|vote| vote.1 as usize);
            self.others.without(item as usize, (original, own), [posterior, counts]);
            let winner = self.winners[item as usize];
            let n_level = counts.iter().filter(|&&count| count >= counts[winner]).count();
            if posterior[winner] < SURE || n_level > 1 {
                close_calls.push(item);
            }
            let n_others = vector::sum(counts);
            if n_others > 0.0 {
                vector::scale(counts, n_others.recip());
                sums.add(label as usize, posterior, counts);
            }
        }
        Record { close_calls, ..sums.into_record() }
    }
}

/// Sums over a worker's items.
struct AgreementSums<'a> {
    /// Of their own labels, the others' posteriors, and the shares of the others' labels.
    labels: &'a mut [f64],
    classes: &'a mut [f64],
    others: &'a mut [f64],
    agreement: f64,
    /// What a perfect worker's agreement would be.
    ceiling: f64,
}

impl<'a> AgreementSums<'a> {
    #[inline(always)]
    fn new(k: usize, zeros: &'a mut [f64]) -> Self {
        let (labels, rest) = zeros.split_at_mut(k);
        let (classes, others) = rest.split_at_mut(k);
        Self { labels, classes, others: &mut others[..k], agreement: 0.0, ceiling: 0.0 }
    }

    #[inline(always)]
    fn add(&mut self, label: usize, posterior: &[f64], shares: &[f64]) {
        self.labels[label] += 1.0;
        vector::add(self.classes, posterior);
        vector::add(self.others, shares);
        self.agreement += posterior[label];
        self.ceiling += vector::sum_pairs(posterior, posterior, |a, b| a * b);
    }

    fn into_record(self) -> Record {
        let dot = |a: &[f64], b: &[f64]| vector::sum_pairs(a, b, |a, b| a * b);
        let n = vector::sum(self.labels);
        let favourite = self.labels.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
        let (label, &count) = match favourite {
            Some(favourite) if n > 0.0 => favourite,
            _ => return Record::default(),
        };
        let chance = dot(self.labels, self.classes) / (n * n);
        let perfect_chance = dot(self.classes, self.classes) / (n * n);
        let agreement = self.agreement / n;
        let range = self.ceiling / n - perfect_chance;
        // Under shuffling, agreement varies by the posteriors' spread times that of the labels.
        let evenness = 1.0 - dot(self.labels, self.labels) / (n * n);
        let freedom = perfect_chance.recip().max(2.0) - 1.0;
        let error = (evenness.max(n.recip()) / freedom / range / (n - 1.0).max(1.0)).sqrt();
        Record {
            n_checked: n as usize,
            agreement,
            chance,
            skill: (range > 1e-3).then(|| ((agreement - chance) / range, error)),
            favourite: (label, count as usize, self.others[label] / n),
            close_calls: Vec::new(),
        }
    }
}
