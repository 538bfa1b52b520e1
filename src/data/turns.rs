//! Tells the parts of one answer with several ticks from a worker's later answer to the same item.

use foldhash::HashMap;

use super::Repeats;
use super::votes::Votes;
use crate::{Warning, WarningKind, text};

/// Where each turn starts among the ticks, in the order that they came. A worker's ticks for an item in one
/// turn are one answer.
///
/// Each answer is a turn. But where no answer of a batch lists its classes, its rows are single ticks, and the
/// whole batch is one turn.
#[derive(Default)]
pub(super) struct Turns {
    starts: Vec<u32>,
    n_before_batch: usize,
    has_whole_answers: bool,
}

impl Turns {
    pub fn begin_answer(&mut self, position: usize, is_whole: bool) {
        self.starts.push(position as u32);
        self.has_whole_answers |= is_whole;
    }

    pub fn end_batch(&mut self) {
        if !std::mem::take(&mut self.has_whole_answers) {
            self.starts.truncate(self.n_before_batch + 1);
        }
        self.n_before_batch = self.starts.len();
    }

    /// Applies the policy to `votes`, which have their positions in place of their `workers`.
    pub fn settle(&self, mut votes: Votes, workers: &[u32], policy: Repeats) -> Settled {
        let turn_of = |&position: &u32| self.starts.partition_point(|&start| start <= position);
        let turns: Vec<usize> = votes.workers.iter().map(turn_of).collect();
        votes.workers.iter_mut().for_each(|slot| *slot = workers[*slot as usize]);

        let (mut is_chosen, mut n_answers) = (vec![true; votes.len()], 0);
        for item in 0..votes.n_items() {
            // Each worker's first turn and their latest.
            let mut spans: HashMap<u32, (usize, usize)> = HashMap::default();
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
