//! Draws the workers of a crowd.

use crate::Parameters;
use crate::numeric::random::{self, Stream};
use crate::numeric::vector;

/// Dirichlet concentrations: the larger, the closer a draw is to its mean.
const ACROSS_CLASSES: f64 = 10.0;
const ACROSS_WORKERS: f64 = 12.0;
const WITHIN_A_WORKER: f64 = 30.0;

/// Each worker has an accuracy of their own, and rows that scatter around it.
pub(super) fn draw(
    n_workers: usize,
    n_classes: usize,
    accuracy: f64,
    unsure: f64,
    stream: &mut Stream,
) -> Parameters {
    let n_answers = n_classes + usize::from(unsure > 0.0);
    let mut prevalence = vec![ACROSS_CLASSES; n_classes];
    random::dirichlet(&mut prevalence, stream);
    let mut confusion = vec![unsure; n_workers * n_classes * n_answers];
    for matrix in confusion.chunks_exact_mut(n_classes * n_answers) {
        let mut outcomes = [accuracy, 1.0 - accuracy].map(|share| share * ACROSS_WORKERS);
        random::dirichlet(&mut outcomes, stream);
        let [right, wrong] = if n_classes == 1 { [1.0, 0.0] } else { outcomes };
        for (class, row) in matrix.chunks_exact_mut(n_answers).enumerate() {
            row[..n_classes].fill((1.0 - unsure) * wrong / (n_classes - 1).max(1) as f64);
            row[class] = (1.0 - unsure) * right;
            vector::scale(row, WITHIN_A_WORKER);
            random::dirichlet(row, stream);
        }
    }
    Parameters::unnamed(prevalence, confusion, n_answers)
}

/// Turns a share of the workers into spammers, and returns their positions in order.
pub(super) fn plant_spammers(
    parameters: &mut Parameters,
    share: f64,
    stream: &mut Stream,
) -> Vec<usize> {
    let n_workers = parameters.n_matrices();
    let n_classes = parameters.n_classes();
    let n_answers = parameters.n_answers;
    let n_spammers = (share * n_workers as f64).round() as usize;
    let mut spammers = rand::seq::index::sample(stream, n_workers, n_spammers).into_vec();
    spammers.sort_unstable();
    for &worker in &spammers {
        for row in parameters
            .confusion
            .chunks_exact_mut(n_answers)
            .skip(worker * n_classes)
            .take(n_classes)
        {
            row.fill(0.0);
            row[..n_classes].fill((n_classes as f64).recip());
        }
    }
    spammers
}
