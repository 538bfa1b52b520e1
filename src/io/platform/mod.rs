//! The exports of labelling platforms.

#[cfg(feature = "json")]
mod argilla;
#[cfg(feature = "json")]
mod doccano;
mod label_studio;
mod mturk;
#[cfg(feature = "json")]
mod peerannot;
#[cfg(feature = "json")]
mod prodigy;
mod toloka;
#[cfg(feature = "json")]
mod zooniverse;

use super::collector::Collector;
#[cfg(feature = "json")]
use super::container::{
    json::Json,
    records::{Record, Records},
};
use super::table::{InputTable, Row};
use super::{Format, Reader, columns};
use crate::{Error, Result, text};

/// A format, how to recognise it, and how to read it.
type Export<Seen, Read> = (Format, fn(&Seen) -> bool, Read);
type ReadTable = fn(&Reader, &mut InputTable<'_>, &mut Collector<'_>) -> Result<()>;

const TABLES: &[Export<[String], ReadTable>] = &[
    (Format::Mturk, mturk::matches, mturk::read),
    (Format::Toloka, toloka::matches, toloka::read),
    (Format::LabelStudio, label_studio::matches_table, label_studio::read_table),
    #[cfg(feature = "json")]
    (Format::Zooniverse, zooniverse::matches, zooniverse::read),
];

/// Reads the table if it is a platform's export.
pub(super) fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<Option<Format>> {
    let found = TABLES.iter().find(|(format, matches, _)| {
        reader.format.map_or_else(|| matches(&table.header), |given| given == *format)
    });
    match (found, reader.format) {
        (Some(&(format, _, read)), _) => read(reader, table, collector).map(|()| Some(format)),
        (None, None | Some(Format::Long | Format::Wide | Format::Counts | Format::Patterns)) => {
            Ok(None)
        }
        (None, Some(format)) => Err(table.blame_header(Error::input(format!(
            "this is not what {format} exports, although `format` says so"
        )))),
    }
}

/// Reads the records if they are a platform's export that is no table.
#[cfg(feature = "json")]
pub(super) fn read_json(
    reader: &Reader,
    records: &mut Records<'_>,
    collector: &mut Collector<'_>,
) -> Result<Option<Format>> {
    type ReadRecord = fn(&Reader, &Record, &mut Collector<'_>) -> Result<()>;
    let exports: [Export<Json, ReadRecord>; 5] = [
        (Format::Peerannot, peerannot::matches, peerannot::read),
        (Format::LabelStudio, label_studio::matches_task, label_studio::read_task),
        (Format::Argilla, argilla::matches, argilla::read),
        (Format::Prodigy, prodigy::matches, prodigy::read),
        (Format::Doccano, doccano::matches, doccano::read),
    ];
    let suits = |&(format, matches, _): &Export<Json, ReadRecord>| {
        let is_recognised = || records.sample.iter().any(|record| matches(&record.value));
        // Label Studio also exports tables, as flat records.
        let is_given =
            |given| given == format && (format != Format::LabelStudio || is_recognised());
        records.is_keyed == (format == Format::Peerannot)
            && reader.format.map_or_else(is_recognised, is_given)
    };
    let Some((format, _, read)) = exports.into_iter().find(suits) else { return Ok(None) };
    while let Some(record) = records.next()? {
        collector.begin_row();
        if !record.value.is_object() && !records.is_keyed {
            return Err(Error::input(format!("a record of {format} must be an object"))
                .at(record.place("")));
        }
        read(reader, &record, collector).map_err(|error| error.at(record.place("")))?;
    }
    Ok(Some(format))
}

/// A record's item: the field that the user gave, at its top or one level down, or else `usual`.
#[cfg(feature = "json")]
fn item_of(reader: &Reader, record: &Json, usual: &str) -> Result<String> {
    let name = reader.item.as_deref().unwrap_or(usual);
    let inner = ["data", "fields", "metadata", "meta"].into_iter().map(|key| record.get(key));
    let found = std::iter::once(record)
        .chain(inner)
        .map(|object| object.get(name).text())
        .find(|text| !text.is_empty());
    found.map(Into::into).ok_or_else(|| {
        Error::input(format!("the record has no {}", text::quote(name)))
            .with_remedy("name the field of items with `item`")
    })
}

/// A cell that holds JSON.
#[cfg(feature = "json")]
fn parse_cell(row: &Row, column: usize) -> Result<Json> {
    let message = || format!("the cell {} is not valid JSON", text::quote(row.cell(column)));
    Json::parse(row.cell(column).as_bytes(), 1)
        .map_err(|_| Error::input(message()).at(row.place(column)))
}

/// A column that the export must have, unless a setting gives another.
fn required(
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
fn prefixed<'a>(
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
fn joined(row: &Row, columns: &[usize]) -> String {
    columns
        .iter()
        .map(|&column| row.cell(column))
        .filter(|cell| !cell.is_empty())
        .collect::<Vec<_>>()
        .join(" | ")
}
