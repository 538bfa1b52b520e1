//! Scores a few items again and again, without laying out a predictor's tables each time.

use super::scorer::Scorer;
use super::{Form, Predictor, WorkerMap};
use crate::data::merging::Split;
use crate::data::votes::Votes;
use crate::{Annotations, Result};

pub(crate) struct Rescorer {
    scorer: Scorer,
    terms: Annotations,
    originals: Option<Vec<usize>>,
    has_copies: bool,
}

impl Rescorer {
    /// A model that cannot predict is stood in for by the vote.
    pub fn new(predictor: &Predictor) -> Result<Self> {
        let terms = &predictor.terms;
        let form = predictor.form.as_ref().unwrap_or(&Form::Vote);
        let form = form.for_workers(&WorkerMap::with_stranger(terms))?;
        let originals = if terms.is_anonymous() { None } else { predictor.originals.clone() };
        let has_copies = originals.iter().any(|all| !all.iter().copied().eq(0..all.len()));
        Ok(Self { scorer: Scorer::new(&form, terms), terms: terms.clone(), originals, has_copies })
    }

    /// The class probabilities of `items` of `data`, from the votes of the workers who are kept.
    pub fn with_only(
        &self,
        data: &Annotations,
        items: &[usize],
        is_kept: impl Fn(usize) -> bool,
    ) -> Vec<f64> {
        let mut votes = data.votes.select_by(items, is_kept);
        if self.has_copies || data.n_repeats() > 0 {
            votes = self.counted(votes);
        }
        let mut batch = self.terms.with_votes(votes);
        batch.evidence = data.evidence.classifiers_of(items, data.n_classes());
        self.score(&batch)
    }

    /// The class probabilities of one item, on which no worker has two votes. Workers past the predictor's own are
    /// taken to be average.
    pub fn of_item(&self, mut votes: Votes) -> Vec<f64> {
        let stranger = self.terms.n_workers() as u32;
        if self.has_copies {
            // Only the known workers can be merged. Each new one counts in full.
            votes = self.counted(votes);
        }
        votes.workers.iter_mut().for_each(|worker| *worker = stranger.min(*worker));
        self.score(&self.terms.with_votes(votes))
    }

    fn counted(&self, votes: Votes) -> Votes {
        match &self.originals {
            Some(originals) => votes.merge(originals, Split::KeepAll),
            None => votes,
        }
    }

    fn score(&self, batch: &Annotations) -> Vec<f64> {
        let mut probabilities = vec![0.0; batch.n_items() * batch.n_classes()];
        self.scorer.probabilities(batch, 0, &mut probabilities);
        probabilities
    }
}
