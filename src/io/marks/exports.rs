//! Marks in JSON: the exports of Label Studio, Prodigy and doccano, and other records that list an answer's marks.

use super::collector::Collector;
use super::kind::Readable;
use crate::data::spelling;
use crate::io::platforms::{item_of, label_studio, prodigy};
use crate::io::settings::Format;
use crate::io::table::{Json, Record, Records};
use crate::io::terms::columns::{ITEM, WORKER};
use crate::io::terms::tags;
use crate::marks::MarkKind;
use crate::{Error, Result};

/// How the records of a file are read.
pub enum Export {
    LabelStudio,
    Prodigy,
    /// A record for each answer, with its marks under this key.
    Listed {
        key: String,
        is_doccano: bool,
    },
}

impl Export {
    /// `None` if the records are the rows of a plain table.
    pub fn of<M: Readable>(records: &Records<'_>, given: Option<&str>) -> Option<Self> {
        let sample = || records.sample.iter().map(|record| &record.value);
        if sample().any(label_studio::matches_task) {
            return Some(Self::LabelStudio);
        } else if sample().any(prodigy::matches) {
            return Some(Self::Prodigy);
        }
        let is_doccano = sample().any(|record| record.has("Comments"));
        // Any list of words would pass for a transcript.
        let holds_marks = |(key, value): &&(String, Json)| {
            given.map_or(!M::IS_WHOLE || (is_doccano && key == "label"), |given| given == key)
                && !value.elements().is_empty()
                && !matches!(listed::<M>(value), Ok(None))
        };
        let key = sample().flat_map(Json::fields).find(holds_marks).map(|(key, _)| key.clone());
        // A member of doccano may have marked nothing at all.
        let key = key.or_else(|| {
            ["entities", "bbox", "label"]
                .into_iter()
                .find(|key| is_doccano && sample().any(|it| it.has(key)))
                .map(String::from)
        })?;
        Some(Self::Listed { key, is_doccano })
    }

    pub fn read<M: Readable>(
        &self,
        records: &mut Records<'_>,
        collector: &mut Collector<'_, M>,
    ) -> Result<Format> {
        while let Some(record) = records.next()? {
            collector.account.n_rows += 1;
            let is_used = match self {
                _ if record.value.has_oversized() => {
                    Err(Error::too_large("the record has more values than can be read"))
                }
                Self::LabelStudio => read_task(&record, collector),
                Self::Prodigy => read_example(&record.value, collector),
                Self::Listed { key, is_doccano } => {
                    read_listed(&record.value, key, *is_doccano, collector)
                }
            };
            collector.account.n_rows_used +=
                usize::from(is_used.map_err(|error| error.at(record.place("")))?);
        }
        Ok(match self {
            Self::LabelStudio => Format::LabelStudio,
            Self::Prodigy => Format::Prodigy,
            Self::Listed { is_doccano: true, .. } => Format::Doccano,
            Self::Listed { .. } => Format::Long,
        })
    }
}

/// The marks of a list of them, or of tags. `None` if it holds something else.
pub fn listed<M: Readable>(list: &Json) -> Result<Option<Vec<M>>> {
    let texts = Vec::from_iter(list.elements().iter().map(Json::text));
    if tags::are_tags(texts.iter().map(|text| &text[..])) && !M::IS_WHOLE {
        return M::from_tags(&Vec::from_iter(texts.iter().map(|text| &text[..]))).transpose();
    }
    let marks = list
        .elements()
        .iter()
        .map(|element| M::from_json(element, list))
        .collect::<Result<Option<Vec<_>>>>()?;
    Ok(marks.map(|marks| marks.concat()))
}

fn answer_in<M: Readable>(list: &Json) -> Result<Vec<M>> {
    let marks = if let Json::Scalar(_) = list { M::from_json(list, list)? } else { listed(list)? };
    marks.ok_or_else(|| Error::input(format!("the answer holds something other than {}", M::KIND)))
}

/// Takes the item's text, its size and the columns to keep from a record, or from the objects that hold its data.
fn describe<M: Readable>(
    item: &str,
    record: &Json,
    collector: &mut Collector<'_, M>,
) -> Result<()> {
    let usual: &[&str] = match M::KIND {
        MarkKind::Spans => &["text"],
        MarkKind::Boxes => &["width", "height"],
        _ => &[],
    };
    for column in usual.iter().copied().chain(collector.reader.keep.iter().map(String::as_str)) {
        collector.describe(item, column, &record.field(column).unwrap_or_default())?;
    }
    Ok(())
}

/// Each reader says whether the record gave an answer.
fn read_task<M: Readable>(record: &Record, collector: &mut Collector<'_, M>) -> Result<bool> {
    let reader = collector.reader;
    let stored = label_studio::is_stored(&record.value).then_some(&record.value);
    let task = stored.map_or(&record.value, |annotation| annotation.get("task"));
    let item =
        if task.is_object() { item_of(reader, task, "id")? } else { task.text().into_owned() };
    describe(&item, task, collector)?;
    let list = if task.has("annotations") { "annotations" } else { "completions" };
    let annotations = stored.map_or(task.get(list).elements(), std::slice::from_ref);
    task.get("drafts").elements().iter().for_each(|_| collector.skip("drafted"));
    task.get("predictions").elements().iter().for_each(|_| collector.skip("predicted"));
    if annotations.is_empty() {
        collector.skip("unanswered");
    }
    let mut is_used = false;
    for (index, annotation) in annotations.iter().enumerate() {
        let is_set = |key: &str| annotation.get(key).text() == "true";
        if is_set("was_cancelled") || is_set("skipped") {
            collector.skip("cancelled");
            continue;
        }
        let path = if stored.is_some() { String::new() } else { format!(".{list}[{index}]") };
        let author = annotation.get(reader.worker.as_deref().unwrap_or("completed_by"));
        let worker =
            if author.is_object() { author.first_of(&["email", "id"]) } else { author }.text();
        let worker = collector.worker(Some(&worker[..]).filter(|name| !name.is_empty()));
        let taken =
            read_results(&item, annotation.get("result").elements(), collector).and_then(|marks| {
                match is_set("ground_truth") {
                    true => collector.gold(&item, marks),
                    false => collector.answer(&item, &worker, marks),
                }
            });
        taken.map_err(|error| error.at(record.place(path)))?;
        is_used = true;
    }
    Ok(is_used)
}

