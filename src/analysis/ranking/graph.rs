//! The things as a graph, with an edge for each pair that was compared, and its linear systems.

use foldhash::HashMap;

use super::terms::Term;
use crate::numeric::union_find::UnionFind;
use crate::numeric::vectorized;

/// Conjugate gradients need about as many steps as the longest chain of things has links.
const MAX_STEPS: usize = 2000;

pub(super) struct Graph {
    pub n_things: usize,
    /// Each has its lower thing first.
    pub pairs: Vec<[u32; 2]>,
    /// The position of each term's pair.
    pair_of_term: Vec<u32>,
}

/// A graph's Laplacian, with `ridge` added to its diagonal.
pub(super) struct Laplacian<'a> {
    pub graph: &'a Graph,
    /// For each pair.
    pub weights: Vec<f64>,
    pub ridge: f64,
}

impl Graph {
    pub fn new(n_things: usize, terms: &[Term]) -> Self {
        let (mut pairs, mut known) = (Vec::new(), HashMap::default());
        let position = |&Term { things: [a, b], .. }: &Term| {
            *known.entry((a.min(b), a.max(b))).or_insert_with(|| {
                pairs.push([a.min(b), a.max(b)]);
                pairs.len() as u32 - 1
            })
        };
        let pair_of_term = terms.iter().map(position).collect();
        Self { n_things, pairs, pair_of_term }
    }

    /// From a weight for each term.
    pub fn laplacian(&self, of_terms: impl Iterator<Item = f64>, ridge: f64) -> Laplacian<'_> {
        let mut weights = vec![0.0; self.pairs.len()];
        of_terms
            .zip(&self.pair_of_term)
            .for_each(|(weight, &pair)| weights[pair as usize] += weight);
        Laplacian { graph: self, weights, ridge }
    }

    /// For each thing, the first of those that a chain of comparisons links it to.
    pub fn groups(&self) -> Vec<usize> {
        let mut sets = UnionFind::new(self.n_things);
        self.pairs.iter().for_each(|&[a, b]| _ = sets.join(a as usize, b as usize));
        (0..self.n_things).map(|thing| sets.first(thing)).collect()
    }
}

impl Laplacian<'_> {
    pub fn edges(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        let pairs = self.graph.pairs.iter().map(|pair| pair.map(|thing| thing as usize));
        pairs.zip(self.weights.iter().copied())
    }

    pub fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![self.ridge.max(f64::MIN_POSITIVE); self.graph.n_things];
        self.edges().for_each(|(pair, weight)| pair.iter().for_each(|&it| diagonal[it] += weight));
        diagonal
    }

    /// Solves `N` systems side by side, by conjugate gradients. Without a ridge, each right side must sum to 0
    /// over every group.
    pub fn solve<const N: usize>(&self, right: &[[f64; N]]) -> Vec<[f64; N]> {
        /// What is left of the squared residual. A weak link shows only in its last digits.
        const TOLERANCE: f64 = 1e-14;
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
            for thing in 0..right.len() {
                solution[thing] = lanes(|it| solution[thing][it] + step[it] * direction[thing][it]);
                residual[thing] = lanes(|it| residual[thing][it] - step[it] * product[thing][it]);
            }
            (previous, current) = (current, size(&residual));
        }
        solution
    }

    #[inline(always)]
    fn times<const N: usize>(&self, values: &[[f64; N]]) -> Vec<[f64; N]> {
        let mut product: Vec<_> = values.iter().map(|own| own.map(|it| self.ridge * it)).collect();
        for (pair, weight) in self.edges() {
            let flow = lanes(|lane| weight * (values[pair[0]][lane] - values[pair[1]][lane]));
            add_flow(&mut product, pair, flow);
        }
        product
    }
}

/// Adds `flow` to the first thing's totals, and takes it from the second's.
#[inline(always)]
pub(super) fn add_flow<const N: usize>(
    totals: &mut [[f64; N]],
    [a, b]: [usize; 2],
    flow: [f64; N],
) {
    totals[a] = lanes(|lane| totals[a][lane] + flow[lane]);
    totals[b] = lanes(|lane| totals[b][lane] - flow[lane]);
}

pub(super) fn sum_lanes<const N: usize>(values: impl Iterator<Item = [f64; N]>) -> [f64; N] {
    values.fold([0.0; N], |sum, value| lanes(|lane| sum[lane] + value[lane]))
}

pub(super) use std::array::from_fn as lanes;
