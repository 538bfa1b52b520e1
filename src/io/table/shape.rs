//! Finds the records in a JSON document that is one object.
//!
//! The object may wrap a list of them, hold columns, be one record, or be keyed by items or by workers.

use foldhash::HashSet;

use super::json::{Json, Record};
use crate::intern::Interner;
use crate::io::settings::limits::SAMPLE_ROWS;
use crate::io::settings::{Format, Reader};
use crate::io::terms::columns::{ITEM, LABEL, Role, WORKER, has_role};
use crate::io::terms::{cells, names, words};
use crate::remedy::remedy;
use crate::{Error, Result, text};
use crate::{Remedy, Suggestion};

/// What pandas calls an index that has no name.
pub const INDEX: &str = "__index_level_0__";
/// Records are looked for this deep.
const MAX_DEPTH: usize = 3;

type Fields = Vec<(String, Json)>;

pub struct Shape {
    pub records: Vec<Record>,
    /// Whether each record is an item's key with its answers, as `[key, value]`.
    pub is_keyed: bool,
    pub is_worker_first: bool,
}

pub fn of(document: Json, reader: &Reader) -> Result<Shape> {
    let (value, path) = match reader
        .records
        .clone()
        .map_or_else(|| wrapped_path(&document), |given| Ok(Some(given)))?
    {
        Some(path) => (descend(document, &path)?, format!("$.{path}")),
        None => (document, "$".to_owned()),
    };
    let n_roles = value.fields().iter().filter(|(name, _)| has_role(name)).count();
    let has_pairs = |(_, column): &(String, Json)| {
        column.fields().first().is_some_and(|(key, _)| pair(key).is_some())
    };
    let is_columns = n_roles >= 1
        && (value.fields().len() > 1 || value.fields().iter().any(has_pairs))
        && value.fields().iter().all(|(_, value)| is_filled(value));
    let is_record = n_roles >= 2
        || ["id", "_input_hash", "instance_id_ordering"].iter().any(|key| value.has(key));
    let records = match value {
        _ if value.has("columns") && value.has("data") => split(&value),
        Json::List(elements) => elements
            .into_iter()
            .zip(0..)
            .map(|(value, at)| record(value, format!("{path}[{at}]")))
            .collect(),
        Json::Object(columns) if is_columns => rows(columns, &path),
        Json::Object(fields) if !is_record => return keyed(fields, &path, reader),
        value => vec![record(value, path)],
    };
    Ok(Shape { records, is_keyed: false, is_worker_first: false })
}

/// Whether an object has a plain label of its own.
pub fn is_one_vote(object: &Json) -> bool {
    has_scalar(object, LABEL)
}

fn record(value: Json, path: String) -> Record {
    Record { value, line: None, path }
}

fn is_filled(value: &Json) -> bool {
    value.is_object() || !value.elements().is_empty()
}

fn has_scalar(object: &Json, role: Role) -> bool {
    object
        .fields()
        .iter()
        .any(|(name, value)| matches!(value, Json::Scalar(_)) && role.tier(name).is_some())
}

fn names_its_item(object: &Json) -> bool {
    object.fields().iter().any(|(name, _)| ITEM.tier(name).is_some_and(|tier| tier < 2))
}

/// A key may itself hold dots.
fn descend(value: Json, path: &str) -> Result<Json> {
    let keys = text::list(value.fields().iter().map(|(key, _)| key));
    let fields = if let Json::Object(fields) = value { fields } else { Vec::new() };
    for (key, inner) in fields {
        if key == path {
            return Ok(inner);
        } else if let Some(rest) = path.strip_prefix(&key).and_then(|rest| rest.strip_prefix('.')) {
            return descend(inner, rest);
        }
    }
    Err(Error::input(format!("there is no key {} for `records`, among {keys}", text::quote(path))))
}

/// Where the one list of records is, if the document only wraps it.
fn wrapped_path(document: &Json) -> Result<Option<String>> {
    let n_roles = document.fields().iter().filter(|(name, _)| has_role(name)).count();
    let is_record = n_roles >= 2
        || ["id", "_input_hash", "instance_id_ordering", "columns"]
            .iter()
            .any(|key| document.has(key));
    let mut lists = Vec::new();
    find_lists(document, "", MAX_DEPTH, &mut lists);
    lists.sort_by_key(|(_, list)| std::cmp::Reverse(list.len()));

    // Lists that are alike, under most of the keys, are those of items or of workers, unless they name both.
    let is_whole = |(path, list): &(String, &[Json])| {
        (has_scalar(&list[0], ITEM) && has_scalar(&list[0], WORKER))
            || words::has_word(path, "train test dev val valid validation")
            || !is_alike(lists[0].1, list)
    };
    let are_keyed =
        lists.len() > 1 && 2 * lists.len() > document.fields().len() && !lists.iter().any(is_whole);
    let keyed_answers = match document
        .fields()
        .iter()
        .filter(|(_, value)| is_filled(value))
        .collect::<Vec<_>>()[..]
    {
        [(key, inner)]
            if inner.fields().len() > 1
                && inner.fields().iter().all(|(_, value)| is_filled(value)) =>
        {
            (document.fields().len() > 1 || words::has_word(key, "data annotations labels answers"))
                .then(|| key.clone())
        }
        _ => None,
    };
    lists.retain(|list| list.1[0].is_object() || !list.0.contains('.'));
    match &lists[..] {
        _ if is_record => Ok(None),
        _ if are_keyed => Ok(keyed_answers),
        [] => Ok(keyed_answers),
        [(path, first), (_, second), ..] if is_rival(first, second) => {
            let choices = lists.iter().map(|(path, list)| {
                (
                    Suggestion::set("records", path),
                    format!(" ({})", text::count(list.len(), "record")),
                )
            });
            Err(Error::input(format!(
                "there are other lists of records beside {}",
                text::quote(path)
            ))
            .with_remedy(Remedy::any_of(choices)))
        }
        [(path, _), ..] => Ok(Some(path.clone())),
    }
}

