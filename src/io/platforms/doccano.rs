//! doccano's export: a file of examples for each member, named after them.

#[cfg(feature = "json")]
use super::fields::item_of;
use super::fields::{has_all, required};
use crate::io::answers::Collector;
#[cfg(feature = "json")]
use crate::io::answers::{NOT_A_CLASS, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::InputTable;
#[cfg(feature = "json")]
use crate::io::table::{Json, Record, Records};
use crate::io::terms::{cells, columns};
use crate::{Error, Result};

pub fn matches_table(header: &[String]) -> bool {
    header.first().is_some_and(|first| first == "id")
        && header.ends_with(&["label", "Comments"].map(String::from))
        && header.iter().all(|name| columns::WORKER.tier(name).is_none_or(|tier| tier == 2))
        && has_all(header, &["text"])
}

pub fn read_table(
    reader: &Reader,
    table: &mut InputTable<'_>,
    collector: &mut Collector<'_>,
) -> Result<()> {
    let item = required(table, reader.item.as_deref(), "item", "id")?;
    let (label, worker) = (required(table, None, "label", "label")?, member(collector)?);
    collector.for_each_row(table, |row, collector| {
        let labels = cells::elements(row.cell(label), &['#']);
        let labels = if labels.is_empty() { String::new() } else { cells::joined(&labels) };
        collector.answer("label", row.cell(item), Some(&worker), &labels, || row.place(label));
        Ok(())
    })
}

#[cfg(feature = "json")]
pub fn matches(example: &Json) -> bool {
    let has_worker = example.fields().iter().any(|(key, _)| columns::WORKER.mention(key).is_some());
    example.has("id")
        && matches!(example.first_of(&["label", "cats"]), Json::List(_))
        && (example.has("Comments") || !has_worker)
}

/// Whether the lists of labels are several workers' votes after all.
#[cfg(feature = "json")]
pub fn are_votes(records: &Records<'_>, collector: &Collector<'_>) -> bool {
    let mut examples = records.sample.iter().map(|record| &record.value);
    let repeats =
        |example: &Json| example.get("label").elements().windows(2).any(|pair| pair[0] == pair[1]);
    !examples.clone().any(|example| example.has("Comments"))
        && (collector.author().is_none() || examples.any(repeats))
}

#[cfg(feature = "json")]
pub fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let (worker, item) = (member(collector)?, item_of(reader, &record.value, "id")?);
    let labels = record.value.first_of(&["cats", "label"]);
    // A project that marks spans lists each as its start, its end and its label.
    match labels.elements().first() {
        // Every member's file has every example, whether or not they saw it.
        None if matches!(labels, Json::List(_)) => collector.skip(UNANSWERED),
        Some(Json::List(_)) => collector.skip(NOT_A_CLASS),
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
