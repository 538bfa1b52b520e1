//! A box on an image.

use std::fmt;
use std::sync::Arc;

use super::{MarkKind, Marking, Markings};
use crate::data::named;
use crate::{Error, Result, text};

/// Areas of boxes within these bounds neither overflow nor vanish.
const LARGEST: f64 = 1e12;
const SMALLEST: f64 = 1e-12;

/// A rectangle with a label, in pixels or in shares of the image.
///
/// ```
/// use crowdlabel::marks::BoundingBox;
///
/// let by_corners = BoundingBox::new([10.0, 20.0, 40.0, 60.0], "cat")?;
/// let by_size = BoundingBox::with_size([10.0, 20.0], [30.0, 20.0], "cat")?;
/// assert_eq!(by_corners.iou(&by_size), 0.5);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoundingBox {
    pub(crate) corners: [f64; 4],
    pub(crate) label: Arc<str>,
}

impl BoundingBox {
    /// From its corners: `[x0, y0, x1, y1]`, which are its left, top, right and bottom.
    ///
    /// # Errors
    /// If it has no area, a number is not finite or is past 10¹², or the label is empty.
    pub fn new(corners: [f64; 4], label: impl Into<Arc<str>>) -> Result<Self> {
        // Adding zero turns −0 into 0, which would otherwise sort apart.
        let new = Self { corners: corners.map(|number| number + 0.0), label: label.into() };
        new.check().map(|()| new)
    }

    /// From its top left corner, and its width and height.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_size(
        [x, y]: [f64; 2],
        [width, height]: [f64; 2],
        label: impl Into<Arc<str>>,
    ) -> Result<Self> {
        Self::new([x, y, x + width, y + height], label)
    }

    fn check(&self) -> Result<()> {
        let [x0, y0, x1, y1] = self.corners;
        if let Some(number) =
            self.corners.iter().find(|number| !(-LARGEST..=LARGEST).contains(*number))
        {
            return Err(Error::input(format!(
                "the box has {number:?} as a corner, which is no position on an image"
            )));
        } else if x1 - x0 < SMALLEST || y1 - y0 < SMALLEST {
            let error =
                Error::input(format!("the box from ({x0}, {y0}) to ({x1}, {y1}) has no area"));
            return Err(error.with_remedy(
                "its right edge must lie beyond its left, and its bottom beyond its top",
            ));
        }
        named("label", &self.label).map(drop)
    }

    /// `[x0, y0, x1, y1]`.
    pub fn corners(&self) -> [f64; 4] {
        self.corners
    }

    /// What is in it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The intersection over union: the area that two boxes share, over the area that they cover together.
    pub fn iou(&self, other: &Self) -> f64 {
        let [a, b] = [self.corners, other.corners];
        let width = a[2].min(b[2]) - a[0].max(b[0]);
        let height = a[3].min(b[3]) - a[1].max(b[1]);
        if width <= 0.0 || height <= 0.0 {
            return 0.0;
        }
        let area = |[x0, y0, x1, y1]: [f64; 4]| (x1 - x0) * (y1 - y0);
        width * height / (area(a) + area(b) - width * height)
    }

    pub(crate) fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.corners, &self.label)
            .partial_cmp(&(other.corners, &other.label))
            .expect("the corners are finite")
    }

    /// Whether it is in shares of the image, and not in pixels, if that is plain. A share may run a little over the edge.
    pub(crate) fn is_in_shares(&self) -> Option<bool> {
        let [x0, y0, x1, y1] = self.corners;
        match x1.max(y1) {
            // That may be the whole image, or one pixel.
            _ if self.corners == [0.0, 0.0, 1.0, 1.0] => None,
            ..=1.1 => Some(true),
            // In per cent, say, a small box in the corner is neither.
            _ if (x1 - x0).max(y1 - y0) > 2.0 => Some(false),
            _ => None,
        }
    }

    pub(crate) fn mixed_units(&self, other: &Self) -> Error {
        let [own, theirs] = if self.is_in_shares() == Some(true) {
            ["shares of the image", "pixels"]
        } else {
            ["pixels", "shares of the image"]
        };
        Error::input(format!(
            "the box {self} seems to be in {own}, but the box {other} in {theirs}"
        ))
        .with_remedy("give all the boxes in one unit")
    }
}

impl fmt::Display for BoundingBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = if self.is_in_shares() == Some(false) { 10.0 } else { 1000.0 };
        let [x0, y0, x1, y1] = self.corners.map(|number| (number * scale).round() / scale);
        write!(f, "{} ({x0}, {y0})-({x1}, {y1})", text::printable(&self.label))
    }
}

impl Marking for BoundingBox {
    const KIND: MarkKind = MarkKind::Boxes;
    const NOUN: &'static str = "box";
    const LIMITS: [usize; 2] = [5_000, 20_000];
    const COLUMNS: &'static [&'static str] = &["x0", "y0", "x1", "y1"];

    fn place(&self) -> Vec<f64> {
        self.corners.into()
    }

    fn shared_label(&self) -> Option<&Arc<str>> {
        Some(&self.label)
    }

    fn set_label(&mut self, label: Arc<str>) {
        self.label = label;
    }

    fn describe(boxes: &[Self]) -> String {
        Vec::from_iter(boxes.iter().map(Self::to_string)).join(", ")
    }

    fn settle(boxes: &mut Vec<Self>) -> Result<()> {
        boxes.iter().try_for_each(Self::check)?;
        boxes.sort_by(Self::order);
        boxes.dedup();
        Ok(())
    }

    fn check_units(data: &Markings<Self>) -> Result<()> {
        Self::check_alike(data.iter().map(|(item, _, boxes)| (item, boxes)).chain(data.gold()))
    }

    fn check_alike<'a>(answers: impl Iterator<Item = (&'a str, &'a [Self])>) -> Result<()> {
        let mut plain = answers
            .flat_map(|(item, boxes)| boxes.iter().map(move |it| (item, it)))
            .filter(|(_, it)| it.is_in_shares().is_some());
        let Some((_, first)) = plain.next() else { return Ok(()) };
        match plain.find(|(_, it)| it.is_in_shares() != first.is_in_shares()) {
            Some((item, other)) => {
                Err(other.mixed_units(first).within(format_args!("item {}", text::quote(item))))
            }
            None => Ok(()),
        }
    }
}
