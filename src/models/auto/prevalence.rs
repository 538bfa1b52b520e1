//! The share of the items in each class.
//!
//! The vote takes the workers' errors for items of a rare class, and the anchor passes some of that
//! on. But real items make workers agree, and errors do not. So their agreement on a class caps its share.

use std::ops::Range;

use super::design::Design;
use crate::numeric::{simplex, unrolled, vector, vectorized};

/// A rare class may be harder than the rest. So its recall is taken to be only this share of the way
/// from chance to the workers' accuracy.
const RECALL: f64 = 0.75;
/// Agreeing pairs that each class is credited with, since a few items may show none by chance.
const IMAGINED_PAIRS: f64 = 2.0;

/// The mean of the `posteriors`, which are items × classes, with each class capped.
pub(super) fn class_shares(design: &Design, posteriors: &[f64]) -> Vec<f64> {
    let n_classes = design.data.n_classes();
    let mut totals = Totals::zeros(n_classes);
    let count = |items| {
        vectorized!(unrolled!(
            k = n_classes,
            [2, 3, 4],
            Totals::count(design, posteriors, items, k)
        ))
    };
    for part in design.data.votes.map_chunks(n_classes, count) {
        totals.add(&part);
    }
    // One even item is added, so that no class is empty.
    let mut shares = design.data.uniform();
    vector::add(&mut shares, &totals.items);
    simplex::normalize(&mut shares);
    if totals.n_pairs > 0.0 {
        let n_items = design.data.n_items() as f64;
        for (class, share) in shares.iter_mut().enumerate() {
            *share = share
                .min(totals.cap(class, design.n_named().recip()).max(totals.gold[class] / n_items));
        }
        simplex::normalize(&mut shares);
    }
    shares
}

/// Over the pairs of labels on an item, where an item counts once for each label after its first.
/// Rules are left out, since they give one label whatever the class.
struct Totals {
    n_pairs: f64,
    /// The pairs whose first label is right.
    n_right: f64,
    /// For each class, the pairs whose first label names it.
    first: Vec<f64>,
    /// For each class, the pairs whose labels both name it.
    both: Vec<f64>,
    /// For each class, its expected items, and those of them that are gold.
    items: Vec<f64>,
    gold: Vec<f64>,
}

impl Totals {
    fn zeros(n_classes: usize) -> Self {
        let [first, both, items, gold] = [(); 4].map(|()| vec![0.0; n_classes]);
        Self { n_pairs: 0.0, n_right: 0.0, first, both, items, gold }
    }

    #[inline(always)]
    fn count(design: &Design, posteriors: &[f64], items: Range<usize>, n_classes: usize) -> Self {
        let mut totals = Self::zeros(n_classes);
        let mut n_naming = vec![0.0; n_classes];
        for item in items {
            let posterior = &posteriors[item * n_classes..][..n_classes];
            vector::add(&mut totals.items, posterior);
            if let Some(class) = design.data.prior(item).class() {
                totals.gold[class] += 1.0;
            }
            n_naming.fill(0.0);
            let mut n_labels = 0.0;
            for vote in design.votes(item).filter(|vote| !design.rules.is_rule[vote.worker]) {
                vector::add_at(&mut n_naming, vote.label, vote.count);
                n_labels += vote.count;
            }
            let weight =
                if n_labels > 1.0 { design.uncrowded_share(n_labels) / n_labels } else { 0.0 };
            let n_partners = weight * (n_labels - 1.0);
            totals.n_pairs += n_partners * n_labels;
            totals.n_right +=
                n_partners * n_naming.iter().zip(posterior).map(|(n, p)| n * p).sum::<f64>();
            vector::zip_with(&mut totals.first, &n_naming, |total, n| total + n_partners * n);
            vector::zip_with(&mut totals.both, &n_naming, |total, n| {
                total + weight * n * (n - 1.0).max(0.0)
            });
        }
        totals
    }

    fn add(&mut self, other: &Self) {
        self.n_pairs += other.n_pairs;
        self.n_right += other.n_right;
        vector::add(&mut self.first, &other.first);
        vector::add(&mut self.both, &other.both);
        vector::add(&mut self.items, &other.items);
        vector::add(&mut self.gold, &other.gold);
    }

    /// If a class has the odds x, a share p of the labels, and the recall r, then two labels on an item
    /// name it with the covariance x (r − p)².
    fn cap(&self, class: usize, chance: f64) -> f64 {
        let recall = chance + RECALL * (self.n_right / self.n_pairs - chance);
        let label_share = self.first[class] / self.n_pairs;
        let covariance = f64::max(self.both[class] / self.n_pairs - label_share.powi(2), 0.0)
            + IMAGINED_PAIRS / self.n_pairs;
        covariance / (covariance + f64::max(recall - label_share, 0.0).powi(2))
    }
}
