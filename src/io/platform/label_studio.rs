//! Label Studio's exports: full tasks, or a row for each annotation.

use foldhash::HashMap;

use super::required;
use crate::Result;
use crate::io::collector::{Collector, UNANSWERED};
#[cfg(feature = "json")]
use crate::io::container::{json::Json, records::Record};
use crate::io::table::InputTable;
use crate::io::{Reader, columns};

const OWN_COLUMNS: [&str; 7] =
    ["id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"];

pub(super) fn matches_table(header: &[String]) -> bool {
    OWN_COLUMNS[..3].iter().all(|name| columns::named(header, name).is_some())
}

pub(super) fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let item = required(table, reader.item.as_deref(), "item", "id")?;
    let worker = required(table, reader.worker.as_deref(), "worker", "annotator")?;
    let header = table.header.clone();
    let questions = match &reader.label {
        Some(given) => vec![required(table, Some(given), "label", given)?],
        None => {
            let own = OWN_COLUMNS.map(|name| columns::named(&header, name));
            let others: Vec<usize> = (0..header.len())
                .filter(|&column| column != item && !own.contains(&Some(column)))
                .collect();
            let answers: Vec<usize> = others
                .iter()
                .copied()
                .filter(|&column| !is_task_data(table, item, column))
                .collect();
            if answers.is_empty() { others } else { answers }
        }
    };
    table.for_each_row(collector, |row, collector| {
        let answered = questions.iter().filter(|&&column| !row.cell(column).is_empty());
        if answered.clone().next().is_none() || row.cell(worker).is_empty() {
            collector.skip(UNANSWERED);
            return Ok(());
        }
        for &column in answered {
            let question = reader.label.as_ref().unwrap_or(&header[column]);
            collector.answer(
                question,
                row.cell(item),
                Some(row.cell(worker)),
                row.cell(column),
                || row.place(column),
            );
        }
        Ok(())
    })
}

/// The table does not say which columns are answers. A task's own data is the same in all its
/// rows, and differs between most tasks.
fn is_task_data(table: &InputTable<'_>, item: usize, column: usize) -> bool {
    let mut of_item = HashMap::default();
    let is_constant = table
        .sample
        .iter()
        .all(|row| *of_item.entry(row.cell(item)).or_insert(row.cell(column)) == row.cell(column));
    is_constant && 2 * table.column(column).collect::<foldhash::HashSet<_>>().len() > of_item.len()
}

#[cfg(feature = "json")]
pub(super) fn matches_task(task: &Json) -> bool {
    task.first_of(&["annotations", "completions"])
        .elements()
        .iter()
        .any(|annotation| annotation.has("result"))
        || (task.has("annotations") && task.get("data").is_object())
}

#[cfg(feature = "json")]
pub(super) fn read_task(
    reader: &Reader,
    record: &Record,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let task = &record.value;
    let (item, list) = (
        super::item_of(reader, task, "id")?,
        if task.has("annotations") { "annotations" } else { "completions" },
    );
    task.get("drafts").elements().iter().for_each(|_| collector.skip("drafted"));
    task.get("predictions").elements().iter().for_each(|_| collector.skip("predicted"));
    if task.get(list).elements().is_empty() {
        collector.skip(UNANSWERED);
    }
    for (index, annotation) in task.get(list).elements().iter().enumerate() {
        let is_set = |key: &str| annotation.get(key).text() == "true";
        let results = annotation.get("result").elements();
        if is_set("was_cancelled") || is_set("skipped") {
            collector.skip("cancelled");
            continue;
        } else if results.is_empty() {
            collector.skip(UNANSWERED);
        }
        let author = annotation.get(reader.worker.as_deref().unwrap_or("completed_by"));
        let worker =
            if author.is_object() { author.first_of(&["email", "id"]) } else { author }.text();
        for (position, result) in results.iter().enumerate() {
            let value = result.get("value");
            let label = match value.get("taxonomy").elements() {
                [path] => {
                    path.elements().iter().map(Json::text).collect::<Vec<_>>().join(" > ").into()
                }
                _ => {
                    value.first_of(&["choices", "rating", "number", "selected", "taxonomy"]).text()
                }
            };
            // A choice about a region or a span is not about the item.
            if label.is_empty() || value.has("x") || value.has("start") {
                collector.skip("not about a class");
                continue;
            }
            let place = || record.place(format_args!(".{list}[{index}].result[{position}]"));
            collector.answer(
                &result.get("from_name").text(),
                &item,
                (!is_set("ground_truth")).then_some(&*worker),
                &label,
                place,
            );
        }
    }
    Ok(())
}
