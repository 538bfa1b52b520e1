//! The item of each vote, while votes are still coming in.

use std::cmp::Ordering;
use std::iter::repeat_n;

use super::grouping;
use super::statements::Statements;
use super::votes::Votes;
use crate::intern::Strings;
#[cfg(feature = "csv")]
use crate::intern::{Excerpts, Span, Spans};
use crate::intern::{Interner, Numbering};

/// How many runs wait to be added together.
const BATCH: usize = 1024;

#[derive(Default)]
pub(super) struct ItemColumn {
    seen: Seen,
    waiting: Runs,
}

/// Each state takes less time and memory than the next, and lasts while the votes allow.
enum Seen {
    /// The items have come in ascending order, so each new name is distinct and needs no table.
    Sorted(Runs),
    /// No item has come back, so a count of votes for each will do.
    Grouped {
        names: Interner,
        lengths: Vec<u32>,
    },
    Scattered {
        names: Interner,
        items: Vec<u32>,
    },
}

impl Default for Seen {
    fn default() -> Self {
        Self::Sorted(Runs::default())
    }
}

impl ItemColumn {
    /// Adds `n_votes` votes on an item, which may be none.
    #[inline(always)]
    pub fn push(&mut self, name: &str, n_votes: u32) {
        self.waiting.push(name, n_votes);
        if self.waiting.lengths.len() == BATCH {
            self.flush();
        }
    }

    /// Sets `runs` from the item of each vote, doing all that can be done on any thread.
    #[cfg(feature = "csv")]
    pub fn stage(&self, runs: &mut Runs, items: Spans<'_>) {
        runs.clear();
        let starts = run_starts(items);
        runs.lengths.extend(starts.windows(2).map(|pair| pair[1] - pair[0]));
        let firsts = &starts[..runs.lengths.len()];
        let spans: Vec<Span> = firsts.iter().map(|&vote| items.spans[vote as usize]).collect();
        let names = Spans { spans: &spans, ..items };
        match &self.seen {
            Seen::Sorted(_) => {
                (0..names.len()).for_each(|run| runs.push_name(names.at(run).as_str()))
            }
            Seen::Grouped { names: known, .. } | Seen::Scattered { names: known, .. } => {
                runs.numbering.look_up(known, &names);
                runs.is_looked_up = true;
            }
        }
    }

    #[cfg(feature = "csv")]
    pub fn append(&mut self, runs: &mut Runs) {
        self.flush();
        self.seen.append(runs);
    }

    /// The items' names, and the votes grouped by item, each item's in the order given.
    pub fn group(mut self, workers: Vec<u32>, labels: Vec<u32>) -> (Strings, Votes) {
        self.flush();
        let (names, lengths) = match self.seen {
            Seen::Sorted(runs) => (runs.names, runs.lengths),
            Seen::Grouped { names, lengths } => (names.into_strings(), lengths),
            Seen::Scattered { names, items } => {
                let names = names.into_strings();
                let votes = grouping::by_item(names.len(), [items, workers, labels]);
                return (names, votes);
            }
        };
        (names, Votes::from_lengths(lengths, workers, labels))
    }

    /// As [`group`](Self::group), for votes that may have statements.
    pub fn group_stated(
        mut self,
        workers: Vec<u32>,
        labels: Vec<u32>,
        statements: Statements,
    ) -> (Strings, Votes) {
        self.flush();
        if statements.is_empty() || !matches!(self.seen, Seen::Scattered { .. }) {
            let (names, mut votes) = self.group(workers, labels);
            votes.statements = statements;
            return (names, votes);
        }
        // The votes' positions are sorted in place of their workers, and then fetch all that goes with them.
        let (names, mut votes) = self.group((0..workers.len() as u32).collect(), labels);
        votes.statements = statements.reordered(&votes.workers);
        votes.workers.iter_mut().for_each(|position| *position = workers[*position as usize]);
        (names, votes)
    }

    fn flush(&mut self) {
        self.seen.append(&mut self.waiting);
        self.waiting.clear();
    }
}

