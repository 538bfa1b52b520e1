//! Potato's output: each worker's state, their annotated instances, or one table of all.

use std::collections::BTreeMap;

#[cfg(feature = "json")]
use super::fields::item_of;
use super::fields::{has_all, required};
use crate::Result;
use crate::error::Place;
use crate::io::answers::{Collector, NOT_A_CLASS, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::InputTable;
#[cfg(feature = "json")]
use crate::io::table::{Json, Record};
use crate::io::terms::cells;

#[cfg(feature = "json")]
const STATE: &str = "instance_id_to_label_to_value";
const BETWEEN: &str = ":::";

/// A question, the name of one of its inputs, and that input's value.
type Input<'a> = (&'a str, &'a str, String);

pub fn matches_table(header: &[String]) -> bool {
    header.iter().any(|name| name.contains(BETWEEN)) && has_all(header, &["instance_id"])
}

pub fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let item = required(table, reader.item.as_deref(), "item", "instance_id")?;
    let worker = required(table, reader.worker.as_deref(), "worker", "user")?;
    let header = table.header.clone();
    collector.for_each_row(table, |row, collector| {
        let inputs = header.iter().enumerate().filter_map(|(column, name)| {
            name.split_once(BETWEEN)
                .map(|(question, name)| (question, name, row.cell(column).to_owned()))
        });
        take(inputs, [row.cell(item), row.cell(worker)], &row.start(), collector);
        Ok(())
    })
}

#[cfg(feature = "json")]
pub fn matches(record: &Json) -> bool {
    record.has(STATE)
        || (record.get("label_annotations").is_object() && record.has("span_annotations"))
}

#[cfg(feature = "json")]
pub fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let named = record.value.get(reader.worker.as_deref().unwrap_or("user_id")).text();
    let worker = if named.is_empty() {
        crate::io::bytes::authors::folder(collector.file())
    } else {
        named.into_owned()
    };
    for (item, pairs) in record.value.get(STATE).fields() {
        let inputs = pairs.elements().iter().filter_map(|pair| {
            let [input, value] = pair.elements() else { return None };
            let (Json::Scalar(question), Json::Scalar(name)) =
                (input.get("schema"), input.get("name"))
            else {
                return None;
            };
            Some((&**question, &**name, value.text().into_owned()))
        });
        take(inputs, [item, &worker], &record.place(format_args!(".{STATE}[{item:?}]")), collector);
    }
    if !record.value.has(STATE) {
        let item = item_of(
            reader,
            &record.value,
            if record.value.has("id") { "id" } else { "instance_id" },
        )?;
        let inputs =
            record.value.get("label_annotations").fields().iter().flat_map(|(question, inputs)| {
                inputs
                    .fields()
                    .iter()
                    .map(move |(name, value)| (&**question, &**name, value.text().into_owned()))
            });
        take(inputs, [&item, &worker], &record.place(".label_annotations"), collector);
    }
    Ok(())
}

/// A button or a box is named after its label, and any other input holds its label.
fn take<'a>(
    inputs: impl Iterator<Item = Input<'a>>,
    [item, worker]: [&str; 2],
    place: &Place,
    collector: &mut Collector<'_>,
) {
    let mut answers: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (question, name, value) in
        inputs.filter(|(.., value)| !value.is_empty() && value != "false")
    {
        match name {
            "text_box" | "free_response" | "bad_text" => collector.skip(NOT_A_CLASS),
            "slider" | "select-one" => answers.entry(question).or_default().push(value),
            _ => answers
                .entry(question)
                .or_default()
                .push(name.strip_prefix("scale_").unwrap_or(name).to_owned()),
        }
    }
    if answers.is_empty() {
        collector.skip(UNANSWERED);
    }
    for (question, labels) in answers {
        collector.answer(question, item, Some(worker), &cells::joined(&labels), || place.clone());
    }
}
