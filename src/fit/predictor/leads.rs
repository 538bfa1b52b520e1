//! Puts each worker's stated confidence on a common scale.
//!
//! A stated probability includes how common its class is, which the model counts already. So it is divided by the
//! mean that is stated for that class. A label's *lead* is the log of that ratio, less the mean log of the other
//! classes'. Divided by what is usual for its worker and its class, it says how many such labels it claims to be worth.

use super::WorkerMap;
use crate::Annotations;
use crate::fit::EvidenceConstants;
use crate::numeric::{elementary, parallel, simplex, vector};

/// What is learned of confidence is learned from about this many votes, and from the first few of every worker.
const SAMPLE_VOTES: usize = 500_000;
const VOTES_OF_EACH: usize = 50;
/// Confidences that are closer than this differ only by rounding.
const SAME: f64 = 1e-7;
/// The labels' worth of belief that a class's leads are like the others'.
const CLASS_PRIOR: f64 = 10.0;

#[derive(Clone, Debug)]
pub(crate) struct Leads {
    pub floor: f64,
    pub greatest: f64,
    /// For each class: its mean stated probability, and its labels' mean lead as a share of their workers' usual.
    pub shares: Vec<f64>,
    pub factors: Vec<f64>,
    /// For each worker, what their leads are measured from: 0, unless their numbers are often below chance.
    pub origins: Vec<f64>,
    /// Each worker's mean lead; 0 if they state nothing, or always the same.
    pub usual: Vec<f64>,
}

/// A vote that names a class, and has a confidence.
struct Claim {
    position: usize,
    worker: usize,
    label: usize,
    confidence: f64,
}

impl Claim {
    #[inline]
    fn at(data: &Annotations, position: usize) -> Option<Self> {
        let (worker, label) =
            (data.votes.workers[position] as usize, data.votes.labels[position] as usize);
        let confidence = data
            .votes
            .confidence(position)
            .filter(|_| label < data.n_classes() && data.n_classes() > 1)?;
        Some(Self { position, worker, label, confidence })
    }
}

impl Leads {
    pub fn measure(data: &Annotations, constants: &EvidenceConstants) -> Self {
        let (claims, k) = (claims(data), data.n_classes());
        let mut leads = Self {
            floor: constants.stated_floor,
            greatest: constants.greatest_lead,
            shares: data.uniform(),
            factors: vec![1.0; k],
            origins: vec![0.0; data.n_workers()],
            usual: vec![0.0; data.n_workers()],
        };
        let of_workers = |values: &[f64]| {
            let mut sums = vec![[0.0; 3]; data.n_workers()];
            for (claim, &value) in claims.iter().zip(values) {
                vector::add(&mut sums[claim.worker], &[1.0, value, value * value]);
            }
            let moments = |[n, total, squares]: [f64; 3]| {
                (total / n, (squares / n - (total / n).powi(2)).max(0.0).sqrt())
            };
            Vec::from_iter(
                sums.into_iter().map(|[n, total, squares]| moments([n.max(1.0), total, squares])),
            )
        };
        // On a slider from 0 to 100, or as the probability of a long text, a low number still says something.
        let plain = of_workers(&leads.of_all(data, &claims));
        leads.origins = plain.iter().map(|(mean, deviation)| (mean - deviation).min(0.0)).collect();
        leads.shares = stated_shares(data, &claims);

        let varies = varies(data, &claims);
        let positive =
            Vec::from_iter(leads.of_all(data, &claims).into_iter().map(|lead| lead.max(0.0)));
        leads.usual = of_workers(&positive)
            .iter()
            .zip(varies)
            .map(|((mean, _), varies)| if varies { *mean } else { 0.0 })
            .collect();
        let mut sums = vec![[CLASS_PRIOR; 2]; k];
        for (claim, lead) in
            claims.iter().zip(positive).filter(|(claim, _)| leads.usual[claim.worker] > 0.0)
        {
            vector::add(&mut sums[claim.label], &[1.0, lead / leads.usual[claim.worker]]);
        }
        leads.factors = sums.into_iter().map(|[n, total]| total / n).collect();
        leads
    }

