//! Zooniverse's classifications: a row for each volunteer's visit to a subject.

use super::fields::{has_all, parse_cell, required};
use crate::io::answers::{Collector, NOT_A_CLASS};
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Json};
use crate::io::terms::{cells, columns, words};
use crate::{Repeats, Result};

pub fn matches(header: &[String]) -> bool {
    has_all(header, &["annotations", "subject_ids"])
}

pub fn read(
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

    collector.for_each_row(table, |row, collector| {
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
            let question =
                format!("{prefix}{}{}", task.get("task").text(), wording(task.get("task_label")));
            for (part, label) in answers(value) {
                let Some(label) = label else {
                    collector.skip(NOT_A_CLASS);
                    continue;
                };
                let worker = (!is_gold).then(|| row.cell(worker));
                collector.answer(
                    &format!("{question}{part}"),
                    row.cell(item),
                    worker,
                    &label,
                    || row.place(annotations),
                );
            }
        }
        Ok(())
    })
}

/// A task's key outlives its question, so the question is a part of its name. A long one is cut short.
fn wording(text: &Json) -> String {
    const SHOWN: usize = 32;
    let words = words::split(&text.text()).join("-");
    match words.char_indices().nth(SHOWN) {
        _ if words.is_empty() => words,
        None => format!("/{words}"),
        Some((end, _)) => {
            format!("/{}-{}", &words[..end], words.bytes().map(usize::from).sum::<usize>())
        }
    }
}

/// A task's answers, each with the name of its part, since a dropdown may ask several things. A drawing
/// has no label.
fn answers(value: &Json) -> Vec<(String, Option<String>)> {
    let parts = if value.is_object() { std::slice::from_ref(value) } else { value.elements() };
    let selected = |part: &Json| part.first_of(&["label", "value"]).text().into_owned();
    match parts {
        [only] if only.has("select_label") || only.has("option") => {
            vec![(String::new(), Some(selected(only)))]
        }
        [first, ..] if first.has("select_label") => parts
            .iter()
            .map(|part| (wording(part.get("select_label")), Some(selected(part))))
            .collect(),
        [first, ..] if first.has("choice") => {
            let choices: Vec<_> = parts.iter().map(|part| part.get("choice").text()).collect();
            vec![(String::new(), Some(cells::joined(&choices)))]
        }
        [first, ..] if first.is_object() => vec![(String::new(), None)],
        _ => vec![(String::new(), Some(value.text().into_owned()))],
    }
}
