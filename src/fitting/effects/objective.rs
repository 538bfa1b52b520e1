//! The pass over the items, as something for L-BFGS to minimise.

use std::ops::Range;

use super::{Block, Effects, ItemWork};
use crate::data::{Annotations, ItemPrior};
use crate::numeric::lbfgs::Objective;
use crate::numeric::{elementary, parallel, simplex, vector, vectorized};

/// Below this much work, in labels × prepared values, waking a thread costs more than it saves.
const MIN_CHUNK_WORK: usize = 40_000;
/// Each chunk clears and merges a gradient for every worker, which must stay cheap.
const LABELS_PER_WORKER: usize = 8;
const MAX_CHUNKS: usize = 64;

pub(crate) struct PenalizedLoss<'a, E> {
    effects: &'a E,
    data: &'a Annotations,
    prepared: Vec<f64>,
    parts: Vec<ChunkGradient>,
    /// Each item's weights over the classes.
    weights: Vec<f64>,
    /// Whether the weights stay as they are, which makes the objective that of EM's M-step.
    is_held: bool,
    log_likelihood: f64,
    n_passes: usize,
}

struct ChunkGradient {
    items: Range<usize>,
    prepared_gradient: Vec<f64>,
    scratch: Vec<f64>,
    classes: Vec<f64>,
    log_likelihood: f64,
    penalty: f64,
}

impl<'a, E: Effects> PenalizedLoss<'a, E> {
    pub fn new(effects: &'a E, data: &'a Annotations) -> Self {
        let prepared = vec![0.0; data.n_workers() * effects.prepared_len()];
        let worthwhile =
            data.n_labels().saturating_mul(effects.prepared_len().max(8)) / MIN_CHUNK_WORK;
        let affordable = data.n_labels() / data.n_workers() / LABELS_PER_WORKER;
        let part = |items| ChunkGradient {
            items,
            prepared_gradient: prepared.clone(),
            scratch: Vec::new(),
            classes: vec![0.0; data.n_classes()],
            log_likelihood: 0.0,
            penalty: 0.0,
        };
        let n_chunks = 1 << worthwhile.min(affordable).clamp(1, MAX_CHUNKS).ilog2();
        let parts = data.votes.split(n_chunks).into_iter().map(part).collect();
        let weights = vec![0.0; data.n_items() * data.n_classes()];
        Self {
            effects,
            data,
            prepared,
            parts,
            weights,
            is_held: false,
            log_likelihood: 0.0,
            n_passes: 0,
        }
    }

    pub fn center(&self) -> Vec<f64> {
        let mut point = self.effects.worker().center.repeat(self.data.n_workers());
        point.extend(self.effects.item().center.repeat(self.data.n_items()));
        point
    }

    pub fn hold(&mut self, weights: Vec<f64>) {
        self.weights = weights;
        self.is_held = true;
    }

    pub fn release(&mut self) {
        self.is_held = false;
    }

    /// Sets the weights to the posteriors at `point` and holds them there. Returns the
    /// log-likelihood and the objective.
    pub fn settle(&mut self, point: &[f64]) -> (f64, f64) {
        self.release();
        let objective = -self.evaluate(point, &mut vec![0.0; point.len()]);
        self.is_held = true;
        (self.log_likelihood, objective)
    }

    /// The weights, and the number of passes made.
    pub fn finish(self) -> (Vec<f64>, usize) {
        (self.weights, self.n_passes)
    }
}