impl Seen {
    fn append(&mut self, runs: &mut Runs) {
        match self {
            Self::Sorted(sorted) => {
                if !sorted.extend_in_order(runs) {
                    let Runs { names, lengths, .. } = std::mem::take(sorted);
                    *self = Self::Grouped { names: Interner::of(names), lengths };
                    self.append(runs);
                }
            }
            Self::Grouped { names, lengths } => {
                let mut rest = runs.numbered(names);
                while let Some((item, length)) = rest.next() {
                    match (item as usize + 1).cmp(&lengths.len()) {
                        Ordering::Greater => lengths.push(length),
                        Ordering::Equal => lengths[item as usize] += length,
                        Ordering::Less => {
                            let (earlier, mut items) = ((0..).zip(lengths.iter().copied()), vec![]);
                            spell_out(earlier.chain([(item, length)]).chain(rest), &mut items);
                            *self = Self::Scattered { names: std::mem::take(names), items };
                            return;
                        }
                    }
                }
            }
            Self::Scattered { names, items } => spell_out(runs.numbered(names), items),
        }
    }
}

/// The votes that start a run, and then the number of votes. It lists them without a branch.
#[cfg(feature = "csv")]
fn run_starts(items: Spans<'_>) -> Vec<u32> {
    let (mut starts, mut n_runs, mut previous) = (vec![0; items.len() + 1], 0, None);
    for vote in 0..items.len() {
        let word = items.at(vote).as_word();
        let goes_on = match word {
            Some(_) => word == previous,
            None => vote > 0 && items.at(vote - 1).as_bytes() == items.at(vote).as_bytes(),
        };
        starts[n_runs] = vote as u32;
        (n_runs, previous) = (n_runs + usize::from(!goes_on), word);
    }
    starts.truncate(n_runs);
    starts.push(items.len() as u32);
    starts
}

fn spell_out(runs: impl Iterator<Item = (u32, u32)>, items: &mut Vec<u32>) {
    runs.for_each(|(item, length)| match length {
        1 => items.push(item),
        _ => items.extend(repeat_n(item, length as usize)),
    });
}

/// Stretches of votes on one item.
#[derive(Default)]
pub(super) struct Runs {
    lengths: Vec<u32>,
    /// Whether the items are in `numbering`, and not in `names`.
    is_looked_up: bool,
    names: Strings,
    disorder: Disorder,
    numbering: Numbering,
}

impl Runs {
    #[inline(always)]
    fn push(&mut self, name: &str, n_votes: u32) {
        match (self.names.last(), self.lengths.last_mut()) {
            (Some(last), Some(length)) if last.as_bytes() == name.as_bytes() => *length += n_votes,
            _ => {
                self.push_name(name);
                self.lengths.push(n_votes);
            }
        }
    }

    #[inline(always)]
    fn push_name(&mut self, name: &str) {
        if let Some(last) = self.names.last() {
            self.disorder.step(last.as_bytes(), name.as_bytes());
        }
        self.names.push(name);
    }

    fn clear(&mut self) {
        self.names.clear();
        self.lengths.clear();
        (self.is_looked_up, self.disorder) = Default::default();
    }

    /// Appends `more` if the names then still ascend, and says whether they do.
    fn extend_in_order(&mut self, more: &Self) -> bool {
        let Some(first) = more.names.iter().next() else { return true };
        let mut disorder = self.disorder.and(more.disorder);
        if let Some(last) = self.names.last() {
            disorder.step(last.as_bytes(), first.as_bytes());
        }
        if !disorder.is_total() {
            self.push(first, more.lengths[0]);
            self.names.append(&more.names, 1);
            self.lengths.extend(&more.lengths[1..]);
            self.disorder = disorder;
        }
        !disorder.is_total()
    }

    /// Each run's item and length.
    fn numbered(&mut self, known: &mut Interner) -> impl Iterator<Item = (u32, u32)> + use<'_> {
        if !self.is_looked_up {
            self.numbering.look_up(known, &self.names);
        }
        self.numbering.settle(known).iter().copied().zip(self.lengths.iter().copied())
    }
}

/// Which of the two usual orders some names have broken.
#[derive(Clone, Copy, Default)]
struct Disorder {
    as_text: bool,
    /// Numbers put shorter names first.
    as_numbers: bool,
}

impl Disorder {
    #[inline(always)]
    fn step(&mut self, previous: &[u8], name: &[u8]) {
        if !self.is_total() {
            let order = previous.cmp(name);
            self.as_text |= order.is_gt();
            self.as_numbers |= previous.len().cmp(&name.len()).then(order).is_gt();
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            as_text: self.as_text | other.as_text,
            as_numbers: self.as_numbers | other.as_numbers,
        }
    }

    #[inline(always)]
    fn is_total(self) -> bool {
        self.as_text && self.as_numbers
    }
}
