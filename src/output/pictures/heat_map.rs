//! A confusion matrix.

use super::Picture;
use super::canvas::{AMBER, Anchor, BLUE, Canvas, FONT_SIZE, INK, SOFT, WIDTH, shortened, widest};

const WIDEST_NAME: f64 = 100.0;
const CELL_HEIGHT: f64 = 24.0;
/// The deepest colour leaves the number on it easy to read.
const MOST_OPACITY: f64 = 0.55;

pub struct Row<'a> {
    pub class: &'a str,
    /// The position of its own label.
    pub diagonal: usize,
    pub shares: Vec<f64>,
}

pub fn draw(name: &str, caption: &str, labels: &[&str], rows: &[Row<'_>]) -> Picture {
    let left = widest(rows.iter().map(|row| row.class)).min(WIDEST_NAME) + 8.0;
    let width = ((WIDTH - left) / labels.len() as f64).min(WIDEST_NAME);
    let label_width = widest(labels.iter().copied()).min(WIDEST_NAME + 1.0);
    let are_labels_turned = label_width > width - 4.0;
    let top = 8.0 + if are_labels_turned { label_width } else { FONT_SIZE };

    let mut canvas = Canvas::default();
    for (column, label) in labels.iter().enumerate() {
        let middle = left + (column as f64 + 0.5) * width;
        if are_labels_turned {
            canvas.turned_text(
                [middle, top - 4.0],
                Anchor::Start,
                SOFT,
                &shortened(label, WIDEST_NAME),
                -90.0,
            );
        } else {
            canvas.text([middle, top / 2.0], Anchor::Middle, SOFT, label);
        }
    }
    for (at, row) in rows.iter().enumerate() {
        let y = top + at as f64 * CELL_HEIGHT;
        canvas.text(
            [left - 8.0, y + CELL_HEIGHT / 2.0],
            Anchor::End,
            SOFT,
            &shortened(row.class, WIDEST_NAME),
        );
        for (column, share) in row.shares.iter().enumerate() {
            let x = left + column as f64 * width;
            let color = if column == row.diagonal { BLUE } else { AMBER };
            canvas.rectangle(
                [x + 1.0, y + 1.0, width - 2.0, CELL_HEIGHT - 2.0],
                color,
                MOST_OPACITY * share,
            );
            canvas.text(
                [x + width / 2.0, y + CELL_HEIGHT / 2.0],
                Anchor::Middle,
                INK,
                &format!("{:.0}", 100.0 * share),
            );
        }
    }
    canvas.finish(name, caption, top + rows.len() as f64 * CELL_HEIGHT)
}
