use super::settings;
use crate::fitting::Options;
use crate::numeric::elementary::{self, logistic};
use crate::numeric::{parallel, quadrature, simplex, vector, vectorized};
use crate::settings::Limits;
use crate::{AnnotationModel, Annotations, Error, Fit, Monitor, Result, StopReason, text};

/// Belief propagation for two classes (Liu, Peng and Ihler 2012).
///
/// Each worker's accuracy has a Beta(2, 1) prior and is integrated out: one accuracy for each
/// class, or with one of `coins`, the same for both. Prevalence is uniform, and external labels
/// are left out. It stops when no message moves by `tolerance` (0.001), or after 100 rounds.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::BeliefPropagation, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(2).crowd()?.annotations()?;
/// let fit = BeliefPropagation::new().coins(1).fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BeliefPropagation(Options);

settings!(BeliefPropagation, "belief-propagation", [coins, max_iterations, tolerance]);

const LIMITS: Limits = Limits { max_iterations: 100, tolerance: 1e-3 };
/// Exact up to 63 labels a worker; beyond that, more nodes changed no class on public data.
const MAX_NODES: usize = 32;
/// Messages that still move after this many rounds are probably oscillating, and get damped.
const UNDAMPED_ROUNDS: usize = 20;
/// This many probabilities at the nodes can be multiplied without underflow.
const SAFE_FACTORS: usize = 64;

impl AnnotationModel for BeliefPropagation {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, all: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        let (limits, coins) = (self.0.settings.limits(LIMITS)?, self.0.settings.coins.unwrap_or(2));
        if !(1..=2).contains(&coins) {
            return Err(Error::setting(format!("`coins` must be 1 or 2, not {coins}")));
        }
        all.require_workers("belief propagation")?;
        match all.n_classes() {
            1 => {
                let fit = Fit::learned(Self::NAME, &self.0.settings, all, all.all_vote_shares()?)
                    .prevalence(all.uniform());
                return fit.class_confusion(vec![1.0; all.n_workers()]).build();
            }
            2 => {}
            n => {
                return Err(Error::unsupported(format!(
                    "belief propagation needs two classes, and there are {n} ({})",
                    text::list(all.classes().iter())
                ))
                .with_remedy("ibcc is its counterpart for more"));
            }
        }

        let data = all.without_external();
        let grids: Vec<Grid> = (1..=MAX_NODES).map(|n| Grid::new(n, coins)).collect();
        let mut workers: Vec<Worker> =
            data.votes.by_worker(data.n_workers()).into_iter().map(Worker::new).collect();
        let mut iterations = 0;
        let stop_reason = loop {
            monitor.iteration(iterations, limits.max_iterations)?;
            iterations += 1;
            let (log_odds, step) =
                (log_odds(&data, &workers), if iterations > UNDAMPED_ROUNDS { 0.5 } else { 1.0 });
            parallel::for_each(&mut workers, |_, worker| {
                let grid = &grids[(worker.votes.len() / 2).min(MAX_NODES - 1)];
                vectorized!(worker.update(grid, &log_odds, step));
            });
            if workers.iter().all(|worker| worker.change <= limits.tolerance) {
                break StopReason::Parameters;
            } else if iterations == limits.max_iterations {
                break StopReason::IterationLimit;
            }
        };

        let probabilities =
            log_odds(&data, &workers).into_iter().flat_map(|x| [logistic(-x), logistic(x)]);
        let matrices =
            workers.iter().flat_map(|&Worker { accuracy: [t, s], .. }| [t, 1.0 - t, 1.0 - s, s]);
        Fit::learned(Self::NAME, &self.0.settings, all, probabilities.collect())
            .prevalence(all.uniform())
            .class_confusion(matrices.collect())
            .stopped(stop_reason, iterations, iterations + 1)
            .build()
    }
}

