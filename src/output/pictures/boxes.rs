//! The boxes of one image, without the image.

use super::Picture;
use super::canvas::{AMBER, Anchor, BLUE, Canvas, FONT_SIZE, INK, WASH, WIDTH, shortened, widest};

const MAX_BOXES: usize = 2000;
/// More names than this would hide the boxes.
const MAX_NAMES: usize = 25;
const MARGIN: f64 = FONT_SIZE + 4.0;

/// `given` has the corners that the workers drew, and `found` those of the result, each with its name.
pub fn draw(
    name: &str,
    caption: &str,
    size: Option<[f64; 2]>,
    given: &[[f64; 4]],
    found: &[([f64; 4], String)],
) -> Picture {
    let all = || given.iter().chain(found.iter().map(|(corners, _)| corners));
    let origin = [0, 1].map(|side| all().map(|corners| corners[side]).fold(0.0, f64::min));
    let reach = [0, 1].map(|side| {
        all().map(|corners| corners[side + 2]).fold(size.map_or(0.0, |size| size[side]), f64::max)
    });
    let extent = [0, 1].map(|side| (reach[side] - origin[side]).max(f64::MIN_POSITIVE.sqrt()));
    let scale = (WIDTH - 4.0) / extent[0].max(extent[1]);
    let placed = |corners: &[f64; 4]| {
        [0, 1, 2, 3]
            .map(|side| [2.0, MARGIN][side % 2] + scale * (corners[side] - origin[side % 2]))
    };
    let outline = |corners: &[f64; 4]| {
        let [x0, y0, x1, y1] = placed(corners);
        format!("M{x0:.1} {y0:.1}H{x1:.1}V{y1:.1}H{x0:.1}Z")
    };

    let mut canvas = Canvas::default();
    canvas.rectangle([2.0, MARGIN, scale * extent[0], scale * extent[1]], WASH, 1.0);
    canvas.path(
        &String::from_iter(
            given.iter().step_by(given.len().div_ceil(MAX_BOXES).max(1)).map(outline),
        ),
        AMBER,
        1.0,
    );
    canvas.path(
        &String::from_iter(
            found
                .iter()
                .step_by(found.len().div_ceil(MAX_BOXES).max(1))
                .map(|(corners, _)| outline(corners)),
        ),
        BLUE,
        2.0,
    );
    if found.len() <= MAX_NAMES {
        for (corners, name) in found {
            let [x, y, ..] = placed(corners);
            let name = shortened(name, WIDTH / 3.0);
            canvas.text(
                [x.min(WIDTH - widest([name.as_str()].into_iter())), y - 0.7 * FONT_SIZE],
                Anchor::Start,
                INK,
                &name,
            );
        }
    }
    let caption = if given.len() > MAX_BOXES {
        &format!("{caption} (a sample of its boxes)")
    } else {
        caption
    };
    canvas.finish(name, caption, MARGIN + scale * extent[1] + 2.0)
}