/// A far shorter list with other keys only describes the data.
fn is_rival(longest: &[Json], other: &[Json]) -> bool {
    is_alike(longest, other) || 2 * other.len() > longest.len()
}

fn is_alike(list: &[Json], other: &[Json]) -> bool {
    other[0].fields().iter().all(|(key, _)| list[0].has(key))
}

/// The two levels of an index of pandas's, which it prints as a tuple.
fn pair(key: &str) -> Option<[String; 2]> {
    cells::list(key)?.try_into().ok()
}

/// An index as fields. Two levels over one column are an item and a worker.
fn index_fields(key: String, n_columns: usize) -> Fields {
    match pair(&key).filter(|_| n_columns == 1) {
        Some(levels) => {
            ["item", "worker"].map(String::from).into_iter().zip(levels.map(Json::Scalar)).collect()
        }
        None => vec![(INDEX.to_owned(), Json::Scalar(key))],
    }
}

fn find_lists<'a>(
    object: &'a Json,
    prefix: &str,
    depth: usize,
    lists: &mut Vec<(String, &'a [Json])>,
) {
    // Objects that are keyed by data have no one list in them.
    const FEW_OBJECTS: usize = 3;
    let n_objects = object.fields().iter().filter(|(_, value)| value.is_object()).count();
    for (key, value) in object.fields() {
        if value.elements().first().is_some_and(is_filled) {
            lists.push((format!("{prefix}{key}"), value.elements()));
        } else if depth > 1
            && n_objects <= FEW_OBJECTS
            && key != "schema"
            && !has_scalar(value, ITEM)
        {
            find_lists(value, &format!("{prefix}{key}."), depth - 1, lists);
        }
    }
}

/// pandas's `orient="split"`.
fn split(table: &Json) -> Vec<Record> {
    let index = table.get("index").elements();
    let index = if counts_from_zero(index.iter().map(Json::text)) { &[] } else { index };
    let n_columns = table.get("columns").elements().len();
    let fields = |at: usize| {
        index
            .get(at)
            .map(|key| index_fields(key.text().into_owned(), n_columns))
            .unwrap_or_default()
    };
    let with = |cells: &Json, last: Vec<Json>| Json::List([cells.elements(), &last].concat());
    let header = with(
        table.get("columns"),
        fields(0).into_iter().map(|(name, _)| Json::Scalar(name)).collect(),
    );
    let row = |(at, cells)| {
        record(
            with(cells, fields(at).into_iter().map(|(_, key)| key).collect()),
            format!("$.data[{at}]"),
        )
    };
    [record(header, "$.columns".to_owned())]
        .into_iter()
        .chain(table.get("data").elements().iter().enumerate().map(row))
        .collect()
}

fn counts_from_zero(keys: impl Iterator<Item = impl AsRef<str>>) -> bool {
    keys.zip(0_usize..).all(|(key, at)| key.as_ref() == at.to_string())
}

/// Columns that are lists, or objects keyed by row as pandas writes them.
fn rows(columns: Fields, path: &str) -> Vec<Record> {
    let (n_columns, rows) = (columns.len(), transposed(columns));
    let has_index = !counts_from_zero(rows.iter().map(|(key, _)| key));
    let row = |(key, mut cells): (String, Fields)| {
        let path = format!("{path}.*[{key}]");
        cells.extend(has_index.then(|| index_fields(key, n_columns)).into_iter().flatten());
        record(Json::Object(cells), path)
    };
    rows.into_iter().map(row).collect()
}

fn transposed(columns: Fields) -> Vec<(String, Fields)> {
    let (mut rows, mut keys) = (Vec::new(), Interner::default());
    for (name, column) in columns {
        let cells = match column {
            Json::Object(cells) => cells,
            Json::List(cells) => {
                cells.into_iter().zip(0_usize..).map(|(cell, at)| (at.to_string(), cell)).collect()
            }
            _ => Vec::new(),
        };
        for (key, value) in cells {
            let index = keys.intern(&key) as usize;
            if index == rows.len() {
                rows.push((key, Vec::new()));
            }
            rows[index].1.push((name.clone(), value));
        }
    }
    rows
}

