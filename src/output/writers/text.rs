//! Tables as aligned text.

use unicode_width::UnicodeWidthStr;

use super::{Cell, Records};
use crate::text::printable;

pub(super) fn aligned(records: &Records<'_>) -> String {
    let mut rows = vec![records.columns().iter().map(|name| printable(name)).collect::<Vec<_>>()];
    let mut is_numeric = vec![false; records.columns().len()];
    records.for_each_row(0..records.n_rows(), |row| {
        is_numeric
            .iter_mut()
            .zip(row)
            .for_each(|(is, cell)| *is |= matches!(cell, Cell::Number(_) | Cell::Count(_)));
        rows.push(row.iter().map(text).collect());
    });
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..is_numeric.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let pad = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if is_numeric[column] { padding + cell } else { format!("{cell}{padding}") }
        };
        format!("{}\n", row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// A line for each value that is not missing, after its name.
pub(super) fn listed(pairs: &[(&str, Cell<'_>)]) -> String {
    let pairs = pairs.iter().filter(|(_, cell)| !matches!(cell, Cell::Missing));
    let width = pairs.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
    pairs.map(|(name, cell)| format!("{name:width$}  {}\n", text(cell))).collect()
}

fn text(cell: &Cell<'_>) -> String {
    match cell {
        Cell::Text(text) => printable(text),
        // Rounding must not leave a minus before a zero.
        Cell::Number(number) if number.abs() < 5e-5 => "0.0000".to_owned(),
        Cell::Number(number) => format!("{number:.4}"),
        Cell::Count(count) => count.to_string(),
        Cell::Flag(flag) => if *flag { "yes" } else { "no" }.to_owned(),
        Cell::Missing => String::new(),
    }
}
