//! Who has said what about each item.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;

/// An item's first votes are searched in turn, and its later ones are looked up.
const SEARCHED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub(crate) enum Answer {
    Class(u32),
    External(u32),
    Awaited,
    Withdrawn,
}

impl Answer {
    pub fn class(self) -> Option<usize> {
        if let Self::Class(class) = self { Some(class as usize) } else { None }
    }

    pub fn is_label(self) -> bool {
        matches!(self, Self::Class(_) | Self::External(_))
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Vote {
    pub worker: u32,
    pub answer: Answer,
    /// The chance that it is right, as its worker's tally has it; `None` while nothing checks it.
    pub credit: Option<f32>,
}

/// A vote never moves, so that finding one needs no upkeep.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Ballot {
    pub votes: Vec<Vote>,
    pub gold: Option<u32>,
}

impl Ballot {
    pub fn count(&self, is_counted: impl Fn(Answer) -> bool) -> usize {
        self.votes.iter().filter(|vote| is_counted(vote.answer)).count()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ballots {
    all: Vec<Ballot>,
    /// The positions of the later votes, by item and worker.
    later: HashMap<(u32, u32), usize>,
    n_labels: usize,
}

impl Ballots {
    #[cfg(feature = "json")]
    pub fn of(all: Vec<Ballot>) -> Self {
        let later = all.iter().zip(0..).flat_map(|(ballot, item)| {
            ballot
                .votes
                .iter()
                .enumerate()
                .skip(SEARCHED)
                .map(move |(at, vote)| ((item, vote.worker), at))
        });
        let n_labels = all.iter().map(|ballot| ballot.count(Answer::is_label)).sum();
        Self { later: later.collect(), n_labels, all }
    }

    pub fn all(&self) -> &[Ballot] {
        &self.all
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    pub fn add(&mut self) {
        self.all.push(Ballot::default());
    }

    pub fn answer(&self, item: u32, worker: u32) -> Option<Answer> {
        self.position(item, worker).map(|at| self[item].votes[at].answer)
    }

    /// Returns the vote that it replaces.
    pub fn set(&mut self, item: u32, worker: u32, answer: Answer) -> Option<Vote> {
        let vote = Vote { worker, answer, credit: None };
        let earlier = self
            .position(item, worker)
            .map(|at| std::mem::replace(&mut self[item].votes[at], vote));
        if earlier.is_none() {
            let at = self[item].votes.len();
            self.later.extend((at >= SEARCHED).then_some(((item, worker), at)));
            self[item].votes.push(vote);
        }
        self.n_labels += usize::from(answer.is_label());
        self.n_labels -= usize::from(earlier.is_some_and(|vote| vote.answer.is_label()));
        earlier
    }

    fn position(&self, item: u32, worker: u32) -> Option<usize> {
        let votes = &self[item].votes;
        let early = votes.iter().take(SEARCHED).position(|vote| vote.worker == worker);
        early.or_else(|| {
            (votes.len() > SEARCHED).then(|| self.later.get(&(item, worker)).copied())?
        })
    }
}

impl Index<u32> for Ballots {
    type Output = Ballot;

    fn index(&self, item: u32) -> &Ballot {
        &self.all[item as usize]
    }
}

impl IndexMut<u32> for Ballots {
    fn index_mut(&mut self, item: u32) -> &mut Ballot {
        &mut self.all[item as usize]
    }
}
