//! Tables whose columns have no names.

use super::clues::Choice;
use super::grid::{self, Grid};
use super::long::Long;
use super::{Author, Clues, Key, Layout, Plan, count};
use crate::io::Format;
use crate::remedy::remedy;
use crate::{Error, Result};

pub(super) fn plan(clues: Clues<'_>) -> Result<Plan> {
    const FEWEST_WORKERS: usize = 4;
    let columns = Vec::from_iter(clues.columns());
    let n_cells: usize = columns.iter().map(|&column| clues.cells(column).count()).sum();
    // Counts would have zeros where a matrix of labels has gaps.
    let has_gaps = 4 * n_cells < 3 * columns.len() * clues.table.sample.len();
    let are_labels = columns
        .iter()
        .all(|&column| clues.may_hold_labels(column) || clues.cells(column).next().is_none());
    match clues.author {
        Some(author) if are_qrels(clues) => Ok(Layout::Long(Long {
            item: Key(vec![0, 2]),
            author: Author::File(author.to_owned()),
            label: 3,
            count: None,
            only: None,
            is_blank_a_set: false,
        })
        .into()),
        _ if columns.len() >= FEWEST_WORKERS
            && are_labels
            && has_gaps
            && grid::row_names(clues).is_none() =>
        {
            Grid::plan(clues, Some(Format::Wide))
        }
        _ => Err(ask_for_roles(clues, "there is no header")),
    }
}

/// TREC's judgments: a query, a constant, a document and a grade.
fn are_qrels(clues: Clues<'_>) -> bool {
    clues.header().len() == 4
        && clues.cells(1).all(|cell| ["0", "Q0"].contains(&cell))
        && clues.cells(3).all(|cell| count(cell).is_ok())
}

/// Of three columns, the one with the fewest values holds the labels, and the workers are fewer than the items.
pub(super) fn ask_for_roles(clues: Clues<'_>, problem: &str) -> Error {
    let mut columns = Vec::from_iter(clues.columns().rev());
    columns.sort_by_key(|&column| clues.n_values(column));
    let (orders, is_long) = match columns[..] {
        [a, b, c] if clues.repeats_often(c) => (vec![[c, b, a], [b, c, a], [c, a, b]], true),
        _ => (Vec::new(), false),
    };
    let layouts =
        [Format::Wide, Format::Counts].into_iter().filter(|_| !is_long).map(Choice::Format);
    let choices: Vec<Choice> = orders.into_iter().map(Choice::Roles).chain(layouts).collect();
    let error =
        Error::input(problem).with_remedy("give `item`, `worker` and `label` by name or position");
    clues
        .viable(&choices)
        .into_iter()
        .fold(error, |error, option| error.or_try(remedy!("use {it}", it = option)))
}
