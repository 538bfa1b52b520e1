//! Argilla's records: nested, flattened, or as it writes them to a data set.

use super::fields::item_of;
use crate::io::answers::{Collector, UNANSWERED};
use crate::io::settings::Reader;
use crate::io::table::{Json, Record};
use crate::{Error, Result};

pub fn matches(record: &Json) -> bool {
    (record.get("responses").is_object() && record.has("fields"))
        || record.fields().iter().any(|(key, _)| key.ends_with(".responses.users"))
        || record.fields().iter().any(|(_, list)| is_responses(list))
}

/// Argilla 1 lists the responses under each question's name, or all together with their `values`.
fn is_responses(list: &Json) -> bool {
    list.elements().first().is_some_and(|first| {
        first.has("user_id") && first.has("status") && (first.has("value") || first.has("values"))
    })
}

pub fn read(reader: &Reader, record: &Record, collector: &mut Collector<'_>) -> Result<()> {
    let usual = ["id", "external_id", "text"]
        .into_iter()
        .find(|key| !record.value.get(key).text().is_empty());
    let item = item_of(reader, &record.value, usual.unwrap_or("id"))?;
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
    for (key, list) in record.value.fields().iter().filter(|(_, list)| is_responses(list)) {
        for (index, response) in list.elements().iter().enumerate() {
            let together = response
                .get("values")
                .fields()
                .iter()
                .map(|(question, answer)| (question, answer.get("value")));
            for (question, value) in
                together.chain(response.has("value").then(|| (key, response.get("value"))))
            {
                take(
                    question,
                    [value, response.get("user_id"), response.get("status")],
                    format!(".{key}[{index}]"),
                );
            }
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
