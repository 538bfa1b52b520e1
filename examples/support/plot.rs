//! Line charts as SVG, with an optional band around each line.

use std::fmt::Write;

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 300.0;
/// Left, right, top and bottom.
const FRAME: [f64; 4] = [56.0, WIDTH - 16.0, 56.0, HEIGHT - 44.0];
const COLORS: [&str; 4] = ["#d55e00", "#0072b2", "#009e73", "#cc79a7"];

pub struct Series {
    pub name: &'static str,
    /// Each x, with the low edge of the band, the line, and the high edge.
    pub points: Vec<(f64, [f64; 3])>,
}

pub struct Panel {
    pub title: String,
    pub x_label: &'static str,
    pub is_logarithmic: bool,
    pub series: Vec<Series>,
}

/// The panels side by side.
pub fn svg(panels: &[Panel]) -> Result<String, std::fmt::Error> {
    let width = WIDTH * panels.len() as f64;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {HEIGHT}" width="{width}" font-family="sans-serif" font-size="11" fill="#333"><rect width="100%" height="100%" fill="#fff"/>"##
    );
    for (index, panel) in panels.iter().enumerate() {
        writeln!(svg, r#"<g transform="translate({})">"#, WIDTH * index as f64)?;
        panel.draw(&mut svg)?;
        svg += "</g>\n";
    }
    Ok(svg + "</svg>\n")
}

impl Panel {
    fn draw(&self, svg: &mut String) -> std::fmt::Result {
        let [left, right, top, bottom] = FRAME;
        let height = |y: f64| if self.is_logarithmic { y.clamp(1e-9, 1e3).log10() } else { y };
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x_ticks = ticks(points().map(|&(x, _)| x), 0.5);
        let y_ticks =
            ticks(points().flat_map(|(_, ys)| ys.map(height)), f64::from(self.is_logarithmic));
        let place = |value: f64, ticks: &[f64], from: f64, to: f64| {
            from + (to - from) * (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0])
        };
        let (across, up) =
            (|x| place(x, &x_ticks, left, right), |y| place(y, &y_ticks, bottom, top));

        writeln!(
            svg,
            r#"<text x="{left}" y="20" font-size="13" font-weight="bold">{}</text>"#,
            self.title
        )?;
        for &tick in &y_ticks {
            let (y, value) =
                (up(tick), if self.is_logarithmic { 10_f64.powf(tick) } else { tick } as f32);
            writeln!(
                svg,
                r##"<path d="M{left} {y:.1}H{right}" stroke="#ddd"/><text x="{}" y="{y:.1}" dy="4" text-anchor="end">{value}</text>"##,
                left - 6.0
            )?;
        }
        for &tick in &x_ticks {
            writeln!(
                svg,
                r#"<text x="{:.1}" y="{}" text-anchor="middle">{tick}</text>"#,
                across(tick),
                bottom + 16.0
            )?;
        }
        writeln!(
            svg,
            r#"<text x="{}" y="{}" text-anchor="middle">{}</text>"#,
            left.midpoint(right),
            bottom + 34.0,
            self.x_label
        )?;

        let mut legend = left;
        for (series, color) in self.series.iter().zip(COLORS) {
            let path = |edge: usize| {
                series
                    .points
                    .iter()
                    .map(move |(x, ys)| format!("{:.1},{:.1} ", across(*x), up(height(ys[edge]))))
            };
            let (band, line): (String, String) =
                (path(0).chain(path(2).rev()).collect(), path(1).collect());
            writeln!(
                svg,
                r#"<polygon points="{band}" fill="{color}" opacity="0.18"/><polyline points="{line}" fill="none" stroke="{color}" stroke-width="2"/>"#
            )?;
            writeln!(
                svg,
                r#"<text x="{legend}" y="40" fill="{color}" font-weight="bold">{}</text>"#,
                series.name
            )?;
            legend += 7.0 * series.name.len() as f64 + 16.0;
        }
        Ok(())
    }
}

/// About six round numbers that span the values.
fn ticks(values: impl Iterator<Item = f64>, smallest_step: f64) -> Vec<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
    let rough = ((high - low) / 7.0).max(smallest_step).max(1e-9);
    let unit = 10_f64.powf(rough.log10().floor());
    let step = unit * [1.0, 2.0, 5.0].into_iter().find(|m| m * unit >= rough).unwrap_or(10.0);
    ((low / step).floor() as i64..=(high / step).ceil() as i64).map(|n| n as f64 * step).collect()
}
