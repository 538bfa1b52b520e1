//! ROVER as Fiscus (1997) gave it and crowd-kit runs it: answers are aligned in the order given, and every vote is equal. The
//! library's own model of transcripts differs in both.

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::work::run;

/// The words at one place, each with its votes. An empty word is a gap.
type Slot<'a> = Vec<(&'a str, usize)>;

/// An alignment takes a byte for each word of an answer and each slot.
const MAX_CELLS: usize = 1 << 30;

#[derive(Clone, Copy)]
enum Step {
    Pair,
    SkipSlot,
    NewSlot,
}

/// Each task's words, from those of its answers.
#[pyfunction]
pub fn rover(py: Python<'_>, tasks: Vec<Vec<Vec<String>>>) -> PyResult<Vec<Vec<String>>> {
    run(py, || Ok(tasks.par_iter().map(|answers| consensus(answers)).collect::<Option<_>>()))?
        .ok_or_else(|| PyMemoryError::new_err("a task's texts are too long to align; split it"))
}

fn consensus(answers: &[Vec<String>]) -> Option<Vec<String>> {
    let mut slots = Vec::new();
    for (n_earlier, words) in answers.iter().enumerate() {
        slots = joined(slots, words, n_earlier)?;
    }
    let winners = slots.iter().filter_map(|slot| {
        slot.iter().max_by_key(|&&(word, votes)| (votes, word.chars().count(), word))
    });
    Some(winners.filter(|(word, _)| !word.is_empty()).map(|&(word, _)| word.to_owned()).collect())
}

fn joined<'a>(
    mut slots: Vec<Slot<'a>>,
    words: &'a [String],
    n_earlier: usize,
) -> Option<Vec<Slot<'a>>> {
    let width = slots.len() + 1;
    let steps = cheapest_steps(&slots, words)?;
    let mut n_words = words.len();
    let mut backwards = Vec::new();
    while n_words + slots.len() > 0 {
        let step = steps[n_words * width + slots.len()];
        let mut slot =
            if let Step::NewSlot = step { vec![("", n_earlier)] } else { slots.pop()? };
        slot.retain(|&(_, votes)| votes > 0);
        let word = if let Step::SkipSlot = step {
            ""
        } else {
            n_words -= 1;
            &words[n_words]
        };
        match slot.iter_mut().find(|(other, _)| *other == word) {
            Some((_, votes)) => *votes += 1,
            None => slot.push((word, 1)),
        }
        backwards.push(slot);
    }
    backwards.reverse();
    Some(backwards)
}

/// The last step of the best alignment of every two beginnings, in a row for each number of words.
fn cheapest_steps(slots: &[Slot<'_>], words: &[String]) -> Option<Vec<Step>> {
    let n_cells = (slots.len() + 1).checked_mul(words.len() + 1).filter(|&n| n <= MAX_CELLS)?;
    let mut steps = Vec::with_capacity(n_cells);
    steps.resize(slots.len() + 1, Step::SkipSlot);
    let lacks =
        |slot: &Slot<'_>, word: &str| usize::from(slot.iter().all(|(other, _)| *other != word));
    let skip_costs = Vec::from_iter(slots.iter().map(|slot| lacks(slot, "")));
    let mut costs = Vec::from_iter(0..=slots.len());
    for word in words {
        let mut diagonal = costs[0];
        costs[0] += 1;
        steps.push(Step::NewSlot);
        for (at, slot) in slots.iter().enumerate() {
            let choices = [
                (diagonal + lacks(slot, word), Step::Pair),
                (costs[at] + skip_costs[at], Step::SkipSlot),
                (costs[at + 1] + 1, Step::NewSlot),
            ];
            let (cost, step) = choices.into_iter().min_by_key(|&(cost, _)| cost)?;
            diagonal = std::mem::replace(&mut costs[at + 1], cost);
            steps.push(step);
        }
    }
    Some(steps)
}
