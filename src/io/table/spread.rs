//! Spreads a record's nested objects over columns, and its list of votes over rows.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::json::{Json, Record};
use super::kept;
use super::records::Records;
use super::row::Row;
use crate::io::settings::limits::SAMPLE_ROWS;
use crate::io::settings::{Format, Reader};
use crate::io::terms::columns::{ITEM, LABEL, Role, WORKER};
use crate::io::terms::{cells, names};

/// A cell beside a list is in each of its rows, and so is shared.
pub type Leaves = Vec<(String, Rc<str>)>;

/// A list whose rows would have more cells than this is not spread.
const MAX_CELLS: usize = 4_000_000;

pub struct Spreader {
    /// The fields that are the items' own data, whatever they are called.
    kept: Vec<String>,
    /// The objects that stay one cell, since their keys are data.
    maps: HashSet<String>,
    /// The columns that come from a list of votes.
    pub listed: HashSet<String>,
}

impl Spreader {
    pub fn new(records: &Records<'_>, reader: &Reader) -> Self {
        let kept: Vec<String> = kept::fields(reader).into_iter().map(String::from).collect();
        let is_named_within = |map: &str| {
            let given = [&reader.item, &reader.worker, &reader.label].into_iter().flatten();
            given.chain(&kept).any(|list| list.contains(&format!("{map}.")))
        };
        let may_have_maps = reader.holds_votes && reader.format != Some(Format::Wide);
        let has_worker = |record: &Json| {
            record.fields().iter().any(|(key, _)| WORKER.tier(key).is_some_and(|it| it < 2))
        };
        let (mut objects, is_whole) = (HashMap::default(), records.sample.len() < SAMPLE_ROWS);
        for record in records.sample.iter().filter(|it| may_have_maps && !has_worker(&it.value)) {
            find_objects(&record.value, "", &mut objects);
        }
        objects.retain(|name, objects| are_maps(objects, is_whole) && !is_named_within(name));
        let maps = objects.into_keys().collect();
        Self { kept, maps, listed: HashSet::default() }
    }

    /// One row, or a row for each of the record's [listed votes](listed_votes).
    pub fn rows_of(&mut self, record: &Record) -> Vec<(Leaves, Row)> {
        let row = |(index, (leaves, path)): (usize, (Leaves, String))| {
            let json_path = record.place(path).json_path;
            (
                leaves,
                Row { line: record.line, json_path, is_continued: index > 0, ..Row::default() },
            )
        };
        self.votes_of(&record.value).into_iter().enumerate().map(row).collect()
    }

    /// The cells of each row, with its path. A listed object may list others in turn.
    fn votes_of(&mut self, object: &Json) -> Vec<(Leaves, String)> {
        let mut shared = Vec::new();
        self.flatten(object, "", &mut shared);
        let fits = |(_, list): &&(String, Json)| list.elements().len() * shared.len() <= MAX_CELLS;
        let Some((name, list)) = listed_votes(object).filter(fits) else {
            return vec![(shared, String::new())];
        };
        shared.retain(|(other, _)| other != name);
        let mut rows = Vec::new();
        for (index, element) in list.elements().iter().enumerate() {
            for (mut own, path) in self.votes_of(element) {
                // A label beside the list, such as a consensus, must not pass for each worker's own.
                let is_label = |(name, _): &(String, _)| {
                    LABEL.tier(name).is_some() && !self.kept.contains(name)
                };
                let has_own_label = own.iter().any(is_label);
                let mut leaves = shared.clone();
                leaves.retain(|leaf| !(has_own_label && is_label(leaf)));
                for (inner, _) in &mut own {
                    if leaves.iter().any(|(outer, _)| outer == inner) {
                        *inner = format!("{name}.{inner}");
                    }
                    self.listed.extend((!self.listed.contains(inner)).then(|| inner.clone()));
                }
                leaves.append(&mut own);
                rows.push((leaves, format!(".{name}[{index}]{path}")));
            }
        }
        rows
    }

    fn flatten(&self, object: &Json, prefix: &str, leaves: &mut Leaves) {
        for (key, value) in object.fields() {
            let name = format!("{prefix}{key}");
            let workers: Option<Vec<_>> = value.elements().iter().map(worker_only).collect();
            match workers.filter(|workers| !workers.is_empty()) {
                Some(workers) => leaves.push((name, cells::listed(&workers).into())),
                None if value.is_object() && !self.maps.contains(&name) => {
                    self.flatten(value, &format!("{name}."), leaves)
                }
                None => leaves.push((name, value.cell().into())),
            }
        }
    }
}

fn find_objects<'a>(object: &'a Json, prefix: &str, found: &mut HashMap<String, Vec<&'a Json>>) {
    for (key, value) in object.fields().iter().filter(|(_, value)| value.is_object()) {
        found.entry(format!("{prefix}{key}")).or_default().push(value);
        find_objects(value, &format!("{prefix}{key}."), found);
    }
}

/// Whether the objects hold plain values, under keys that come and go and are no usual names.
/// A few keys do as well as columns, unless more may follow.
fn are_maps(objects: &[&Json], is_whole: bool) -> bool {
    const FEW_KEYS: usize = 12;
    let fields = || objects.iter().flat_map(|object| object.fields());
    let keys: HashSet<&str> = fields().map(|(key, _)| &**key).collect();
    10 * fields().count() < 9 * keys.len() * objects.len()
        && (keys.len() > FEW_KEYS || !is_whole)
        && fields().all(|(_, value)| matches!(value, Json::Scalar(_) | Json::Null))
        && keys.iter().all(|key| [ITEM, WORKER, LABEL].iter().all(|role| role.tier(key).is_none()))
}

/// The worker that an object names, if all else in it is a remark or an id, and so no label.
fn worker_only(object: &Json) -> Option<&str> {
    let is_worker = |key: &str| WORKER.tier(key).is_some();
    let is_no_label = |key: &str| is_worker(key) || names::is_aside(key) || key == "id";
    match object.fields().iter().find(|(key, _)| is_worker(key))? {
        (_, Json::Scalar(name)) if object.fields().iter().all(|(key, _)| is_no_label(key)) => {
            Some(name)
        }
        _ => None,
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
            field.1.elements().first().filter(|first| {
                first.is_object() && !is_region(first) && worker_only(first).is_none()
            })?,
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
