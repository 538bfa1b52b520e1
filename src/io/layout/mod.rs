//! Recognises how a table holds its labels, and reads it.

mod bulk;
mod grid;
mod long;

use super::collector::Collector;
use super::columns::{self, COUNT, ITEM, LABEL, TRUTH, WORKER};
use super::table::InputTable;
use super::{Format, Reader, platform};
use crate::{Error, Result};

pub(super) fn read(
    reader: &Reader,
    mut table: InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<Format> {
    if let Some(format) = platform::read_table(reader, &mut table, collector)? {
        return Ok(format);
    }
    if collector.file_worker().is_some_and(|name| holds_no_votes(&name, &table.header)) {
        collector.mention(
            "left out, since it holds known classes or a result, and no worker's labels",
            None,
        );
        return Ok(Format::Long);
    }
    match plan(reader, &table, collector).map_err(|error| table.blame_header(error))? {
        Plan::Long(columns) => {
            columns.mention_rivals(reader, &table.header, collector);
            columns.read(&mut table, collector)
        }
        Plan::Grid(grid) => grid.read(&mut table, collector),
    }
}

/// A directory of labels often has their truth or an earlier result in it too.
fn holds_no_votes(file_name: &str, header: &[String]) -> bool {
    let is_truth = |name: &str| TRUTH.tier(name) == Some(0);
    let is_result = ["tied", "n_labels"].iter().all(|name| columns::named(header, name).is_some());
    is_result || (header.len() == 2 && (is_truth(file_name) || is_truth(&header[1])))
}

enum Plan {
    Long(long::Columns),
    Grid(grid::Grid),
}

fn plan(reader: &Reader, table: &InputTable<'_>, collector: &Collector<'_>) -> Result<Plan> {
    let header = &table.header;
    let given = [(ITEM, &reader.item), (WORKER, &reader.worker), (LABEL, &reader.label)];
    if matches!(reader.format, Some(Format::Wide | Format::Patterns)) {
        let item = ITEM.find(header, reader.item.as_deref(), &[])?;
        return grid::Grid::plan(reader, table, item, collector).map(Plan::Grid);
    }

    // Columns that the user gave come first, so that no name can claim them.
    let mut found = [None; 3];
    for is_given in [true, false] {
        for (index, (role, name)) in
            given.iter().enumerate().filter(|(_, (_, name))| name.is_some() == is_given)
        {
            let taken: Vec<usize> = found.iter().flatten().copied().collect();
            found[index] = role.find(header, name.as_deref(), &taken)?;
            if found[index].is_some_and(|column| taken.contains(&column)) {
                return Err(Error::setting(
                    "`item`, `worker` and `label` must be different columns",
                ));
            }
        }
    }
    let is_long = reader.format == Some(Format::Long);
    // With all others known, the one column left over needs no name.
    let n_needed = if found[1].is_none() && (collector.file_worker().is_some() && header.len() == 2)
    {
        2
    } else {
        3
    };
    let unknown: Vec<usize> = (0..header.len())
        .filter(|column| !found.contains(&Some(*column)) && !header[*column].is_empty())
        .collect();
    match (found, &unknown[..]) {
        ([None, None, None], [_, _, _]) if is_long => {
            found = [0, 1, 2].map(|index| Some(unknown[index]))
        }
        ([None, Some(_), Some(_)], &[rest]) => found[0] = Some(rest),
        ([None, None, Some(_)], &[rest]) if n_needed == 2 => found[0] = Some(rest),
        ([Some(_), None, None], &[rest]) if n_needed == 2 => found[2] = Some(rest),
        _ => {}
    }

    match (found, reader.format) {
        ([Some(item), _, Some(label)], Some(Format::Counts)) => {
            let count = COUNT.find(header, None, &[item, label])?;
            Ok(Plan::Long(long::Columns { item, author: long::Author::Unknown { count }, label }))
        }
        ([Some(item), Some(worker), Some(label)], _) => {
            Ok(Plan::Long(long::Columns { item, author: long::Author::Column(worker), label }))
        }
        ([Some(item), None, Some(label)], _) => {
            let author = match (collector.file_worker(), COUNT.find(header, None, &[item, label])?)
            {
                (Some(worker), _) => long::Author::File(worker),
                (None, count @ Some(_)) => long::Author::Unknown { count },
                (None, None) => {
                    return Err(WORKER.missing(header).or_try(
                        "give one file for each worker, or set `format` to counts or wide",
                    ));
                }
            };
            Ok(Plan::Long(long::Columns { item, author, label }))
        }
        ([None, _, Some(_)], _) => Err(ITEM.missing(header)),
        ([_, Some(worker), None], None)
            if WORKER.tier(&header[worker]) != Some(2) || reader.worker.is_some() =>
        {
            Err(LABEL.missing(header).or_try("set `format` to wide"))
        }
        (_, Some(Format::Long)) => Err(LABEL.missing(header)),
        ([item, ..], _) => grid::Grid::plan(reader, table, item, collector).map(Plan::Grid),
    }
}

/// A whole number of items or labels. Spreadsheets write 3 as `3.0`, and 0 as nothing.
fn count(cell: &str) -> Result<u64> {
    let digits = cell
        .split_once('.')
        .filter(|(_, zeros)| zeros.len() < 3 && zeros.bytes().all(|byte| byte == b'0'))
        .map_or(cell, |(whole, _)| whole);
    match digits.parse() {
        _ if cell.is_empty() => Ok(0),
        Ok(count) => Ok(count),
        Err(_) => Err(Error::input(format!("{} is not a count", crate::text::quote(cell)))),
    }
}