    /// Whether to learn from an item. Every so many items could all be one panel's, so they are spread by the golden ratio.
    pub fn is_sampled(data: &Annotations, item: usize) -> bool {
        let place = (item as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        place * (data.votes.len() as u64) < (SAMPLE_VOTES as u64) << 32
    }

    /// How many usual labels a vote claims to be worth, less 1. If it has a distribution, `others` gets each other
    /// class's lead over the rest of them, in the same units; otherwise it is emptied.
    #[inline]
    pub fn excess(
        &self,
        data: &Annotations,
        position: usize,
        others: &mut Vec<f64>,
    ) -> Option<f64> {
        let usual =
            *self.usual.get(data.votes.workers[position] as usize).filter(|&&it| it > 0.0)?;
        let claim = Claim::at(data, position)?;
        let (usual, lead) = (usual * self.factors[claim.label], self.lead(data, &claim, others));
        others
            .iter_mut()
            .for_each(|other| *other = (*other / usual).clamp(-self.greatest, self.greatest));
        // A worker who doubts their label says little by it, but never the opposite.
        Some((lead / usual).clamp(0.0, self.greatest) - 1.0)
    }

    fn of_all(&self, data: &Annotations, claims: &[Claim]) -> Vec<f64> {
        let mut leads = vec![0.0; claims.len()];
        parallel::for_each_chunk(&mut leads, parallel::MIN_STEPS, |first, leads| {
            let mut others = Vec::new();
            for (lead, claim) in leads.iter_mut().zip(&claims[first..]) {
                *lead = self.lead(data, claim, &mut others);
            }
        });
        leads
    }

    #[inline]
    fn lead(&self, data: &Annotations, claim: &Claim, others: &mut Vec<f64>) -> f64 {
        let &Claim { position, worker, label, confidence } = claim;
        let ratio = |stated: f64, mean: f64| (1.0 - self.floor) * stated / mean + self.floor;
        others.clear();
        if !data.votes.statements.has_distribution(position) {
            let share = self.shares[label];
            return elementary::ln(ratio(confidence, share) / ratio(1.0 - confidence, 1.0 - share))
                - self.origins[worker];
        }
        let shares = self.shares.iter().enumerate();
        others.extend(
            shares
                .map(|(class, &share)| ratio(data.votes.statements.share(position, class), share)),
        );
        elementary::ln_in_place(others);
        let mean = (others.iter().sum::<f64>() - others[label]) / (others.len() - 1) as f64;
        others.iter_mut().for_each(|log| *log -= mean);
        std::mem::take(&mut others[label]) - self.origins[worker]
    }

    /// Adds a worker whose scale is not known.
    pub fn add_stranger(&mut self) {
        self.origins.push(0.0);
        self.usual.push(0.0);
    }

    pub fn for_workers(&self, worker_map: &WorkerMap) -> Self {
        Self {
            origins: worker_map.or_zero(&self.origins),
            usual: worker_map.or_zero(&self.usual),
            shares: self.shares.clone(),
            factors: self.factors.clone(),
            ..*self
        }
    }

    #[cfg(feature = "serde")]
    pub fn suit(&self, n_workers: usize, n_classes: usize) -> bool {
        [self.usual.len(), self.origins.len()] == [n_workers; 2]
            && [self.shares.len(), self.factors.len()] == [n_classes; 2]
            && self.shares.iter().chain(&self.factors).all(|&it| it > 0.0)
            && self.shares.iter().all(|&share| share < 1.0 || n_classes == 1)
            && self.floor > 0.0
            && self.floor < 1.0
            && self.greatest >= 1.0
    }
}

/// The votes to learn from.
fn claims(data: &Annotations) -> Vec<Claim> {
    let (mut claims, mut counts) = (Vec::new(), vec![0; data.n_workers()]);
    for item in 0..data.n_items() {
        let is_sampled = Leads::is_sampled(data, item);
        for position in data.votes.span(item) {
            let count = &mut counts[data.votes.workers[position] as usize];
            if (is_sampled || *count < VOTES_OF_EACH)
                && let Some(claim) = Claim::at(data, position)
            {
                *count += 1;
                claims.push(claim);
            }
        }
    }
    claims
}

/// Whether each worker states more than one confidence.
fn varies(data: &Annotations, claims: &[Claim]) -> Vec<bool> {
    let mut ranges = vec![(f64::MAX, 0.0_f64); data.n_workers()];
    for claim in claims {
        let (least, most) = &mut ranges[claim.worker];
        (*least, *most) = (least.min(claim.confidence), most.max(claim.confidence));
    }
    ranges.into_iter().map(|(least, most)| most - least > SAME).collect()
}

/// The mean stated probability of each class, with one statement for each thrown in.
fn stated_shares(data: &Annotations, claims: &[Claim]) -> Vec<f64> {
    let k = data.n_classes();
    let (mut shares, mut of_each) = (vec![1.0; k], 0.0);
    for &Claim { position, label, confidence, .. } in claims {
        if data.votes.statements.has_distribution(position) {
            (0..k).for_each(|class| shares[class] += data.votes.statements.share(position, class));
        } else {
            let of_another = ((1.0 - confidence) / (k - 1) as f64).min((k as f64).recip());
            shares[label] += 1.0 - k as f64 * of_another;
            of_each += of_another;
        }
    }
    shares.iter_mut().for_each(|share| *share += of_each);
    simplex::normalize(&mut shares);
    shares
}
