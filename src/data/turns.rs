//! Tells the parts of one answer with several ticks from a worker's later answer to the same item.

use foldhash::{HashMap, HashSet};

use super::Repeats;
use super::votes::Votes;
use crate::{Warning, WarningKind, text};

/// What one row of a batch says.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Piece {
    /// One class or a blank, which may be part of an answer.
    Tick,
    /// Several classes, or a list of them.
    Whole,
    /// An empty list, which replaces any ticks before it.
    Nothing,
}

/// The turn of each row. A worker's ticks for an item in one turn are one answer.
///
/// Each row is a turn. But in a batch that has a row for each tick, those rows all share one. A class with a
/// comma in its name may look like a whole answer, so it has such rows if single ticks come back to an item and a
/// worker more often than whole answers occur.
#[derive(Default)]
pub(super) struct Turns {
    /// For each row, the position of its first tick, and its turn.
    rows: Vec<(u32, u32)>,
    /// Of the rows of the batch that is being read.
    pieces: Vec<Piece>,
    /// The fingerprints of the items and workers of its single ticks.
    pairs: HashSet<[u64; 2]>,
}

impl Turns {
    pub fn begin_row(&mut self, position: usize, names: [&str; 2], piece: Piece) {
        self.rows.push((position as u32, self.rows.len() as u32 + 1));
        self.pieces.push(piece);
        if piece == Piece::Tick {
            self.pairs.insert(names.map(|name| text::fingerprint(name.as_bytes())));
        }
    }

    pub fn end_batch(&mut self) {
        let (pieces, pairs) = (std::mem::take(&mut self.pieces), std::mem::take(&mut self.pairs));
        let count = |kind| pieces.iter().filter(|&&piece| piece == kind).count();
        if count(Piece::Tick) - pairs.len() > count(Piece::Whole) {
            let first = self.rows.len() - pieces.len();
            let ticks =
                self.rows[first..].iter_mut().zip(pieces).filter(|(_, it)| *it == Piece::Tick);
            // Rows count their turns up from 1, so these cannot meet them.
            ticks.for_each(|(row, _)| row.1 = u32::MAX - first as u32);
        }
    }

    /// Earlier data, which came before any row, is turn 0.
    fn at(&self, position: u32) -> u32 {
        let n_begun = self.rows.partition_point(|&(start, _)| start <= position);
        self.rows[..n_begun].last().map_or(0, |&(_, turn)| turn)
    }

    /// Applies the policy to `votes`, which have their positions in place of their `workers`.
    pub fn settle(&self, mut votes: Votes, workers: &[u32], policy: Repeats) -> Settled {
        let turns: Vec<u32> = votes.workers.iter().map(|&position| self.at(position)).collect();
        votes.workers.iter_mut().for_each(|slot| *slot = workers[*slot as usize]);

        let (mut is_chosen, mut n_answers) = (vec![true; votes.len()], 0);
        for item in 0..votes.n_items() {
            // Each worker's first turn and their latest.
            let mut spans: HashMap<u32, (u32, u32)> = HashMap::default();
            for at in votes.span(item) {
                let (_, latest) = spans.entry(votes.workers[at]).or_insert((turns[at], turns[at]));
                n_answers += usize::from(std::mem::replace(latest, turns[at]) != turns[at]);
            }
            for at in votes.span(item) {
                let (first, last) = spans[&votes.workers[at]];
                is_chosen[at] = turns[at] == if policy == Repeats::First { first } else { last };
            }
        }
        Settled {
            votes: votes.filter(|_, at| is_chosen[at] || policy == Repeats::All),
            n_repeats: is_chosen.iter().filter(|&&is_chosen| !is_chosen).count(),
            notice: (n_answers > 0).then(|| notice(n_answers, policy)),
        }
    }
}

pub(super) struct Settled {
    pub votes: Votes,
    /// The ticks of all answers but one for each worker and item.
    pub n_repeats: usize,
    pub notice: Option<Warning>,
}

fn notice(n_answers: usize, policy: Repeats) -> Warning {
    let warning = |outcome: &str| {
        let repeats = text::count(n_answers, "repeated answer");
        let problem = format!("{repeats} (same worker, same item); {outcome}");
        Warning::new(WarningKind::RepeatedLabels, problem)
    };
    match policy {
        Repeats::All => warning("their ticks are joined"),
        Repeats::First => warning("the first is kept"),
        Repeats::Last => warning("the last is kept")
            .with_remedy("`repeats` can keep the first, or join the ticks of all"),
    }
}
