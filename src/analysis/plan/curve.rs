//! How the accuracy of a real crowd grows with its labels.
//!
//! On public data, the log odds of a right class rise by about the logarithm of what the labels are
//! worth. Simulation promises far more, and holds only where workers err independently.

use super::simulation;
use crate::analysis::worth::{REDUNDANCY, Worth};
use crate::audit::{Auditor, MIN_CHECKED};
use crate::numeric::elementary::{ln, logistic, logit};
use crate::numeric::simplex;
use crate::{Dependence, Fit, Result};

/// How far the true log odds may lie below and above a fit's own. The fit already allows for errors that
/// workers share, so a good crowd is more often better than it can show.
const UNCHECKED_REACH: [f64; 2] = [0.5, 1.5];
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
    independence: f64,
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
        let data = fit.data();
        let redundancy = sober.dependence().map_or(REDUNDANCY, Dependence::redundancy);
        let independence = f64::max(1.0 - redundancy / REDUNDANCY, 0.0);
        let labelled = || (0..data.n_items()).filter(|&item| data.is_classified(item));
        let n_labels = data.n_usual_labels(|item| data.n_class_labels(item));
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

                (accuracy, UNCHECKED_REACH.map(|reach| reach.hypot(noise)))
            }
        };
        Ok(Self {
            independent: (independence > EXTREME && sober.prevalence().is_some())
                .then(|| sober.clone()),
            independence,
            labels_per_item: n_labels as f64 / labelled().count() as f64,
            anchor: odds(accuracy),
            reach,
            floor: sober.prevalence().map_or(0.0, simplex::max).min(accuracy),
        })
    }

    /// The accuracy, and the two ends of its range. A pilot can look more or less independent than
    /// it is, so the range takes in both a usual crowd's growth and the simulated one.
    pub fn at(&self, labels_per_item: &[usize], seed: u64) -> Result<Vec<[f64; 3]>> {
        let accuracy = |growth: f64| logistic(self.anchor + growth).max(self.floor);
        let end = |growth: f64, reach: f64| {
            let odds = logit(accuracy(growth).min(1.0 - EXTREME));
            logistic(odds + reach.hypot(GROWTH_REACH * growth).copysign(reach))
        };
        let point = |(&n_labels, simulated): (&usize, Option<f64>)| {
            let usual = self.usual_growth(n_labels);
            let own = usual + simulated.map_or(0.0, |growth| self.independence * (growth - usual));
            let lower = end(own.min(usual), -self.reach[0]);
            let upper = end(simulated.unwrap_or(usual).max(usual), self.reach[1]);
            [accuracy(own), lower, upper.max(accuracy(own))]
        };
        let simulated = self.simulated_growth(labels_per_item, seed)?.into_iter().map(Some);
        Ok(labels_per_item
            .iter()
            .zip(simulated.chain(std::iter::repeat(None)))
            .map(point)
            .collect())
    }

    /// How far the log odds rise from today's.
    fn usual_growth(&self, n_labels: usize) -> f64 {
        const NO_LABEL: f64 = 0.01;
        ln(Worth::USUAL.of(NO_LABEL.max(n_labels as f64)) / Worth::USUAL.of(self.labels_per_item))
    }

    /// Empty if there is no fit to simulate.
    fn simulated_growth(&self, labels_per_item: &[usize], seed: u64) -> Result<Vec<f64>> {
        let Some(fit) = &self.independent else { return Ok(Vec::new()) };
        let below = (self.labels_per_item as usize).min(super::MAX_LABELS);
        let shares =
            simulation::accuracy(fit, &[&[below, below + 1], labels_per_item].concat(), seed)?;
        let odds: Vec<f64> = shares.into_iter().map(|share| logit(share.min(1.0 - 1e-9))).collect();
        let today = odds[0] + self.labels_per_item.fract() * (odds[1] - odds[0]);
        Ok(odds[2..].iter().map(|odds| odds - today).collect())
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
