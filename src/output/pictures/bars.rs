//! A bar for each row.

use super::Picture;
use super::canvas::{AMBER, Anchor, BLUE, Canvas, Rows, SOFT, WASH, WIDTH, widest};
use crate::output::percent::Percent;
use crate::text::grouped;

pub const MAX_BARS: usize = 20;
const THICKNESS: f64 = 13.0;

pub struct Bar {
    pub name: String,
    pub count: f64,
    pub is_amber: bool,
}

/// Each count, with its share of `total`. Of too many, the smallest are drawn as one.
pub fn draw(name: &str, caption: &str, mut bars: Vec<Bar>, total: usize) -> Picture {
    if bars.len() > MAX_BARS {
        bars.sort_by(|a, b| b.count.total_cmp(&a.count));
        let rest = bars.split_off(MAX_BARS - 1);
        bars.push(Bar {
            name: format!("{} others", rest.len()),
            count: rest.iter().map(|bar| bar.count).sum(),
            is_amber: true,
        });
    }
    let value = |bar: &Bar| {
        format!(
            "{} · {}",
            grouped(bar.count.round() as usize),
            Percent(bar.count / total.max(1) as f64)
        )
    };
    let values = Vec::from_iter(bars.iter().map(value));
    let rows = Rows::new(bars.iter().map(|bar| bar.name.as_str()), 0.0);
    let room = WIDTH - rows.left - widest(values.iter().map(String::as_str)) - 10.0;
    let largest = bars.iter().map(|bar| bar.count).fold(f64::MIN_POSITIVE, f64::max);

    let mut canvas = Canvas::default();
    for (row, (bar, value)) in bars.iter().zip(&values).enumerate() {
        let middle = rows.name(&mut canvas, row, &bar.name);
        let shape = |width: f64| [rows.left, middle - THICKNESS / 2.0, width, THICKNESS];
        canvas.rectangle(shape(room), WASH, 1.0);
        canvas.rectangle(
            shape(room * (bar.count / largest)),
            if bar.is_amber { AMBER } else { BLUE },
            1.0,
        );
        canvas.text([WIDTH, middle], Anchor::End, SOFT, value);
    }
    canvas.finish(name, caption, rows.edge(bars.len()))
}
