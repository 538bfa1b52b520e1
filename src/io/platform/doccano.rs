//! doccano's export: a file of examples for each member, named after them.

use crate::io::Reader;
use crate::io::collector::Collector;
use crate::io::container::json::Json;
use crate::io::container::records::Record;
use crate::{Error, Result};

pub(super) fn matches(example: &Json) -> bool {
    let has_worker =
        example.fields().iter().any(|(key, _)| crate::io::columns::WORKER.tier(key).is_some());
    example.has("id")
        && matches!(example.get("label"), Json::List(_))
        && (example.has("Comments") || !has_worker)
}

pub(super) fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let Some(worker) = collector.file_worker().filter(|worker| worker != "all") else {
        return Err(Error::input(
            "doccano names the workers only by their files, so give its whole zip or all its files. \
             A collaborative project's single file merges the members' labels, and cannot be aggregated",
        ));
    };
    let item = super::item_of(reader, &record.value, "id")?;
    collector.answer("label", &item, Some(&worker), &record.value.get("label").text(), || {
        record.place(".label")
    });
    Ok(())
}
