//! Puts each worker's stated confidence on a common scale.
//!
//! A label's *lead* is the log of its stated probability, less the mean log of the other classes'. Divided by its
//! worker's usual lead, it says how many of their usual labels it claims to be worth.

use crate::Annotations;
use crate::fit::EvidenceConstants;
use crate::numeric::elementary;

/// What is learned of confidence is learned from about this many votes at most.
const SAMPLE_VOTES: usize = 500_000;
/// Leads that are closer than this differ only by rounding.
const SAME_LEAD: f64 = 1e-4;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Leads {
    floor: f64,
    greatest: f64,
    /// Each worker's mean lead; 0 if they state nothing, or always the same.
    pub usual: Vec<f64>,
}

impl Leads {
    pub fn measure(data: &Annotations, constants: &EvidenceConstants) -> Self {
        let mut leads = Self {
            floor: constants.stated_floor,
            greatest: constants.greatest_lead,
            usual: Vec::new(),
        };
        let mut sums = vec![[0.0, 0.0, f64::MAX, 0.0]; data.n_workers()];
        let mut others = Vec::new();
        for position in Self::sample(data).flat_map(|item| data.votes.span(item)) {
            if let Some(lead) = leads.lead(data, position, &mut others) {
                let [n, total, least, most] = &mut sums[data.votes.workers[position] as usize];
                (*n, *total, *least, *most) =
                    (*n + 1.0, *total + lead, least.min(lead), most.max(lead));
            }
        }
        let usual = |[n, total, least, most]: [f64; 4]| {
            if most - least > SAME_LEAD { total / n } else { 0.0 }
        };
        leads.usual = sums.into_iter().map(usual).collect();
        leads
    }

    /// The items to learn from.
    pub fn sample(data: &Annotations) -> impl Iterator<Item = usize> + use<> {
        (0..data.n_items()).step_by(data.votes.len().div_ceil(SAMPLE_VOTES).max(1))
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
        let lead = self.lead(data, position, others)?;
        others
            .iter_mut()
            .for_each(|other| *other = (*other / usual).clamp(-self.greatest, self.greatest));
        Some((lead / usual).min(self.greatest) - 1.0)
    }

    /// A worker who doubts their label says little by it, but never the opposite.
    #[inline]
    fn lead(&self, data: &Annotations, position: usize, others: &mut Vec<f64>) -> Option<f64> {
        let (k, label) = (data.n_classes(), data.votes.labels[position] as usize);
        let confidence = data.votes.confidence(position).filter(|_| label < k && k > 1)?;
        let (even, n_others) = (self.floor / k as f64, (k - 1) as f64);
        let floored = |share: f64| (1.0 - self.floor) * share + even;
        others.clear();
        if !data.votes.statements.has_distribution(position) {
            return Some(
                elementary::ln(floored(confidence) / floored((1.0 - confidence) / n_others))
                    .max(0.0),
            );
        }
        others.extend((0..k).map(|class| floored(data.votes.statements.share(position, class))));
        elementary::ln_in_place(others);
        let mean = (others.iter().sum::<f64>() - others[label]) / n_others;
        others.iter_mut().for_each(|log| *log -= mean);
        Some(std::mem::take(&mut others[label]).max(0.0))
    }

    #[cfg(feature = "serde")]
    pub fn suit(&self, n_workers: usize) -> bool {
        self.usual.len() == n_workers
            && self.floor > 0.0
            && self.floor < 1.0
            && self.greatest >= 1.0
    }
}
