//! `{item: {worker: label}}`, as peerannot keeps its answers.

use crate::io::answers::{Collector, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::{Json, Record};
use crate::{Error, Result};

pub fn matches(entry: &Json) -> bool {
    entry.elements().get(1).is_some_and(Json::is_object)
}

pub fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    if reader.item.is_some() || reader.worker.is_some() {
        return Err(Error::input(
            "nested keys are always the item and then the worker, so `item` and `worker` do not apply",
        ));
    }
    let [item, Json::Object(votes)] = record.value.elements() else {
        return Err(Error::input("an item's answers must be an object from workers to labels"));
    };
    if votes.is_empty() {
        collector.skip(UNANSWERED);
    }
    for (worker, label) in votes {
        collector.answer("label", &item.text(), Some(worker), &label.text(), || {
            record.place(format_args!("[{worker:?}]"))
        });
    }
    Ok(())
}
