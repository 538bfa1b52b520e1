mod penalty;
mod scores;

use penalty::Folds;
use scores::Scores;

use super::settings;
use crate::error::positive;
use crate::fitting::Options;
use crate::fitting::effects::{self, Solution};
use crate::numeric::vector;
use crate::settings::{Gamma, Optimizer, Penalty};
use crate::{
    AnnotationModel, Annotations, Fit, FitBuilder, Matrix, Monitor, Result, Scope, StopReason,
    Warning, WarningKind,
};

/// Regularised minimax conditional entropy (Zhou and colleagues 2012, 2015).
///
/// Workers and items each have a matrix of scores, and a label's probability follows the
/// exponential of their sum. Prevalence is uniform. L-BFGS stops when an iteration gains less
/// than `tolerance` (10⁻¹¹) relative to the objective, or after 1,000 iterations.
///
/// Too strong a [penalty](Penalty) collapses the fit towards uniform probabilities. Unless you
/// fixed the penalty, a weaker one is then found. Either way the fit carries a warning.
///
/// The fit's confusion matrices are those on an item whose scores are zero. Its tables are:
///
/// - `worker_scores` and `item_scores`, in which each row is a classes × labels matrix;
/// - `item_confusion`, in which each row is such a matrix of probabilities: what a typical worker would say of this item,
///   if it had each class. That worker has the mean of the workers' scores, weighted by their numbers of labels;
/// - `difficulty`, the chance that a typical worker gets the item wrong;
/// - `penalty`, which is γ, and `precisions`, which are α for the workers' scores and β for the items'.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::{Minimax, Penalty}, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Minimax::new().penalty(Penalty::apart(2.0, 50.0)).fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// println!("{:?}", fit.table("item_confusion").expect("the model has it").row(0));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Minimax(Options);

settings!(Minimax, "minimax", [penalty, optimizer, lbfgs, init, seed, max_iterations, tolerance]);

/// [`Minimax`] for ordered classes (Zhou and colleagues 2014).
///
/// Scores are tied across each cut between classes, so near misses are likelier than far ones.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::MinimaxOrdinal, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(100).classes(4).crowd()?.annotations()?;
/// let scale = crowdlabel::AnnotationsBuilder::new(data.scheme().ordinal(true));
/// let data = scale.triples(data.iter().filter_map(|(item, worker, label)| Some((item, worker?, label))))?;
/// let fit = MinimaxOrdinal::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.7);
/// println!("{:?}", fit.table("difficulty").expect("the model has it").row(0));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MinimaxOrdinal(Options);

settings!(
    MinimaxOrdinal,
    "minimax-ordinal",
    [penalty, optimizer, lbfgs, init, seed, max_iterations, tolerance]
);

const DEFAULT_PENALTY: f64 = 0.25;
const CANDIDATES: [f64; 5] = [4.0, 2.0, 1.0, 0.5, 0.25];
const WEAKEST_PENALTY: f64 = 1.0 / 4096.0;

impl AnnotationModel for Minimax {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        Solver { model: Self::NAME, is_ordinal: false, data, options: &self.0, monitor }.fit()
    }
}

impl AnnotationModel for MinimaxOrdinal {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        data.require_order(Self::NAME)?;
        // One class has no cut.
        let is_ordinal = data.n_classes() > 1;
        Solver { model: Self::NAME, is_ordinal, data, options: &self.0, monitor }.fit()
    }
}

struct Solver<'a> {
    model: &'a str,
    is_ordinal: bool,
    data: &'a Annotations,
    options: &'a Options,
    monitor: Monitor<'a>,
}

