//! The things as a graph, with an edge for each pair that was compared.

use super::terms::Term;
use crate::numeric::laplacian::Laplacian;
use crate::numeric::union_find::UnionFind;
use crate::numeric::vector::{self, running_starts};

pub(super) struct Graph {
    n_things: usize,
    /// Each has its lower thing first, and they are in order of those.
    pairs: Vec<[u32; 2]>,
    /// The position of each term's pair.
    pair_of_term: Vec<u32>,
}

impl Graph {
    pub fn new(n_things: usize, terms: &[Term]) -> Self {
        let ends = |&Term { things: [a, b], .. }: &Term| [a.min(b), a.max(b)];
        let mut next = vec![0; n_things];
        for term in terms {
            next[ends(term)[0] as usize] += 1;
        }
        running_starts(&mut next);
        let mut by_lower = vec![(0, [0; 2]); terms.len()];
        for (position, term) in (0_u32..).zip(terms) {
            let place = &mut next[ends(term)[0] as usize];
            by_lower[*place as usize] = (position, ends(term));
            *place += 1;
        }

        let (mut pairs, mut pair_of_term) = (Vec::new(), vec![0; terms.len()]);
        // For each thing, the last pair in which it was the higher.
        let mut latest = vec![0; n_things];
        for (position, pair) in by_lower {
            let latest = &mut latest[pair[1] as usize];
            if pairs.get(*latest) != Some(&pair) {
                *latest = pairs.len();
                pairs.push(pair);
            }
            pair_of_term[position as usize] = *latest as u32;
        }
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

/// The size of each group, at the position of its first thing.
pub(super) fn sizes(groups: &[usize]) -> Vec<f64> {
    let mut sizes = vec![0.0; groups.len()];
    for &group in groups {
        sizes[group] += 1.0;
    }
    sizes
}

/// Takes its group's mean from each thing's values.
pub(super) fn centre<const N: usize>(values: &mut [[f64; N]], groups: &[usize]) {
    let sizes = sizes(groups);
    let mut sums = vec![[0.0; N]; groups.len()];
    for (own, &group) in values.iter().zip(groups) {
        vector::add(&mut sums[group], own);
    }
    for (own, &group) in values.iter_mut().zip(groups) {
        vector::add_scaled(own, -sizes[group].recip(), &sums[group]);
    }
}
