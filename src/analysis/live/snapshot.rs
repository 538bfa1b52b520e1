//! All of a live project but its predictor, as it is saved.

use std::borrow::Cow;

use super::Live;
use super::item_queue::ItemQueue;
use super::labels::Labels;
use super::refit::Learned;
use super::votes::{ItemVotes, Response, Vote, VoteTable};
use super::workers::WorkerStates;
use crate::allocate::value::Crowd;
use crate::data::statements::Statement;
use crate::intern::Interner;
use crate::{Error, Predictor, Result, Scheme};

pub(crate) struct Snapshot<'a> {
    pub confidence: f64,
    pub scheme: Cow<'a, Scheme>,
    pub classes: Cow<'a, [String]>,
    pub items: Vec<Cow<'a, str>>,
    pub workers: Vec<Cow<'a, str>>,
    pub votes: Cow<'a, [ItemVotes]>,
    /// Each with its item and its worker.
    pub statements: Vec<((u32, u32), Statement)>,
    pub worker_states: Cow<'a, WorkerStates>,
    pub queue: Cow<'a, ItemQueue>,
    pub crowd: Option<Crowd>,
}

impl<'a> Snapshot<'a> {
    pub fn of(live: &'a Live) -> (Self, Option<&'a Predictor>) {
        let snapshot = Self {
            confidence: live.confidence,
            scheme: Cow::Borrowed(live.labels.scheme()),
            classes: live.classes().into(),
            items: live.item_names.strings().iter().map(Cow::from).collect(),
            workers: live.worker_names.strings().iter().map(Cow::from).collect(),
            votes: live.votes.all().into(),
            statements: live.statements.clone().into_iter().collect(),
            worker_states: Cow::Borrowed(&live.worker_states),
            queue: Cow::Borrowed(&live.queue),
            crowd: live.learned.as_ref().map(|learned| learned.crowd),
        };
        (snapshot, live.learned.as_ref().map(|learned| &learned.predictor))
    }

    pub fn restore(self, predictor: Option<Predictor>) -> Result<Live> {
        let contradiction = || Error::input("its parts contradict each other");
        let mut labels = Labels::new(self.scheme.into_owned())?;
        for class in self.classes.iter() {
            labels.class(class)?;
        }
        let learned =
            predictor.zip(self.crowd).map(|(predictor, crowd)| Learned::new(predictor, crowd));
        let live = Live {
            confidence: self.confidence,
            labels,
            item_names: Interner::from_iter(self.items),
            worker_names: Interner::from_iter(self.workers),
            queue: self.queue.into_owned().restored(self.votes.len()).ok_or_else(contradiction)?,
            votes: VoteTable::of(self.votes.into_owned()),
            statements: self.statements.into_iter().collect(),
            worker_states: self.worker_states.into_owned(),
            learned: learned.transpose()?,
            refits: Default::default(),
        };
        if is_sound(&live) { Ok(live) } else { Err(contradiction()) }
    }
}

fn is_sound(live: &Live) -> bool {
    let is_named = |answer: Response| !answer.is_label() || live.labels.name(answer).is_some();
    let is_sound =
        |vote: &Vote| (vote.worker as usize) < live.worker_states.len() && is_named(vote.answer);
    let n_external = live.labels.scheme().external.len();
    live.item_names.strings().len() == live.votes.len()
        && live.worker_names.strings().len() == live.worker_states.len()
        && live.votes.all().iter().all(|item_votes| {
            item_votes.votes.iter().all(is_sound)
                && item_votes.gold.map(Response::Class).is_none_or(is_named)
        })
        && live.statements.values().all(|statement| statement.suits(live.classes().len()))
        && live.learned.as_ref().is_none_or(|learned| {
            let terms = &learned.predictor.terms;
            terms.n_classes() <= live.classes().len()
                && terms.n_answers() == terms.n_classes() + n_external
        })
}