impl Solver<'_> {
    fn fit(&self) -> Result<Fit> {
        let n_cells = self.data.n_classes() as f64 * self.data.n_answers() as f64;
        effects::check(self.model, self.data, n_cells, n_cells)?;
        let (penalty, note) = match self.options.settings.penalty {
            None => (DEFAULT_PENALTY, None),
            Some(Penalty(Gamma::Fixed(penalty))) => (positive("penalty", penalty)?, None),
            Some(Penalty(Gamma::Apart(workers, items))) => {
                positive("penalty", items)?;
                (positive("penalty", workers)? / (self.data.n_classes() as f64).powi(2), None)
            }
            Some(Penalty(Gamma::CrossValidated)) => {
                let penalty = Folds::new(self).best(&CANDIDATES)?;
                (penalty, Some(format!("cross-validation chose the penalty {penalty}")))
            }
        };
        let solution = self.solve(penalty)?;
        let collapse = |sequel: &str| {
            let problem = format!("the fit collapsed at the penalty {penalty}{sequel}");
            Warning::new(WarningKind::Collapsed, problem)
        };
        let fit = if !penalty::has_collapsed(self.data, &solution)? {
            self.describe(penalty, &solution)
        } else if let Some(Penalty(Gamma::Fixed(_) | Gamma::Apart(..))) =
            self.options.settings.penalty
        {
            self.describe(penalty, &solution)
                .warnings([collapse("").with_remedy("lower `penalty` or leave it out")])
        } else if let Some((weaker, solution)) = self.recover(penalty)? {
            self.describe(weaker, &solution)
                .warnings([collapse(&format!("; this one uses 1/{}", weaker.recip()))])
        } else {
            let sequel = "; no weaker one helps, so this is one round from the vote";
            self.describe(penalty, &self.one_round(penalty)?).warnings([collapse(sequel)])
        };
        note.into_iter().fold(fit, FitBuilder::note).build()
    }

    fn scores(&self, penalty: f64) -> Scores {
        Scores::new(self.data, self.is_ordinal, self.precisions(penalty))
    }

    /// Of the workers' scores and of the items'.
    fn precisions(&self, penalty: f64) -> [f64; 2] {
        if let Some(Penalty(Gamma::Apart(workers, items))) = self.options.settings.penalty {
            return [workers, items];
        }
        let workers = penalty * (self.data.n_classes() as f64).powi(2);
        [workers, workers * (self.data.n_items() as f64 / self.data.n_workers() as f64)]
    }

    fn solve(&self, penalty: f64) -> Result<Solution> {
        effects::solve(&self.scores(penalty), self.data, self.options, self.monitor)
    }

    /// Halves the penalty until the fit holds, and then while held-out labels grow likelier.
    fn recover(&self, collapsed: f64) -> Result<Option<(f64, Solution)>> {
        let folds = Folds::new(self);
        let mut best: Option<(f64, Solution, f64)> = None;
        let halvings = std::iter::successors(Some(collapsed / 2.0), |penalty| Some(penalty / 2.0));
        for penalty in halvings.take_while(|&penalty| penalty >= WEAKEST_PENALTY) {
            let solution = self.solve(penalty)?;
            if !penalty::has_collapsed(self.data, &solution)? {
                let score = folds.score(penalty)?;
                if best.as_ref().is_some_and(|(.., best)| score <= *best) {
                    break;
                }
                best = Some((penalty, solution, score));
            }
        }
        Ok(best.map(|(penalty, solution, _)| (penalty, solution)))
    }

    fn one_round(&self, penalty: f64) -> Result<Solution> {
        let mut options = self.options.clone().optimizer(Optimizer::Em).max_iterations(1);
        options.settings.lbfgs = None;
        let solution = effects::solve(&self.scores(penalty), self.data, &options, self.monitor)?;
        Ok(Solution { stop_reason: StopReason::Exact, iterations: 0, ..solution })
    }

    fn describe(&self, penalty: f64, solution: &Solution) -> FitBuilder {
        let (data, scores) = (self.data, self.scores(penalty));
        let (workers, items) =
            (scores.matrices(&solution.workers), scores.matrices(&solution.items));
        let n_cells = data.n_classes() * data.n_answers();
        let item_confusion = item_confusion(data, &workers, &items);
        solution
            .to_fit(self.model, self.options, data)
            .confusion(scores::to_confusion(workers.clone(), data.n_answers()))
            .table(
                "difficulty",
                Scope::Item,
                Matrix::with_columns(1, difficulty(data, solution, &item_confusion)),
            )
            .table("worker_scores", Scope::Worker, Matrix::with_columns(n_cells, workers))
            .table("item_scores", Scope::Item, Matrix::with_columns(n_cells, items))
            .table("penalty", Scope::Fit, [[penalty]].into())
            .table("item_confusion", Scope::Item, Matrix::with_columns(n_cells, item_confusion))
            .table("precisions", Scope::Fit, [self.precisions(penalty)].into())
    }
}

/// Each item's confusion matrix, for a worker with the mean scores.
fn item_confusion(data: &Annotations, workers: &[f64], items: &[f64]) -> Vec<f64> {
    let mut typical = vec![0.0; data.n_classes() * data.n_answers()];
    for (scores, load) in workers.chunks_exact(typical.len()).zip(data.worker_loads()) {
        vector::add_scaled(&mut typical, load as f64 / data.n_labels() as f64, scores);
    }
    let mut scores = items.to_vec();
    scores.chunks_exact_mut(typical.len()).for_each(|item| vector::add(item, &typical));
    scores::to_confusion(scores, data.n_answers())
}

/// The chance that such a worker gets each item wrong.
fn difficulty(data: &Annotations, solution: &Solution, item_confusion: &[f64]) -> Vec<f64> {
    let n_answers = data.n_answers();
    let error = |(matrix, weights): (&[f64], &[f64])| -> f64 {
        weights
            .iter()
            .enumerate()
            .map(|(class, weight)| weight * (1.0 - matrix[class * n_answers + class]))
            .sum()
    };
    let matrices = item_confusion.chunks_exact(data.n_classes() * n_answers);
    matrices.zip(solution.probabilities.chunks_exact(data.n_classes())).map(error).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::testing::{assert_effects_gradient, config, crowd_shapes};

    proptest! {
        #![proptest_config(config(30))]

        #[test]
        fn gradients_match_finite_differences(crowd in crowd_shapes(2..8), is_ordinal: bool) {
            let data = crowd.draw().sampled(6);
            assert_effects_gradient(&super::Scores::new(&data, is_ordinal, [0.9, 1.5]), &data, crowd.seed);
        }
    }
}
