//! Tables with a row for each label, and a column for each class that is ticked or not.

use super::clues::Clues;
use super::layout::{Author, Layout, Plan};
use super::roles::{self, Roles};
use crate::io::settings::Answers;
use crate::io::table::Row;
use crate::io::terms::cells::{Joiners, tick};
use crate::io::terms::{names, words};
use crate::{Error, Result};

pub fn given(clues: Clues<'_>) -> Result<Plan> {
    let roles = Roles { label: None, ..Roles::find(clues, None)? };
    let classes = match &clues.reader.label {
        Some(list) => clues.listed(list, "label")?,
        None => exclusive(clues, &roles)
            .filter(|_| clues.reader.answers != Answers::Sets)
            .unwrap_or_else(|| ticked(clues, &roles)),
    };
    if classes.is_empty() {
        return Err(Error::input("no column holds only 0 and 1")
            .with_remedy("list the classes' columns with `label`"));
    }
    plan(clues, &roles, &classes)
}

/// Without a column of workers or a file for each, such a table could be wide.
pub fn recognise(clues: Clues<'_>, roles: &Roles) -> Option<Result<Plan>> {
    let classes = match clues.reader.answers {
        Answers::Sets => Some(ticked(clues, roles)).filter(|classes| classes.len() > 1),
        _ => exclusive(clues, roles),
    };
    let classes = classes.filter(|_| roles.worker.is_some() || clues.author.is_some())?;
    Some(plan(clues, roles, &classes))
}

fn plan(clues: Clues<'_>, roles: &Roles, classes: &[usize]) -> Result<Plan> {
    let mut cells = classes.iter().flat_map(|&column| clues.table.column(column));
    let layout = Layout::OneHot {
        author: roles::author(clues, roles.worker).unwrap_or(Author::Unknown),
        classes: classes.iter().map(|&column| (column, clues.name(column).to_owned())).collect(),
        has_zeros: cells.any(|cell| tick(cell) == Some(false)),
    };
    let mut plan = Plan::new(clues, roles.key(clues)?, layout);
    plan.joiners = Joiners::of(&[]);
    Ok(plan)
}

/// The columns that hold only ticks.
pub fn ticked(clues: Clues<'_>, taken: &Roles) -> Vec<usize> {
    let is_free =
        |&column: &usize| !taken.has(column) && !names::is_beside_votes(clues.name(column));
    let has_ticks = |&column: &usize| {
        clues.cells(column).next().is_some() && clues.cells(column).all(|cell| tick(cell).is_some())
    };
    clues.columns().filter(is_free).filter(has_ticks).collect()
}

/// Those of them of which no row has two ticked, and nearly every row one: all, or all that start alike.
fn exclusive(clues: Clues<'_>, taken: &Roles) -> Option<Vec<usize>> {
    let all = ticked(clues, taken);
    let first_word = |column: &usize| words::split(clues.name(*column)).into_iter().next();
    let is_exclusive = |columns: &&[usize]| {
        let n_ticked = |row: &Row| {
            columns.iter().filter(|&&column| tick(row.cell(column)) == Some(true)).count()
        };
        let rows = clues.table.sample.iter().filter(|row| row.width() > 0).map(n_ticked);
        columns.len() > 1
            && rows.clone().all(|n| n <= 1)
            && 10 * rows.clone().sum::<usize>() >= 8 * rows.count()
    };
    let groups: Vec<&[usize]> =
        all.chunk_by(|a, b| first_word(a) == first_word(b)).filter(is_exclusive).collect();
    let only_group = if let [only] = groups[..] { Some(only) } else { None };
    // One more column may be a flag.
    let has_one_tick = |columns: &Vec<usize>| {
        let n_ticked =
            |row: &Row| columns.iter().filter(|&&it| tick(row.cell(it)) == Some(true)).count();
        columns.len() > 1
            && clues.table.sample.len() >= 12
            && clues.table.data_rows().all(|row| n_ticked(row) == 1)
    };
    let mut all_but_one =
        (0..all.len().min(50)).map(|flag| [&all[..flag], &all[flag + 1..]].concat());
    let plain = Some(&all[..]).filter(is_exclusive).or(only_group);
    plain.map(<[usize]>::to_vec).or_else(|| all_but_one.find(has_one_tick))
}