fn read_results<M: Readable>(
    item: &str,
    results: &[Json],
    collector: &mut Collector<'_, M>,
) -> Result<Vec<M>> {
    // A region has a result for each control that was used on it. The one with its label stands for all.
    let has_labels = |result: &&Json| {
        result.get("value").fields().iter().any(|(key, _)| key.ends_with("labels"))
    };
    let labelled = foldhash::HashSet::from_iter(
        results.iter().filter(has_labels).map(|result| result.get("id").text()),
    );
    // The segments of a recording are listed in the order in which they were drawn.
    let start =
        |result: &Json| spelling::number(&result.get("value").get("start").text()).unwrap_or(0.0);
    let mut results = Vec::from_iter(results);
    results.sort_by(|a, b| start(a).total_cmp(&start(b)));
    let mut marks = Vec::new();
    for result in results {
        let question = result.get("from_name").text();
        let is_repeat = !M::IS_WHOLE
            && !has_labels(&result)
            && result.has("id")
            && labelled.contains(&result.get("id").text());
        let is_wanted =
            !is_repeat && collector.reader.label.as_ref().is_none_or(|given| *given == question);
        let Some(mut found) =
            (if is_wanted { M::from_json(result.get("value"), result)? } else { None })
        else {
            collector.skip("of another kind");
            continue;
        };
        if !matches!(&*result.get("item_index").text(), "" | "0") {
            return Err(Error::unsupported(
                "the task has several images, and a box is only read from one that is alone",
            ));
        }
        // Spans and boxes of several controls are just more labels.
        if M::IS_WHOLE {
            collector.questions.insert(question.into_owned());
        } else if M::KIND == MarkKind::Boxes {
            for (key, column) in [("original_width", "width"), ("original_height", "height")] {
                collector.describe(item, column, &result.get(key).text())?;
            }
        }
        let quoted = result.get("value").get("text").text();
        align(&mut found, collector.text_of(item), Some(&quoted[..]).filter(|it| !it.is_empty()));
        marks.extend(found);
    }
    Ok(marks)
}

fn align<M: Readable>(marks: &mut [M], text: Option<&str>, quoted: Option<&str>) {
    if let Some(text) = text {
        marks.iter_mut().for_each(|mark| mark.align(text, quoted));
    }
}

fn read_example<M: Readable>(example: &Json, collector: &mut Collector<'_, M>) -> Result<bool> {
    let reader = collector.reader;
    match &*example.get("answer").text() {
        "accept" => {}
        answer => {
            collector.skip(if answer == "reject" { "rejected" } else { "ignored" });
            return Ok(false);
        }
    }
    let item = item_of(reader, example, "_input_hash")?;
    describe(&item, example, collector)?;
    let worker = example
        .first_of(
            &reader
                .worker
                .as_deref()
                .map_or(vec!["_annotator_id", "_session_id"], |given| vec![given]),
        )
        .text();
    let worker = collector.worker(Some(&worker[..]).filter(|name| !name.is_empty()));
    let usual = if M::IS_WHOLE { vec!["transcript", "user_input"] } else { vec!["spans"] };
    let marks =
        answer_in(example.first_of(&reader.label.as_deref().map_or(usual, |given| vec![given])))?;
    collector.answer(&item, &worker, marks).map(|()| true)
}

fn read_listed<M: Readable>(
    record: &Json,
    key: &str,
    is_doccano: bool,
    collector: &mut Collector<'_, M>,
) -> Result<bool> {
    let reader = collector.reader;
    let plain = record.fields().iter().filter(|(_, value)| matches!(value, Json::Scalar(_)));
    let keys = Vec::from_iter(plain.map(|(key, _)| key.clone()));
    let usual = match &reader.item {
        None if !is_doccano => {
            &keys[ITEM.find(&keys, None, &[])?.ok_or_else(|| ITEM.missing(&keys))?]
        }
        _ => "id",
    };
    let item = item_of(reader, record, usual)?;
    // The other keys of doccano are the example's own data, such as its source.
    let named = if is_doccano && reader.worker.is_none() {
        None
    } else {
        WORKER.find(&keys, reader.worker.as_deref(), &[])?
    };
    let worker = collector.worker(named.map(|at| record.get(&keys[at]).text()).as_deref());
    let list = record.get(key);
    if !M::IS_WHOLE && matches!(list.elements().first(), Some(Json::Scalar(_))) {
        let mut tokens =
            Vec::from_iter(record.first_of(&["tokens", "words"]).elements().iter().map(Json::text));
        if ![0, list.elements().len()].contains(&tokens.len()) {
            return Err(Error::input(format!(
                "there are {} tags for {} tokens",
                list.elements().len(),
                tokens.len()
            )));
        }
        tokens.resize(list.elements().len(), "".into());
        collector.describe_tokens(&item, tokens.iter().map(|token| &token[..]))?;
    }
    describe(&item, record, collector)?;
    let mut marks = answer_in(list)?;
    if is_doccano {
        align(&mut marks, collector.text_of(&item), None);
        collector.answer_if_seen(&item, &worker, marks)
    } else {
        collector.answer(&item, &worker, marks)
    }
    .map(|()| true)
}
