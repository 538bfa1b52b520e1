//! Zooniverse's classifications: a row for each volunteer's visit to a subject.

use super::{parse_cell, required};
use crate::io::collector::Collector;
use crate::io::container::json::Json;
use crate::io::table::InputTable;
use crate::io::{Reader, columns};
use crate::{Repeats, Result};

pub(super) fn matches(header: &[String]) -> bool {
    ["annotations", "subject_ids"].iter().all(|name| columns::named(header, name).is_some())
}

pub(super) fn read(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let item = required(table, reader.item.as_deref(), "item", "subject_ids")?;
    // Volunteers who are not logged in have a name but no id.
    let worker = required(table, reader.worker.as_deref(), "worker", "user_name")?;
    let annotations = required(table, None, "label", "annotations")?;
    let [workflow, gold] =
        ["workflow_id", "gold_standard"].map(|name| columns::named(&table.header, name));
    // Volunteers are shown subjects again once they have seen them all.
    collector.builder().prefer_repeats(Repeats::First);

    table.for_each_row(collector, |row, collector| {
        let is_gold = gold.is_some_and(|column| row.cell(column).eq_ignore_ascii_case("true"));
        let prefix = workflow.map(|column| format!("{}/", row.cell(column))).unwrap_or_default();
        let parsed = parse_cell(row, annotations)?;
        let mut tasks: Vec<&Json> = parsed.elements().iter().rev().collect();
        while let Some(task) = tasks.pop() {
            let value = task.get("value");
            // A combo task holds other tasks, and a survey's answers are objects.
            if value.elements().iter().any(|inner| inner.has("task")) {
                tasks.extend(value.elements().iter().rev());
                continue;
            }
            let label = match value.elements() {
                [only] if only.has("choice") => only.get("choice"),
                _ => value,
            };
            let question = format!("{prefix}{}", task.get("task").text());
            collector.answer(
                &question,
                row.cell(item),
                (!is_gold).then(|| row.cell(worker)),
                &label.text(),
                || row.place(annotations),
            );
        }
        Ok(())
    })
}
