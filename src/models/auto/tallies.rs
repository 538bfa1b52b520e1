//! What the labels show once the items have their probabilities.

use super::constants::REPORT_WEIGHT;
use crate::Annotations;
use crate::kernel::{Shape, StateTable};
use crate::numeric::{simplex, unrolled, vector};

/// Each worker's confusion matrix, classes × labels. A row with few labels leans on the crowd's.
pub(super) fn confusion(data: &Annotations, probabilities: &[f64]) -> Vec<f64> {
    let (k, n_answers) = (data.n_classes(), data.n_answers());
    let mut counts = StateTable::zeros(Shape::per_worker(data));
    unrolled!(k = k, [2, 3, 4, 5], {
        let (shape, cells) = (counts.shape, &mut counts.values[..]);
        for (item, posterior) in probabilities.chunks_exact(k).enumerate() {
            for (worker, label, count) in data.votes.counted(item) {
                let row = &mut cells[shape.row(worker, label) * Shape::padded(k)..][..k];
                vector::zip_with(row, posterior, |total, share| total + count * share);
            }
        }
    });
    let mut matrices = counts.to_matrices();

    let mut crowd = vec![(n_answers as f64).recip(); k * n_answers];
    crowd.iter_mut().step_by(n_answers + 1).for_each(|right| *right += 1.0);
    matrices.chunks_exact(crowd.len()).for_each(|matrix| vector::add(&mut crowd, matrix));
    simplex::normalize_rows(&mut crowd, n_answers);
    for matrix in matrices.chunks_exact_mut(crowd.len()) {
        vector::add_scaled(matrix, REPORT_WEIGHT, &crowd);
    }
    simplex::normalize_rows(&mut matrices, n_answers);
    matrices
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
        // Each class is taken to have shown the usual rate on a few labels already.
        vector::zip_with(row, &totals, |count, share| {
            ((count + REPORT_WEIGHT) / (n_labels * share + REPORT_WEIGHT)).ln()
        });
    }
    counts
}
