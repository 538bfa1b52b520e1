//! Tables with a row for each label, and a column for each class that is ticked or not.

use super::detect::Roles;
use super::{Author, Clues, Key, Layout, Plan, detect};
use crate::io::answer::Joiners;
use crate::io::collector::Collector;
use crate::io::columns::{ITEM, LABEL};
use crate::io::reader::Answers;
use crate::io::table::{InputTable, Row};
use crate::io::{answer, names};
use crate::{Error, Result, text};

pub(super) struct OneHot {
    pub item: Key,
    author: Author,
    classes: Vec<usize>,
}

impl OneHot {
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
        let item = roles.item.ok_or_else(|| ITEM.missing(clues.header()))?;
        Ok(Self::plan(clues, item, roles.worker, classes))
    }

    /// Without a column of workers or a file for each, such a table could be wide.
    pub fn recognise(clues: Clues<'_>, roles: &Roles) -> Option<Plan> {
        let classes = match clues.reader.answers {
            Answers::Sets => Some(ticked(clues, roles)).filter(|classes| classes.len() > 1),
            _ => exclusive(clues, roles),
        };
        let classes = classes.filter(|_| roles.worker.is_some() || clues.author.is_some())?;
        Some(Self::plan(clues, roles.item.clone()?, roles.worker, classes))
    }

    /// Whether several columns are ticked, so that a row may have several labels.
    pub fn may_be_sets(clues: Clues<'_>, roles: &Roles) -> bool {
        ticked(clues, roles).len() > 1
    }

    fn plan(clues: Clues<'_>, item: Key, worker: Option<usize>, classes: Vec<usize>) -> Plan {
        let notice = detect::left_out(
            clues,
            classes.iter().chain(&item.0).copied().chain(worker),
            LABEL.setting,
        );
        let author = detect::author(clues, worker).unwrap_or(Author::Unknown);
        Plan {
            notices: notice.into_iter().collect(),
            joiners: Joiners::of(&[]),
            ..Layout::OneHot(Self { item, author, classes }).into()
        }
    }

    pub fn read(self, table: &mut InputTable<'_>, collector: &mut Collector<'_>) -> Result<()> {
        let header = table.header.clone();
        // Where no tick is written as 0, a row of empty cells is no answer.
        let has_zeros = (self.classes.iter())
            .any(|&column| table.column(column).any(|cell| tick(cell) == Some(false)));
        table.for_each_row(collector, |row, collector| {
            collector.keeper.keep_by(&self.item, row)?;
            let mut labels = Vec::new();
            for &column in
                self.classes.iter().filter(|&&column| !collector.missing().has(row.cell(column)))
            {
                let neither = || {
                    Error::input(format!("{} is neither 0 nor 1", text::quote(row.cell(column))))
                        .at(row.place(column))
                };
                labels
                    .extend(tick(row.cell(column)).ok_or_else(neither)?.then_some(&header[column]));
            }
            // A row is a whole answer, even if it has one tick.
            let label = if collector.reads_sets() {
                answer::listed(&labels)
            } else {
                answer::joined(&labels)
            };
            let is_null = self.classes.iter().all(|&column| {
                row.is_null(column) || (has_zeros && collector.missing().has(row.cell(column)))
            });
            if !collector.has_label(if is_null { "" } else { &label }) {
                return Ok(());
            }
            collector
                .push(&self.item.of(row, "item")?, self.author.of(row)?, &label)
                .map_err(|error| error.at(row.start()))
        })
    }
}

fn tick(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "1" | "1.0" | "1,0" | "true" | "x" => Some(true),
        "0" | "0.0" | "0,0" | "false" => Some(false),
        _ => None,
    }
}

/// The columns that hold only ticks.
fn ticked(clues: Clues<'_>, taken: &Roles) -> Vec<usize> {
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
    let first_word = |column: &usize| names::words(clues.name(*column)).into_iter().next();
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
    Some(&all[..]).filter(is_exclusive).or(only_group).map(<[usize]>::to_vec)
}
