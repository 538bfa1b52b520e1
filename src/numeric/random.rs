//! Seeded random streams.

use rand::SeedableRng;

pub(crate) type Stream = rand_chacha::ChaCha8Rng;

/// Stream `index` of `seed`. Each restart, chain or chunk takes its own, so none depends on
/// the order in which threads run.
pub(crate) fn stream(seed: u64, index: u64) -> Stream {
    let mut stream = Stream::seed_from_u64(seed);
    stream.set_stream(index);
    stream
}
