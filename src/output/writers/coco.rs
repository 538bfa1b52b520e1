//! Boxes in COCO's format for object detection.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::json;

use crate::data::spelling;
use crate::marks::{BoundingBox, MarkFit};
use crate::{Error, Result, text};

/// Writes one JSON document with the images, the categories and the boxes. An image's `file_name` is its item's name, and a box's
/// `score` is its confidence. Ids count from 1.
///
/// COCO is in pixels, so boxes in shares are scaled by the `width` and the `height` in the items' own data.
///
/// # Errors
/// If such boxes have no size to go by, or writing fails.
pub fn write_coco(fit: &MarkFit<BoundingBox>, mut out: impl Write) -> Result<()> {
    let boxes = || fit.items().flat_map(|item| item.marks());
    let labels = Vec::from_iter(BTreeSet::from_iter(boxes().map(BoundingBox::label)));
    let are_shares = boxes().any(|it| it.is_in_shares() == Some(true));
    let mut images = Vec::new();
    let mut annotations = Vec::new();
    for (item, image_id) in fit.items().zip(1..) {
        let [width, height] = ["width", "height"]
            .map(|side| spelling::number(fit.data().item_data().get(item.name(), side)?));
        let mut image = json!({"id": image_id, "file_name": item.name()});
        let size = width.zip(height);
        if let Some((width, height)) = size {
            image["width"] = json!(width.round() as u64);
            image["height"] = json!(height.round() as u64);
        }
        images.push(image);
        for (it, score) in item.marks().iter().zip(item.confidences()) {
            let (across, down) =
                if are_shares { size.ok_or_else(|| no_size(item.name()))? } else { (1.0, 1.0) };
            let [x0, y0, x1, y1] = it.corners();
            let bbox = [x0 * across, y0 * down, (x1 - x0) * across, (y1 - y0) * down];
            annotations.push(json!({
                "id": annotations.len() + 1,
                "image_id": image_id,
                "category_id": labels.partition_point(|&label| label < it.label()) + 1,
                "bbox": bbox,
                "area": bbox[2] * bbox[3],
                "iscrowd": 0,
                "score": score,
            }));
        }
    }
    let categories =
        Vec::from_iter(labels.iter().zip(1..).map(|(name, id)| json!({"id": id, "name": name})));
    let info = json!({"description": "Aggregated by crowdlabel"});
    let document = json!({"info": info, "licenses": [], "images": images, "categories": categories, "annotations": annotations});
    serde_json::to_writer(&mut out, &document).map_err(io::Error::from)?;
    Ok(writeln!(out)?)
}

fn no_size(item: &str) -> Error {
    Error::input(format!(
        "the boxes are in shares, and COCO needs the size of image {} in pixels",
        text::quote(item)
    ))
    .with_remedy("give `item_data` with the columns width and height")
}
