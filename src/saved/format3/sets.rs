//! The sections `answers` and `result` of a fit of sets.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Mirror, Warning, contradiction};
use crate::data::ticks::{self, SetAnswers};
use crate::data::votes::{MAX_VOTES, Votes};
use crate::{Annotations, Result, Ticks, multilabel};

#[derive(Serialize, Deserialize)]
pub(in crate::saved) struct AnswersSection<'a> {
    answers_per_item: Vec<u32>,
    answer_workers: Cow<'a, [u32]>,
    /// Positions in `sets`.
    answer_sets: Cow<'a, [u32]>,
    sets: Vec<Set>,
}

impl<'a> AnswersSection<'a> {
    pub fn new(SetAnswers { votes, sets }: &'a SetAnswers) -> Self {
        Self {
            answers_per_item: (0..votes.n_items())
                .map(|item| votes.span(item).len() as u32)
                .collect(),
            answer_workers: Cow::from(&votes.workers),
            answer_sets: Cow::from(&votes.labels),
            sets: Mirror::of(sets),
        }
    }

    pub fn restore(self, names: Annotations) -> Result<Ticks> {
        let n_answers = self.answer_sets.len();
        let is_set = |set: &Set| {
            set.labels.is_sorted_by(|a, b| a < b)
                && set.labels.iter().all(|&label| label < names.n_answers())
        };
        let is_sound = names.n_labels() == 0
            && self.answers_per_item.len() == names.n_items()
            && self.answers_per_item.iter().map(|&n| u64::from(n)).sum::<u64>() == n_answers as u64
            && n_answers <= MAX_VOTES
            && self.answer_workers.len() == n_answers
            && self.answer_workers.iter().all(|&worker| (worker as usize) < names.workers().len())
            && self.answer_sets.iter().all(|&set| (set as usize) < self.sets.len())
            && self.sets.iter().all(is_set);
        if !is_sound {
            return Err(contradiction());
        }
        let votes = Votes::from_lengths(
            self.answers_per_item,
            self.answer_workers.into(),
            self.answer_sets.into(),
        );
        Ok(Ticks::new(names, SetAnswers { votes, sets: self.sets.restore() }))
    }
}

mirror!(struct Set = ticks::Set { labels: Vec<usize>, has_blank: bool });

mirror! {
    /// The section `result`.
    struct SetResult = multilabel::Found {
        is_hedged: bool,
        #[serde(default)]
        agreed: Vec<usize>,
        beliefs: Vec<f64>,
        probabilities: Vec<f64>,
        warnings: Vec<Warning>,
    }
}
