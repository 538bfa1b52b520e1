//! Accuracy against confidence: a reliability diagram.

use super::Picture;
use super::canvas::{Anchor, BLUE, Canvas, SOFT, WASH};
use crate::metrics::Bin;
use crate::output::percent::Percent;
use crate::text::grouped_count as count;

const LEFT: f64 = 70.0;
const TOP: f64 = 16.0;
const SIDE: f64 = 260.0;

pub fn draw(name: &str, caption: &str, bins: &[Bin]) -> Picture {
    let at =
        |confidence: f64, accuracy: f64| [LEFT + SIDE * confidence, TOP + SIDE * (1.0 - accuracy)];
    let mut canvas = Canvas::default();
    canvas.rectangle([LEFT, TOP, SIDE, SIDE], WASH, 1.0);
    canvas.line(at(0.0, 0.0), at(1.0, 1.0), SOFT, 1.0);
    for tick in [0.0, 0.5, 1.0] {
        canvas.text(at(tick, -0.05), Anchor::Middle, SOFT, &Percent(tick).to_string());
        canvas.text(at(-0.02, tick), Anchor::End, SOFT, &Percent(tick).to_string());
    }
    canvas.text(at(0.5, -0.12), Anchor::Middle, SOFT, "Confidence");
    canvas.turned_text(at(-0.21, 0.5), Anchor::Middle, SOFT, "Accuracy", -90.0);
    let n_items: usize = bins.iter().map(Bin::n_items).sum();
    for bin in bins {
        let hint = format!(
            "{}: {} sure, {} right",
            count(bin.n_items(), "item"),
            Percent(bin.confidence()),
            Percent(bin.accuracy())
        );
        let radius = 2.0 + 12.0 * (bin.n_items() as f64 / n_items as f64).sqrt();
        canvas.dot(at(bin.confidence(), bin.accuracy()), radius, BLUE, &hint);
    }
    canvas.finish(name, caption, TOP + SIDE + 44.0)
}
