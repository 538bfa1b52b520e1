//! Counts a worker's repeats and copies once.

use std::sync::Arc;

use super::Annotations;
use super::votes::Votes;

/// Workers are told apart by their number modulo this, so that the cost does not follow how many there are.
const N_BUCKETS: usize = 512;

/// What becomes of a worker whose repeats or copies are evenly split on an item.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Split {
    /// They have a vote for each label that ties.
    KeepAll,
    Drop,
}

impl Annotations {
    /// Each worker's votes given to their original, who then has only their commonest label on
    /// an item, once; or each of those that tie.
    pub(crate) fn merged(&self, originals: &[usize]) -> Self {
        let has_copies = originals.iter().enumerate().any(|(worker, &original)| worker != original);
        match !self.is_anonymous() && (has_copies || self.n_repeats() > 0) {
            true => Self {
                votes: Arc::new(self.votes.merge(originals, Split::KeepAll)),
                ..self.clone()
            },
            false => self.clone(),
        }
    }
}

impl Votes {
    /// See [`Annotations::merged`]. Workers past the `originals` are their own.
    pub fn merge(&self, originals: &[usize], split: Split) -> Self {
        let original = |worker: usize| *originals.get(worker).unwrap_or(&worker);
        let mut kept = Self::empty();
        kept.workers.reserve(self.len());
        kept.labels.reserve(self.len());
        let (mut buckets, mut doubtful) = ([0_u8; N_BUCKETS], Vec::new());
        for item in 0..self.n_items() {
            let votes = self.of(item).map(|(worker, label)| (original(worker), label));
            for (worker, _) in votes.clone() {
                buckets[worker % N_BUCKETS] = buckets[worker % N_BUCKETS].saturating_add(1);
            }
            // Most workers have their bucket to themselves, and so have one vote. Only the others are sorted.
            for ((worker, label), position) in votes.zip(self.span(item)) {
                if std::mem::take(&mut buckets[worker % N_BUCKETS]) == 1 {
                    kept.push_merged(self, &[(worker, label, position)]);
                } else {
                    doubtful.push((worker, label, position));
                }
            }
            doubtful.sort_unstable();
            for own in doubtful.chunk_by(|a, b| a.0 == b.0) {
                let by_label = || own.chunk_by(|a, b| a.1 == b.1);
                let most = by_label().map(<[_]>::len).max();
                let commonest = || by_label().filter(|alike| Some(alike.len()) == most);
                if split == Split::KeepAll || commonest().count() == 1 {
                    commonest().for_each(|alike| kept.push_merged(self, alike));
                }
            }
            doubtful.clear();
            kept.end_item();
        }
        kept
    }

    /// Adds one vote for these of `from`. Each is the same original and label, and its own position.
    #[inline(always)]
    fn push_merged(&mut self, from: &Self, alike: &[(usize, usize, usize)]) {
        let (worker, label, _) = alike[0];
        // A copy's confidence is on another scale than their original's.
        let own = alike.iter().map(|vote| vote.2).filter(|&at| from.workers[at] as usize == worker);
        self.statements.push_mean(&from.statements, own);
        self.workers.push(worker as u32);
        self.labels.push(label as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_original_keeps_their_commonest_label() {
        // Worker 1 copies 0, and 2 is split. 3 only shares a bucket with 3 + N_BUCKETS, and 4 is alone.
        let far = 3 + N_BUCKETS;
        let (workers, labels) =
            (vec![1, 2, 3, 0, far as u32, 2, 1, 4], vec![7, 5, 6, 8, 9, 6, 7, 5]);
        let votes = Votes::from_lengths(vec![8], workers, labels);
        let merged = |split| {
            let mut found = Vec::from_iter(votes.merge(&[0, 0], split).of(0));
            found.sort_unstable();
            found
        };
        assert_eq!(merged(Split::Drop), [(0, 7), (3, 6), (4, 5), (far, 9)]);
        assert_eq!(merged(Split::KeepAll), [(0, 7), (2, 5), (2, 6), (3, 6), (4, 5), (far, 9)]);
    }
}
