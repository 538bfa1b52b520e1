use super::settings;
use crate::fitting::Options;
use crate::fitting::effects::{self, Block, Effects, ItemWork};
use crate::numeric::elementary::{exp, ln, logistic};
use crate::numeric::{memory, statistics};
use crate::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Result, Scope};

/// GLAD (Whitehill and colleagues 2009): the log odds of a right label are the worker's
/// ability times the item's easiness, and errors spread evenly.
///
/// Abilities and the logarithms of easiness have normal priors with mean and variance 1.
/// Prevalence is uniform, and external labels are left out. It stops as
/// [`Minimax`](super::Minimax) does.
///
/// Tables: `ability` and `easiness` (its logarithm). The confusion matrices are those on an
/// item of the mean easiness.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Glad, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Glad::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Glad(Options);

settings!(Glad, "glad", [optimizer, lbfgs, init, max_iterations, tolerance]);

/// The matrices only restate the abilities, so they are not worth more room than this.
const MAX_CONFUSION_CELLS: f64 = 2.5e8;

impl AnnotationModel for Glad {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        effects::check(Self::NAME, data, 1.0, 1.0)?;
        let k = data.n_classes();
        let solution =
            effects::solve(&Abilities::new(k), &data.without_external(), &self.0, monitor)?;
        let fit = solution
            .to_fit(Self::NAME, &self.0, data)
            .table("ability", Scope::Worker, Matrix::with_columns(1, &solution.workers))
            .table("easiness", Scope::Item, Matrix::with_columns(1, &solution.items));
        let n_cells = data.n_workers() as f64 * k as f64 * data.n_answers() as f64;
        if n_cells > MAX_CONFUSION_CELLS {
            return fit.note("left out the confusion matrices, which would take over 2 GB").build();
        }
        memory::check(
            2.0 * n_cells,
            || format!("the glad model for {}", data.size()),
            || "the auto model needs far less".to_owned(),
        )?;
        let easiness = statistics::mean(&solution.items).exp();
        let matrix =
            |ability: &f64| {
                let right = if k == 1 { 1.0 } else { logistic(ability * easiness) };
                (0..k * k).map(move |cell| {
                    if cell % (k + 1) == 0 { right } else { (1.0 - right) / (k - 1) as f64 }
                })
            };
        fit.class_confusion(solution.workers.iter().flat_map(matrix).collect()).build()
    }
}

struct Abilities {
    worker: Block,
    item: Block,
    log_wrong_classes: f64,
}

impl Abilities {
    fn new(n_classes: usize) -> Self {
        let block = |curvature| Block { center: vec![1.0], precision: 1.0, curvature };
        Self {
            worker: block(0.5),
            item: block(0.2),
            log_wrong_classes: ((n_classes - 1).max(1) as f64).ln(),
        }
    }
}

impl Effects for Abilities {
    fn worker(&self) -> &Block {
        &self.worker
    }

    fn item(&self) -> &Block {
        &self.item
    }

    #[inline(always)]
    fn sweep(&self, work: ItemWork<'_>, classes: &mut [f64], weigh: impl FnOnce(&mut [f64])) {
        // Whole vectors, so that the loop with the exponentials has no scalar tail.
        let (n_votes, easiness) = (work.labels.len(), exp(work.item[0]));
        work.scratch.clear();
        work.scratch.resize(2 * n_votes.next_multiple_of(4), 0.0);
        let (rights, log_wrongs) = work.scratch.split_at_mut(n_votes.next_multiple_of(4));
        let votes = work
            .workers
            .iter()
            .zip(work.labels)
            .map(|(&worker, &label)| (worker as usize, label as usize));

        classes.fill(0.0);
        for ((worker, label), log_odds) in votes.clone().zip(&mut *rights) {
            *log_odds = work.prepared[worker] * easiness;
            classes[label] += *log_odds + self.log_wrong_classes;
        }
        for (rights, log_wrongs) in
            rights.as_chunks_mut::<4>().0.iter_mut().zip(log_wrongs.as_chunks_mut::<4>().0)
        {
            for lane in 0..4 {
                let odds = exp(rights[lane]);
                (rights[lane], log_wrongs[lane]) = (odds / (1.0 + odds), -ln(1.0 + odds));
            }
        }
        let all_wrong =
            log_wrongs[..n_votes].iter().sum::<f64>() - n_votes as f64 * self.log_wrong_classes;
        classes.iter_mut().for_each(|log| *log += all_wrong);

        weigh(classes);
        work.item_gradient[0] = 0.0;
        for ((worker, label), right) in votes.zip(&*rights) {
            let slope = (classes[label] - right) * easiness;
            work.prepared_gradient[worker] += slope;
            work.item_gradient[0] += slope * work.prepared[worker];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::{assert_effects_gradient, config, crowd_shapes};

    proptest! {
        #![proptest_config(config(30))]

        #[test]
        fn gradients_match_finite_differences(crowd in crowd_shapes(2..7)) {
            let data = crowd.draw().without_external();
            assert_effects_gradient(&super::Abilities::new(data.n_classes()), &data, crowd.seed);
        }
    }
}
