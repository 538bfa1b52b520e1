//! Excel workbooks.

use std::io::{self, Write};

use rust_xlsxwriter::{
    DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError,
};

use super::{Cell, Records};
use crate::output::ColumnType;
use crate::{Error, Result, text};

// Excel's own limits.
const MAX_ROWS: usize = 1_048_575;
const MAX_COLUMNS: usize = 16_384;
const MAX_CHARACTERS: usize = 32_767;

/// In characters. Longer text is wrapped.
const WIDTHS: [usize; 2] = [12, 70];

/// The workbook is built in memory, and written at the end.
pub(super) struct Writer {
    sheet: Worksheet,
    n_rows: usize,
    /// Each column's widest text so far.
    widths: Vec<usize>,
}

impl Writer {
    pub fn new() -> Self {
        Self { sheet: Worksheet::new(), n_rows: 0, widths: Vec::new() }
    }

    pub fn write(&mut self, records: &Records<'_>) -> Result<()> {
        if self.n_rows + records.n_rows() > MAX_ROWS || records.columns().len() > MAX_COLUMNS {
            let problem = format!(
                "a sheet holds at most {} rows and {} columns",
                text::grouped(MAX_ROWS),
                text::grouped(MAX_COLUMNS)
            );
            return Err(Error::too_large(problem).with_remedy("write CSV or Parquet instead"));
        } else if self.widths.is_empty() {
            self.begin(records).map_err(io::Error::other)?;
        }
        let mut outcome = Ok(());
        records.for_each_row(0..records.n_rows(), |row| {
            if outcome.is_ok() {
                outcome = self.push(row, records.columns());
            }
        });
        outcome
    }

    fn begin(&mut self, records: &Records<'_>) -> Result<(), XlsxError> {
        let heading = Format::new().set_bold();
        let top = Format::new().set_align(FormatAlign::Top);
        // As text, what a reviewer types stays as it is: 007 does not become 7, nor 1-2 a date.
        let as_text = top.clone().set_num_format("@").set_text_wrap();
        for ((name, kind), column) in records.columns().iter().zip(records.types()).zip(0..) {
            self.sheet.set_column_format(
                column,
                if kind == ColumnType::Text { &as_text } else { &top },
            )?;
            self.sheet.write_string_with_format(0, column, name, &heading)?;
            self.widths.push(name.chars().count());
        }
        self.sheet.set_freeze_panes(1, 0).map(drop)
    }

    fn push(&mut self, cells: &[Cell<'_>], names: &[String]) -> Result<()> {
        self.n_rows += 1;
        let row = self.n_rows as u32;
        for (at, cell) in cells.iter().enumerate() {
            let column = at as u16;
            let written = match cell {
                Cell::Text(text) if text.encode_utf16().count() > MAX_CHARACTERS => {
                    let problem = format!(
                        "the {} in row {row} is longer than the {} characters that a sheet's cell holds",
                        text::quote(&names[at]),
                        text::grouped(MAX_CHARACTERS)
                    );
                    return Err(Error::too_large(problem)
                        .with_remedy("write CSV instead, or choose the columns with `keep`"));
                }
                Cell::Text(text) => {
                    self.widths[at] = self.widths[at].max(text.chars().count());
                    self.sheet.write_string(row, column, &text[..])
                }
                Cell::Number(number) => self.sheet.write_number(row, column, *number),
                Cell::Count(count) => self.sheet.write_number(row, column, *count as f64),
                Cell::Flag(flag) => self.sheet.write_boolean(row, column, *flag),
                Cell::Missing => continue,
            };
            written.map_err(io::Error::other)?;
        }
        Ok(())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.into_bytes().map_err(io::Error::other)?)
    }

    fn into_bytes(mut self) -> Result<Vec<u8>, XlsxError> {
        for (width, column) in self.widths.iter().zip(0..) {
            self.sheet.set_column_width(column, (width + 2).clamp(WIDTHS[0], WIDTHS[1]) as f64)?;
        }
        let mut workbook = Workbook::new();
        // With today's date, the same table would give other bytes tomorrow.
        workbook.set_properties(
            &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
        );
        workbook.push_worksheet(self.sheet);
        workbook.save_to_buffer()
    }
}
