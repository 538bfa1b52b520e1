//! Takes workers at their word, for want of anything to compare them with.

use crate::Annotations;
use crate::data::votes::Votes;
use crate::numeric::{simplex, vector};

/// What a label keeps above the other classes, however little its worker trusts it.
const LEAST_LEAD: f64 = 1e-8;

/// An item's probabilities are the mean of those that its workers stated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stated {
    /// The confidence of a label that has none.
    pub usual_confidence: f64,
}

impl Stated {
    pub fn of(data: &Annotations) -> Self {
        let stated = (0..data.votes.len()).filter_map(|position| data.votes.confidence(position));
        let (n, total) = stated.fold((0.0, 0.0), |(n, total), it| (n + 1.0, total + it));
        Self { usual_confidence: if n > 0.0 { total / n } else { 1.0 } }
    }

    /// Writes a row of `k` class probabilities for each item from `first` on.
    pub fn probabilities(self, votes: &Votes, k: usize, first: usize, rows: &mut [f64]) {
        let mut own = vec![0.0; k];
        for (item, row) in (first..).zip(rows.chunks_exact_mut(k)) {
            row.fill(0.0);
            for position in votes.span(item).filter(|&at| (votes.labels[at] as usize) < k) {
                self.write_vote(votes, position, &mut own);
                vector::add_scaled(row, votes.count(position), &own);
            }
            simplex::normalize(row);
        }
    }

    fn write_vote(self, votes: &Votes, position: usize, row: &mut [f64]) {
        let (label, k) = (votes.labels[position] as usize, row.len() as f64);
        if !votes.statements.write_distribution(position, label, row) {
            let confidence =
                votes.confidence(position).unwrap_or(self.usual_confidence).max(k.recip());
            row.fill((1.0 - confidence) / (k - 1.0).max(1.0));
            row[label] = confidence;
        }
        if simplex::winners(row).nth(1).is_some() {
            row[label] += LEAST_LEAD;
        }
    }
}
