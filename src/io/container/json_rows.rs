//! JSON records as the rows of a table.

use std::collections::VecDeque;

use super::json::Json;
use super::records::{Record, Records};
use crate::intern::Interner;
use crate::io::columns::{LABEL, Role, WORKER};
use crate::io::limits::{self, MAX_COLUMNS, SAMPLE_ROWS};
use crate::io::table::{Row, Rows};
use crate::io::{Reader, kept};
use crate::{Error, Result, text};

type Leaves = Vec<(String, String)>;

pub(super) struct JsonRows<'a> {
    records: Records<'a>,
    /// `None` if the records are lists, whose first may be a header.
    columns: Option<Interner>,
    waiting: VecDeque<(Leaves, Row)>,
    late: Option<(String, Row)>,
    /// The fields that are the items' own data, whatever they are called.
    kept: Vec<String>,
}

impl<'a> JsonRows<'a> {
    pub fn new(records: Records<'a>, reader: &Reader) -> Result<Self> {
        let kept: Vec<String> = kept::fields(reader).into_iter().map(String::from).collect();
        let mut columns = None;
        let has_list = |entry: &Record| {
            entry.value.elements().last().is_some_and(|value| value.elements().len() > 1)
        };
        if records.is_keyed {
            let names = columns.insert(Interner::default());
            ["item", if records.sample.iter().any(has_list) { "labels" } else { "label" }]
                .into_iter()
                .for_each(|name| _ = names.intern(name));
        }
        for record in records.sample.iter().filter(|record| record.value.is_object()) {
            let names = columns.get_or_insert_default();
            rows_of(record, &kept)
                .iter()
                .flat_map(|(leaves, _)| leaves)
                .for_each(|(name, _)| _ = names.intern(name));
            if names.strings().len() > MAX_COLUMNS {
                return Err(limits::too_many_columns().at(record.place("")));
            }
        }
        Ok(Self { records, columns, waiting: VecDeque::new(), late: None, kept })
    }
}

/// A record's one list of objects that are votes. Regions of an image or a text are none.
fn listed_votes(record: &Json) -> Option<&(String, Json)> {
    let mentions = |object: &Json, role: Role| {
        object.fields().iter().any(|(name, _)| role.mention(name).is_some())
    };
    let is_region = |object: &Json| {
        ["x", "start", "start_offset", "points", "bbox"].iter().any(|key| object.has(key))
    };
    // Label Studio's flat export has a record for each vote already.
    let is_flat = record.has("annotation_id") && record.has("annotator");
    let fields = record.fields().iter().filter(|_| !is_flat);
    let lists = fields.filter_map(|field| {
        Some((
            field,
            field.1.elements().first().filter(|first| first.is_object() && !is_region(first))?,
        ))
    });
    let mut lists: Vec<_> = lists.collect();
    let has_own_vote = [WORKER, LABEL].iter().all(|role| {
        record.fields().iter().any(|(name, _)| role.tier(name).is_some_and(|tier| tier < 2))
    });
    if lists.len() > 1 || has_own_vote {
        lists.retain(|(_, first)| {
            first.has("completed_by") || (mentions(first, WORKER) && mentions(first, LABEL))
        });
    }
    if let [(only, _)] = lists[..] { Some(only) } else { None }
}

/// One row, or a row for each of the record's [listed votes](listed_votes).
fn rows_of(record: &Record, kept: &[String]) -> Vec<(Leaves, Row)> {
    let row = |inner: String| Row {
        line: record.line,
        json_path: record.place(inner).json_path,
        ..Row::default()
    };
    votes_of(&record.value, kept).into_iter().map(|(leaves, path)| (leaves, row(path))).collect()
}

/// The cells of each row, with its path. A listed object may list others in turn.
fn votes_of(object: &Json, kept: &[String]) -> Vec<(Leaves, String)> {
    let mut shared = Vec::new();
    object.flatten("", &mut shared);
    let Some((name, list)) = listed_votes(object) else {
        return vec![(shared, String::new())];
    };
    shared.retain(|(other, _)| other != name);
    let element = |(path, mut own): (String, Leaves)| {
        // A label beside the list, such as a consensus, must not pass for each worker's own.
        let is_label =
            |(name, _): &(String, String)| LABEL.tier(name).is_some() && !kept.contains(name);
        let has_own_label = own.iter().any(is_label);
        let shared: Leaves =
            shared.iter().filter(|leaf| !(has_own_label && is_label(leaf))).cloned().collect();
        for (inner, _) in
            own.iter_mut().filter(|(inner, _)| shared.iter().any(|(outer, _)| outer == inner))
        {
            *inner = format!("{name}.{inner}");
        }
        ([shared, own].concat(), format!(".{name}{path}"))
    };
    let inner = list.elements().iter().enumerate().flat_map(|(index, inner)| {
        votes_of(inner, kept).into_iter().map(move |(own, path)| (format!("[{index}]{path}"), own))
    });
    inner.map(element).collect()
}

impl Rows for JsonRows<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        if self.waiting.is_empty() {
            let Some(record) = self.records.next()? else { return Ok(false) };
            match &record.value {
                Json::Object(_) if self.columns.is_some() => {
                    self.waiting = rows_of(&record, &self.kept).into()
                }
                cells if self.columns.is_none() || self.records.is_keyed => {
                    *row = Row {
                        line: record.line,
                        json_path: Some(record.path.clone()),
                        ..Row::default()
                    };
                    let cells = if let Json::List(cells) = cells {
                        cells
                    } else {
                        std::slice::from_ref(cells)
                    };
                    cells.iter().for_each(|cell| row.push(&cell.cell()));
                    return Ok(true);
                }
                _ => {
                    return Err(Error::input("this record is not an object, as the others are")
                        .at(record.place("")));
                }
            }
        }
        let (Some((leaves, blank)), Some(columns)) = (self.waiting.pop_front(), &self.columns)
        else {
            return Ok(false);
        };
        let mut cells = vec![None; columns.strings().len()];
        for (name, value) in &leaves {
            match columns.find(name) {
                Some(column)
                    if cells[column as usize]
                        .replace(value)
                        .is_some_and(|earlier| earlier != value) =>
                {
                    return Err(Error::input(format!(
                        "the key {} occurs twice",
                        text::quote(name)
                    ))
                    .at(blank.start()));
                }
                Some(_) => {}
                None => _ = self.late.get_or_insert_with(|| (name.clone(), blank.clone())),
            }
        }
        *row = blank;
        cells.into_iter().for_each(|cell| row.push(cell.map_or("", |value| value)));
        Ok(true)
    }

    fn header(&self) -> Option<Vec<String>> {
        Some(self.columns.as_ref()?.strings().iter().map(str::to_owned).collect())
    }

    fn late_column(&self) -> Option<Error> {
        let (name, row) = self.late.as_ref()?;
        let message =
            format!("the key {} is not in the first {SAMPLE_ROWS} records", text::quote(name));
        Some(Error::input(message).with_remedy("add it to the first, as null").at(row.start()))
    }
}