fn keyed(fields: Fields, path: &str, reader: &Reader) -> Result<Shape> {
    let place = |key: &str| format!("{path}[{key:?}]");
    let first =
        fields.iter().map(|(_, value)| value).find(|value| is_filled(value)).unwrap_or(&Json::Null);
    let is_told = reader.format.is_some_and(Format::is_layout)
        || reader.label.is_some()
        || reader.item.is_some();
    let has_fields = first.fields().iter().any(|(name, value)| {
        LABEL.tier(name).is_some()
            || ITEM.tier(name).is_some()
            || value.is_object()
            || (is_filled(value) && names::is_of_votes(name))
    });
    let lists_records = first.elements().first().is_some_and(Json::is_object);
    let are_records = lists_records
        || (first.is_object()
            && reader.format != Some(Format::Peerannot)
            && (is_told || has_fields));
    let is_worker_first = reader.transpose
        || (!is_told && reader.format.is_none() && is_worker_first(&fields, are_records)?);

    if are_records && !is_worker_first {
        // A record that names its own item and worker is one vote, and its key only numbers it.
        let own = first.elements().first().unwrap_or(first);
        let name = match (has_scalar(own, ITEM), has_scalar(own, WORKER)) {
            (true, true) => INDEX,
            (true, false) if lists_records => "worker",
            (true, _)
                if counts_from_zero(fields.iter().map(|(key, _)| key)) && names_its_item(own) =>
            {
                INDEX
            }
            _ if first.has("id") || pair(&fields[0].0).is_some() => INDEX,
            _ => "id",
        };
        let entry = |(key, value): (String, Json)| {
            let mut fields = if let Json::Object(fields) = value {
                fields
            } else {
                vec![("votes".to_owned(), value)]
            };
            let path = place(&key);
            let own = if name == INDEX {
                index_fields(key, fields.len())
            } else {
                vec![(name.to_owned(), Json::Scalar(key))]
            };
            fields.splice(..0, own);
            record(Json::Object(fields), path)
        };
        return Ok(Shape {
            records: fields.into_iter().map(entry).collect(),
            is_keyed: false,
            is_worker_first,
        });
    }
    let entries = match is_worker_first {
        true => {
            transposed(fields).into_iter().map(|(key, votes)| (key, Json::Object(votes))).collect()
        }
        false => fields,
    };
    let entry = |(key, value): (String, Json)| {
        let path = if is_worker_first { format!("{path}.*[{key:?}]") } else { place(&key) };
        record(Json::List(vec![Json::Scalar(key), value]), path)
    };
    Ok(Shape { records: entries.into_iter().map(entry).collect(), is_keyed: true, is_worker_first })
}

/// Whether the outer keys of plain answers are workers. Items usually outnumber them.
fn is_worker_first(fields: &Fields, are_records: bool) -> Result<bool> {
    const FEWEST_ITEMS: usize = 4;
    const FEW_WORKERS: usize = 12;
    let sample = || fields.iter().take(SAMPLE_ROWS);
    let inner: HashSet<&str> =
        sample().flat_map(|(_, value)| value.fields()).map(|(key, _)| &**key).collect();
    let lengths: HashSet<usize> = sample().map(|(_, value)| value.elements().len()).collect();
    let n_inner =
        inner.len().max(lengths.iter().copied().find(|_| lengths.len() == 1).unwrap_or(0));
    let outer = || sample().map(|(key, _)| &**key);
    let is_number = |key: &str| key.parse::<i64>().is_ok();
    let is_full = sample().all(|(_, value)| 5 * value.fields().len() >= 4 * n_inner);
    let is_panel = is_full
        && fields.len() <= FEW_WORKERS
        && n_inner >= 4 * fields.len()
        && !outer().any(is_number);
    let is_item = |key: &str| ITEM.mention(key).is_some();

    if are_records
        || n_inner == 0
        || fields.len() < 2
        || (!inner.is_empty() && inner.iter().all(|key| names::is_of_worker(key)))
    {
        Ok(false)
    } else if outer().all(names::is_of_worker) {
        Ok(true)
    } else if n_inner <= fields.len()
        || n_inner < FEWEST_ITEMS
        || (outer().all(is_number) && (counts_from_zero(outer()) || !is_full))
        || outer().all(is_item)
    {
        Ok(false)
    } else if !inner.is_empty()
        && (is_panel
            || inner.iter().all(|key| is_item(key))
            || outer().all(|key| WORKER.mention(key).is_some()))
    {
        Ok(true)
    } else {
        let as_items =
            Suggestion::set("format", if inner.is_empty() { "votes" } else { "peerannot" });
        Err(Error::input(format!("the keys {} could be workers or items", text::list(outer())))
            .with_remedy(remedy!(
                "use {workers} for workers, or {items} for items",
                workers = Suggestion::flag("transpose"),
                items = as_items
            )))
    }
}
