//! Tells the parts of one answer with several ticks from a worker's later answer to the same item.

use std::ops::Range;

use foldhash::HashSet;

use super::{Set, SetAnswers};
use crate::data::Repeats;
use crate::data::votes::Votes;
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
pub(in crate::data) struct Turns {
    rows: Vec<Row>,
    /// Of the rows of the batch that is being read.
    pieces: Vec<Piece>,
    /// The fingerprints of the items and workers of its single ticks.
    pairs: HashSet<[u64; 2]>,
}

struct Row {
    /// Where its ticks end among those of all rows.
    end: usize,
    turn: u32,
}

impl Turns {
    /// Adds a row whose ticks reach to `end`.
    pub fn push(&mut self, end: usize, names: [&str; 2], piece: Piece) {
        self.rows.push(Row { end, turn: self.rows.len() as u32 + 1 });
        self.pieces.push(piece);
        if piece == Piece::Tick {
            self.pairs.insert(names.map(|name| text::fingerprint(name.as_bytes())));
        }
    }

    /// The same for a row of data that was settled before, all of which is one turn. The earliest has the turn 0.
    pub fn push_settled(&mut self, end: usize, turn: u32) {
        self.rows.push(Row { end, turn });
    }

    /// Where a row's ticks lie among those of all rows, if the answers are sets.
    pub fn span(&self, row: usize) -> Option<Range<usize>> {
        let end = self.rows.get(row)?.end;
        Some(self.rows[..row].last().map_or(0, |before| before.end)..end)
    }

    pub fn end_batch(&mut self) {
        let pieces = std::mem::take(&mut self.pieces);
        let pairs = std::mem::take(&mut self.pairs);
        let count = |kind| pieces.iter().filter(|&&piece| piece == kind).count();
        if count(Piece::Tick) - pairs.len() > count(Piece::Whole) {
            let first = self.rows.len() - pieces.len();
            let ticks =
                self.rows[first..].iter_mut().zip(pieces).filter(|(_, it)| *it == Piece::Tick);
            // Rows count their turns up from 1, so these cannot meet them.
            ticks.for_each(|(row, _)| row.turn = u32::MAX - first as u32);
        }
    }

    /// Makes one answer of each worker's rows for an item. `rows` has their positions as its labels.
    pub(super) fn settle(&self, rows: &Votes, ticks: &[u32], policy: Repeats) -> Settled {
        let mut n_later_answers = 0;
        let mut n_repeats = 0;
        let mut answer = |own: &[(usize, usize)]| {
            let turn = |index: usize| self.rows[own[index].1].turn;
            n_later_answers += (1..own.len()).filter(|&at| turn(at) != turn(at - 1)).count();
            let chosen = turn(if policy == Repeats::First { 0 } else { own.len() - 1 });
            let mut set = Set::default();
            for &(_, row) in own {
                let start = row.checked_sub(1).map_or(0, |previous| self.rows[previous].end);
                let ticks = &ticks[start..self.rows[row].end];
                let is_chosen = self.rows[row].turn == chosen;
                if !is_chosen {
                    n_repeats += ticks.len().max(1);
                }
                if is_chosen || policy == Repeats::All {
                    set.labels.extend(ticks.iter().map(|&label| label as usize));
                    set.has_blank |= ticks.is_empty();
                }
            }
            set
        };
        let answers = (0..rows.n_items()).flat_map(|item| {
            let mut by_worker: Vec<(usize, usize)> = rows.of(item).collect();
            by_worker.sort_unstable();
            let workers = by_worker.chunk_by(|a, b| a.0 == b.0);
            workers.map(|own| (item, own[0].0, answer(own))).collect::<Vec<_>>()
        });
        let answers = SetAnswers::collect(rows.n_items(), answers);
        Settled { answers, n_repeats, notice: notice(n_later_answers, policy) }
    }
}

pub(super) struct Settled {
    pub answers: SetAnswers,
    /// The ticks of all answers but one for each worker and item.
    pub n_repeats: usize,
    pub notice: Option<Warning>,
}

fn notice(n_answers: usize, policy: Repeats) -> Option<Warning> {
    if n_answers == 0 {
        return None;
    }
    let warning = |outcome: &str| {
        let repeats = text::count(n_answers, "repeated answer");
        let problem = format!("{repeats} (same worker, same item); {outcome}");
        Warning::new(WarningKind::RepeatedLabels, problem)
    };
    Some(match policy {
        Repeats::All => warning("their ticks are joined"),
        Repeats::First => warning("the first is kept"),
        Repeats::Last => warning("the last is kept")
            .with_remedy("`repeats` can keep the first, or join the ticks of all"),
    })
}
