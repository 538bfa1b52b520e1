//! Measures how far workers err together, beyond what an item's class explains.
//!
//! A label's residual is whether it is right, less its worker's accuracy on the class. If workers are
//! independent, the product of two residuals on one item has mean zero, even where the class is
//! only a posterior.

use super::Constants;
use super::design::Design;
use crate::numeric::{unrolled, vector, vectorized};

/// The classes and the workers' accuracies can explain any pattern of this many labels on an item.
const SATURATED_LABELS: f64 = 3.0;

/// See [`Dependence::redundancy`](crate::Dependence::redundancy). `posteriors` is items × classes.
pub(super) fn measure(design: &Design, posteriors: &[f64], constants: &Constants) -> f64 {
    let [covariance, information] = moments(design, posteriors);
    let correlation = if information > 0.0 { covariance / information } else { 0.0 };
    // A correlation below 0 is as much a sign that the model is wrong.
    let measured = f64::min(constants.redundancy_per_correlation * correlation.abs(), 1.0);
    let measured_share = information / (information + constants.redundancy_prior);
    let of_crowd = measured_share * measured + (1.0 - measured_share) * constants.usual_redundancy;
    let of_panel = constants.panel_redundancy / design.effective_workers();
    // Among many classes, workers who err on the same item seldom make the same error.
    let for_classes = (2.0 / design.n_named()).powf(constants.class_exponent);
    f64::min((of_crowd + of_panel) * for_classes, 1.0)
}

/// The residuals' covariance and variance, summed over the items. Each item counts once for each
/// label that the model has to spare there. Gold is left out, since it is often the hardest items.
fn moments(design: &Design, posteriors: &[f64]) -> [f64; 2] {
    let accuracies = Accuracies::new(design, posteriors);
    let parts = design.data.votes.map_chunks(0, |items| {
        vectorized!(unrolled!(k = design.data.n_classes(), [2, 3, 4], {
            let (mut covariance, mut variance) = (0.0, 0.0);
            let (mut residuals, mut sums, mut squares) = (vec![0.0; k], vec![0.0; k], vec![0.0; k]);
            for item in items.filter(|&item| !design.data.prior(item).is_known()) {
                let mut n_labels = 0.0;
                sums.fill(0.0);
                squares.fill(0.0);
                for vote in design.votes(item).filter(|vote| !design.rules.is_rule[vote.worker]) {
                    n_labels += vote.count;
                    vector::zip_with(
                        &mut residuals,
                        accuracies.of(vote.worker, k),
                        |_, accuracy| -accuracy,
                    );
                    vector::add_at(&mut residuals, vote.label, 1.0);
                    vector::zip_with(&mut sums, &residuals, |sum, it| sum + vote.count * it);
                    vector::zip_with(&mut squares, &residuals, |sum, it| {
                        sum + vote.count * it * it
                    });
                }
                if n_labels <= SATURATED_LABELS {
                    continue;
                }
                let spare = design.uncrowded_share(n_labels) * (1.0 - SATURATED_LABELS / n_labels);
                // The sum over pairs follows from those of the residuals and their squares.
                vector::zip_with(&mut sums, &squares, |sum, square| sum * sum - square);
                let mean = |values: &[f64]| {
                    values
                        .iter()
                        .zip(&posteriors[item * k..][..k])
                        .map(|(it, p)| it * p)
                        .sum::<f64>()
                };
                covariance += spare * mean(&sums) / (n_labels - 1.0);
                variance += spare * mean(&squares);
            }
            [covariance, variance]
        }))
    });
    [0, 1].map(|moment| parts.iter().map(|totals| totals[moment]).sum())
}

/// How often each worker is right on each class.
struct Accuracies {
    /// Each worker's row. Those with fewer labels than there are classes share the first, so the
    /// values never outnumber the labels.
    rows: Vec<usize>,
    values: Vec<f64>,
}

impl Accuracies {
    fn new(design: &Design, posteriors: &[f64]) -> Self {
        let n_classes = design.data.n_classes();
        let mut rows = vec![0; design.workers.len()];
        let mut n_rows = 1;
        for (row, workload) in rows.iter_mut().zip(&design.workers) {
            if workload.n_labels >= n_classes as f64 {
                *row = n_rows;
                n_rows += 1;
            }
        }
        let mut values = design.data.votes.sum_chunks(2 * n_rows * n_classes, |items, totals| {
            let (n_right, n_shown) = totals.split_at_mut(n_rows * n_classes);
            vectorized!(unrolled!(
                k = n_classes,
                [2, 3, 4],
                for item in items {
                    let posterior = &posteriors[item * k..][..k];
                    let share = design.uncrowded_share(design.n_labels(item));
                    for vote in design.votes(item) {
                        let (start, weight) = (rows[vote.worker] * k, share * vote.count);
                        n_right[start + vote.label] += weight * posterior[vote.label];
                        vector::zip_with(&mut n_shown[start..][..k], posterior, |n, p| {
                            n + weight * p
                        });
                    }
                }
            ));
        });
        let n_shown = values.split_off(n_rows * n_classes);
        // Each cell has one label of the crowd's added.
        let crowd = vector::sum(&values) / vector::sum(&n_shown);
        vector::zip_with(&mut values, &n_shown, |n_right, n| (n_right + crowd) / (n + 1.0));
        Self { rows, values }
    }

    #[inline(always)]
    fn of(&self, worker: usize, n_classes: usize) -> &[f64] {
        &self.values[self.rows[worker] * n_classes..][..n_classes]
    }
}