/// Each item's log odds of the second class.
fn log_odds(data: &Annotations, workers: &[Worker]) -> Vec<f64> {
    let known = |item| {
        let mut logs = [0.0; 2];
        data.prior(item).weigh_logs(&mut logs, 1);
        logs[1] - logs[0]
    };
    let mut totals: Vec<f64> = (0..data.n_items()).map(known).collect();
    for worker in workers {
        worker
            .votes
            .iter()
            .zip(&worker.messages)
            .for_each(|(&(item, _), message)| totals[item as usize] += message);
    }
    totals
}

/// The nodes at which a worker's accuracies are tried.
struct Grid {
    log_weights: Vec<f64>,
    /// The probability of each label (outer) under each class (inner), at each node.
    likelihoods: [[Vec<f64>; 2]; 2],
}

impl Grid {
    fn new(n_nodes: usize, coins: usize) -> Self {
        let rule = quadrature::beta_2_1(n_nodes);
        let nodes: Vec<([f64; 2], f64)> = match coins {
            1 => rule.iter().map(|&(s, weight)| ([s, s], weight)).collect(),
            _ => rule
                .iter()
                .flat_map(|&(t, v)| rule.iter().map(move |&(s, w)| ([t, s], v * w)))
                .collect(),
        };
        let likelihood = |label: usize, class: usize| {
            nodes
                .iter()
                .map(|(right, _)| if label == class { right[class] } else { 1.0 - right[class] })
                .collect()
        };
        Self {
            log_weights: nodes.iter().map(|(_, weight)| weight.ln()).collect(),
            likelihoods: [0, 1].map(|label| [0, 1].map(|class| likelihood(label, class))),
        }
    }
}

struct Worker {
    /// `(item, label)` pairs.
    votes: Vec<(u32, u32)>,
    /// What each vote tells its item, as log odds.
    messages: Vec<f64>,
    /// The posterior mean on each class.
    accuracy: [f64; 2],
    change: f64,
}

impl Worker {
    fn new(votes: Vec<(u32, u32)>) -> Self {
        let messages = votes.iter().map(|&(_, label)| 2.0 * f64::from(label) - 1.0).collect();
        Self { votes, messages, accuracy: [0.0; 2], change: 0.0 }
    }

    #[inline(always)]
    fn update(&mut self, grid: &Grid, log_odds: &[f64], step: f64) {
        let belief = |(&(item, _), message): (&(u32, u32), &f64)| {
            logistic(log_odds[item as usize] - message)
        };
        let beliefs: Vec<f64> = self.votes.iter().zip(&self.messages).map(belief).collect();

        let (mut posterior, mut product) =
            (grid.log_weights.clone(), vec![1.0; grid.log_weights.len()]);
        for (votes, beliefs) in self.votes.chunks(SAFE_FACTORS).zip(beliefs.chunks(SAFE_FACTORS)) {
            product.fill(1.0);
            for (&(_, label), m) in votes.iter().zip(beliefs) {
                let [first, second] = &grid.likelihoods[label as usize];
                for (product, (b, a)) in product.iter_mut().zip(first.iter().zip(second)) {
                    *product *= m * a + (1.0 - m) * b;
                }
            }
            vector::zip_with(
                &mut posterior,
                &product,
                #[inline(always)]
                |log, p| log + elementary::ln(p),
            );
        }
        simplex::softmax(&mut posterior);
        self.accuracy =
            [0, 1].map(|class| vector::dot(&posterior, &grid.likelihoods[class][class]));

        self.change = 0.0;
        for ((&(_, label), m), message) in self.votes.iter().zip(beliefs).zip(&mut self.messages) {
            // Dividing out this vote's own factor leaves what the worker's other votes say.
            let [first, second] = &grid.likelihoods[label as usize];
            for ((others, p), (b, a)) in
                product.iter_mut().zip(&posterior).zip(first.iter().zip(second))
            {
                *others = p / (m * a + (1.0 - m) * b);
            }
            let new = (vector::dot(&product, second) / vector::dot(&product, first)).ln();
            self.change = self.change.max(2.0 * (logistic(new) - logistic(*message)).abs());
            *message += step * (new - *message);
        }
    }
}
