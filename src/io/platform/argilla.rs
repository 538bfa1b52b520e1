//! Argilla 2's records, nested or flattened.

use crate::io::Reader;
use crate::io::collector::{Collector, UNANSWERED};
use crate::io::container::json::Json;
use crate::io::container::records::Record;
use crate::{Error, Result};

pub(super) fn matches(record: &Json) -> bool {
    (record.get("responses").is_object() && record.has("fields"))
        || record.fields().iter().any(|(key, _)| key.ends_with(".responses.users"))
}

pub(super) fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let item = super::item_of(reader, &record.value, "id")?;
    let mut n_responses = 0;
    let mut take = |question: &str, [value, user, status]: [&Json; 3], path: String| {
        n_responses += 1;
        match &*status.text() {
            "draft" => collector.skip("drafted"),
            "discarded" => collector.skip("discarded"),
            _ => collector
                .answer(question, &item, Some(&user.text()), &value.text(), || record.place(path)),
        }
    };
    for (question, responses) in record.value.get("responses").fields() {
        for (index, response) in responses.elements().iter().enumerate() {
            take(
                question,
                ["value", "user_id", "status"].map(|key| response.get(key)),
                format!(".responses.{question}[{index}]"),
            );
        }
    }
    for (key, values) in record.value.fields() {
        let Some(question) = key.strip_suffix(".responses") else { continue };
        let [users, statuses] =
            ["users", "status"].map(|list| record.value.get(&format!("{key}.{list}")).elements());
        if users.len() != values.elements().len() || ![0, users.len()].contains(&statuses.len()) {
            return Err(Error::input(
                "the lists of responses, users and statuses differ in length",
            )
            .at(record.place(format_args!("[{key:?}]"))));
        }
        for (index, (value, user)) in values.elements().iter().zip(users).enumerate() {
            take(
                question,
                [value, user, statuses.get(index).unwrap_or(&Json::Null)],
                format!("[{key:?}][{index}]"),
            );
        }
    }
    if n_responses == 0 {
        collector.skip(UNANSWERED);
    }
    Ok(())
}