impl<E: Effects> Objective for PenalizedLoss<'_, E> {
    fn evaluate(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.n_passes += 1;
        let Self { effects, data, is_held, .. } = *self;
        let worker_len = effects.worker().center.len();
        let item_len = effects.item().center.len();
        let n_classes = data.n_classes();
        let prepared_len = effects.prepared_len();
        let (workers, items) = point.split_at(data.n_workers() * worker_len);
        let (worker_gradients, mut item_gradients) = gradient.split_at_mut(workers.len());
        for (worker, prepared) in
            workers.chunks_exact(worker_len).zip(self.prepared.chunks_exact_mut(prepared_len))
        {
            effects.prepare(worker, prepared);
        }

        let prepared = &self.prepared[..];
        let mut weights = &mut self.weights[..];
        let shares = self.parts.iter_mut().filter_map(|part| {
            let gradients = item_gradients.split_off_mut(..part.items.len() * item_len)?;
            let weights = weights.split_off_mut(..part.items.len() * n_classes)?;
            Some((part, gradients, weights))
        });
        parallel::for_each(&mut shares.collect::<Vec<_>>(), |_, (part, gradients, weights)| {
            part.prepared_gradient.fill(0.0);
            part.log_likelihood = 0.0;
            part.penalty = 0.0;
            let outputs =
                gradients.chunks_exact_mut(item_len).zip(weights.chunks_exact_mut(n_classes));
            vectorized!(for (index, (item_gradient, weights)) in part.items.clone().zip(outputs) {
                let span = data.votes.span(index);
                let item = &items[index * item_len..][..item_len];
                let work = ItemWork {
                    workers: &data.votes.workers[span.clone()],
                    labels: &data.votes.labels[span],
                    item,
                    item_gradient,
                    prepared,
                    prepared_gradient: &mut part.prepared_gradient,
                    scratch: &mut part.scratch,
                };
                effects.sweep(
                    work,
                    &mut part.classes,
                    #[inline(always)]
                    |logs| {
                        part.log_likelihood += weigh(logs, weights, is_held, data.prior(index));
                    },
                );
                part.penalty += penalize(effects.item(), item, item_gradient);
            });
        });

        let (first, rest) = self.parts.split_at_mut(1);
        let total = &mut first[0].prepared_gradient;
        for part in rest.iter() {
            vector::add_scaled(total, 1.0, &part.prepared_gradient);
        }
        let mut penalty = 0.0;
        let outputs =
            total.chunks_exact(prepared_len).zip(worker_gradients.chunks_exact_mut(worker_len));
        for (worker, (total, gradient)) in workers.chunks_exact(worker_len).zip(outputs) {
            effects.collect(total, gradient);
            penalty += penalize(effects.worker(), worker, gradient);
        }
        let prior = data.n_items() as f64 * (n_classes as f64).ln();
        self.log_likelihood =
            self.parts.iter().map(|part| part.log_likelihood).sum::<f64>() - prior;
        penalty + self.parts.iter().map(|part| part.penalty).sum::<f64>() - self.log_likelihood
    }

    fn curvature(&self, diagonal: &mut [f64]) {
        // It never changes, so only the first call has work to do.
        if diagonal.iter().any(|&entry| entry != 1.0) {
            return;
        }
        let Self { effects, data, .. } = self;
        let workers = data.worker_loads().into_iter().map(|load| (effects.worker(), load));
        let items = (0..data.n_items()).map(|item| (effects.item(), data.votes.span(item).len()));
        let entries = workers.chain(items).flat_map(|(block, n_labels)| {
            std::iter::repeat_n(
                block.precision + block.curvature * n_labels as f64,
                block.center.len(),
            )
        });
        for (entry, value) in diagonal.iter_mut().zip(entries) {
            *entry = value;
        }
    }
}

/// Turns an item's log-likelihoods into its weights, and returns its term of the objective.
#[inline(always)]
fn weigh(logs: &mut [f64], weights: &mut [f64], is_held: bool, prior: ItemPrior) -> f64 {
    if is_held || prior.is_known() {
        prior.impose(weights);
        let term = logs.iter().zip(&*weights).map(|(log, weight)| log * weight).sum();
        logs.copy_from_slice(weights);
        return term;
    }
    let top = simplex::max(logs);
    for log in logs.iter_mut() {
        *log = elementary::exp(*log - top);
    }
    let total = simplex::normalize(logs);
    weights.copy_from_slice(logs);
    top + elementary::ln(total)
}

/// Returns a block's penalty, and turns its gradient of the likelihood into that of the loss.
#[inline(always)]
fn penalize(block: &Block, parameters: &[f64], gradient: &mut [f64]) -> f64 {
    for ((slope, value), center) in gradient.iter_mut().zip(parameters).zip(&block.center) {
        *slope = block.precision * (value - center) - *slope;
    }
    0.5 * block.precision * vector::sum_pairs(parameters, &block.center, |a, b| (a - b) * (a - b))
}
