//! Estimates with their intervals, on one axis: a forest plot.

use super::Picture;
use super::canvas::{
    Anchor, BLUE, Canvas, INK, Rows, SOFT, WASH, WIDTH, shortened, widest, wrapped,
};

const HEADER_HEIGHT: f64 = 22.0;
const AXIS_HEIGHT: f64 = 24.0;
const LINE_HEIGHT: f64 = 18.0;
/// Leaves room for half of a tick's number.
const MARGIN: f64 = 20.0;

pub struct Row {
    pub name: String,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// The best and the worst.
    pub ranks: Option<(usize, usize)>,
}

pub struct Axis<'a> {
    pub title: &'a str,
    /// Stands under the axis, so that the picture explains itself.
    pub note: &'a str,
    pub n_decimals: usize,
    /// A value that is marked, such as 0 for differences.
    pub reference: Option<f64>,
}

/// `2`, or `2–4`.
pub fn rank_range((best, worst): (usize, usize)) -> String {
    if best == worst { best.to_string() } else { format!("{best}–{worst}") }
}

pub fn draw(name: &str, caption: &str, rows: &[Row], axis: &Axis<'_>) -> Picture {
    let values = Vec::from_iter(rows.iter().map(|row| number(row.value, axis.n_decimals)));
    let ranks =
        Vec::from_iter(rows.iter().map(|row| row.ranks.map(rank_range).unwrap_or_default()));
    let rank_title = if rows.iter().any(|row| row.ranks.is_some()) { "Rank" } else { "" };
    let rank_width = widest(ranks.iter().map(String::as_str).chain([rank_title]));
    let values_end = if rank_title.is_empty() { WIDTH } else { WIDTH - rank_width - 14.0 };
    let layout = Rows::new(rows.iter().map(|row| row.name.as_str()), HEADER_HEIGHT);
    let left = layout.left + MARGIN / 2.0;
    let right = values_end - widest(values.iter().map(String::as_str)) - MARGIN;
    let bottom = layout.edge(rows.len());

    let ends = rows
        .iter()
        .flat_map(|row| row.interval.map_or([row.value; 2], Into::into))
        .chain(axis.reference);
    let (low, high) = ends
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), end| (low.min(end), high.max(end)));
    let (low, high) = if high - low > 1e-9 { (low, high) } else { (low - 1.0, low + 1.0) };
    let (ticks, n_tick_decimals) = ticks(low, high);
    let across = |value: f64| left + (right - left) * (value - low) / (high - low);

    let mut canvas = Canvas::default();
    canvas.text(
        [values_end, HEADER_HEIGHT / 2.0],
        Anchor::End,
        SOFT,
        &shortened(axis.title, values_end),
    );
    canvas.text([WIDTH, HEADER_HEIGHT / 2.0], Anchor::End, SOFT, rank_title);
    for &tick in &ticks {
        let color = if axis.reference == Some(tick) { SOFT } else { WASH };
        let stretches = (0..rows.len())
            .map(|row| layout.beside_name(row))
            .map(|[top, bottom]| format!("M{:.1} {top:.1}V{bottom:.1}", across(tick)));
        canvas.path(&String::from_iter(stretches), color, 1.0);
        canvas.text(
            [across(tick), bottom + AXIS_HEIGHT / 2.0],
            Anchor::Middle,
            SOFT,
            &number(tick, n_tick_decimals),
        );
    }
    for (at, row) in rows.iter().enumerate() {
        let middle = layout.name(&mut canvas, at, &row.name);
        let mut hint = values[at].clone();
        if let Some((lower, upper)) = row.interval {
            canvas.line([across(lower), middle], [across(upper), middle], BLUE, 2.0);
            hint += &format!(
                " ({} to {})",
                number(lower, axis.n_decimals),
                number(upper, axis.n_decimals)
            );
        }
        canvas.dot([across(row.value), middle], 4.0, BLUE, &hint);
        canvas.text([values_end, middle], Anchor::End, INK, &values[at]);
        canvas.text([WIDTH, middle], Anchor::End, INK, &ranks[at]);
    }
    let note = wrapped(axis.note);
    for (line, at) in note.iter().zip(0..) {
        canvas.text(
            [0.0, bottom + AXIS_HEIGHT + LINE_HEIGHT * (f64::from(at) + 0.5)],
            Anchor::Start,
            SOFT,
            line,
        );
    }
    canvas.finish(name, caption, bottom + AXIS_HEIGHT + LINE_HEIGHT * note.len() as f64)
}

/// With a true minus sign, which a zero never has.
pub fn number(value: f64, n_decimals: usize) -> String {
    let digits = format!("{:.n_decimals$}", value.abs());
    if value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit)) {
        format!("−{digits}")
    } else {
        digits
    }
}

/// At most four round numbers within a range, and the decimals that they need.
fn ticks(low: f64, high: f64) -> (Vec<f64>, usize) {
    let magnitude = libm::pow(10.0, libm::log10(high - low).floor() - 1.0);
    let n_ticks = |step: &f64| (high / step).floor() - (low / step).ceil() + 1.0;
    let mut steps = [2.0, 5.0, 10.0, 20.0].into_iter().map(|factor| factor * magnitude);
    let step = steps.find(|step| n_ticks(step) <= 4.0).unwrap_or(50.0 * magnitude);
    let ticks = (0..n_ticks(&step) as usize).map(|at| ((low / step).ceil() + at as f64) * step);
    (ticks.collect(), (-libm::log10(step)).ceil().max(0.0) as usize)
}
