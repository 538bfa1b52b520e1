use super::settings;
use crate::fitting::restarts::{self, Attempt};
use crate::fitting::{Evaluator, Optimization, Problem, Unrestricted, fixed_point, repair, start};
use crate::fitting::{LogPosterior, Options, Start};
use crate::kernel::{self, Shape, StateTable};
use crate::numeric::dirichlet::{self, prior_draws};
use crate::numeric::{parallel, simplex, vector};
use crate::settings::{AddedCounts, Limits, Prior};
use crate::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Parameters, Result, Scope};

/// Dawid-Skene whose workers share a learned prior, so that those with few labels borrow
/// strength from the rest.
///
/// Row `c` of every worker's matrix comes from one Dirichlet distribution, which is fitted to
/// the expected counts (Minka 2000). The matrices are posterior means. Fitting stops when none
/// of their entries moves by `tolerance` (10⁻⁶), or after 2,000 iterations.
///
/// The table `prior` holds the learned concentrations, classes × labels.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Hierarchical, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Hierarchical::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// let worker = data.workers().id("w1").expect("the simulation names them so");
/// assert_eq!(fit.confusion(worker).map(|matrix| matrix.shape()), Some((3, 3)));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Hierarchical(Options);

settings!(
    Hierarchical,
    "hierarchical",
    [init, prevalence, relabel, restarts, seed, max_iterations, tolerance]
);

const LIMITS: Limits = Limits { max_iterations: 2000, tolerance: 1e-6 };

impl AnnotationModel for Hierarchical {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let (options, limits) = (&self.0, self.0.settings.limits(LIMITS)?);
        let (first_start, n_starts) = (options.start(data)?, options.settings.n_starts(0)?);
        let room = (n_starts.min(parallel::width()), 5);
        let problem = Problem::new(Self::NAME, &Unrestricted::PER_WORKER, data, options, room)?;
        let base = Prior::default().added_counts(data)?;

        let attempt = |index: usize| {
            let mut evaluator = Evaluator::new(&problem);
            let start = if index == 0 { &first_start } else { &Start::Random };
            let optimization = Optimization::new(options, monitor)?;
            let point = start::starting_point(
                &mut evaluator,
                start,
                optimization,
                &mut options.settings.stream(index),
            )?;
            evaluator.evaluate(&point);
            let kernel = &mut evaluator.kernel;
            let settle = |kernel: &mut _| {
                let mut population = Population::new(&base, &problem);
                let update =
                    |counts: &StateTable, table: &mut StateTable| population.update(counts, table);
                fixed_point::iterate(kernel, limits, monitor, update).map(|end| (end, population))
            };
            let (mut end, mut population) = settle(kernel)?;
            let mut doubt = None;
            let mut targets = None;
            if let Some(method) = options.settings.relabel_method().filter(|_| data.n_gold() == 0) {
                let (permutation, warning) = repair::choose(method, kernel.counts(), || {
                    Parameters::from_table(&kernel.table)
                });
                doubt = warning.filter(|_| data.can_doubt_order());
                if !permutation.is_identity() {
                    kernel.set_counts(repair::permuted(kernel.counts(), &permutation));
                    (end, population) = settle(kernel)?;
                }
                targets = Some(permutation.0);
            }
            let result = (kernel.table.clone(), end, population, doubt, targets);
            Ok(Attempt { result, objective: end.log_evidence, n_passes: kernel.n_passes })
        };
        let posteriors =
            |run: &(StateTable, _, _, _, _)| kernel::posteriors(data, &mut run.0.clone());
        let best = restarts::best_of(n_starts, data.n_classes(), attempt, posteriors)?;

        let (table, end, population, doubt, targets) = best.result;
        Fit::learned(Self::NAME, &self.0.settings, data, best.probabilities)
            .prevalence(table.states().to_vec())
            .confusion(table.to_matrices())
            .log_likelihood(end.log_evidence)
            .stopped(end.stop_reason, end.iterations, best.n_passes)
            .starts(best.n_starts, best.n_agreeing)
            .repaired(targets)
            .table(
                "prior",
                Scope::Fit,
                Matrix::with_columns(data.n_answers(), population.concentrations),
            )
            .warnings(doubt.into_iter().chain(best.warning))
            .build()
    }
}

/// The Dirichlet distributions that the workers' rows come from.
struct Population<'a> {
    /// Row-major, classes × labels.
    concentrations: Vec<f64>,
    base: &'a AddedCounts,
    fixed_prevalence: Option<&'a [f64]>,
    /// One class's counts: for each label and then their total, a value for each worker.
    columns: Vec<f64>,
    shape: Shape,
}

impl<'a> Population<'a> {
    fn new(base: &'a AddedCounts, problem: &'a Problem<'_>) -> Self {
        let shape = problem.shape();
        Self {
            concentrations: base.confusion.clone(),
            base,
            fixed_prevalence: problem.fixed_prevalence.as_deref(),
            columns: vec![0.0; (shape.n_answers + 1) * shape.n_matrices],
            shape,
        }
    }

    fn update(&mut self, counts: &StateTable, table: &mut StateTable) {
        let Shape { n_matrices, n_answers, .. } = self.shape;
        for (class, prior) in self.concentrations.chunks_exact_mut(n_answers).enumerate() {
            let (columns, totals) = self.columns.split_at_mut(n_answers * n_matrices);
            totals.fill(0.0);
            for (label, column) in columns.chunks_exact_mut(n_matrices).enumerate() {
                let cell = self.shape.cell(class, label);
                column.iter_mut().zip(counts.blocks()).for_each(|(n, block)| *n = block[cell]);
                vector::add(totals, column);
            }
            improve(prior, &self.base.confusion[class * n_answers..], columns, totals);

            let weight: f64 = prior.iter().sum();
            for (worker, block) in table.blocks_mut().enumerate() {
                let scale = (totals[worker] + weight).recip();
                for (label, added) in prior.iter().enumerate() {
                    block[self.shape.cell(class, label)] =
                        (columns[label * n_matrices + worker] + added) * scale;
                }
            }
        }
        let prevalence = table.states_mut();
        prevalence.copy_from_slice(self.fixed_prevalence.unwrap_or(counts.states()));
        if self.fixed_prevalence.is_none() {
            vector::add(prevalence, &self.base.prevalence);
            simplex::normalize(prevalence);
        }
    }
}

/// One step towards the likeliest Dirichlet behind the workers' counts.
fn improve(prior: &mut [f64], base: &[f64], columns: &[f64], totals: &[f64]) {
    let (weight, columns) = (prior.iter().sum(), columns.chunks_exact(totals.len()));
    for ((entry, column), base) in prior.iter_mut().zip(columns.clone()).zip(base) {
        *entry = prior_draws(*entry, column) + base;
    }
    simplex::normalize(prior);
    let slope = |weight: f64| {
        let cells = prior
            .iter()
            .zip(columns.clone())
            .map(|(share, column)| prior_draws(weight * share, column));
        cells.sum::<f64>() - prior_draws(weight, totals)
    };
    let weight = dirichlet::improve_weight(weight, slope);
    vector::scale(prior, weight);
}
