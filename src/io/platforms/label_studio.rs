//! Label Studio's exports: full tasks, or a row for each annotation.

use std::borrow::Cow;

#[cfg(feature = "json")]
use super::fields::item_of;
use super::fields::{has_all, is_constant_within, required};
use crate::Result;
use crate::io::answers::{Collector, Confidences, NOT_A_CLASS, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::InputTable;
#[cfg(feature = "json")]
use crate::io::table::{Json, Record};
#[cfg(feature = "json")]
use crate::io::terms::cells;
use crate::io::terms::columns;

const OWN_COLUMNS: [&str; 7] =
    ["id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"];

pub fn matches_table(header: &[String]) -> bool {
    has_all(header, &OWN_COLUMNS[..3])
}

pub fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let item = required(table, reader.item.as_deref(), "item", "id")?;
    let worker = required(table, reader.worker.as_deref(), "worker", "annotator")?;
    let header = table.header.clone();
    let own = OWN_COLUMNS.map(|name| columns::named(&header, name));
    let others = (0..header.len()).filter(|&column| column != item && !own.contains(&Some(column)));
    let (mut data, mut questions): (Vec<usize>, Vec<usize>) =
        others.partition(|&column| is_task_data(table, item, column));
    questions.retain(|&column| !table.is_kept(column));
    if let Some(given) = &reader.label {
        let sure =
            (0..header.len()).find(|&column| Confidences::is_asked_by(&header[column], reader));
        questions =
            [required(table, Some(given), "label", given)?].into_iter().chain(sure).collect();
    } else if questions.is_empty() {
        questions = std::mem::take(&mut data);
        questions.retain(|&column| !table.is_kept(column));
    }
    data.retain(|column| !questions.contains(column));
    collector.for_each_row(table, |row, collector| {
        let answered = questions.iter().filter(|&&column| !row.cell(column).is_empty());
        if row.cell(worker).is_empty() {
            collector.skip(UNANSWERED);
            return Ok(());
        }
        let item = collector
            .task_item(row.cell(item), || identity(data.iter().map(|&column| row.cell(column))));
        if answered.clone().next().is_none() {
            return collector.blank(&item, row.cell(worker));
        }
        for &column in answered {
            let question =
                reader.label.as_ref().filter(|_| column == questions[0]).unwrap_or(&header[column]);
            match cell_label(row.cell(column)) {
                Some(label) => {
                    collector.answer(question, &item, Some(row.cell(worker)), &label, || {
                        row.place(column)
                    })
                }
                None => collector.skip(NOT_A_CLASS),
            }
        }
        Ok(())
    })
}

/// The table does not say which columns are answers. A task's own data is the same in all its
/// rows, and differs between most tasks.
fn is_task_data(table: &InputTable<'_>, item: usize, column: usize) -> bool {
    let n_values = |column| table.column(column).collect::<foldhash::HashSet<_>>().len();
    let is_answer =
        table.column(column).any(|cell| cell_label(cell).is_none_or(|label| label != cell));
    is_constant_within(table, item, column) && 2 * n_values(column) > n_values(item) && !is_answer
}

/// A task's data as one name. Each upload of a file gets a folder and a prefix of its own.
fn identity(values: impl Iterator<Item = impl AsRef<str>>) -> String {
    let plain = |value: &str| {
        let uploaded = value
            .strip_prefix("/data/upload/")
            .and_then(|path| Some(path.rsplit('/').next()?.split_once('-')?.1));
        uploaded.unwrap_or(value).to_owned()
    };
    values
        .map(|value| plain(value.as_ref()))
        .filter(|value| !value.is_empty())
        .collect::<Vec<_>>()
        .join(" | ")
}

/// Any answer but one choice or one text is JSON.
pub fn cell_label(cell: &str) -> Option<Cow<'_, str>> {
    #[cfg(feature = "json")]
    if (cell.starts_with('{') || cell.starts_with("[{"))
        && let Ok(parsed) = Json::parse(cell.as_bytes(), 1)
    {
        return match parsed.elements() {
            [] => label(&parsed),
            [only] => label(only),
            _ => None,
        }
        .map(Cow::Owned);
    }
    Some(cell.into())
}

