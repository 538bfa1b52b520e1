//! doccano's export: a file of examples for each member, named after them.

use super::required;
use crate::io::collector::Collector;
#[cfg(feature = "json")]
use crate::io::container::{
    json::Json,
    records::{Record, Records},
};
use crate::io::table::InputTable;
use crate::io::{Reader, answer};
use crate::{Error, Result};

pub(super) fn matches_table(header: &[String]) -> bool {
    header.first().is_some_and(|first| first == "id")
        && header.ends_with(&["label", "Comments"].map(String::from))
        && header
            .iter()
            .all(|name| crate::io::columns::WORKER.tier(name).is_none_or(|tier| tier == 2))
        && super::has_all(header, &["text"])
}

pub(super) fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let item = required(table, reader.item.as_deref(), "item", "id")?;
    let (label, worker) = (required(table, None, "label", "label")?, member(collector)?);
    table.for_each_row(collector, |row, collector| {
        let labels = answer::elements(row.cell(label), &['#']);
        let labels = if labels.is_empty() { String::new() } else { answer::joined(&labels) };
        collector.answer("label", row.cell(item), Some(&worker), &labels, || row.place(label));
        Ok(())
    })
}

#[cfg(feature = "json")]
pub(super) fn matches(example: &Json) -> bool {
    let has_worker =
        example.fields().iter().any(|(key, _)| crate::io::columns::WORKER.mention(key).is_some());
    example.has("id")
        && matches!(example.first_of(&["label", "cats"]), Json::List(_))
        && (example.has("Comments") || !has_worker)
}

/// Whether the lists of labels are several workers' votes after all.
#[cfg(feature = "json")]
pub(super) fn are_votes(records: &Records<'_>, collector: &Collector<'_>) -> bool {
    let mut examples = records.sample.iter().map(|record| &record.value);
    let repeats =
        |example: &Json| example.get("label").elements().windows(2).any(|pair| pair[0] == pair[1]);
    !examples.clone().any(|example| example.has("Comments"))
        && (collector.author().is_none() || examples.any(repeats))
}

#[cfg(feature = "json")]
pub(super) fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let (worker, item) = (member(collector)?, super::item_of(reader, &record.value, "id")?);
    let labels = record.value.first_of(&["cats", "label"]);
    // A project that marks spans lists each as its start, its end and its label.
    match labels.elements().first() {
        // Every member's file has every example, whether or not they saw it.
        None if matches!(labels, Json::List(_)) => collector.skip(crate::io::collector::UNANSWERED),
        Some(Json::List(_)) => collector.skip(crate::io::collector::NOT_A_CLASS),
        _ => collector
            .answer("label", &item, Some(&worker), &labels.text(), || record.place(".label")),
    }
    Ok(())
}

fn member(collector: &Collector<'_>) -> Result<String> {
    collector.author().filter(|&worker| worker != "all").map(str::to_owned).ok_or_else(|| {
        Error::input(
            "doccano names the workers only by their files, so give its whole zip or all its files. \
             A collaborative project's single file merges the members' labels, and cannot be aggregated",
        )
    })
}
