//! How the accuracy of a real crowd grows with its labels.
//!
//! On public data, the log odds of a right class rise by about the logarithm of what the labels are
//! worth. Simulation promises far more, and holds only where workers err independently.

use super::projection::{Anchor, EXTREME, Projection};
use super::simulation;
use crate::analysis::design_effect::{DesignEffect, REDUNDANCY};
use crate::audit::{Auditor, MIN_CHECKED};
use crate::numeric::elementary::{ln, logit};
use crate::numeric::simplex;
use crate::{Dependence, Fit, Monitor, Result};

/// The level of the checked items' interval, and its normal quantile.
const LEVEL: f64 = 0.9;
const Z: f64 = 1.645;

/// The least error that a simulation can tell from none.
const RESOLUTION: f64 = 1e-4;

#[derive(Clone, Debug)]
pub(super) struct Curve {
    /// The fit to simulate, as far as its workers are independent.
    independent: Option<Fit>,
    redundancy: f64,
    labels_per_item: f64,
    anchor: Anchor,
}

impl Curve {
    /// `auto_fit` is a fit of `auto` to the labels of `fit`.
    pub fn new(fit: &Fit, auto_fit: &Fit) -> Result<Self> {
        let data = fit.data();
        let redundancy = auto_fit.dependence().map_or(REDUNDANCY, Dependence::redundancy);
        let labelled = || (0..data.n_items()).filter(|&item| data.is_classified(item));
        let n_labels = data.n_usual_labels(|item| data.n_class_labels(item));
        let odds = |share: f64| logit(share.clamp(EXTREME, 1.0 - EXTREME));

        let proved = if data.n_representative() >= MIN_CHECKED {
            Auditor::new().level(LEVEL).audit(fit)?.accuracy()
        } else {
            None
        };
        let (accuracy, noise) = match proved {
            Some(proved) => {
                let surest = 1.0 - 0.5 / data.n_representative() as f64;
                let accuracy = proved.estimate().min(surest);
                (
                    accuracy,
                    [proved.lower(), proved.upper()].map(|end| (odds(end) - odds(accuracy)).abs()),
                )
            }
            None => {
                let (accuracy, n_items) = expected_accuracy(auto_fit);
                let noise = Z / (n_items * accuracy * (1.0 - accuracy) + 1.0).sqrt();
                (accuracy, [noise; 2])
            }
        };
        Ok(Self {
            independent: (redundancy < REDUNDANCY && auto_fit.prevalence().is_some())
                .then(|| auto_fit.clone()),
            redundancy,
            labels_per_item: n_labels as f64 / labelled().count() as f64,
            anchor: Anchor {
                log_odds: odds(accuracy),
                noise,
                is_proven: proved.is_some(),
                floor: auto_fit.prevalence().map_or(0.0, simplex::max).min(accuracy),
            },
        })
    }

    pub fn is_proven(&self) -> bool {
        self.anchor.is_proven
    }

    pub fn at(
        &self,
        labels_per_item: &[usize],
        seed: u64,
        monitor: Monitor<'_>,
    ) -> Result<Vec<Projection>> {
        let simulated = self.simulated_growth(labels_per_item, seed, monitor)?;
        let projection = |(index, &n_labels): (usize, &usize)| Projection {
            anchor: self.anchor,
            gain: self.gain(n_labels),
            simulated: simulated.get(index).copied(),
            redundancy: self.redundancy,
        };
        Ok(labels_per_item.iter().enumerate().map(projection).collect())
    }

    /// The logarithm of how much more a usual crowd's labels would be worth than today.
    fn gain(&self, n_labels: usize) -> f64 {
        const NO_LABEL: f64 = 0.01;
        ln(DesignEffect::USUAL.effective_labels(NO_LABEL.max(n_labels as f64))
            / DesignEffect::USUAL.effective_labels(self.labels_per_item))
    }

    /// Empty if there is no fit to simulate.
    fn simulated_growth(
        &self,
        labels_per_item: &[usize],
        seed: u64,
        monitor: Monitor<'_>,
    ) -> Result<Vec<f64>> {
        let Some(fit) = &self.independent else { return Ok(Vec::new()) };
        let below = (self.labels_per_item as usize).min(super::MAX_LABELS);
        let shares = simulation::accuracy(
            fit,
            &[&[below, below + 1], labels_per_item].concat(),
            seed,
            monitor,
        )?;
        let odds: Vec<f64> = shares
            .into_iter()
            .map(|share| logit(share.clamp(RESOLUTION, 1.0 - RESOLUTION)))
            .collect();
        // Today's mean number of labels lies between the first two that were simulated.
        let today = odds[0] + self.labels_per_item.fract() * (odds[1] - odds[0]);
        Ok(odds[2..].iter().map(|odds| odds - today).collect())
    }
}

/// The mean confidence of the labelled items whose class is not known, and their number.
fn expected_accuracy(fit: &Fit) -> (f64, f64) {
    let data = fit.data();
    let open = (0..data.n_items()).filter(|&item| data.is_classified(item) && data.is_open(item));
    let mut n = 0.0;
    let mut total = 0.0;
    for item in open {
        n += 1.0;
        total += simplex::max(fit.posterior(item));
    }
    (total / n, n)
}
