use rand::RngExt;

use super::settings;
use crate::fitting::Options;
use crate::fitting::fixed_point::{self, FixedPoint};
use crate::fitting::restarts::{self, Attempt};
use crate::kernel::{self, Kernel, Layout, Shape, StateTable};
use crate::numeric::elementary::{digamma, exp};
use crate::numeric::random::Stream;
use crate::numeric::{parallel, simplex, vectorized};
use crate::settings::Limits;
use crate::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Result, Scope};

/// Multi-annotator competence estimation (Hovy and colleagues 2013).
///
/// A worker either knows the class or guesses from a personal distribution; external labels
/// are always guesses. Prevalence is uniform. The best of ten random starts is kept. Each
/// stops when no parameter moves by `tolerance` (10⁻⁵), or after 1,000 rounds.
///
/// The table `competence` holds each worker's chance of knowing.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Mace, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Mace::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Mace(Options);

settings!(Mace, "mace", [restarts, seed, max_iterations, tolerance]);

const LIMITS: Limits = Limits { max_iterations: 1000, tolerance: 1e-5 };
const COMPETENCE_PRIOR: f64 = 0.5;
const GUESS_PRIOR: f64 = 10.0;

impl AnnotationModel for Mace {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let (limits, n_starts) = (self.0.settings.limits(LIMITS)?, self.0.settings.n_starts(9)?);
        data.require_workers("the mace model")?;
        let shape = Shape::per_worker(data);
        kernel::check_memory(
            Self::NAME,
            data,
            shape,
            n_starts.min(parallel::width()),
            3.0 * shape.size(),
        )?;
        let layout = Layout::new(data, shape);

        let attempt = |index: usize| {
            let (mut kernel, mut worker_weights) = (
                Kernel::new(&layout),
                WorkerWeights::near_uniform(shape, &mut self.0.settings.stream(index)),
            );
            worker_weights.fill(&mut kernel.table);
            kernel.pass();
            let end = fixed_point::iterate(&mut kernel, limits, monitor, |counts, table| {
                worker_weights.learn(counts);
                worker_weights.fill(table);
            })?;
            Ok(Attempt {
                objective: end.log_evidence,
                n_passes: kernel.n_passes,
                result: (worker_weights, kernel.table, end),
            })
        };
        let posteriors = |run: &(WorkerWeights, StateTable, FixedPoint)| {
            kernel::posteriors(data, &mut run.1.clone())
        };
        let best = restarts::best_of(n_starts, shape.n_classes, attempt, posteriors)?;

        let (worker_weights, table, end) = best.result;
        let mut confusion = table.to_matrices();
        simplex::normalize_rows(&mut confusion, shape.n_answers);
        let competence: Vec<f64> = worker_weights
            .workers()
            .map(|([knows, guesses, _], _)| knows / (knows + guesses))
            .collect();
        Fit::learned(Self::NAME, &self.0.settings, data, best.probabilities)
            .prevalence(data.uniform())
            .confusion(confusion)
            .objective(best.objective)
            .stopped(end.stop_reason, end.iterations, best.n_passes)
            .starts(best.n_starts, best.n_agreeing)
            .table("competence", Scope::Worker, Matrix::with_columns(1, competence))
            .warnings(best.warning)
            .build()
    }
}

/// For each worker, variational weights: of knowing, of guessing, of both, of all guesses, and
/// then of each guess.
struct WorkerWeights {
    weights: Vec<f64>,
    shape: Shape,
}

const HEAD: usize = 4;

impl WorkerWeights {
    fn near_uniform(shape: Shape, stream: &mut Stream) -> Self {
        let mut weights: Vec<f64> = (0..shape.n_matrices * (HEAD + shape.n_answers))
            .map(|_| stream.random_range(1.0..1.5))
            .collect();
        for worker in weights.chunks_exact_mut(HEAD + shape.n_answers) {
            (worker[2], worker[3]) = (worker[0] + worker[1], worker[HEAD..].iter().sum());
        }
        Self { weights, shape }
    }

    /// Each worker's chances of knowing and guessing with the scale of their guesses, and those.
    fn workers(&self) -> impl Iterator<Item = ([f64; 3], &[f64])> {
        let workers = self.weights.chunks_exact(HEAD + self.shape.n_answers);
        workers.map(|w| ([w[0] / w[2], w[1] / w[2], w[3].recip()], &w[HEAD..]))
    }

    fn fill(&self, table: &mut StateTable) {
        let shape = self.shape;
        for (([knows, guesses, scale], worker_weights), block) in
            self.workers().zip(table.blocks_mut())
        {
            for (label, (row, habit)) in
                block.chunks_exact_mut(shape.stride()).zip(worker_weights).enumerate()
            {
                row[..shape.n_classes].fill(guesses * habit * scale);
                row[..shape.n_classes].get_mut(label).into_iter().for_each(|right| *right += knows);
            }
        }
        table.states_mut().fill((shape.n_classes as f64).recip());
    }

    fn learn(&mut self, counts: &StateTable) {
        let shape = self.shape;
        for (worker, block) in
            self.weights.chunks_exact_mut(HEAD + shape.n_answers).zip(counts.blocks())
        {
            let (head, worker_weights) = worker.split_at_mut(HEAD);
            let (mut known, mut guessed) = (0.0, 0.0);
            for (label, (row, habit)) in
                block.chunks_exact(shape.stride()).zip(worker_weights).enumerate()
            {
                let right = row[..shape.n_classes].get(label).map_or(0.0, |&count| count);
                let knowingly = right * head[0] / (head[0] + head[1] * *habit / head[3]);
                let guessing = row.iter().sum::<f64>() - knowingly;
                (known, guessed, *habit) =
                    (known + knowingly, guessed + guessing, guessing + GUESS_PRIOR);
            }
            head.copy_from_slice(&[
                known + COMPETENCE_PRIOR,
                guessed + COMPETENCE_PRIOR,
                known + guessed + 2.0 * COMPETENCE_PRIOR,
                guessed + GUESS_PRIOR * shape.n_answers as f64,
            ]);
        }
        vectorized!(for weight in &mut self.weights {
            *weight = exp(digamma(*weight));
        });
    }
}
