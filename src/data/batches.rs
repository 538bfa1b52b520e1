//! Notices a batch that is applied twice, where its rows alone cannot show that.
//!
//! Counts and comparisons may rightly repeat, so only a whole batch that matches an earlier one is suspect.

use std::collections::BTreeSet;

use crate::{Warning, WarningKind, text};

/// The start of a batch may match a shorter batch than this by chance.
const LONG_ENOUGH: u64 = 20;

/// The digests of the batches so far.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub(crate) struct Batches(BTreeSet<Digest>);

/// How many answers there are, and the sum of their fingerprints, which their order does not change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Digest(u64, u64);

/// A batch that is being read.
#[derive(Default)]
pub(crate) struct OpenBatch {
    digest: Digest,
    /// How many of its first answers are an earlier batch, as in an export that has grown.
    n_repeated: u64,
}

impl OpenBatch {
    /// Adds `count` answers whose parts have these numbers or fingerprints.
    pub fn add<const N: usize>(&mut self, parts: [u64; N], count: u64, earlier: &Batches) {
        let mix = |sum: u64, part: u64| {
            let product = (!sum ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product ^ (product >> 32)
        };
        let Digest(n, sum) = self.digest;
        let fingerprints = parts.into_iter().fold(0, mix).wrapping_mul(count);
        self.digest = Digest(n.saturating_add(count), sum.wrapping_add(fingerprints));
        if self.digest.0 >= LONG_ENOUGH && earlier.0.contains(&self.digest) {
            self.n_repeated = self.digest.0;
        }
    }
}

impl Batches {
    /// Records a batch, and warns if it repeats one. `noun` is what its answers are called.
    pub fn close(&mut self, batch: OpenBatch, noun: &str) -> Option<Warning> {
        let Digest(n, _) = batch.digest;
        let n_repeated = if n == 0 || self.0.insert(batch.digest) { batch.n_repeated } else { n };
        let problem = format!(
            "{} repeated from an earlier batch, and now counted twice",
            text::count(n_repeated as usize, noun)
        );
        let warning = Warning::new(WarningKind::RepeatedLabels, problem);
        (n_repeated > 0).then(|| warning.with_remedy("give each batch only once"))
    }
}
