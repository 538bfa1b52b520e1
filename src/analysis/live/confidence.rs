//! The confidence that a live project's workers state.

use super::Live;
use super::votes::Response;
use crate::Result;
use crate::data::named;
use crate::data::statements::{Chance, Statement};
use crate::data::votes::Votes;

impl Live {
    /// As [`push`](Self::push), with the probability that the worker gives their label of being right.
    ///
    /// It counts from the next [refit](Self::refit) on, which learns what each worker's confidence means. A
    /// project's only worker is taken at their word.
    ///
    /// # Errors
    /// Also if the confidence is not between 0 and 1.
    pub fn push_with_confidence(
        &mut self,
        item: &str,
        worker: &str,
        label: &str,
        confidence: f64,
    ) -> Result<()> {
        self.push_stated([item, worker, label], Some(Statement::confidence(confidence)?))
    }

    /// As [`push_with_confidence`](Self::push_with_confidence), with the probability of each class.
    ///
    /// # Errors
    /// Also if the probabilities do not sum to 1, give or take rounding.
    pub fn push_with_distribution(
        &mut self,
        item: &str,
        worker: &str,
        label: &str,
        probabilities: &[(&str, f64)],
    ) -> Result<()> {
        let names = [
            named("item", item)?,
            named("worker", worker)?,
            named("label", label.trim()).map(|_| label)?,
        ];
        let mut class =
            |name: &str| Ok(self.labels.answer(name)?.class().map(|class| class as u32));
        let mut statement = Statement::distribution(probabilities, &mut class)?;
        if let Statement::Distribution(shares) = &mut statement {
            // The label has a probability even if it was left out.
            shares.extend(class(label)?.map(|own| (own, Chance::ZERO)));
        }
        self.push_stated(names, Some(statement))
    }

    /// One item's labels with their statements, among `n_classes` classes and then the external labels.
    pub(super) fn votes_on(&self, item: u32, n_classes: usize) -> Votes {
        let labels = self.votes[item].votes.iter().filter_map(|vote| match vote.answer {
            Response::Class(class) => Some((vote.worker, class)),
            Response::External(label) => Some((vote.worker, n_classes as u32 + label)),
            Response::Awaited | Response::Withdrawn => None,
        });
        let (workers, labels): (Vec<u32>, _) = labels.unzip();
        let mut votes = Votes::from_lengths(vec![workers.len() as u32], workers, labels);
        for (position, &worker) in votes.workers.iter().enumerate() {
            if let Some(statement) = self.statements.get(&(item, worker)) {
                votes.statements.set(position, statement);
            }
        }
        votes
    }
}
