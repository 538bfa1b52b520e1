//! How the accuracy of a real crowd grows with its labels.
//!
//! On public data, the log odds of a right class rise by about the logarithm of what the labels are
//! worth. Simulation promises far more, and holds only where workers err independently.

use super::simulation;
use crate::audit::{Auditor, MIN_CHECKED};
use crate::fit::Worth;
use crate::numeric::elementary::{ln, logistic, logit};
use crate::numeric::simplex;
use crate::{Fit, Result};

/// How far the true log odds may lie below and above a fit's own. Errors that all workers share are
/// not seen, so the truth is more often below.
const UNCHECKED_REACH: [f64; 2] = [1.0, 0.7];
/// The share of that which is left for workers who are shown to be independent.
const INDEPENDENT_REACH: f64 = 0.4;
/// The level of the checked items' interval, and its normal quantile.
const LEVEL: (f64, f64) = (0.9, 1.645);
/// The growth is known to within this share of itself.
const GROWTH_REACH: f64 = 0.7;
/// Keeps log odds finite.
const EXTREME: f64 = 1e-3;

#[derive(Clone, Debug)]
pub(super) struct Curve {
    /// The fit to simulate, as far as its workers are independent.
    independent: Option<Fit>,
    worth: Worth,
    labels_per_item: f64,
    /// The log odds of today's accuracy, and how far the truth may lie below and above them.
    anchor: f64,
    reach: [f64; 2],
    /// The accuracy of always naming the commonest class.
    floor: f64,
}

impl Curve {
    /// `sober` is a fit of `auto` to the labels of `fit`.
    pub fn new(fit: &Fit, sober: &Fit) -> Result<Self> {
        let (data, worth) = (fit.data(), sober.worth().unwrap_or(Worth::USUAL));
        let labelled = || (0..data.n_items()).filter(|&item| data.is_classified(item));
        let n_labels: usize = labelled().map(|item| data.n_class_labels(item)).sum();
        let odds = |share: f64| logit(share.clamp(EXTREME, 1.0 - EXTREME));

        let audit =
            (data.n_checked() >= MIN_CHECKED).then(|| Auditor::new().level(LEVEL.0).audit(fit));
        let (accuracy, reach) = match audit.transpose()?.and_then(|audit| audit.accuracy()) {
            Some(proved) => {
                let surest = 1.0 - 0.5 / data.n_checked() as f64;
                let accuracy = proved.estimate().min(surest);
                (
                    accuracy,
                    [proved.lower(), proved.upper()].map(|end| (odds(end) - odds(accuracy)).abs()),
                )
            }
            None => {
                let (accuracy, n_items) = expected_accuracy(sober);
                let noise = LEVEL.1 / (n_items * accuracy * (1.0 - accuracy) + 1.0).sqrt();
                let share = 1.0 - worth.independence * (1.0 - INDEPENDENT_REACH);
                (accuracy, UNCHECKED_REACH.map(|reach| (share * reach).hypot(noise)))
            }
        };
        Ok(Self {
            independent: (worth.independence > EXTREME && sober.confusion.is_some())
                .then(|| sober.clone()),
            worth,
            labels_per_item: n_labels as f64 / labelled().count() as f64,
            anchor: odds(accuracy),
            reach,
            floor: sober.prevalence().map_or(0.0, simplex::max).min(accuracy),
        })
    }

    /// The accuracy, and the two ends of its range.
    pub fn at(&self, labels_per_item: &[usize], seed: u64) -> Result<Vec<[f64; 3]>> {
        let point = |growth: f64| {
            let [below, above] = self.reach.map(|reach| reach.hypot(GROWTH_REACH * growth));
            let accuracy = logistic(self.anchor + growth).max(self.floor);
            let odds = logit(accuracy.min(1.0 - EXTREME));
            [accuracy, logistic(odds - below), logistic(odds + above).max(accuracy)]
        };
        Ok(self.growth(labels_per_item, seed)?.into_iter().map(point).collect())
    }

    /// How far the log odds rise from today's.
    fn growth(&self, labels_per_item: &[usize], seed: u64) -> Result<Vec<f64>> {
        const NO_LABEL: f64 = 0.1;
        let now = self.labels_per_item;
        let by_worth = |worth: Worth| {
            labels_per_item
                .iter()
                .map(move |&n| ln(worth.of(NO_LABEL.max(n as f64)) / worth.of(now)))
        };
        let Some(fit) = &self.independent else { return Ok(by_worth(self.worth).collect()) };

        let below = (now as usize).min(super::MAX_LABELS);
        let counts = [&[below, below + 1], labels_per_item].concat();
        let odds: Vec<f64> = simulation::accuracy(fit, &counts, seed)?
            .into_iter()
            .map(|share| logit(share.min(1.0 - 1e-9)))
            .collect();
        let (today, trust) = (odds[0] + now.fract() * (odds[1] - odds[0]), self.worth.independence);
        let mix =
            |(usual, simulated): (f64, &f64)| (1.0 - trust) * usual + trust * (simulated - today);
        Ok(by_worth(Worth::USUAL).zip(&odds[2..]).map(mix).collect())
    }
}

/// The mean confidence of the labelled items whose class is not known, and their number.
fn expected_accuracy(fit: &Fit) -> (f64, f64) {
    let data = fit.data();
    let open = (0..data.n_items()).filter(|&item| data.is_classified(item) && data.is_open(item));
    let (n, total) = open
        .fold((0.0, 0.0), |(n, total), item| (n + 1.0, total + simplex::max(fit.posterior(item))));
    (total / n, n)
}
