//! Prodigy's examples: a line for each answer.

use super::fields::item_of;
use crate::io::answers::{Collector, NOT_A_CLASS};
use crate::io::settings::Reader;
use crate::io::table::{Json, Record};
use crate::{Error, Result};

pub fn matches(example: &Json) -> bool {
    example.has("_input_hash") && example.has("answer")
}

pub fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let example = &record.value;
    let item = item_of(reader, example, "_input_hash")?;
    let fields =
        reader.worker.as_deref().map_or(vec!["_annotator_id", "_session_id"], |given| vec![given]);
    let worker = Some(example.first_of(&fields).text().into_owned())
        .filter(|worker| !worker.is_empty())
        .or_else(|| collector.author().map(str::to_owned));
    let worker = worker.ok_or_else(|| {
        Error::input("the example has no annotator")
            .with_remedy("name the field with `worker`, or give one file for each")
    })?;

    let answer = example.get("answer").text();
    let is_choice = example.has("accept") || example.has("options");
    match &*answer {
        "ignore" => collector.skip("ignored"),
        "reject" if is_choice => collector.skip("rejected"),
        _ if is_choice => {
            collector.answer("accept", &item, Some(&worker), &example.get("accept").text(), || {
                record.place(".accept")
            })
        }
        _ if example.has("spans") && !example.has("label") => collector.skip(NOT_A_CLASS),
        // In a binary task, each suggested label is a question, and accept or reject its answer.
        _ => {
            let question = Some(example.get("label").text())
                .filter(|label| !label.is_empty())
                .unwrap_or("answer".into());
            collector.answer(&question, &item, Some(&worker), &answer, || record.place(".answer"));
        }
    }
    Ok(())
}
