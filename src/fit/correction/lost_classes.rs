//! Classes that many items have, and that the result gives to few.

use crate::{Fit, text};

/// A class is nearly lost if it has this share of the items, and the result gives it to half as many.
const LEAST_SHARE: f64 = 0.02;
const SHOWN: usize = 3;

impl Fit {
    /// Says why the result has far fewer items of a class than the sample shows, if it has. `shares` has the
    /// estimate of each class's share, with a lower bound.
    pub(crate) fn lost_classes(&self, shares: impl Iterator<Item = (f64, f64)>) -> Option<String> {
        let mut given = vec![0.0; self.data.n_classes()];
        for class in self.open_winners() {
            given[class] += 1.0;
        }
        let n_open: f64 = given.iter().sum();
        let describe = |(class, (given, (share, lower))): (&str, (&f64, (f64, f64)))| {
            let given = given / n_open;
            let is_lost = share >= LEAST_SHARE && given < lower.min(share / 2.0);
            let given = 100.0 * given;
            let share = 100.0 * share;
            is_lost.then(|| {
                let class = text::quote(class);
                format!("{class} to {given:.0}% of the items, though about {share:.0}% have it")
            })
        };
        let lost = self.data.classes().iter().zip(given.iter().zip(shares)).filter_map(describe);
        let lost: Vec<String> = lost.take(SHOWN).collect();
        (!lost.is_empty()).then(|| {
            format!(
                "the result gives {}. Each item gets its likeliest class, and the labels seldom make such a \
                 class the likeliest. To count it, use the audit's share; to find it, sort by its probability",
                lost.join(", and ")
            )
        })
    }
}
