//! Seeded random streams, and draws from them.

use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, Distribution, Gamma};

use super::simplex;

pub(crate) type Stream = rand_chacha::ChaCha8Rng;

/// Stream `index` of `seed`. Each restart, chain or chunk takes its own, so none depends on
/// the order in which threads run.
pub(crate) fn stream(seed: u64, index: u64) -> Stream {
    let mut stream = Stream::seed_from_u64(seed);
    stream.set_stream(index);
    stream
}

/// A position, drawn in proportion to its weight.
#[inline(always)]
pub(crate) fn categorical(weights: &[f64], stream: &mut Stream) -> usize {
    let target = stream.random::<f64>() * weights.iter().sum::<f64>();
    // Counting has no branch to mispredict.
    let (mut position, mut passed) = (0, 0.0);
    for weight in &weights[..weights.len() - 1] {
        passed += weight;
        position += usize::from(passed <= target);
    }
    position
}

/// Replaces concentrations by a draw from their Dirichlet distribution. Zeros stay zero.
pub(crate) fn dirichlet(concentrations: &mut [f64], stream: &mut Stream) {
    for value in concentrations.iter_mut() {
        *value = Gamma::new(*value, 1.0).map_or(0.0, |gamma| gamma.sample(stream));
    }
    simplex::normalize(concentrations);
}

/// How many of `n` trials succeed.
pub(crate) fn binomial(n: u64, chance: f64, stream: &mut Stream) -> u64 {
    Binomial::new(n, chance).map_or(0, |binomial| binomial.sample(stream))
}

/// Replaces weights by the counts of `n` draws in proportion to them.
pub(crate) fn multinomial(mut n: u64, weights: &mut [f64], stream: &mut Stream) {
    // From the end, each weight becomes its share of what is left, which is exactly 1 at the last.
    let mut rest = 0.0;
    for weight in weights.iter_mut().rev() {
        rest += *weight;
        *weight /= rest;
    }
    for share in weights {
        let count = binomial(n, *share, stream);
        (*share, n) = (count as f64, n - count);
    }
}
