//! The exports of labelling platforms.

#[cfg(feature = "json")]
mod argilla;
mod crowdflower;
mod doccano;
mod label_studio;
mod mturk;
#[cfg(feature = "json")]
mod peerannot;
mod potato;
#[cfg(feature = "json")]
mod prodigy;
mod qualtrics;
mod toloka;
#[cfg(feature = "json")]
mod zooniverse;

pub(super) use label_studio::cell_label;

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

pub(super) type TableExport = Export<[String], ReadTable>;

const TABLES: &[TableExport] = &[
    (Format::Mturk, mturk::matches, mturk::read),
    (Format::Toloka, toloka::matches, toloka::read),
    (Format::LabelStudio, label_studio::matches_table, label_studio::read_table),
    #[cfg(feature = "json")]
    (Format::Zooniverse, zooniverse::matches, zooniverse::read),
    (Format::Crowdflower, crowdflower::matches, crowdflower::read),
    (Format::Qualtrics, qualtrics::matches, qualtrics::read),
    (Format::Doccano, doccano::matches_table, doccano::read_table),
    (Format::Potato, potato::matches_table, potato::read_table),
];

/// The platform whose export a table is, if any.
pub(super) fn for_table(
    reader: &Reader,
    header: &[String],
) -> Result<Option<&'static TableExport>> {
    let suits = |(format, matches, _): &&TableExport| {
        reader.format.map_or_else(|| matches(header), |given| given == *format)
    };
    match (TABLES.iter().find(suits), reader.format) {
        (None, Some(format)) if !format.is_layout() => Err(Error::input(format!(
            "this is not what {format} exports, although `format` says so"
        ))),
        (found, _) => Ok(found),
    }
}

/// Reads the records if they are a platform's export that is no table, and says whether they were.
#[cfg(feature = "json")]
pub(super) fn read_json(
    reader: &Reader,
    records: &mut Records<'_>,
    collector: &mut Collector<'_>,
) -> Result<bool> {
    type ReadRecord = fn(&Reader, &Record, &mut Collector<'_>) -> Result<()>;
    let exports: [Export<Json, ReadRecord>; 6] = [
        (Format::Peerannot, peerannot::matches, peerannot::read),
        (Format::LabelStudio, label_studio::matches_task, label_studio::read_task),
        (Format::Argilla, argilla::matches, argilla::read),
        (Format::Prodigy, prodigy::matches, prodigy::read),
        (Format::Potato, potato::matches, potato::read),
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
    let Some((format, _, read)) = exports.into_iter().find(suits) else { return Ok(false) };
    if format == Format::Doccano
        && doccano::are_votes(records, collector)
        && reader.format.is_none()
    {
        return Ok(false);
    }
    if records.is_worker_first && !reader.transpose {
        collector.mention(
            "took the outer keys as workers",
            Some("if they are items, use `format` peerannot"),
        );
    }
    let kept = super::kept::fields(reader);
    collector.keeper.listen(!kept.is_empty());
    while let Some(record) = records.next()? {
        collector.begin_row();
        if !record.value.is_object() && !records.is_keyed {
            return Err(Error::input(format!("a record of {format} must be an object"))
                .at(record.place("")));
        }
        if record.value.has_oversized() {
            collector.skip("with a part too large to read");
        }
        read(reader, &record, collector)
            .and_then(|()| collector.keeper.end_record(&record.value, &kept))
            .map_err(|error| error.at(record.place("")))?;
    }
    collector.end_file(format);
    Ok(true)
}

/// A field that is not empty, at the top of a record or one level down.
#[cfg(feature = "json")]
pub(super) fn field<'a>(record: &'a Json, name: &str) -> Option<std::borrow::Cow<'a, str>> {
    let inner = ["data", "fields", "metadata", "meta"].into_iter().map(|key| record.get(key));
    let objects = std::iter::once(record).chain(inner);
    objects.map(|object| object.get(name).text()).find(|text| !text.is_empty())
}

/// A record's item: the field that the user gave, or else `usual`.
#[cfg(feature = "json")]
fn item_of(reader: &Reader, record: &Json, usual: &str) -> Result<String> {
    let name = reader.item.as_deref().unwrap_or(usual);
    field(record, name).map(Into::into).ok_or_else(|| {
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

/// Whether a column has one value in all the sampled rows of each item.
fn is_constant_within(table: &InputTable<'_>, item: usize, column: usize) -> bool {
    let mut of_item = foldhash::HashMap::default();
    table
        .sample
        .iter()
        .all(|row| *of_item.entry(row.cell(item)).or_insert(row.cell(column)) == row.cell(column))
}

fn has_all(header: &[String], names: &[&str]) -> bool {
    names.iter().all(|name| columns::named(header, name).is_some())
}
