use super::settings;
use crate::fitting::Options;
use crate::fitting::effects::{self, Block, Effects, ItemWork};
use crate::numeric::{elementary, simplex, statistics};
use crate::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Result, Scope};

/// A latent-trait model for ordered classes, after Mineiro (2011).
///
/// Each worker has thresholds between the labels, and workers and items each have a sharpness.
/// The priors are our reconstruction, since the original's are not published. Prevalence is
/// uniform, and external labels are left out. It stops as [`Minimax`](super::Minimax) does.
///
/// Tables: `worker_sharpness` and `item_sharpness` (logarithms), and `thresholds`. The
/// confusion matrices are those on an item of the mean sharpness.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::LatentTrait, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(100).classes(4).crowd()?.annotations()?;
/// let scale = crowdlabel::AnnotationsBuilder::new(data.scheme().ordinal(true));
/// let data = scale.triples(data.iter().filter_map(|(item, worker, label)| Some((item, worker?, label))))?;
/// let fit = LatentTrait::new().fit(&data)?;
/// assert!(fit.items().all(|item| item.expected().is_some()));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LatentTrait(Options);

settings!(LatentTrait, "latent-trait", [optimizer, lbfgs, init, max_iterations, tolerance]);

impl AnnotationModel for LatentTrait {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        data.require_order(Self::NAME)?;
        let k = data.n_classes();
        effects::check(Self::NAME, data, k as f64 * k as f64, 1.0)?;
        let solution =
            effects::solve(&Thresholds::new(k), &data.without_external(), &self.0, monitor)?;

        let typical_item = statistics::mean(&solution.items);
        let workers = solution.workers.chunks_exact(k);
        let mut confusion = vec![0.0; data.n_workers() * k * k];
        for (worker, matrix) in workers.clone().zip(confusion.chunks_exact_mut(k * k)) {
            fill_logits(k, typical_item, worker, matrix);
            elementary::exp_in_place(matrix);
            simplex::normalize_rows(matrix, k);
        }
        let sharpness: Vec<f64> = workers.clone().map(|worker| worker[0]).collect();
        let thresholds: Vec<f64> = workers.flat_map(|worker| &worker[1..]).copied().collect();
        let fit = solution
            .to_fit(Self::NAME, &self.0, data)
            .class_confusion(confusion)
            .table("worker_sharpness", Scope::Worker, Matrix::with_columns(1, sharpness))
            .table("item_sharpness", Scope::Item, Matrix::with_columns(1, &solution.items));
        match k {
            1 => fit.build(),
            _ => fit
                .table("thresholds", Scope::Worker, Matrix::with_columns(k - 1, thresholds))
                .build(),
        }
    }
}

/// A worker's parameters are their log-sharpness and then their thresholds.
struct Thresholds {
    worker: Block,
    item: Block,
}

impl Thresholds {
    fn new(n_classes: usize) -> Self {
        let center = (0..n_classes).map(|label| (label as f64 - 0.5).max(0.0)).collect();
        Self {
            worker: Block { center, precision: 1.0, curvature: 0.3 },
            item: Block { center: vec![1.0], precision: 1.0, curvature: 0.3 },
        }
    }
}

/// Writes each class's logits over the labels, less their largest, and returns the sharpness.
#[inline(always)]
fn fill_logits(k: usize, item: f64, worker: &[f64], logits: &mut [f64]) -> f64 {
    let sharpness = elementary::exp(item + worker[0]);
    for (class, row) in logits.chunks_exact_mut(k).enumerate() {
        row[0] = 0.0;
        (1..k).for_each(|label| {
            row[label] = row[label - 1] + sharpness * (class as f64 - worker[label])
        });
        let top = simplex::max(row);
        row.iter_mut().for_each(|logit| *logit -= top);
    }
    sharpness
}

impl Effects for Thresholds {
    fn worker(&self) -> &Block {
        &self.worker
    }

    fn item(&self) -> &Block {
        &self.item
    }

    #[inline(always)]
    fn sweep(&self, work: ItemWork<'_>, classes: &mut [f64], weigh: impl FnOnce(&mut [f64])) {
        let k = classes.len();
        // For each vote: the logits, the probabilities and the sharpness.
        let len = k * k;
        work.scratch.resize(work.labels.len() * (2 * len + 1), 0.0);
        let votes =
            work.workers.iter().zip(work.labels).map(|(&w, &l)| (w as usize * k, l as usize));
        classes.fill(0.0);
        for ((at, given), kept) in votes.clone().zip(work.scratch.chunks_exact_mut(2 * len + 1)) {
            let (logits, rest) = kept.split_at_mut(len);
            rest[len] = fill_logits(k, work.item[0], &work.prepared[at..][..k], logits);
            let probabilities = &mut rest[..len];
            probabilities.copy_from_slice(logits);
            elementary::exp_in_place(probabilities);
            for (class, row) in probabilities.chunks_exact_mut(k).enumerate() {
                classes[class] +=
                    logits[class * k + given] - elementary::ln(simplex::normalize(row));
            }
        }

        weigh(classes);
        work.item_gradient[0] = 0.0;
        for ((at, given), kept) in votes.zip(work.scratch.chunks_exact(2 * len + 1)) {
            let gradient = &mut work.prepared_gradient[at..][..k];
            let (mut along_sharpness, mut at_or_above) = (0.0, 0.0);
            for label in (0..k).rev() {
                for (class, weight) in classes[..k].iter().enumerate() {
                    let residual =
                        weight * (f64::from(label == given) - kept[len + class * k + label]);
                    along_sharpness += residual * kept[class * k + label];
                    at_or_above += residual;
                }
                gradient[label] +=
                    if label > 0 { -kept[2 * len] * at_or_above } else { along_sharpness };
            }
            work.item_gradient[0] += along_sharpness;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{assert_effects_gradient, config, crowd_shapes};

    #[test]
    fn the_middle_class_has_its_worked_probabilities() {
        let mut logits = [0.0; 25];
        fill_logits(5, 0.0, &Thresholds::new(5).worker.center, &mut logits);
        simplex::softmax(&mut logits[10..15]);
        approx::assert_abs_diff_eq!(
            logits[10..15],
            [0.054489, 0.244201, 0.402620, 0.244201, 0.054489],
            epsilon = 1e-6
        );
    }

    proptest! {
        #![proptest_config(config(30))]

        #[test]
        fn gradients_match_finite_differences(crowd in crowd_shapes(2..7)) {
            let data = crowd.draw().sampled(8).without_external();
            assert_effects_gradient(&Thresholds::new(data.n_classes()), &data, crowd.seed);
        }
    }
}
