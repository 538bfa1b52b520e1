//! What a model of marks is given, and what it gives back.

use std::sync::Arc;

/// The answers to one item. Items and workers come in the order of their names, so that of the rows changes nothing.
#[derive(Debug)]
pub struct Case<'a, M> {
    /// Each worker's position, with their marks.
    pub answers: Vec<(usize, &'a [M])>,
    pub gold: Option<&'a [M]>,
}

/// The marks that an item is found to have.
#[derive(Clone, Debug, PartialEq)]
pub struct Consensus<M> {
    pub marks: Vec<M>,
    /// One for each mark.
    pub confidences: Vec<f64>,
    /// That of the whole answer.
    pub confidence: f64,
}

impl<'a, M> Case<'a, M> {
    /// The workers' marks, and then any gold.
    pub fn with_gold(&self) -> impl Iterator<Item = &'a [M]> + Clone {
        self.answers.iter().map(|&(_, marks)| marks).chain(self.gold)
    }

    /// Only the answers of these workers, unless that leaves none.
    pub fn preferring(&self, is_preferred: impl Fn(usize) -> bool) -> Self {
        let mut answers = self.answers.clone();
        if answers.iter().any(|&(worker, _)| is_preferred(worker)) {
            answers.retain(|&(worker, _)| is_preferred(worker));
        }
        Self { answers, gold: self.gold }
    }
}

/// The labels of all the marks, sorted.
pub fn labels<'a, M>(
    cases: &[Case<'a, M>],
    label: impl Fn(&'a M) -> &'a Arc<str>,
) -> Vec<&'a Arc<str>> {
    let all = cases.iter().flat_map(Case::with_gold).flatten().map(label);
    let mut labels = Vec::from_iter(foldhash::HashSet::from_iter(all));
    labels.sort_unstable();
    labels
}

/// A few workers who agree may all be wrong, so a share of their vote is drawn towards a half, as by half a worker more
/// who tosses a coin.
pub fn tempered(share: f64, n_workers: f64) -> f64 {
    (n_workers * share + 0.25) / (n_workers + 0.5)
}
