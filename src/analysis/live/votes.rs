//! Who has said what about each item.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;

/// An item's first votes are searched in turn, and its later ones are looked up.
const SEARCHED: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Response {
    Class(u32),
    External(u32),
    Awaited,
    Withdrawn,
}

impl Response {
    pub fn class(self) -> Option<usize> {
        if let Self::Class(class) = self { Some(class as usize) } else { None }
    }

    pub fn is_label(self) -> bool {
        matches!(self, Self::Class(_) | Self::External(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vote {
    pub worker: u32,
    pub answer: Response,
    /// The chance that it is right, as its worker's counts have it; `None` while nothing checks it.
    pub credit: Option<f32>,
}

/// A vote never moves, so that finding one needs no upkeep.
#[derive(Clone, Debug, Default)]
pub(crate) struct ItemVotes {
    pub votes: Vec<Vote>,
    pub gold: Option<u32>,
}

impl ItemVotes {
    pub fn count(&self, is_counted: impl Fn(Response) -> bool) -> usize {
        self.votes.iter().filter(|vote| is_counted(vote.answer)).count()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct VoteTable {
    all: Vec<ItemVotes>,
    /// The positions of the later votes, by item and worker.
    later: HashMap<(u32, u32), usize>,
    n_labels: usize,
}

impl VoteTable {
    #[cfg(feature = "json")]
    pub fn of(all: Vec<ItemVotes>) -> Self {
        let mut later = HashMap::default();
        for (item_votes, item) in all.iter().zip(0..) {
            for (at, vote) in item_votes.votes.iter().enumerate().skip(SEARCHED) {
                later.insert((item, vote.worker), at);
            }
        }
        let n_labels = all.iter().map(|item_votes| item_votes.count(Response::is_label)).sum();
        Self { later, n_labels, all }
    }

    pub fn all(&self) -> &[ItemVotes] {
        &self.all
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    pub fn add(&mut self) {
        self.all.push(ItemVotes::default());
    }

    pub fn answer(&self, item: u32, worker: u32) -> Option<Response> {
        self.position(item, worker).map(|at| self[item].votes[at].answer)
    }

    /// Returns the vote that it replaces.
    pub fn set(&mut self, item: u32, worker: u32, answer: Response) -> Option<Vote> {
        let vote = Vote { worker, answer, credit: None };
        self.n_labels += usize::from(answer.is_label());
        if let Some(at) = self.position(item, worker) {
            let earlier = std::mem::replace(&mut self[item].votes[at], vote);
            self.n_labels -= usize::from(earlier.answer.is_label());
            return Some(earlier);
        }
        let at = self[item].votes.len();
        if at >= SEARCHED {
            self.later.insert((item, worker), at);
        }
        self[item].votes.push(vote);
        None
    }

    fn position(&self, item: u32, worker: u32) -> Option<usize> {
        let votes = &self[item].votes;
        let early = votes.iter().take(SEARCHED).position(|vote| vote.worker == worker);
        if early.is_some() || votes.len() <= SEARCHED {
            return early;
        }
        self.later.get(&(item, worker)).copied()
    }
}

impl Index<u32> for VoteTable {
    type Output = ItemVotes;

    fn index(&self, item: u32) -> &ItemVotes {
        &self.all[item as usize]
    }
}

impl IndexMut<u32> for VoteTable {
    fn index_mut(&mut self, item: u32) -> &mut ItemVotes {
        &mut self.all[item as usize]
    }
}