/// `None` if it is about a region or a span, and so not about the item, or is no class.
#[cfg(feature = "json")]
fn label(value: &Json) -> Option<String> {
    const REGIONS: [&str; 8] =
        ["x", "start", "points", "rle", "ranges", "sequence", "startOffset", "vertices"];
    let path = |path: &Json| path.elements().iter().map(Json::text).collect::<Vec<_>>().join(" > ");
    let label = match value.get("taxonomy").elements() {
        [] => value.first_of(&["choices", "rating", "number", "selected"]).text().into_owned(),
        paths => cells::joined(&paths.iter().map(path).collect::<Vec<_>>()),
    };
    (!label.is_empty() && !REGIONS.iter().any(|key| value.has(key))).then_some(label)
}

/// A task with its annotations, or one annotation with its task, as storage holds them.
#[cfg(feature = "json")]
pub fn matches_task(task: &Json) -> bool {
    task.first_of(&["annotations", "completions"])
        .elements()
        .iter()
        .any(|annotation| annotation.has("result"))
        || (task.has("annotations") && task.get("data").is_object())
        || is_stored(task)
}

#[cfg(feature = "json")]
pub fn is_stored(record: &Json) -> bool {
    record.has("result") && record.has("completed_by") && record.has("task")
}

#[cfg(feature = "json")]
pub fn read_task(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let stored = is_stored(&record.value).then_some(&record.value);
    let task = stored.map_or(&record.value, |annotation| annotation.get("task"));
    let id = if task.is_object() { item_of(reader, task, "id")? } else { task.text().into_owned() };
    let mut data = Vec::from_iter(task.get("data").fields());
    data.sort_by_key(|(key, _)| key);
    let item = collector.task_item(&id, || identity(data.iter().map(|(_, value)| value.text())));

    let list = if task.has("annotations") { "annotations" } else { "completions" };
    let annotations = stored.map_or(task.get(list).elements(), std::slice::from_ref);
    task.get("drafts").elements().iter().for_each(|_| collector.skip("drafted"));
    task.get("predictions").elements().iter().for_each(|_| collector.skip("predicted"));
    if annotations.is_empty() {
        collector.skip(UNANSWERED);
    }
    for (index, annotation) in annotations.iter().enumerate() {
        let path = if stored.is_some() { String::new() } else { format!(".{list}[{index}]") };
        let place = |position| record.place(format_args!("{path}.result[{position}]"));
        read_annotation(reader, annotation, &item, place, collector)?;
    }
    Ok(())
}

#[cfg(feature = "json")]
fn read_annotation(
    reader: &Reader,
    annotation: &Json,
    item: &str,
    place: impl Fn(usize) -> crate::error::Place,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let is_set = |key: &str| annotation.get(key).text() == "true";
    let results = annotation.get("result").elements();
    if is_set("was_cancelled") || is_set("skipped") {
        collector.skip("cancelled");
        return Ok(());
    }
    let author = annotation.get(reader.worker.as_deref().unwrap_or("completed_by"));
    let worker = if author.is_object() { author.first_of(&["email", "id"]) } else { author }.text();
    if results.is_empty() {
        return collector.blank(item, &worker);
    }
    for (position, result) in results.iter().enumerate() {
        let Some(label) = label(result.get("value")) else {
            collector.skip(NOT_A_CLASS);
            continue;
        };
        // Each of a task's several images is an item.
        let item = match &*result.get("item_index").text() {
            "" => item.to_owned(),
            index => format!("{item}[{index}]"),
        };
        let worker = (!is_set("ground_truth")).then_some(&*worker);
        collector
            .answer(&result.get("from_name").text(), &item, worker, &label, || place(position));
    }
    Ok(())
}
