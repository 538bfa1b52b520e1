//! Finds the fields of an export.

use crate::io::table::{InputTable, Row};
use crate::io::terms::columns;
#[cfg(feature = "json")]
use crate::io::{settings::Reader, table::Json};
use crate::{Error, Result, text};

/// A record's item: the field that the user gave, or else `usual`.
#[cfg(feature = "json")]
pub fn item_of(reader: &Reader, record: &Json, usual: &str) -> Result<String> {
    let name = reader.item.as_deref().unwrap_or(usual);
    record.field(name).map(Into::into).ok_or_else(|| {
        Error::input(format!("the record has no {}", text::quote(name)))
            .with_remedy("name the field of items with `item`")
    })
}

/// A cell that holds JSON.
#[cfg(feature = "json")]
pub fn parse_cell(row: &Row, column: usize) -> Result<Json> {
    let message = || format!("the cell {} is not valid JSON", text::quote(row.cell(column)));
    Json::parse(row.cell(column).as_bytes(), 1)
        .map_err(|_| Error::input(message()).at(row.place(column)))
}

/// A column that the export must have, unless a setting gives another.
pub fn required(
    table: &InputTable<'_>,
    given: Option<&str>,
    setting: &str,
    usual: &str,
) -> Result<usize> {
    let missing = || {
        Error::input(format!("the export has no column {}", text::quote(usual)))
            .with_remedy("download it with that column")
    };
    match given {
        Some(given) => columns::position(&table.header, given, setting),
        None => columns::named(&table.header, usual).ok_or_else(missing),
    }
    .map_err(|error| table.blame_header(error))
}

/// The columns whose names start with `prefix`, in any case, each with the rest of its name.
pub fn prefixed<'a>(
    header: &'a [String],
    prefix: &'a str,
) -> impl Iterator<Item = (usize, &'a str)> + Clone {
    header.iter().enumerate().filter_map(move |(column, name)| {
        name.split_at_checked(prefix.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
            .map(|(_, rest)| (column, rest))
    })
}

/// The cells of several columns as one name.
pub fn joined(row: &Row, columns: &[usize]) -> String {
    columns
        .iter()
        .map(|&column| row.cell(column))
        .filter(|cell| !cell.is_empty())
        .collect::<Vec<_>>()
        .join(" | ")
}

/// Whether a column has one value in all the sampled rows of each item.
pub fn is_constant_within(table: &InputTable<'_>, item: usize, column: usize) -> bool {
    let mut of_item = foldhash::HashMap::default();
    table
        .sample
        .iter()
        .all(|row| *of_item.entry(row.cell(item)).or_insert(row.cell(column)) == row.cell(column))
}

pub fn has_all(header: &[String], names: &[&str]) -> bool {
    names.iter().all(|name| columns::named(header, name).is_some())
}
