//! How strongly workers err together, beyond what an item's class explains.
//!
//! A label's residual is whether it is right less its worker's chance of that. If workers are
//! independent, the product of two residuals on one item has mean zero, even when the class is
//! only known as a posterior.

use crate::Annotations;
use crate::numeric::{unrolled, vector};

/// The labels' worth of belief that a worker is as accurate on a class as the crowd is.
const PRIOR_LABELS: f64 = 2.0;

/// Between two labels on one item.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Correlation {
    pub mean: f64,
    pub standard_error: f64,
    /// How far it differs between the classes, beyond noise. A fit can cancel the mean by moving
    /// contested items from one class to another, which this shows.
    pub spread: f64,
}

/// Sums over the items, for one class or for all.
#[derive(Clone, Copy, Default)]
struct Sums {
    products: f64,
    squared_products: f64,
    variances: f64,
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, product: f64, variance: f64) {
        self.products += product;
        self.squared_products += product * product;
        self.variances += variance;
    }
}

impl Correlation {
    /// From each item's class probabilities. The data has no external label.
    pub fn measure(data: &Annotations, probabilities: &[f64]) -> Self {
        let (mut all, mut classes) = (Sums::default(), vec![Sums::default(); data.n_classes()]);
        let (rows, accuracies) = accuracies(data, probabilities);
        unrolled!(k = data.n_classes(), [2, 3, 4, 5], {
            let (mut sums, mut squares) = (vec![0.0; k], vec![0.0; k]);
            for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
                // The sum over an item's pairs follows from those of its residuals and their squares.
                let (sums, squares) = (&mut sums[..k], &mut squares[..k]);
                sums.fill(0.0);
                squares.fill(0.0);
                for (worker, label, count) in data.votes.counted(item) {
                    for (class, accuracy) in accuracies[rows[worker] * k..][..k].iter().enumerate()
                    {
                        let residual = f64::from(label == class) - accuracy;
                        sums[class] += count * residual;
                        squares[class] += count * residual * residual;
                    }
                }
                let n_others = data.votes.n_labels_on(item) as f64 - 1.0;
                let (mut item_product, mut item_variance) = (0.0, 0.0);
                for (class, weight) in posterior.iter().enumerate() {
                    let product = weight * (sums[class].powi(2) - squares[class]);
                    let variance = weight * squares[class] * n_others;
                    classes[class].add(product, variance);
                    item_product += product;
                    item_variance += variance;
                }
                all.add(item_product, item_variance);
            }
        });
        if all.variances <= 1e-9 {
            return Self { mean: 0.0, standard_error: 1.0, spread: 0.0 };
        }
        let mean = all.products / all.variances;
        // Only the part that stands clear of twice its own noise counts.
        let excess = |class: &Sums| {
            let square = (class.products - mean * class.variances).powi(2);
            (square - 2.0 * class.squared_products) / (class.variances + 1e-9)
        };
        Self {
            mean,
            standard_error: all.squared_products.sqrt() / all.variances,
            spread: (classes.iter().map(excess).sum::<f64>().max(0.0) / all.variances).sqrt(),
        }
    }
}

/// Each worker's row, and the rows of accuracies on each class. Only workers with labels get one,
/// so there are no more values than labels × classes.
fn accuracies(data: &Annotations, probabilities: &[f64]) -> (Vec<usize>, Vec<f64>) {
    let (k, mut n_rows) = (data.n_classes(), 0);
    let row = |load: usize| {
        n_rows += usize::from(load > 0);
        n_rows.saturating_sub(1)
    };
    let rows: Vec<usize> = data.worker_loads().into_iter().map(row).collect();
    let (mut right, mut all) = (vec![0.0; n_rows * k], vec![0.0; n_rows * k]);
    unrolled!(k = k, [2, 3, 4, 5], {
        for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
            for (worker, label, count) in data.votes.counted(item) {
                right[rows[worker] * k + label] += count * posterior[label];
                let own = &mut all[rows[worker] * k..][..k];
                vector::zip_with(own, posterior, |total, share| total + count * share);
            }
        }
    });
    let (mut crowd, mut crowd_all) = (vec![1.0; k], vec![2.0; k]);
    right.chunks_exact(k).for_each(|row| vector::add(&mut crowd, row));
    all.chunks_exact(k).for_each(|row| vector::add(&mut crowd_all, row));
    vector::zip_with(&mut crowd, &crowd_all, |right, all| right / all);
    for ((right, all), crowd) in right.iter_mut().zip(&all).zip(crowd.iter().cycle()) {
        *right = (*right + PRIOR_LABELS * crowd) / (all + PRIOR_LABELS);
    }
    (rows, right)
}
