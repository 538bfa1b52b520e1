//! A panel's inner loops: each item is scored with its own share taken out of the counts.

use std::ops::Range;

use crate::Annotations;
use crate::kernel::{Shape, StateTable};
use crate::numeric::log_product::SMALLEST_FACTOR;
use crate::numeric::{elementary, simplex, vector, vectorized};

/// This many probabilities can be multiplied before the product nears underflow.
const SAFE_FACTORS: usize = 24;

/// One chunk's share of a pass.
pub(super) struct Part {
    pub items: Range<usize>,
    pub counts: StateTable,
    pub change: f64,
}

/// Adds an item's belief to the rows of its votes, and to that of the states.
#[inline(always)]
pub(super) fn tally(
    data: &Annotations,
    item: usize,
    belief: &[f64],
    shape: Shape,
    counts: &mut [f64],
) {
    let rows = data.votes.of(item).map(|(worker, label)| worker * shape.n_answers + label);
    vector::add(&mut counts[shape.n_rows() * belief.len()..][..belief.len()], belief);
    for row in rows {
        vector::add(&mut counts[row * belief.len()..][..belief.len()], belief);
    }
}

/// A panel's tables, borrowed for the inner loops.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    data: &'a Annotations,
    shape: Shape,
    weights: &'a [f64],
    totals: &'a [f64],
    prevalence: &'a [f64],
}

impl<'a> Evidence<'a> {
    #[inline(always)]
    pub fn new(data: &'a Annotations, weights: &'a StateTable, totals: &'a StateTable) -> Self {
        let (shape, weights) = (weights.shape, &weights.values[..]);
        Self {
            data,
            shape,
            weights,
            totals: &totals.values,
            prevalence: &weights[shape.n_rows() * shape.stride()..],
        }
    }

    #[inline(always)]
    fn multiply(self, (worker, label): (usize, usize), own: &[f64], product: &mut [f64]) {
        let stride = product.len();
        let weights = &self.weights[(worker * self.shape.n_answers + label) * stride..][..stride];
        let totals = &self.totals[worker * stride..][..stride];
        for state in 0..stride {
            product[state] *= (weights[state] - own[state]) / (totals[state] - own[state]);
        }
    }

    #[inline(always)]
    pub fn log_joint(self, item: usize, own: &[f64], logs: &mut [f64], product: &mut [f64]) {
        logs.fill(0.0);
        product.copy_from_slice(self.prevalence);
        for (index, vote) in self.data.votes.of(item).enumerate() {
            self.multiply(vote, own, product);
            if (index + 1) % SAFE_FACTORS == 0 {
                vector::zip_with(
                    logs,
                    product,
                    #[inline(always)]
                    |log, product| log + elementary::ln(product),
                );
                product.fill(1.0);
            }
        }
        vector::zip_with(
            logs,
            product,
            #[inline(always)]
            |log, product| log + elementary::ln(product),
        );
    }

    /// For items with gold, or with so many labels that their product underflows.
    #[inline(never)]
    fn posterior_by_logs(self, item: usize, own: &[f64], posterior: &mut [f64]) {
        let n_subtypes = self.shape.n_subtypes;
        let mut product = vec![0.0; own.len()];
        vectorized!(self.log_joint(item, own, posterior, &mut product));
        let (states, padding) = posterior.split_at_mut(self.shape.n_states());
        self.data.prior(item).weigh_logs(states, n_subtypes);
        simplex::softmax(states);
        padding.fill(0.0);
    }

    #[inline(always)]
    pub fn sweep(self, part: &mut Part, beliefs: &mut [f64], step: f64, scratch: &mut [f64]) {
        let stride = scratch.len() / 2;
        let (own, posterior) = scratch.split_at_mut(stride);
        let (counts, prevalence, mut change) =
            (&mut part.counts.values[..], &self.prevalence[..stride], 0.0);
        for (item, belief) in part.items.clone().zip(beliefs.chunks_exact_mut(stride)) {
            own.copy_from_slice(belief);
            posterior.copy_from_slice(prevalence);
            for vote in self.data.votes.of(item) {
                self.multiply(vote, own, posterior);
            }
            let total = vector::sum(posterior);
            if total >= SMALLEST_FACTOR && !self.data.prior(item).is_known() {
                vector::scale(posterior, total.recip());
            } else {
                let mut exact = vec![0.0; stride];
                self.posterior_by_logs(item, belief, &mut exact);
                posterior.copy_from_slice(&exact);
            }
            vector::zip_with(posterior, own, |new, old| new - old);
            vector::zip_with(own, posterior, |old, difference| old + step * difference);
            posterior.iter_mut().for_each(|difference| *difference = difference.abs());
            change += vector::sum(posterior);
            belief.copy_from_slice(own);
            tally(self.data, item, own, self.shape, counts);
        }
        part.change = change;
    }
}
