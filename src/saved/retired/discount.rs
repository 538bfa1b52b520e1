//! What dependent labels are worth, in fits from release 0.1.0.

use crate::numeric::{elementary, simplex};

/// How much less an item's labels say than independent ones would.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Discount {
    /// n labels count as n / √(1 + (n − 1) × this).
    pub redundancy: f64,
    /// From 0 to 1, how far that shrinks further, towards one label.
    pub doubt: f64,
    /// A lead of x nats counts as ln(1 + this × x) / this, since the errors that remain behind a
    /// large one are those that the workers share.
    pub saturation: f64,
}

impl Discount {
    /// How many independent labels `n_labels` are worth.
    pub fn worth(self, n_labels: f64) -> f64 {
        let worth = n_labels / (1.0 + (n_labels - 1.0) * self.redundancy).sqrt();
        worth + self.doubt * (1.0 - worth)
    }

    /// Turns an item's log scores into probabilities. The order of the classes stays.
    #[inline(always)]
    pub fn apply(self, scores: &mut [f64], n_labels: usize) {
        let (top, n_labels) = (simplex::max(scores), n_labels.max(1) as f64);
        let temperature = n_labels / self.worth(n_labels);
        for score in scores.iter_mut() {
            let lead = (top - *score) / temperature;
            *score = match self.saturation > 0.0 {
                true => -elementary::ln(1.0 + self.saturation * lead) / self.saturation,
                false => -lead,
            };
        }
        elementary::exp_in_place(scores);
        simplex::normalize(scores);
    }
}
