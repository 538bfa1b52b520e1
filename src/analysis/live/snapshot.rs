//! All of a live project but its predictor, as it is saved.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Live;
use super::agenda::Agenda;
use super::ballot::{Answer, Ballot, Ballots, Vote};
use super::labels::Labels;
use super::refit::Learned;
use super::standing::Standings;
use crate::allocate::value::Crowd;
use crate::intern::Interner;
use crate::{Error, Predictor, Result, Scheme};

#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot<'a> {
    pub confidence: f64,
    pub scheme: Cow<'a, Scheme>,
    pub classes: Cow<'a, [String]>,
    pub items: Vec<Cow<'a, str>>,
    pub workers: Vec<Cow<'a, str>>,
    pub ballots: Cow<'a, [Ballot]>,
    pub standings: Cow<'a, Standings>,
    pub agenda: Cow<'a, Agenda>,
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
            ballots: live.ballots.all().into(),
            standings: Cow::Borrowed(&live.standings),
            agenda: Cow::Borrowed(&live.agenda),
            crowd: live.learned.as_ref().map(|learned| learned.crowd),
        };
        (snapshot, live.learned.as_ref().map(|learned| &learned.predictor))
    }

    pub fn restore(self, predictor: Option<Predictor>) -> Result<Live> {
        let contradiction = || Error::input("its parts contradict each other");
        let mut labels = Labels::new(self.scheme.into_owned())?;
        self.classes.iter().try_for_each(|class| labels.class(class).map(drop))?;
        let learned =
            predictor.zip(self.crowd).map(|(predictor, crowd)| Learned::new(predictor, crowd));
        let live = Live {
            confidence: self.confidence,
            labels,
            item_names: Interner::from_iter(self.items),
            worker_names: Interner::from_iter(self.workers),
            agenda: self
                .agenda
                .into_owned()
                .restored(self.ballots.len())
                .ok_or_else(contradiction)?,
            ballots: Ballots::of(self.ballots.into_owned()),
            standings: self.standings.into_owned(),
            learned: learned.transpose()?,
        };
        is_sound(&live).then_some(live).ok_or_else(contradiction)
    }
}

fn is_sound(live: &Live) -> bool {
    let is_named = |answer: Answer| !answer.is_label() || live.labels.name(answer).is_some();
    let is_sound =
        |vote: &Vote| (vote.worker as usize) < live.standings.len() && is_named(vote.answer);
    let n_external = live.labels.scheme().external.len();
    live.item_names.strings().len() == live.ballots.len()
        && live.worker_names.strings().len() == live.standings.len()
        && live.ballots.all().iter().all(|ballot| {
            ballot.votes.iter().all(is_sound) && ballot.gold.map(Answer::Class).is_none_or(is_named)
        })
        && live.learned.iter().map(|learned| &learned.predictor.terms).all(|terms| {
            terms.n_classes() <= live.classes().len()
                && terms.n_answers() == terms.n_classes() + n_external
        })
}
