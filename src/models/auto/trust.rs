//! Learns how far each worker's stated confidence means anything.
//!
//! It does if their surer labels are more often those that the other workers, or gold, would give. The slope of that
//! is one scoring step of a multinomial regression, pooled with the crowd's.

use std::ops::Range;

use crate::fit::{Competence, EvidenceConstants, Leads, Trust};
use crate::kernel::{Mace, Source};
use crate::numeric::simplex;
use crate::{Annotations, text};

/// The trust in a crowd of which nothing is known: half-way between ignoring and believing it.
const USUAL_TRUST: f64 = 0.5;
/// An item's labels are scored about this many values at a time: enough to vectorise, and few however crowded it is.
const BLOCK_VALUES: usize = 4096;

/// Sums over a worker's labels. `claim` is what full trust would add to the log-likelihood of the label's class, and
/// `credit` the probability that the others give that class.
#[derive(Clone, Default)]
struct Sums {
    n: f64,
    credit: f64,
    claim: f64,
    claim_credit: f64,
    claim_squared: f64,
    /// The last two, over the classes that the labels do not name.
    other_claim_credit: f64,
    other_claim_squared: f64,
}

impl Sums {
    /// `excess` and `credit` are those of the label's class, and `others` and `credits` those of every class.
    fn of_label(
        strength: f64,
        (excess, credit): (f64, f64),
        (others, credits): (&[f64], &[f64]),
    ) -> Self {
        let claim = strength * excess;
        let with = |values: &[f64]| others.iter().zip(values).map(|(a, b)| a * b).sum::<f64>();
        Self {
            n: 1.0,
            credit,
            claim,
            claim_credit: claim * credit,
            claim_squared: claim * claim,
            other_claim_credit: strength * with(credits),
            other_claim_squared: strength * strength * with(others),
        }
    }

    fn add(&mut self, other: &Self) {
        self.n += other.n;
        self.credit += other.credit;
        self.claim += other.claim;
        self.claim_credit += other.claim_credit;
        self.claim_squared += other.claim_squared;
        self.other_claim_credit += other.other_claim_credit;
        self.other_claim_squared += other.other_claim_squared;
    }

    /// The score for the slope, and its information, where confidence means nothing.
    fn score(&self, n_classes: usize) -> (f64, f64) {
        let accuracy = (self.credit + 1.0) / (self.n + 2.0);
        let of_another = (1.0 - accuracy) / (n_classes - 1) as f64;
        (
            self.claim_credit - accuracy * self.claim + self.other_claim_credit,
            accuracy * (1.0 - accuracy) * self.claim_squared
                + of_another * self.other_claim_squared,
        )
    }
}

/// `data` is what `competence` was fitted to.
pub(super) fn learn(
    competence: &Competence,
    data: &Annotations,
    constants: &EvidenceConstants,
) -> Trust {
    let mut leads = Leads::measure(data, constants);
    let mut totals = vec![Sums::default(); data.n_workers()];
    for part in
        data.votes.map_chunks(data.n_workers(), |items| sums(competence, &leads, data, items))
    {
        totals.iter_mut().zip(&part).for_each(|(total, own)| total.add(own));
    }
    let scores = Vec::from_iter(totals.iter().map(|it| it.score(data.n_classes())));
    let pooled = |(score, information): (f64, f64), usual: f64| {
        let precision = information + constants.trust_prior;
        let sure_score = score - constants.trust_doubt * information / precision.sqrt();
        (constants.trust_per_slope * sure_score + constants.trust_prior * usual) / precision
    };
    let crowd = pooled(
        scores.iter().fold((0.0, 0.0), |all, own| (all.0 + own.0, all.1 + own.1)),
        USUAL_TRUST,
    );
    let weight = |(&own, &usual): (_, &f64)| {
        if usual > 0.0 { pooled(own, crowd).clamp(0.0, 1.0) } else { 0.0 }
    };
    let mut weights = Vec::from_iter(scores.iter().zip(&leads.usual).map(weight));
    weights.push(0.0);
    leads.add_stranger();
    Trust { leads, weights }
}

fn sums(
    competence: &Competence,
    leads: &Leads,
    data: &Annotations,
    items: Range<usize>,
) -> Vec<Sums> {
    let k = data.n_classes();
    let source = Mace::new(k, competence.decay);
    let mut sums = vec![Sums::default(); data.n_workers()];
    let (mut all, mut credits, mut others) = (vec![0.0; k], Vec::new(), Vec::new());
    let vote_at = |position: usize| {
        competence.source_label(
            data.votes.workers[position] as usize,
            data.votes.labels[position] as usize,
        )
    };
    let block_len = BLOCK_VALUES.div_ceil(k);
    for item in items.filter(|&item| Leads::is_sampled(data, item)) {
        let (span, prior) = (data.votes.span(item), data.prior(item));
        if span.len() < 2 && !prior.is_known() {
            continue;
        }
        all.fill(0.0);
        source.add_logs(span.clone().map(vote_at), &mut all);
        for first in span.clone().step_by(block_len) {
            let block = first..span.end.min(first + block_len);
            credits.resize(block.len() * k, 0.0);
            for (position, credits) in block.clone().zip(credits.chunks_exact_mut(k)) {
                credits.copy_from_slice(&all);
                source.add_counted(vote_at(position), -1.0, credits);
                competence.calibration.temper(credits, span.len() as f64);
            }
            simplex::softmax_rows(&mut credits, k);
            for (position, credits) in block.zip(credits.chunks_exact_mut(k)) {
                let Some(excess) = leads.excess(data, position, &mut others) else { continue };
                prior.impose(credits);
                let (vote, worker) = (vote_at(position), data.votes.workers[position] as usize);
                sums[worker].add(&Sums::of_label(
                    source.strength(vote),
                    (excess, credits[vote.1]),
                    (&others, credits),
                ));
            }
        }
    }
    sums
}

pub(super) fn note(trust: &Trust) -> String {
    match trust.weights.iter().filter(|&&weight| weight > 0.0).count() {
        0 => "the stated confidence does not tell right labels from wrong ones, so it changes nothing".to_owned(),
        n => format!(
            "used the stated confidence of the {} whose surer labels are more often right",
 text::count(n, "worker")
        ),
    }
}
