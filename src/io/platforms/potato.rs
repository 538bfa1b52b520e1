//! Potato's output: each worker's state, their annotated instances, or an export of all.
//!
//! An answer is a list of inputs, each with a name and a value. A button or a box is named after its label, and
//! its value is that again, `true`, or the key that is bound to it. Any other input's value is its label.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

#[cfg(feature = "json")]
use super::fields::item_of;
use super::fields::{has_all, required};
use crate::Result;
use crate::error::Place;
use crate::io::answers::{Collector, NOT_A_CLASS, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Row};
#[cfg(feature = "json")]
use crate::io::table::{Json, Record};
use crate::io::terms::cells;
use crate::io::terms::columns::LABEL;

#[cfg(feature = "json")]
const STATE: &str = "instance_id_to_label_to_value";
const BETWEEN: &str = ":::";
/// The names of inputs that hold their question's whole answer.
const HOLDERS: [&str; 7] =
    ["slider", "select-one", "number", "selection", "scale_value", "confidence_level", "decision"];
const TYPED: [&str; 4] = ["text_box", "free_response", "bad_text", "justification"];

/// A question, the name of one of its inputs, and that input's value.
type Input<'a> = (&'a str, &'a str, &'a str);

pub fn matches_table(header: &[String]) -> bool {
    let is_older = header.iter().any(|name| name.contains(BETWEEN));
    (is_older && has_all(header, &["instance_id"])) || is_export(header)
}

/// Beyond the ids there is only `question.input`, where other tables have a column of labels.
fn is_export(header: &[String]) -> bool {
    let [item, worker, rest @ ..] = header else { return false };
    let n_inputs = |question: &str| {
        rest.iter().filter(|name| name.split_once('.').is_some_and(|it| it.0 == question)).count()
    };
    let is_own = |name: &String| match name.split_once('.') {
        Some((question, input)) => LABEL.tier(input).is_none() || n_inputs(question) > 1,
        None => {
            n_inputs(name) > 0
                || name.starts_with("annotator_origin")
                || name.starts_with("engine_")
        }
    };
    [item, worker] == ["instance_id", "user_id"]
        && rest.iter().any(|name| name.contains('.'))
        && rest.iter().all(is_own)
}

pub fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let header = table.header.clone();
    let is_older = header.iter().any(|name| name.contains(BETWEEN));
    let (between, user) = if is_older { (BETWEEN, "user") } else { (".", "user_id") };
    let item = required(table, reader.item.as_deref(), "item", "instance_id")?;
    let worker = required(table, reader.worker.as_deref(), "worker", user)?;
    let grids = grids(table.sample.iter().flat_map(|row| inputs_of_row(&header, between, row)));
    collector.for_each_row(table, |row, collector| {
        let inputs = inputs_of_row(&header, between, row);
        take(inputs, &grids, [row.cell(item), row.cell(worker)], &row.start(), collector);
        Ok(())
    })
}

fn inputs_of_row<'a>(header: &'a [String], between: &str, row: &'a Row) -> Vec<Input<'a>> {
    let filled = header.iter().enumerate().map(|(column, name)| (&**name, row.cell(column)));
    let filled = Vec::from_iter(filled.filter(|(_, value)| !value.is_empty()));
    let input = |&(column, value): &(&'a str, &'a str)| {
        // A question and a label may both have a point in them.
        let button = column.strip_suffix(value).and_then(|rest| rest.strip_suffix(between));
        let (question, name) = button.map(|it| (it, value)).or(column.split_once(between))?;
        // Where a worker's earlier choices were stored too, the question's own column has the last.
        let is_stale = between == "." && filled.iter().any(|it| it.0 == question && it.1 != value);
        (!is_stale).then_some((question, name, value))
    };
    filled.iter().filter_map(input).collect()
}

#[cfg(feature = "json")]
pub fn matches(record: &Json) -> bool {
    record.has(STATE)
        || (record.get("label_annotations").is_object() && record.has("span_annotations"))
        || (record.get("labels").is_object()
            && ["instance_id", "user_id", "spans"].iter().all(|key| record.has(key)))
}

