//! What further labels are worth to an item, under a fitted model.

use crate::Fit;
use crate::analysis::design_effect::DesignEffect;
use crate::numeric::elementary::ln;
use crate::numeric::normal;

/// One label seldom turns an item, where a few may. The best gain for each label counts.
const HORIZONS: [f64; 4] = [1.0, 2.0, 4.0, 8.0];
/// Only the leading class's nearest rivals have a chance of passing it.
const N_RIVALS: usize = 2;
/// Accuracies differ from chance and from perfection by at least this share of the way between.
const MARGIN: f64 = 0.02;
/// A worker of whom nothing is known gets this share of the way from chance to perfection.
const USUAL_SKILL: f64 = 0.6;

/// The models' log odds move more than those of one accuracy would, by this factor in their variance.
/// `examples/replay` derives it.
pub(crate) const REACH: f64 = 3.0;

/// The crowd that new labels would come from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crowd {
    pub accuracy: f64,
    pub design_effect: DesignEffect,
}

impl Crowd {
    pub fn usual(n_classes: usize) -> Self {
        let chance = (n_classes as f64).recip();
        Self { accuracy: chance + (1.0 - chance) * USUAL_SKILL, design_effect: DesignEffect::USUAL }
    }

    /// `None` if the fit has learned nothing of its workers.
    pub fn of(fit: &Fit) -> Option<Self> {
        let data = fit.data();
        let mut n = 0.0;
        let mut right = 0.0;
        for item in 0..data.n_items() {
            for (_, label, count) in data.votes.counted(item) {
                if let Some(credit) = fit.posterior(item).get(label) {
                    n += count;
                    right += count * credit;
                }
            }
        }
        let design_effect = DesignEffect::in_fit(fit).unwrap_or(DesignEffect::INDEPENDENT);
        (n > 0.0 && data.has_evidence() && !fit.predictor().is_vote())
            .then(|| Self { accuracy: right / n, design_effect })
    }

    /// The share of its log odds that each of an item's labels keeps.
    pub fn discount(&self, n_labels: usize) -> f64 {
        let n = n_labels.max(1) as f64;
        self.design_effect.effective_labels(n) / n
    }

    /// The rise in the chance that an item's class is right, for each label bought beyond `n_open`.
    pub fn gain(&self, probabilities: &[f64], n_labels: usize, n_open: usize) -> f64 {
        self.gain_at(REACH, probabilities, n_labels, n_open)
    }

    /// The same, with another [`REACH`].
    pub fn gain_at(
        &self,
        reach: f64,
        probabilities: &[f64],
        n_labels: usize,
        n_open: usize,
    ) -> f64 {
        // The largest shares in order, by insertion.
        let mut leaders = [0.0; N_RIVALS + 1];
        for mut share in probabilities.iter().copied() {
            for leader in &mut leaders {
                let smaller = share.min(*leader);
                *leader = share.max(*leader);
                share = smaller;
            }
        }
        let [leader, rivals @ ..] = leaders;
        let information = reach * information(self.accuracy, probabilities.len());
        let value = |n_more: f64| -> f64 {
            let n = n_labels as f64;
            let n_added = self.design_effect.effective_labels(n + n_more)
                - self.design_effect.effective_labels(n);
            let spread = (information * n_added).sqrt();
            rivals.iter().map(|&rival| overtaking(leader, rival, spread)).sum()
        };
        let open = value(n_open as f64);
        let rates = HORIZONS.map(|n_more| (value(n_open as f64 + n_more) - open) / n_more);
        rates.into_iter().fold(0.0, f64::max)
    }
}

/// From 0, for a worker at chance, to 1.
pub(crate) fn skill(accuracy: f64, n_classes: usize) -> f64 {
    let chance = (n_classes as f64).recip();
    ((accuracy - chance) / (1.0 - chance)).clamp(MARGIN, 1.0 - MARGIN)
}

/// How much likelier a worker is to name the true class than a given other one.
pub(crate) fn odds(accuracy: f64, n_classes: usize) -> f64 {
    let skill = skill(accuracy, n_classes);
    1.0 + n_classes as f64 * skill / (1.0 - skill)
}

/// The variance that one independent label adds to the log odds of two classes.
fn information(accuracy: f64, n_classes: usize) -> f64 {
    2.0 * skill(accuracy, n_classes) * ln(odds(accuracy, n_classes))
}

/// What is gained by switching to the rival if it leads, once the log odds have moved by a normal
/// amount with this standard deviation.
fn overtaking(leader: f64, rival: f64, spread: f64) -> f64 {
    if rival == 0.0 || spread == 0.0 {
        return 0.0;
    }
    let lead = ln(leader / rival) / spread;
    let [rightly_passed, _] = normal::tails(lead - spread / 2.0);
    let [wrongly_passed, _] = normal::tails(lead + spread / 2.0);
    rival * rightly_passed - leader * wrongly_passed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_even_item_gains_what_a_normal_signal_tells() {
        // Two normals two deviations apart are told apart in Φ(1) = 0.841345 of the cases.
        approx::assert_abs_diff_eq!(overtaking(0.5, 0.5, 2.0), 0.341_345, epsilon = 1e-6);
        approx::assert_abs_diff_eq!(odds(0.6, 3), 3.0, epsilon = 1e-12);
    }

    #[test]
    fn labels_that_repeat_each_other_are_worth_less_on_a_crowded_item() {
        let gain = |design_effect, n_labels| {
            Crowd { accuracy: 0.8, design_effect }.gain(&[0.7, 0.3], n_labels, 0)
        };
        assert!(gain(DesignEffect::USUAL, 10) < gain(DesignEffect::USUAL, 2) / 5.0);
        approx::assert_abs_diff_eq!(
            gain(DesignEffect::INDEPENDENT, 10),
            gain(DesignEffect::INDEPENDENT, 2),
            epsilon = 1e-12
        );
    }
}
