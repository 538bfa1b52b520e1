//! The things as a graph, with an edge for each pair that was compared.

use foldhash::HashMap;

use super::terms::Term;
use crate::numeric::laplacian::Laplacian;
use crate::numeric::union_find::UnionFind;

pub(super) struct Graph {
    n_things: usize,
    /// Each has its lower thing first.
    pairs: Vec<[u32; 2]>,
    /// The position of each term's pair.
    pair_of_term: Vec<u32>,
}

impl Graph {
    pub fn new(n_things: usize, terms: &[Term]) -> Self {
        let mut pairs = Vec::new();
        let mut known = HashMap::default();
        let position = |&Term { things: [a, b], .. }: &Term| {
            *known.entry((a.min(b), a.max(b))).or_insert_with(|| {
                pairs.push([a.min(b), a.max(b)]);
                pairs.len() as u32 - 1
            })
        };
        let pair_of_term = terms.iter().map(position).collect();
        Self { n_things, pairs, pair_of_term }
    }

    /// From a weight for each term, or for each of the first ones.
    pub fn laplacian(&self, of_terms: impl Iterator<Item = f64>, ridge: f64) -> Laplacian<'_> {
        let mut weights = vec![0.0; self.pairs.len()];
        for (weight, &pair) in of_terms.zip(&self.pair_of_term) {
            weights[pair as usize] += weight;
        }
        Laplacian { n_nodes: self.n_things, pairs: &self.pairs, weights, ridge }
    }

    /// For each thing, the first of those that a chain of comparisons links it to.
    pub fn groups(&self) -> Vec<usize> {
        let mut sets = UnionFind::new(self.n_things);
        for &[a, b] in &self.pairs {
            _ = sets.join(a as usize, b as usize);
        }
        (0..self.n_things).map(|thing| sets.first(thing)).collect()
    }
}
