//! COCO's format for object detection.

use foldhash::HashMap;

use super::collector::Collector;
use super::kind::Readable;
use crate::io::table::{Json, Record};
use crate::io::terms::columns::WORKER;
use crate::marks::MarkKind;
use crate::{Error, Result, text};

pub fn matches(document: &Json) -> bool {
    ["images", "annotations"].iter().all(|key| matches!(document.get(key), Json::List(_)))
}

/// COCO has no field for a worker. If its boxes do not name one, the file is one worker's, who saw all its images.
pub fn read<M: Readable>(record: &Record, collector: &mut Collector<'_, M>) -> Result<()> {
    if M::KIND != MarkKind::Boxes {
        return Err(Error::input(format!("this is COCO, which holds boxes and no {}", M::KIND)));
    }
    let document = &record.value;
    let names = |list: &str, keys: &[&str]| {
        HashMap::from_iter(
            document
                .get(list)
                .elements()
                .iter()
                .map(|entry| (entry.get("id").text(), entry.first_of(keys).text())),
        )
    };
    let name_keys =
        collector.reader.item.as_deref().map_or(vec!["file_name", "id"], |given| vec![given]);
    let images = names("images", &name_keys);
    let categories = names("categories", &["name", "id"]);
    let annotations = document.get("annotations").elements();
    let given = collector.reader.worker.as_deref();
    let has_workers = annotations.iter().any(|annotation| worker_of(annotation, given).is_some());

    for (index, image) in document.get("images").elements().iter().enumerate() {
        let place = || record.place(format_args!(".images[{index}]"));
        let item = &images[&image.get("id").text()];
        let mut describe = || {
            crate::data::named("image", item)?;
            for column in ["width", "height"]
                .into_iter()
                .chain(collector.reader.keep.iter().map(String::as_str))
            {
                collector.describe(item, column, &image.get(column).text())?;
            }
            if has_workers {
                collector.mention(item);
                return Ok(());
            }
            let worker = collector.worker(None);
            collector.add(item, worker, Vec::new(), place)
        };
        describe().map_err(|error| error.at(place()))?;
    }
    for (index, annotation) in annotations.iter().enumerate() {
        collector.account.n_rows += 1;
        if annotation.get("iscrowd").text() == "1" {
            collector.skip("around a crowd of objects");
            continue;
        }
        let place = || record.place(format_args!(".annotations[{index}]"));
        let mut take = || {
            let [item, label] =
                [(&images, "image_id"), (&categories, "category_id")].map(|(names, key)| {
                    let id = annotation.get(key).text();
                    names.get(&id).ok_or_else(|| {
                        Error::input(format!(
                            "the {key} {} is not in the file's list",
                            text::quote(&id)
                        ))
                    })
                });
            let named = worker_of(annotation, given).map(Json::text);
            if has_workers && named.is_none() {
                return Err(Error::input("the box names no worker, as others do"));
            }
            let bbox @ [_, _, _, _] = annotation.get("bbox").elements() else {
                return Err(Error::input("the bbox must be four numbers"));
            };
            let fields = ["x", "y", "width", "height"]
                .map(String::from)
                .into_iter()
                .zip(bbox.iter().cloned());
            let value = Json::Object(
                fields.chain([("label".to_owned(), Json::Scalar(label?.to_string()))]).collect(),
            );
            let worker = collector.worker(named.as_deref());
            collector.add(
                item?,
                worker,
                M::from_json(&value, annotation)?.unwrap_or_default(),
                place,
            )
        };
        take().map_err(|error| error.at(place()))?;
        collector.account.n_rows_used += 1;
    }
    Ok(())
}

fn worker_of<'a>(annotation: &'a Json, given: Option<&str>) -> Option<&'a Json> {
    let mut fields = [annotation, annotation.get("attributes")].into_iter().flat_map(Json::fields);
    let is_worker = |key: &str| {
        given.map_or(WORKER.tier(key).is_some_and(|tier| tier < 2) || key == "user_id", |given| {
            given == key
        })
    };
    fields.find(|(key, value)| is_worker(key) && *value != Json::Null).map(|(_, value)| value)
}
