//! Sorts what the items show by the claim that it bears on.

use super::Case;
use super::interval::Outcomes;
use crate::Fit;
use crate::metrics::Reliability;
use crate::numeric::simplex;

pub(super) struct Estimators {
    pub accuracy: Outcomes,
    pub shares: Vec<Outcomes>,
    pub workers: Vec<Outcomes>,
    pub reliability: Reliability,
}

impl Estimators {
    /// The fit's other items, such as its gold, have classes that are known but no sample.
    pub fn new(fit: &Fit, cases: &[Case<'_>]) -> Self {
        let data = fit.data();
        let mut estimators = Self {
            accuracy: Outcomes::default(),
            shares: vec![Outcomes::default(); data.n_classes()],
            workers: vec![Outcomes::default(); data.workers().len()],
            reliability: Reliability::default(),
        };
        for case in cases {
            estimators.accuracy.add(case.confidence(), case.is_right());
            if let Some(is_right) = case.is_right() {
                estimators.reliability.add(case.confidence(), is_right.into());
            }
            estimators.for_each_claim(fit, case.item, |outcomes, class| {
                outcomes.add(case.probabilities[class], case.class.map(|own| own == class));
            });
        }
        let mut is_case = vec![false; data.n_items()];
        for case in cases {
            is_case[case.item] = true;
        }
        for item in (0..data.n_items()).filter(|&item| !is_case[item]) {
            let known = simplex::winner(fit.posterior(item));
            estimators
                .for_each_claim(fit, item, |outcomes, class| outcomes.add_known(class == known));
        }
        estimators
    }

    /// Each share, and each of the item's workers, with the class that counts in its favour.
    fn for_each_claim(
        &mut self,
        fit: &Fit,
        item: usize,
        mut take: impl FnMut(&mut Outcomes, usize),
    ) {
        for (class, share) in self.shares.iter_mut().enumerate() {
            take(share, class);
        }
        for (worker, label, _) in fit.data().votes.counted(item) {
            if label < self.shares.len()
                && let Some(outcomes) = self.workers.get_mut(worker)
            {
                take(outcomes, label);
            }
        }
    }
}
