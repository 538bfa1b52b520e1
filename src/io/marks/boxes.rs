//! Boxes, in tables and in exports.

use super::kind::{Layout, Readable, find_parts, labels, number};
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Json};
use crate::io::terms::places;
use crate::marks::BoundingBox;
use crate::{Error, Result};

type ToCorners = fn([f64; 4]) -> [f64; 4];

const LAYOUTS: [([&str; 4], ToCorners); 3] = [
    (places::CORNERS, |corners| corners),
    (places::CENTER_AND_SIZE, |[x, y, width, height]| {
        [x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0]
    }),
    (places::CORNER_AND_SIZE, |[x, y, width, height]| [x, y, x + width, y + height]),
];

impl Readable for BoundingBox {
    const EXPECTED: &'static str = "x0, y0, x1 and y1, or x, y, width and height";

    fn layout(reader: &Reader, table: &InputTable<'_>) -> Result<Option<Layout<Self>>> {
        let found = LAYOUTS
            .iter()
            .find_map(|(parts, to_corners)| Some((find_parts(table, parts)?, *to_corners)));
        let Some((columns, to_corners)) = found else { return Ok(None) };
        if are_centers(table, &columns) {
            let error = Error::input(
                "the boxes fit in their images only if x and y are their centres, as in YOLO's files",
            );
            return Err(table.blame_header(
                error.with_remedy("call those columns cx and cy, or x0 and y0 if they are corners"),
            ));
        }
        let new = move |numbers: &[f64], label: &str| {
            Self::new(to_corners([0, 1, 2, 3].map(|at| numbers[at])), label)
        };
        Layout::of_places(reader, table, columns, new).map(Some)
    }

    fn from_json(value: &Json, outer: &Json) -> Result<Option<Vec<Self>>> {
        let numbers = |keys: [&str; 4]| -> Result<[f64; 4]> {
            let [a, b, c, d] = keys.map(|key| number(&value.get(key).text()));
            Ok([a?, b?, c?, d?])
        };
        let by_corners =
            [["x0", "y0", "x1", "y1"], ["x1", "y1", "x2", "y2"], ["xmin", "ymin", "xmax", "ymax"]];
        let has_all = |keys: &[&str; 4]| keys.iter().all(|key| value.has(key));
        let corners = if let Some(keys) = by_corners.into_iter().find(has_all) {
            numbers(keys)?
        } else if has_all(&["x", "y", "width", "height"]) && !value.has("keypointlabels") {
            let [across, down] = scales(value, outer)?;
            let [x, y, width, height] = numbers(["x", "y", "width", "height"])?;
            let degrees = number(&value.get("rotation").text()).unwrap_or(0.0);
            around_turned([x * across, y * down], [width * across, height * down], degrees)
        } else if let points @ [_, _, _, _] = value.get("points").elements()
            && !value.has("polygonlabels")
        {
            // Prodigy once gave a rectangle only its four corners.
            let point = |point: &Json| match point.elements() {
                [x, y] => Ok([number(&x.text())?, number(&y.text())?]),
                _ => Err(Error::input("a point must be two numbers")),
            };
            around(&points.iter().map(point).collect::<Result<Vec<_>>>()?)
        } else {
            return Ok(None);
        };
        let labels =
            labels(value, &["rectanglelabels", "labels", "label", "category", "class"], "box");
        labels
            .iter()
            .map(|label| Self::new(corners, label.as_str()))
            .collect::<Result<_>>()
            .map(Some)
    }

    fn check_unit(&self, first: &mut Option<Self>) -> Result<()> {
        let Some(is_in_shares) = self.is_in_shares() else { return Ok(()) };
        match first.get_or_insert_with(|| self.clone()) {
            first if first.is_in_shares() != Some(is_in_shares) => Err(self.mixed_units(first)),
            _ => Ok(()),
        }
    }
}

/// Whether a plain x, y, width and height are shares that run over the image's edge, unless they give a centre.
fn are_centers(table: &InputTable<'_>, columns: &[usize]) -> bool {
    /// A share that was rounded may run this far.
    const EDGE: f64 = 1.02;
    if !table.header[columns[0]].eq_ignore_ascii_case("x") {
        return false;
    }
    let numbers = |at: usize| table.column(columns[at]).filter_map(|cell| number(cell).ok());
    let mut extents = numbers(0).zip(numbers(2)).chain(numbers(1).zip(numbers(3)));
    extents.clone().any(|(place, size)| place + size > EDGE)
        && extents.all(|(place, size)| place.max(1.0 - place) + size / 2.0 <= EDGE)
}

/// Label Studio measures in per cent of the image. That becomes pixels, or else shares if the image's size is not given.
fn scales(value: &Json, outer: &Json) -> Result<[f64; 2]> {
    match [value, outer].into_iter().find(|object| object.has("original_width")) {
        Some(sized) => Ok([
            number(&sized.get("original_width").text())? / 100.0,
            number(&sized.get("original_height").text())? / 100.0,
        ]),
        None if outer.has("from_name") => Ok([0.01; 2]),
        None => Ok([1.0; 2]),
    }
}

/// The upright box around one that is turned clockwise about its top left corner.
fn around_turned([x, y]: [f64; 2], [width, height]: [f64; 2], degrees: f64) -> [f64; 4] {
    if degrees == 0.0 {
        // A box that was dragged up or to the left has a negative size.
        return around(&[[x, y], [x + width, y + height]]);
    }
    let (sin, cos) = libm::sincos(degrees.to_radians());
    around(
        &[[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]]
            .map(|[a, b]| [x + a * cos - b * sin, y + a * sin + b * cos]),
    )
}

fn around(points: &[[f64; 2]]) -> [f64; 4] {
    let widen = |[x0, y0, x1, y1]: [f64; 4], &[x, y]: &[f64; 2]| {
        [x0.min(x), y0.min(y), x1.max(x), y1.max(y)]
    };
    points.iter().fold([f64::INFINITY, f64::INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY], widen)
}
