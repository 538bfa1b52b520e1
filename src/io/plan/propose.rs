//! The plan that a table's settings and names call for.

use super::clues::Clues;
use super::key::{self, Key};
use super::layout::{Author, Layout, Plan};
use super::roles::{LOOSE_WORKERS, items_recur};
use super::{blocks, grid, lists, long, numbers, one_hot, statements, voters};
use crate::io::settings::{Answers, Format};
use crate::io::terms::columns::WORKER;
use crate::io::terms::{cells, names, words};
use crate::{Error, Result};

pub fn propose(clues: Clues<'_>) -> Result<Plan> {
    let mut plan = for_votes(clues)?;
    statements::add(clues, &mut plan).map(|()| plan)
}

fn for_votes(clues: Clues<'_>) -> Result<Plan> {
    let Clues { reader, table, .. } = clues;
    if let Some(block) = blocks::asked_for(clues) {
        return grid::of_workers(clues, &block);
    }
    let is_told = ["item", "worker", "label"].iter().any(|setting| reader.is_given(setting));
    match reader.format {
        _ if reader.transpose && reader.label.is_none() => grid::transposed(clues),
        Some(Format::Wide | Format::Patterns) => grid::plan(clues, reader.format),
        Some(Format::Votes) => lists::given(clues),
        Some(Format::Counts) if !lists::maps(clues).is_empty() && reader.label.is_some() => {
            lists::given(clues)
        }
        Some(Format::OneHot) => one_hot::given(clues),
        _ if clues.is_list(reader.worker.as_ref()) => {
            grid::plan(clues, reader.format.or(Some(Format::Wide)))
        }
        _ if clues.is_list(reader.label.as_ref()) => one_hot::given(clues),
        None if table.is_unnamed && table.header.len() > 2 && !is_told => without_header(clues),
        _ => row_per_item(clues)?.map_or_else(|| long::plan(clues), Ok),
    }
}

/// The layouts that hold all of an item's votes in one row, where a column called `label` is only their summary.
fn row_per_item(clues: Clues<'_>) -> Result<Option<Plan>> {
    let reader = clues.reader;
    let is_plain = |&column: &usize| {
        clues.cells(column).all(|cell| cells::list(cell).is_none() && cells::map(cell).is_none())
    };
    let mut workers = clues
        .columns()
        .filter(|&column| WORKER.tier(clues.name(column)).is_some())
        .filter(is_plain);
    // A table that is sorted by worker may show only one.
    let may_be_long =
        clues.author.is_some() || workers.clone().any(|column| clues.n_values(column) == 1);
    let has_worker = workers.any(|column| !words::has_word(clues.name(column), LOOSE_WORKERS));
    if reader.format.is_some() || reader.worker_from.is_some() {
        return Ok(None);
    } else if reader.answers == Answers::Single
        && reader.only.is_none()
        && let Some(plan) = lists::recognise(clues, has_worker)?
    {
        return Ok(Some(plan));
    } else if has_worker || reader.worker.is_some() || reader.label.is_some() {
        return Ok(None);
    }
    let is_sure = |column: &usize| !may_be_long || names::is_of_worker(clues.name(*column));
    let has_voters = voters::named(clues).iter().filter(|column| is_sure(column)).count() > 1;
    let has_total = numbers::summed(clues).is_some();
    ((has_voters || has_total) && !items_recur(clues)).then(|| grid::plan(clues, None)).transpose()
}

fn without_header(clues: Clues<'_>) -> Result<Plan> {
    const FEWEST_WORKERS: usize = 4;
    let columns = Vec::from_iter(clues.columns());
    // TREC's judgments: a query, a constant, a document and a grade.
    if let Some(author) = clues.author
        && columns.len() == 4
        && clues.cells(1).all(|cell| ["0", "Q0"].contains(&cell))
        && clues.cells(3).all(|cell| cells::count(cell).is_ok())
    {
        let layout =
            Layout::Long { author: Author::Named(author.to_owned()), label: 3, count: None };
        return Ok(Plan::new(clues, Some(Key(vec![0, 2])), layout));
    }
    let n_cells: usize = columns.iter().map(|&column| clues.cells(column).count()).sum();
    // Counts would have zeros where a matrix of labels has gaps.
    let has_gaps = 4 * n_cells < 3 * columns.len() * clues.table.sample.len();
    let are_labels = columns
        .iter()
        .all(|&column| clues.may_hold_labels(column) || clues.cells(column).next().is_none());
    if columns.len() >= FEWEST_WORKERS && are_labels && has_gaps && key::row_names(clues).is_none()
    {
        return grid::plan(clues, Some(Format::Wide));
    }
    Err(Error::input("there is no header"))
}