/// A reader of the records of a file that starts with `sample`.
#[cfg(feature = "json")]
pub fn reader_of<'a>(
    sample: impl Iterator<Item = &'a Record>,
) -> impl Fn(&Reader, &Record, &mut Collector<'_>) -> Result<()> + 'static {
    const LABELS: [&str; 2] = ["label_annotations", "labels"];
    let answers = sample.flat_map(|Record { value, .. }| {
        value.get(STATE).fields().iter().map(|(_, answer)| answer).chain([value.first_of(&LABELS)])
    });
    let grids = grids(answers.flat_map(inputs_of));
    move |reader, record, collector| {
        let value = &record.value;
        let mut worker = value.get(reader.worker.as_deref().unwrap_or("user_id")).text();
        if worker.is_empty() {
            worker = crate::io::bytes::authors::folder(collector.file()).into();
        }
        for (item, answer) in value.get(STATE).fields() {
            let place = record.place(format_args!(".{STATE}[{item:?}]"));
            take(inputs_of(answer), &grids, [item, &worker], &place, collector);
        }
        if !value.has(STATE) {
            let item = item_of(reader, value, if value.has("id") { "id" } else { "instance_id" })?;
            let inputs = inputs_of(value.first_of(&LABELS));
            take(inputs, &grids, [&item, &worker], &record.place(""), collector);
        }
        Ok(())
    }
}

/// From `[[{schema, name}, value], …]` or `{schema: {name: value}}`.
#[cfg(feature = "json")]
fn inputs_of(answer: &Json) -> Vec<Input<'_>> {
    fn scalar(value: &Json) -> Option<&str> {
        if let Json::Scalar(text) = value { Some(text) } else { None }
    }
    let listed = answer.elements().iter().filter_map(|pair| {
        let [input, value] = pair.elements() else { return None };
        Some((scalar(input.get("schema"))?, scalar(input.get("name"))?, scalar(value)?))
    });
    let nested = answer.fields().iter().flat_map(|(question, inputs)| {
        inputs
            .fields()
            .iter()
            .filter_map(|(name, value)| Some((&**question, &**name, scalar(value)?)))
    });
    listed.chain(nested).filter(|(.., value)| !value.is_empty()).collect()
}

fn is_named((_, name, value): Input<'_>) -> bool {
    name.trim().eq_ignore_ascii_case(value.trim())
}

fn is_aside(name: &str) -> bool {
    TYPED.contains(&name) || name.starts_with('_')
}

/// The questions whose inputs are rows to rate: some value is no key or tick, or a name has two.
fn grids<'a>(inputs: impl Iterator<Item = Input<'a>>) -> HashSet<String> {
    let mut keys = HashMap::default();
    let is_rating = |&input @ (question, name, value): &Input<'a>| {
        let is_tick = ["true", "false", "on"].iter().any(|it| value.eq_ignore_ascii_case(it));
        let is_key = value.chars().count() == 1 || value.parse::<f64>().is_ok();
        !(is_tick || is_named(input) || is_aside(name) || HOLDERS.contains(&name))
            && (!is_key || *keys.entry((question, name)).or_insert(value) != value)
    };
    inputs.filter(is_rating).map(|(question, ..)| question.to_owned()).collect()
}

fn take(
    inputs: Vec<Input<'_>>,
    grids: &HashSet<String>,
    [item, worker]: [&str; 2],
    place: &Place,
    collector: &mut Collector<'_>,
) {
    let mut answers: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for input @ (question, name, value) in inputs {
        let row = format!("{question}.{name}");
        // One worker's ratings look like keys if they never vary, but not once the row is asked for.
        let is_asked = collector.reader.label.as_ref().is_some_and(|wanted| {
            !is_named(input) && (*wanted == row || (wanted == name && wanted != question))
        });
        let (question, label) = if is_aside(name) && (name == "bad_text" || !is_named(input)) {
            collector.skip(NOT_A_CLASS);
            continue;
        } else if HOLDERS.contains(&name) && !grids.contains(question) {
            (question.to_owned(), value)
        } else if is_asked || grids.contains(question) {
            (row, value)
        } else if is_named(input) || !value.eq_ignore_ascii_case("false") {
            (question.to_owned(), name.strip_prefix("scale_").unwrap_or(name))
        } else {
            continue;
        };
        answers.entry(question).or_default().push(label);
    }
    if answers.is_empty() {
        collector.skip(UNANSWERED);
    }
    for (question, labels) in answers {
        collector.answer(&question, item, Some(worker), &cells::joined(&labels), || place.clone());
    }
}
