//! How many more items to check, if the sample is too small for a threshold.

use rand_distr::{Distribution, Poisson};

use super::threshold::{Look, Looks};
use crate::numeric::random;

const N_TRIALS: usize = 200;
/// The share of the trials that must give a threshold. The advice goes only to samples that look promising,
/// some of them by luck, so this is above the four in five that it promises.
const ASSURANCE: f64 = 0.85;
/// The fit's own confidence counts as this many checked items.
const TRUST: f64 = 40.0;
/// One error is thrown in among the most confident items, as in Laplace's rule of succession.
const DOUBT: f64 = 1.0;

impl Looks {
    /// The fewest more checked items that would very likely give a threshold, if any number would.
    ///
    /// Each trial draws the true shares of right and wrong items at each confidence by the Bayesian bootstrap
    /// (Rubin 1981), and then a further sample from those.
    pub fn n_more_needed(&self) -> Option<usize> {
        let all = self.all().last()?;
        let worlds: Vec<Vec<f64>> = (0..N_TRIALS).map(|trial| self.draw_world(trial)).collect();
        let is_enough = |&n_more: &usize| {
            let fails = |&(trial, world): &(usize, &Vec<f64>)| {
                self.largest_passing(&self.after(n_more, world, trial)).is_none()
            };
            let n_allowed = ((1.0 - ASSURANCE) * N_TRIALS as f64) as usize;
            worlds.iter().enumerate().filter(fails).nth(n_allowed).is_none()
        };
        let sizes = std::iter::successors(Some(10), |n: &usize| Some(n + n.div_ceil(5)));
        sizes.take_while(|&n_more| n_more < all.n_items - all.n_checked).find(is_enough)
    }

    /// About the fewest more checked items that would give a threshold if none of them is wrong.
    pub fn n_more_at_best(&self) -> Option<usize> {
        let all = self.all().last()?;
        let n_unchecked = all.n_items - all.n_checked;
        let is_enough = |&n_more: &usize| {
            let checked = |look: &Look| {
                let more =
                    (look.n_items - look.n_checked) as f64 * n_more as f64 / n_unchecked as f64;
                Look { n_checked: look.n_checked + more as usize, ..*look }
            };
            self.largest_passing(&Vec::from_iter(self.all().iter().map(checked))).is_some()
        };
        let sizes = std::iter::successors(Some(1), |n: &usize| Some(n + n.div_ceil(20)));
        sizes.take_while(|&n_more| n_more < n_unchecked).find(is_enough)
    }

    /// What each look adds to the one before.
    fn steps(&self) -> impl Iterator<Item = Look> {
        let before = std::iter::once(Look::default()).chain(self.all().iter().copied());
        self.all().iter().zip(before).map(|(look, before)| Look {
            confidence: look.confidence,
            n_items: look.n_items - before.n_items,
            n_checked: look.n_checked - before.n_checked,
            n_wrong: look.n_wrong - before.n_wrong,
        })
    }

    /// For each step, the shares of all items that are in it and right, and in it and wrong.
    fn draw_world(&self, trial: usize) -> Vec<f64> {
        let stream = &mut random::stream(0, trial as u64);
        let n_items = self.all().last().map_or(1, |all| all.n_items) as f64;
        let counts = self.steps().flat_map(|step| {
            let trust = TRUST * step.n_items as f64 / n_items;
            let n_right = (step.n_checked - step.n_wrong) as f64;
            let n_wrong = step.n_wrong as f64;
            [n_right + trust * step.confidence, n_wrong + trust * (1.0 - step.confidence)]
        });
        let mut shares: Vec<f64> = counts.collect();
        shares[1] += DOUBT;
        random::dirichlet(&mut shares, stream);
        shares
    }

    /// The looks once about `n_more` items of that world have been checked too.
    fn after(&self, n_more: usize, world: &[f64], trial: usize) -> Vec<Look> {
        let stream = &mut random::stream(1, trial as u64);
        let mut total = Look::default();
        let mut draw = |share: f64| {
            Poisson::new(n_more as f64 * share).map_or(0.0, |count| count.sample(stream)) as usize
        };
        let add = |(step, shares): (Look, &[f64])| {
            let n_right = draw(shares[0]);
            let n_wrong = draw(shares[1]);
            let n_items = total.n_items + step.n_items;
            let n_checked = n_items.min(total.n_checked + step.n_checked + n_right + n_wrong);
            let n_wrong = n_checked.min(total.n_wrong + step.n_wrong + n_wrong);
            total = Look { confidence: step.confidence, n_items, n_checked, n_wrong };
            total
        };
        self.steps().zip(world.chunks_exact(2)).map(add).collect()
    }
}
