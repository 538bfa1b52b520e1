//! Tables as aligned text.

use unicode_width::UnicodeWidthStr;

use super::{Cell, Records};
use crate::numeric::parallel;
use crate::text::printable;

const BATCH_ROWS: usize = 4096;

pub(super) fn aligned(records: &Records<'_>) -> String {
    let mut header = Batch::new(records);
    header.push(&Vec::from_iter(records.columns().iter().map(|name| Cell::from(name.as_str()))));
    let mut batches = parallel::map(records.n_rows().div_ceil(BATCH_ROWS), |index| {
        let mut batch = Batch::new(records);
        records.for_each_row(index * BATCH_ROWS..(index + 1) * BATCH_ROWS, |row| batch.push(row));
        batch
    });
    batches.insert(0, header);
    let column =
        |at| batches.iter().map(|batch| batch.columns[at]).fold(Column::default(), Column::or);
    let columns = Vec::from_iter((0..records.columns().len()).map(column));
    parallel::map(batches.len(), |index| batches[index].lines(&columns)).concat()
}

#[derive(Clone, Copy, Default)]
struct Column {
    width: usize,
    is_numeric: bool,
}

impl Column {
    fn or(self, other: Self) -> Self {
        Self { width: self.width.max(other.width), is_numeric: self.is_numeric || other.is_numeric }
    }
}

/// Some rows as text, not yet padded.
struct Batch {
    text: String,
    /// Each cell's length in bytes, and its width.
    cells: Vec<[u32; 2]>,
    columns: Vec<Column>,
}

impl Batch {
    fn new(records: &Records<'_>) -> Self {
        let columns = vec![Column::default(); records.columns().len()];
        Self { text: String::new(), cells: Vec::new(), columns }
    }

    fn push(&mut self, row: &[Cell<'_>]) {
        for (cell, column) in row.iter().zip(&mut self.columns) {
            let start = self.text.len();
            write(cell, &mut self.text);
            let written = &self.text[start..];
            let width = if written.is_ascii() { written.len() } else { written.width() };
            let is_numeric = matches!(cell, Cell::Number(_) | Cell::Count(_));
            *column = column.or(Column { width, is_numeric });
            self.cells.push([written.len() as u32, width as u32]);
        }
    }

    fn lines(&self, columns: &[Column]) -> String {
        let spaces = " ".repeat(columns.iter().map(|column| column.width).max().unwrap_or(0));
        let (mut lines, mut line, mut rest) = (String::new(), String::new(), self.text.as_str());
        for row in self.cells.chunks(columns.len().max(1)) {
            for (&[len, width], column) in row.iter().zip(columns) {
                let (cell, padding) =
                    (&rest[..len as usize], &spaces[width as usize..column.width]);
                line.extend(if column.is_numeric {
                    [padding, cell, "  "]
                } else {
                    [cell, padding, "  "]
                });
                rest = &rest[cell.len()..];
            }
            lines.extend([line.trim_end(), "\n"]);
            line.clear();
        }
        lines
    }
}

/// A line for each value that is not missing, after its name.
pub(super) fn listed(pairs: &[(&str, Cell<'_>)]) -> String {
    let pairs = pairs.iter().filter(|(_, cell)| !matches!(cell, Cell::Missing));
    let width = pairs.clone().map(|(name, _)| name.len()).max().unwrap_or(0);
    pairs.map(|(name, cell)| format!("{name:width$}  {}\n", text(cell))).collect()
}

fn text(cell: &Cell<'_>) -> String {
    let mut text = String::new();
    write(cell, &mut text);
    text
}

fn write(cell: &Cell<'_>, out: &mut String) {
    let digits = &mut itoa::Buffer::new();
    match cell {
        Cell::Text(text) => out.push_str(&printable(text)),
        // The formatter takes several times as long over four decimals as integers do.
        Cell::Number(number) if number.abs() < 1e9 => {
            let units = (number.abs() * 1e4).round_ties_even() as u64;
            out.extend([
                if *number < 0.0 && units > 0 { "-" } else { "" },
                digits.format(units / 10_000),
            ]);
            out.extend([".", &digits.format(10_000 + units % 10_000)[1..]]);
        }
        Cell::Number(number) => out.push_str(&format!("{number:.4}")),
        Cell::Count(count) => out.push_str(digits.format(*count)),
        Cell::Flag(flag) => out.push_str(if *flag { "yes" } else { "no" }),
        Cell::Missing => {}
    }
}
