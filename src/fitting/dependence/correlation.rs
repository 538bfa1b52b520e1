//! How strongly workers err together, beyond what an item's class explains.
//!
//! A label's residual is whether it is right less its worker's chance of that. If workers are
//! independent, the product of two residuals on one item has mean zero, even when the class is
//! only known as a posterior.

use super::pairs::{self, Meeting};
use crate::Annotations;

/// A pair's weight stops growing in proportion at about this many shared items, so that a few
/// busy pairs cannot speak for all.
const BUSY_PAIR: f64 = 20.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Correlation {
    /// Between two labels on one item, on average: the mark of items that are hard for everyone.
    pub mean: f64,
    pub standard_error: f64,
    /// How much the covariance differs from pair to pair: the mark of shared habits.
    pub spread: f64,
}

impl Correlation {
    /// From each item's class probabilities, and `accuracy(worker, class)`.
    pub fn measure(
        data: &Annotations,
        probabilities: &[f64],
        accuracy: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let k = data.n_classes();
        let sample = pairs::affordable(data, pairs::PAIR_BUDGET / k.div_ceil(4));
        let posterior =
            |item| &probabilities[data.thinned_source(sample.n_items(), item) * k..][..k];
        let accuracies: Vec<f64> =
            (0..data.n_workers() * k).map(|cell| accuracy(cell / k, cell % k)).collect();
        let residual = |worker: usize, label: usize, class: usize| {
            f64::from(label == class) - accuracies[worker * k + class]
        };

        // The sum over an item's pairs follows from the sums of its residuals and their squares.
        let (mut products, mut squared_products, mut variances, mut n_pairs) = (0.0, 0.0, 0.0, 0.0);
        for item in 0..sample.n_items() {
            let others = sample.votes.span(item).len() as f64 - 1.0;
            let mut product = 0.0;
            for (class, weight) in
                posterior(item).iter().enumerate().filter(|(_, weight)| **weight > 1e-12)
            {
                let residuals =
                    sample.votes.of(item).map(|(worker, label)| residual(worker, label, class));
                let (sum, squares) =
                    residuals.fold((0.0, 0.0), |(sum, squares), r| (sum + r, squares + r * r));
                product += weight * (sum * sum - squares) / 2.0;
                variances += weight * squares * others / 2.0;
            }
            (products, squared_products) =
                (products + product, squared_products + product * product);
            n_pairs += others * (others + 1.0) / 2.0;
        }
        if variances <= 1e-9 {
            return Self { standard_error: 1.0, ..Self::default() };
        }

        let meet = |[n, sum, squares]: &mut [f64; 3],
                    Meeting { item, workers: [a, b], labels: [x, y] }| {
            let classes = posterior(item).iter().enumerate();
            let product: f64 = classes
                .map(|(class, weight)| weight * residual(a, x, class) * residual(b, y, class))
                .sum();
            let excess = product - products / n_pairs;
            (*n, *sum, *squares) = (*n + 1.0, *sum + excess, *squares + excess * excess);
        };
        // Products of a pair's excesses on different items estimate the square of its own mean.
        let close = |[cross, count, noise]: &mut [f64; 3], _, [n, sum, squares]: [f64; 3]| {
            *cross += (sum * sum - squares) / (n + BUSY_PAIR);
            *count += n * (n - 1.0) / (n + BUSY_PAIR);
            *noise += 2.0 * (1.0 - n.recip()) * (squares / (n + BUSY_PAIR)).powi(2);
        };
        let batches = pairs::fold(&sample, meet, close);
        let [cross, count, noise] =
            [0, 1, 2].map(|index| batches.iter().map(|batch| batch[index]).sum::<f64>());
        // Only the part that stands clear of its own noise counts.
        let cross = cross - 2.0 * noise.sqrt();
        Self {
            mean: products / variances,
            standard_error: squared_products.sqrt() / variances,
            spread: (cross.max(0.0) / (count + BUSY_PAIR)).sqrt(),
        }
    }
}
