//! A worker as a test for one class.

use super::Estimate;
use crate::Parameters;

/// How well a worker tells the [positive](super::Sampler::positive) class from the others.
///
/// An external label calls an item neither positive nor negative.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Diagnostic {
    sensitivity: Estimate,
    specificity: Estimate,
    ppv: Estimate,
    npv: Estimate,
}

impl Diagnostic {
    pub(super) fn new(
        draws: &[Parameters],
        worker: usize,
        positive: usize,
        summarize: impl Fn(Vec<f64>) -> Estimate,
    ) -> Self {
        let values: Vec<[f64; 4]> =
            draws.iter().map(|draw| measures(draw, worker, positive)).collect();
        let [sensitivity, specificity, ppv, npv] = std::array::from_fn(|measure| {
            summarize(values.iter().map(|draw| draw[measure]).collect())
        });
        Self { sensitivity, specificity, ppv, npv }
    }

    /// The share of positive items that the worker calls positive.
    pub fn sensitivity(&self) -> Estimate {
        self.sensitivity
    }

    /// The share of the other items that the worker calls negative.
    pub fn specificity(&self) -> Estimate {
        self.specificity
    }

    /// The positive predictive value: the share of the worker's positive calls that are right.
    pub fn ppv(&self) -> Estimate {
        self.ppv
    }

    /// The negative predictive value: the share of the worker's negative calls that are right.
    pub fn npv(&self) -> Estimate {
        self.npv
    }
}

fn measures(draw: &Parameters, worker: usize, positive: usize) -> [f64; 4] {
    let n_classes = draw.n_classes();
    let len = n_classes * draw.n_answers;
    let rows = draw.confusion[worker * len..][..len].chunks_exact(draw.n_answers);
    // The shares of the items, by whether they are positive and whether they are called so.
    let mut joint = [[0.0; 2]; 2];
    let mut sizes = [0.0; 2];
    for (class, (row, share)) in rows.zip(&draw.prevalence).enumerate() {
        // A class that is held at zero still has a row.
        let side = usize::from(class == positive);
        let share = share.max(crate::kernel::FLOOR);
        sizes[side] += share;
        for (label, chance) in row[..n_classes].iter().enumerate() {
            joint[side][usize::from(label == positive)] += share * chance;
        }
    }
    let [[true_negative, false_positive], [false_negative, true_positive]] = joint;
    [
        true_positive / sizes[1],
        true_negative / sizes[0],
        true_positive / (true_positive + false_positive),
        true_negative / (true_negative + false_negative),
    ]
}
