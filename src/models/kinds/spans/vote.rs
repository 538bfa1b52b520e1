//! A vote in which a worker's silence counts only as far as they mark that label at all, so that rules abstain.

use super::sequence::{Candidate, Sequence, Tag};
use crate::numeric::simplex;

/// For each worker and label: of the segments that somebody else gave that label, the share that they did too.
pub(super) struct Reach {
    n_labels: usize,
    shares: Vec<f64>,
}

impl Reach {
    pub fn new<'a>(
        sequences: impl Iterator<Item = &'a Sequence>,
        n_workers: usize,
        n_labels: usize,
    ) -> Self {
        let mut n_shared = vec![0.5; n_workers * n_labels];
        let mut n_offered = vec![1.0; n_workers * n_labels];
        let mut given = Vec::new();
        for sequence in sequences {
            for segment in 0..sequence.n_segments() {
                given.clear();
                given.extend(sequence.answers.iter().filter_map(|(_, tags)| tags[segment].label()));
                given.sort_unstable();
                for alike in given.chunk_by(|a, b| a == b) {
                    for (worker, tags) in &sequence.answers {
                        let is_own = tags[segment].label() == Some(alike[0]);
                        if alike.len() > usize::from(is_own) {
                            n_offered[worker * n_labels + alike[0]] += 1.0;
                            n_shared[worker * n_labels + alike[0]] += f64::from(is_own);
                        }
                    }
                }
            }
        }
        let shares =
            n_shared.iter().zip(n_offered).map(|(shared, offered)| shared / offered).collect();
        Self { n_labels, shares }
    }

    fn of(&self, worker: usize, label: usize) -> f64 {
        self.shares[worker * self.n_labels + label]
    }

    /// How many workers marked just this span, and the weight of the others.
    pub fn vote_on(&self, sequence: &Sequence, span: Candidate) -> (f64, f64) {
        let markers = sequence.markers.get(&span).map_or(&[][..], Vec::as_slice);
        let others = sequence
            .answers
            .iter()
            .enumerate()
            .filter(|(answer, _)| markers.binary_search(answer).is_err());
        (markers.len() as f64, others.map(|(_, &(worker, _))| self.of(worker, span.label)).sum())
    }

    /// Each state's share of the vote, segments × states.
    pub fn vote_on_tags(&self, sequence: &Sequence) -> Vec<f64> {
        let mut shares = vec![0.0; sequence.n_segments() * sequence.states.len()];
        let mut given = Vec::new();
        for (segment, row) in shares.chunks_exact_mut(sequence.states.len()).enumerate() {
            if let Some(gold) = &sequence.gold {
                row[sequence.state(gold[segment])] = 1.0;
                continue;
            }
            given.clear();
            given.extend(sequence.answers.iter().filter_map(|(_, tags)| tags[segment].label()));
            for (worker, tags) in &sequence.answers {
                row[sequence.state(tags[segment])] += match tags[segment] {
                    Tag::OUTSIDE if !given.is_empty() => {
                        given.iter().map(|&label| self.of(*worker, label)).sum::<f64>()
                            / given.len() as f64
                    }
                    _ => 1.0,
                };
            }
            simplex::normalize(row);
        }
        shares
    }
}
