//! The Laplacian of a weighted graph, and its linear systems.

pub(crate) use std::array::from_fn as lanes;

use super::{vector, vectorized};

/// Conjugate gradients need about as many steps as the longest chain of nodes has links.
const MAX_STEPS: usize = 2000;

/// A graph's Laplacian, with `ridge` added to its diagonal.
pub(crate) struct Laplacian<'a> {
    pub n_nodes: usize,
    /// It is quickest if those with the same first node are together.
    pub pairs: &'a [[u32; 2]],
    /// For each pair.
    pub weights: Vec<f64>,
    pub ridge: f64,
}

impl Laplacian<'_> {
    pub fn edges(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        let pairs = self.pairs.iter().map(|&[a, b]| [a as usize, b as usize]);
        pairs.zip(self.weights.iter().copied())
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![self.ridge.max(f64::MIN_POSITIVE); self.n_nodes];
        self.edges().for_each(|(pair, weight)| pair.iter().for_each(|&it| diagonal[it] += weight));
        diagonal
    }

    /// Solves `N` systems side by side, by conjugate gradients. Without a ridge, each right side must sum to 0
    /// over every component.
    pub fn solve<const N: usize>(&self, right: &[[f64; N]]) -> Vec<[f64; N]> {
        /// What is left of the squared residual. A weak link shows only in its last digits.
        const TOLERANCE: f64 = 1e-14;
        if right.as_flattened().iter().all(|&value| value == 0.0) {
            return right.to_vec();
        }
        let diagonal = self.diagonal();
        let size = |residual: &[[f64; N]]| {
            sum_lanes(residual.iter().zip(&diagonal).map(|(it, own)| it.map(|it| it * it / own)))
        };
        let zeros = vec![[0.0; N]; right.len()];
        let (mut solution, mut direction, mut residual) = (zeros.clone(), zeros, right.to_vec());
        let first = size(&residual);
        let (mut current, mut previous) = (first, first);
        for _ in 0..MAX_STEPS {
            let is_open: [bool; N] = lanes(|lane| current[lane] > TOLERANCE * first[lane]);
            if !is_open.contains(&true) {
                break;
            }
            let ratio = |top: [f64; N], bottom: [f64; N]| -> [f64; N] {
                lanes(|lane| {
                    if is_open[lane] && bottom[lane] > 0.0 { top[lane] / bottom[lane] } else { 0.0 }
                })
            };
            let carried = ratio(current, previous);
            for ((direction, residual), own) in direction.iter_mut().zip(&residual).zip(&diagonal) {
                *direction = lanes(|lane| residual[lane] / own + carried[lane] * direction[lane]);
            }
            let product = vectorized!(self.times(&direction));
            let bends =
                direction.iter().zip(&product).map(|(a, b)| lanes(|lane| a[lane] * b[lane]));
            let step = ratio(current, sum_lanes(bends));
            for node in 0..right.len() {
                solution[node] = lanes(|it| solution[node][it] + step[it] * direction[node][it]);
                residual[node] = lanes(|it| residual[node][it] - step[it] * product[node][it]);
            }
            (previous, current) = (current, size(&residual));
        }
        solution
    }

    #[inline(always)]
    pub fn times<const N: usize>(&self, values: &[[f64; N]]) -> Vec<[f64; N]> {
        let mut product: Vec<_> = values.iter().map(|own| own.map(|it| self.ridge * it)).collect();
        let Some(([mut node, _], _)) = self.edges().next() else { return product };
        // A node's outflow stays in registers until its pairs end.
        let (mut own, mut outflow) = (values[node], [0.0; N]);
        for ([a, b], weight) in self.edges() {
            if a != node {
                vector::add(&mut product[node], &outflow);
                (node, own, outflow) = (a, values[a], [0.0; N]);
            }
            let mut flow = values[b];
            vector::zip_with(&mut flow, &own, |other, own| weight * (own - other));
            vector::add(&mut outflow, &flow);
            vector::zip_with(&mut product[b], &flow, |total, flow| total - flow);
        }
        vector::add(&mut product[node], &outflow);
        product
    }
}

/// Adds `flow` to the first node's totals, and takes it from the second's.
#[inline(always)]
pub(crate) fn add_flow<const N: usize>(
    totals: &mut [[f64; N]],
    [a, b]: [usize; 2],
    flow: [f64; N],
) {
    vector::add(&mut totals[a], &flow);
    vector::zip_with(&mut totals[b], &flow, |total, flow| total - flow);
}

pub(crate) fn sum_lanes<const N: usize>(values: impl Iterator<Item = [f64; N]>) -> [f64; N] {
    values.fold([0.0; N], |sum, value| lanes(|lane| sum[lane] + value[lane]))
}
