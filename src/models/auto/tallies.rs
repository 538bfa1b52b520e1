//! What the labels show once the items have their probabilities.

use crate::Annotations;
use crate::kernel::{Shape, StateTable};
use crate::numeric::{simplex, unrolled, vector, vectorized};

/// The labels' worth of belief that a row of a worker's reported matrix is like the crowd's.
const REPORT_WEIGHT: f64 = 2.0;
/// The external labels that each class is taken to have had already, at the usual rate.
const EXTERNAL_PRIOR: f64 = 2.0;
/// Matrices are reported if they have at most this many values in all, or this many for each label.
const FEW_VALUES: f64 = 2e6;
const VALUES_PER_LABEL: f64 = 32.0;
const MAX_CLASSES: usize = 96;

/// The values in the workers' matrices, or 0 if they would be large and mostly empty.
pub(super) fn n_reported_values(data: &Annotations) -> f64 {
    let n_values = Shape::per_worker(data).size();
    let is_affordable = n_values <= FEW_VALUES.max(VALUES_PER_LABEL * data.votes.len() as f64);
    if is_affordable && data.n_classes() <= MAX_CLASSES { n_values } else { 0.0 }
}

/// Each worker's confusion matrix, classes × labels. A row with few labels leans on the crowd's, and
/// a copy has the matrix of its original.
pub(super) fn confusion(
    data: &Annotations,
    probabilities: &[f64],
    originals: &[usize],
) -> Option<Vec<f64>> {
    if n_reported_values(data) == 0.0 {
        return None;
    }
    let (k, n_answers) = (data.n_classes(), data.n_answers());
    let mut counts = StateTable::zeros(Shape::per_worker(data));
    let shape = counts.shape;
    let totals = data.votes.sum_chunks(counts.values.len(), |items, cells| {
        vectorized!(unrolled!(
            k = k,
            [2, 3, 4],
            for item in items {
                let posterior = &probabilities[item * k..][..k];
                for (worker, label, count) in data.votes.counted(item) {
                    let row = &mut cells[shape.row(worker, label) * Shape::padded(k)..][..k];
                    vector::zip_with(row, posterior, |total, share| total + count * share);
                }
            }
        ));
    });
    counts.values.copy_from_slice(&totals);
    drop(totals);
    let mut matrices = counts.to_matrices();

    let mut crowd = vec![(n_answers as f64).recip(); k * n_answers];
    crowd.iter_mut().step_by(n_answers + 1).for_each(|right| *right += 1.0);
    matrices.chunks_exact(crowd.len()).for_each(|matrix| vector::add(&mut crowd, matrix));
    simplex::normalize_rows(&mut crowd, n_answers);
    for matrix in matrices.chunks_exact_mut(crowd.len()) {
        vector::add_scaled(matrix, REPORT_WEIGHT, &crowd);
    }
    simplex::normalize_rows(&mut matrices, n_answers);
    let len = crowd.len();
    for (worker, &original) in originals.iter().enumerate() {
        matrices.copy_within(original * len..(original + 1) * len, worker * len);
    }
    Some(matrices)
}

/// For each external label, the logarithm of how much commoner it is in each class than in all.
///
/// `probabilities` are those that the items have from their other labels.
pub(super) fn external_logs(data: &Annotations, probabilities: &[f64]) -> Vec<f64> {
    let k = data.n_classes();
    let (mut counts, mut totals) = (vec![0.0; (data.n_answers() - k) * k], vec![1.0; k]);
    for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
        let is_classified = data.is_classified(item);
        for (_, label, count) in data.votes.counted(item).filter(|_| is_classified) {
            vector::add_scaled(&mut totals, count, posterior);
            if let Some(external) = label.checked_sub(k) {
                vector::add_scaled(&mut counts[external * k..][..k], count, posterior);
            }
        }
    }
    simplex::normalize(&mut totals);
    for row in counts.chunks_exact_mut(k) {
        let n_labels = vector::sum(row);
        vector::zip_with(row, &totals, |count, share| {
            ((count + EXTERNAL_PRIOR) / (n_labels * share + EXTERNAL_PRIOR)).ln()
        });
    }
    counts
}
