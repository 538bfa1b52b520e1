//! Notices a batch that is applied twice, where its rows alone cannot show that.
//!
//! Counts, comparisons and rows without names may rightly repeat, so only a whole batch that matches an earlier one is suspect.

use std::collections::BTreeSet;

use crate::{Warning, WarningKind, text};

/// With fewer different answers than this, two batches may hold the same ones by chance, as two weeks of one A/B
/// test do. Their order must then match too.
const VARIED: usize = 8;
/// The start of a batch may match an earlier batch by chance, unless it has this many answers or different ones.
const LONG_ENOUGH: (u64, usize) = (20, 4);

/// The digests of the batches so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batches(pub BTreeSet<Digest>);

/// How many answers there are, and a fingerprint of them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Digest(pub u64, pub u64);

/// A batch that is being read.
#[derive(Default)]
pub(crate) struct OpenBatch {
    n_answers: u64,
    /// Fingerprints of the answers: one that their order does not change, and one that it does.
    sum: u64,
    chain: u64,
    /// The first few different answers.
    kinds: Vec<u64>,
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
        let answer = parts.into_iter().fold(0, mix);
        if self.kinds.len() < VARIED && !self.kinds.contains(&answer) {
            self.kinds.push(answer);
        }
        self.n_answers = self.n_answers.saturating_add(count);
        self.sum = self.sum.wrapping_add(answer.wrapping_mul(count));
        self.chain = mix(self.chain, answer.wrapping_mul(count));
        let is_long = self.n_answers >= LONG_ENOUGH.0 || self.kinds.len() >= LONG_ENOUGH.1;
        if is_long && earlier.0.contains(&self.digest()) {
            self.n_repeated = self.n_answers;
        }
    }

    fn digest(&self) -> Digest {
        Digest(self.n_answers, if self.kinds.len() < VARIED { self.chain } else { self.sum })
    }
}

impl Batches {
    /// Records a batch, and warns if it repeats one. `noun` is what its answers are called.
    pub fn close(&mut self, batch: OpenBatch, noun: &str) -> Option<Warning> {
        let n = batch.n_answers;
        let n_repeated = if n == 0 || self.0.insert(batch.digest()) { batch.n_repeated } else { n };
        let problem = format!(
            "{} repeated from an earlier batch, and now counted twice",
            text::count(n_repeated as usize, noun)
        );
        let warning = Warning::new(WarningKind::RepeatedLabels, problem);
        (n_repeated > 0).then(|| warning.with_remedy("give each batch only once"))
    }
}
