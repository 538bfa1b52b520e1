use super::settings;
use crate::fitting::Options;
use crate::numeric::{parallel, simplex, statistics};
use crate::settings::Limits;
use crate::{AnnotationModel, Annotations, Fit, Matrix, Monitor, Result, Scope, StopReason};

/// The Bayesian weighted average (Li, Rubinstein and Cohn 2019).
///
/// Each class is scored against the rest, by an average weighted with each worker's precision.
/// External labels are left out. It stops when no score moves by `tolerance` (0.001) of
/// itself, or after 500 rounds.
///
/// The table `weight` holds each worker's precision, averaged over the classes.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Bwa, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Bwa::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Bwa(Options);

settings!(Bwa, "bwa", [max_iterations, tolerance]);

const LIMITS: Limits = Limits { max_iterations: 500, tolerance: 1e-3 };
/// The labels' worth of belief that a worker is like the rest.
const PRIOR_LABELS: f64 = 15.0;
/// The weight of a class's mean score in each item's.
const MEAN_WEIGHT: f64 = 1.0;
/// Unanimous workers would otherwise be infinitely precise.
const SMALLEST_ERROR: f64 = 1e-6;

impl AnnotationModel for Bwa {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, all: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let limits = self.0.settings.limits(LIMITS)?;
        all.require_workers("the bwa model")?;
        let data = &all.without_external();
        let (n_classes, vote) = (data.n_classes(), data.all_vote_shares()?);
        let score = |class: usize| {
            score_class(
                data,
                class,
                vote[class..].iter().step_by(n_classes).copied().collect(),
                limits,
                monitor,
            )
        };
        let classes = parallel::map(n_classes, score).into_iter().collect::<Result<Vec<_>>>()?;

        let probabilities = data.map_items(|item, row| {
            row.iter_mut().zip(&classes).for_each(|(p, class)| *p = class.scores[item]);
            simplex::normalize(row);
        })?;
        let weight = |worker| {
            classes.iter().map(|class| class.weights[worker]).sum::<f64>() / n_classes as f64
        };
        let rounds = classes.iter().map(|class| class.rounds);
        let is_converged = classes.iter().all(|class| class.is_converged);
        let reason = if is_converged { StopReason::Parameters } else { StopReason::IterationLimit };
        Fit::learned(Self::NAME, &self.0.settings, all, probabilities)
            .stopped(reason, rounds.clone().max().unwrap_or(0), rounds.sum())
            .table(
                "weight",
                Scope::Worker,
                Matrix::with_columns(1, (0..data.n_workers()).map(weight).collect::<Vec<_>>()),
            )
            .build()
    }
}

struct Class {
    scores: Vec<f64>,
    weights: Vec<f64>,
    rounds: usize,
    is_converged: bool,
}

fn score_class(
    data: &Annotations,
    class: usize,
    mut scores: Vec<f64>,
    limits: Limits,
    monitor: Monitor<'_>,
) -> Result<Class> {
    let votes =
        |item| data.votes.of(item).map(|(worker, label)| (worker, f64::from(label == class)));
    let scatter: f64 = scores
        .iter()
        .enumerate()
        .map(|(item, x)| data.votes.span(item).len() as f64 * x * (1.0 - x))
        .sum();
    let typical_error =
        4.0 * (1.0 - (data.n_classes() as f64).recip()) * scatter / data.n_labels().max(1) as f64;
    let loads = data.worker_loads();
    let (mut weights, mut rounds, mut is_converged) = (vec![0.0; loads.len()], 0, false);
    while !is_converged && rounds < limits.max_iterations {
        monitor.iteration(rounds, limits.max_iterations)?;
        weights.fill(PRIOR_LABELS * typical_error.max(SMALLEST_ERROR));
        for (item, score) in scores.iter().enumerate() {
            votes(item).for_each(|(worker, chosen)| weights[worker] += (score - chosen).powi(2));
        }
        weights
            .iter_mut()
            .zip(&loads)
            .for_each(|(error, &load)| *error = (PRIOR_LABELS + load as f64) / *error);

        let mean = statistics::mean(&scores);
        (rounds, is_converged) = (rounds + 1, true);
        for (item, score) in
            scores.iter_mut().enumerate().filter(|&(item, _)| !data.prior(item).is_known())
        {
            let add = |(sum, total), (worker, chosen): (usize, f64)| {
                (sum + weights[worker] * chosen, total + weights[worker])
            };
            let (sum, total) = votes(item).fold((MEAN_WEIGHT * mean, MEAN_WEIGHT), add);
            is_converged &= (sum / total - *score).abs() <= limits.tolerance * *score + 1e-12;
            *score = sum / total;
        }
    }
    Ok(Class { scores, weights, rounds, is_converged })
}
