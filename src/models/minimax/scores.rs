//! The likelihood of minimax entropy: P(label | class) ∝ exp(worker's score + item's score).
//!
//! Inside the pass a matrix of scores is labels × classes, so that a label is one contiguous row.
//! Exponentials are taken once for each worker and item, and labels only multiply them.

use crate::Annotations;
use crate::fitting::effects::{Block, Effects, ItemWork};
use crate::numeric::{elementary, simplex, unrolled, vector};

/// This many probabilities can be multiplied before the product nears underflow.
const SAFE_FACTORS: usize = 16;

pub(super) struct Scores {
    n_classes: usize,
    n_answers: usize,
    /// For ordered classes, the parameters that add up to each cell.
    ties: Option<Vec<Vec<usize>>>,
    worker: Block,
    item: Block,
}

impl Scores {
    /// The parameters behind one matrix. Ordinal ones have four for each cut between classes, and
    /// a free one for each class and external label.
    pub fn n_parameters(data: &Annotations, is_ordinal: bool) -> usize {
        let (n_classes, n_answers) = (data.n_classes(), data.n_answers());
        match is_ordinal {
            true => 4 * (n_classes - 1) + (n_answers - n_classes) * n_classes,
            false => n_answers * n_classes,
        }
    }

    pub fn new(data: &Annotations, is_ordinal: bool, precisions: [f64; 2]) -> Self {
        let (n_classes, n_answers) = (data.n_classes(), data.n_answers());
        let n_cells = (n_classes * n_classes) as f64;
        let block = |precision| Block {
            center: vec![0.0; Self::n_parameters(data, is_ordinal)],
            precision,
            curvature: if is_ordinal { 0.1 } else { n_cells.recip() },
        };
        let [worker, item] = precisions.map(block);
        let ties = is_ordinal.then(|| {
            (0..n_answers * n_classes).map(|cell| ordinal_ties(n_classes, cell)).collect()
        });
        Self { n_classes, n_answers, ties, worker, item }
    }

    /// Each block of parameters as a row-major matrix of scores, classes × labels.
    pub fn matrices(&self, parameters: &[f64]) -> Vec<f64> {
        let mut transposed = vec![0.0; self.prepared_len()];
        let mut matrices = Vec::new();
        for block in parameters.chunks_exact(self.worker.center.len()) {
            self.expand(block, &mut transposed);
            (0..self.n_classes).for_each(|class| {
                matrices.extend(transposed[class..].iter().step_by(self.n_classes))
            });
        }
        matrices
    }

    fn expand(&self, parameters: &[f64], scores: &mut [f64]) {
        let Some(ties) = &self.ties else { return scores.copy_from_slice(parameters) };
        for (score, tied) in scores.iter_mut().zip(ties) {
            *score = tied.iter().map(|&parameter| parameters[parameter]).sum();
        }
    }

    fn contract(&self, residuals: &[f64], gradient: &mut [f64]) {
        let Some(ties) = &self.ties else { return gradient.copy_from_slice(residuals) };
        gradient.fill(0.0);
        for (residual, tied) in residuals.iter().zip(ties) {
            tied.iter().for_each(|&parameter| gradient[parameter] += residual);
        }
    }

    #[inline(always)]
    fn sweep_sized(
        &self,
        (k, len): (usize, usize),
        work: ItemWork<'_>,
        classes: &mut [f64],
        weigh: impl FnOnce(&mut [f64]),
    ) {
        work.scratch.resize(2 * len + k * (1 + work.labels.len()), 0.0);
        let (item, rest) = work.scratch.split_at_mut(len);
        let (residuals, rest) = rest.split_at_mut(len);
        let (product, scales) = rest.split_at_mut(k);
        let classes = &mut classes[..k];
        self.expand(work.item, item);
        elementary::exp_in_place(item);
        let votes =
            work.workers.iter().zip(work.labels).map(|(&w, &l)| (w as usize * len, l as usize * k));

        classes.fill(0.0);
        product.fill(1.0);
        for (index, ((at, given), scale)) in
            votes.clone().zip(scales.chunks_exact_mut(k)).enumerate()
        {
            let worker = &work.prepared[at..][..len];
            for class in 0..k {
                let total: f64 = (0..len / k)
                    .map(|label| worker[label * k + class] * item[label * k + class])
                    .sum();
                scale[class] = total.recip();
            }
            let (worker, item) = (&worker[given..][..k], &item[given..][..k]);
            (0..k).for_each(|class| product[class] *= worker[class] * item[class] * scale[class]);
            if (index + 1) % SAFE_FACTORS == 0 || index + 1 == work.labels.len() {
                vector::zip_with(
                    classes,
                    product,
                    #[inline(always)]
                    |log, product| log + elementary::ln(product),
                );
                product.fill(1.0);
            }
        }

        weigh(classes);
        residuals.fill(0.0);
        for ((at, given), scale) in votes.zip(scales.chunks_exact_mut(k)) {
            let (worker, gradient) =
                (&work.prepared[at..][..len], &mut work.prepared_gradient[at..][..len]);
            vector::multiply(scale, classes);
            for label in 0..len / k {
                for (class, weight) in scale.iter().enumerate() {
                    let cell = label * k + class;
                    let expected = worker[cell] * item[cell] * weight;
                    gradient[cell] -= expected;
                    residuals[cell] -= expected;
                }
            }
            vector::add(&mut gradient[given..][..k], classes);
            vector::add(&mut residuals[given..][..k], classes);
        }
        self.contract(residuals, work.item_gradient);
    }
}

impl Effects for Scores {
    fn worker(&self) -> &Block {
        &self.worker
    }

    fn item(&self) -> &Block {
        &self.item
    }

    fn prepared_len(&self) -> usize {
        self.n_answers * self.n_classes
    }

    fn prepare(&self, worker: &[f64], prepared: &mut [f64]) {
        self.expand(worker, prepared);
        elementary::exp_in_place(prepared);
    }

    fn collect(&self, residuals: &[f64], gradient: &mut [f64]) {
        self.contract(residuals, gradient);
    }

    #[inline(always)]
    fn sweep(&self, work: ItemWork<'_>, classes: &mut [f64], weigh: impl FnOnce(&mut [f64])) {
        if self.n_answers > self.n_classes {
            return self.sweep_sized((self.n_classes, self.prepared_len()), work, classes, weigh);
        }
        unrolled!(
            k = self.n_classes,
            [2, 3, 4, 5],
            self.sweep_sized((k, k * k), work, classes, weigh)
        );
    }
}

/// Each cut between classes splits the matrix into four blocks, with a parameter for each.
fn ordinal_ties(k: usize, cell: usize) -> Vec<usize> {
    let (label, class) = (cell / k, cell % k);
    let block = |cut| 4 * (cut - 1) + 2 * usize::from(class >= cut) + usize::from(label >= cut);
    if label < k { (1..k).map(block).collect() } else { vec![4 * (k - 1) + cell - k * k] }
}

/// Turns each row of scores into probabilities.
pub(super) fn to_confusion(mut scores: Vec<f64>, n_answers: usize) -> Vec<f64> {
    for row in scores.chunks_exact_mut(n_answers) {
        simplex::softmax(row);
    }
    scores
}
