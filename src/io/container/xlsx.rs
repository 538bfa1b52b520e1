//! Excel workbooks.

use std::io::Cursor;

use calamine::{Cell, DataRef, Reader as _, SheetVisible, Xlsx, XlsxError};

use crate::io::limits::{self, MAX_COLUMNS};
use crate::io::table::{Row, Rows};
use crate::{Error, Result, text};

pub(super) fn open(
    bytes: &[u8],
    sheet: Option<&str>,
    notify: impl FnOnce(String),
    take: impl FnOnce(Box<dyn Rows + '_>) -> Result<()>,
) -> Result<()> {
    let mut workbook: Xlsx<_> = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let all = workbook.sheets_metadata().to_vec();
    let name = match sheet {
        Some(given) => all
            .iter()
            .map(|sheet| &sheet.name)
            .find(|name| name.to_lowercase() == given.to_lowercase())
            .ok_or_else(|| {
                let names = text::list(all.iter().map(|sheet| &sheet.name));
                Error::input(format!("there is no sheet {}", text::quote(given)))
                    .with_remedy(format!("give `sheet` one of {names}"))
            })?,
        None => {
            let visible = all
                .iter()
                .filter(|sheet| sheet.visible == SheetVisible::Visible)
                .map(|sheet| &sheet.name);
            let has_cells = |name: &&String| {
                workbook
                    .worksheet_cells_reader(name)
                    .is_ok_and(|mut cells| !matches!(cells.next_cell(), Ok(None)))
            };
            let used: Vec<&String> = visible.filter(has_cells).collect();
            let (&first, others) =
                used.split_first().ok_or_else(|| Error::input("the workbook is empty"))?;
            if !others.is_empty() {
                notify(format!(
                    "read the sheet {} and not {}",
                    text::quote(first),
                    text::list(others)
                ));
            }
            first
        }
    };
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let cells = std::iter::from_fn(|| cells.next_cell().map_err(damaged).transpose()).fuse();
    let cells = cells.map(|cell| cell.map(|cell| (cell.get_position(), to_text(&cell))));
    take(Box::new(Sheet { cells, waiting: None }))
}

type Placed = ((u32, u32), String);

struct Sheet<I> {
    cells: I,
    /// The first cell of the next row.
    waiting: Option<Placed>,
}

impl<I: Iterator<Item = Result<Placed>>> Rows for Sheet<I> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        row.line = None;
        while let Some(cell) =
            self.waiting.take().map(Ok).or_else(|| self.cells.next()).transpose()?
        {
            let ((line, column), text) = &cell;
            let (line, column) = (u64::from(*line) + 1, *column as usize);
            if *row.line.get_or_insert(line) != line {
                self.waiting = Some(cell);
                break;
            } else if column >= MAX_COLUMNS {
                return Err(limits::too_many_columns().on_line(line));
            } else if column < row.ends.len() {
                return Err(Error::input("the workbook's cells are out of order").on_line(line));
            }
            (row.ends.len()..column).for_each(|_| row.push(""));
            row.push(text);
        }
        Ok(row.line.is_some())
    }
}

fn to_text(cell: &Cell<DataRef<'_>>) -> String {
    match cell.get_value() {
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::DateTime(date) if date.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
                .replace(" 00:00:00", "")
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}

fn damaged(error: XlsxError) -> Error {
    Error::input(format!("the workbook is damaged: {error}"))
}
