//! Excel workbooks.

use std::io::Cursor;

use calamine::{Cell, DataRef, Dimensions, Reader as _, SheetVisible, Xlsx, XlsxError};

use super::row::{Row, Rows};
use crate::io::settings::limits::{self, MAX_COLUMNS};
use crate::{Error, Result, text};

pub struct Workbook<'a>(Xlsx<Cursor<&'a [u8]>>);

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        Xlsx::new(Cursor::new(bytes)).map(Self).map_err(damaged)
    }

    /// The sheet that is given or else, as for `*`, all the visible ones that have cells. There is at least one.
    pub fn names(&mut self, given: Option<&str>) -> Result<Vec<String>> {
        let all = self.0.sheets_metadata().to_vec();
        let mut has_cells = |name: &str| {
            self.0
                .worksheet_cells_reader(name)
                .is_ok_and(|mut cells| !matches!(cells.next_cell(), Ok(None)))
        };
        let suits = |sheet: &&calamine::Sheet| match given.filter(|&given| given != "*") {
            Some(given) => sheet.name.to_lowercase() == given.to_lowercase(),
            None => sheet.visible == SheetVisible::Visible && has_cells(&sheet.name),
        };
        let names: Vec<String> = all.iter().filter(suits).map(|sheet| sheet.name.clone()).collect();
        match (names.is_empty(), given) {
            (false, _) => Ok(names),
            (true, None) => Err(Error::input("the workbook is empty")),
            (true, Some(given)) => {
                Err(Error::input(format!("there is no sheet {}", text::quote(given))).with_remedy(
                    format!(
                        "give `sheet` one of {}",
                        text::list(all.iter().map(|sheet| &sheet.name))
                    ),
                ))
            }
        }
    }

    pub fn rows(&mut self, name: &str) -> Result<Box<dyn Rows + '_>> {
        let mut merges = self.0.merge_cells_by_sheet_name(name).map_err(damaged)?;
        merges.sort_by_key(|area| std::cmp::Reverse(area.start));
        let mut cells = self.0.worksheet_cells_reader(name).map_err(damaged)?;
        let cells =
            std::iter::from_fn(move || cells.next_cell().map_err(damaged).transpose()).fuse();
        let cells = cells.map(|cell| cell.map(|cell| (cell.get_position(), to_text(&cell))));
        Ok(Box::new(Sheet { cells, waiting: None, merges, spreading: Vec::new() }))
    }
}

type Placed = ((u32, u32), String);

struct Sheet<I> {
    cells: I,
    /// The first cell of the next row.
    waiting: Option<Placed>,
    /// The merged areas to come, the next last.
    merges: Vec<Dimensions>,
    /// Those that have begun, with the text that only their first cell holds.
    spreading: Vec<(Dimensions, String)>,
}

impl<I> Sheet<I> {
    /// An area that starts a row and runs across it is a title, and fills only its first column.
    fn fill_merged(&mut self, row: &mut Row, line: u32) {
        while let Some(mut area) = self.merges.pop_if(|area| area.start.0 <= line) {
            if area.start.1 == 0
                || row.width() <= area.start.1 as usize + 1 && row.cell(0).is_empty()
            {
                area.end.1 = area.start.1;
            }
            let text = if area.start.0 == line { row.raw(area.start.1 as usize) } else { "" };
            self.spreading.extend((!text.is_empty()).then(|| (area, text.to_owned())));
        }
        self.spreading.retain(|(area, _)| line <= area.end.0);
        if self.spreading.is_empty() {
            return;
        }
        let mut cells: Vec<&str> = (0..row.ends.len()).map(|column| row.raw(column)).collect();
        for (area, text) in &self.spreading {
            let end = (area.end.1 as usize).min(MAX_COLUMNS - 1) + 1;
            cells.resize(cells.len().max(end), "");
            cells.iter_mut().take(end).skip(area.start.1 as usize).for_each(|cell| *cell = text);
        }
        let mut filled = Row { line: row.line, ..Row::default() };
        cells.into_iter().for_each(|cell| filled.push(cell));
        *row = filled;
    }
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
        if let Some(line) = row.line {
            self.fill_merged(row, (line - 1) as u32);
        }
        Ok(row.line.is_some())
    }
}

fn to_text(cell: &Cell<DataRef<'_>>) -> String {
    match cell.get_value() {
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Error(calamine::CellErrorType::GettingData) => "#N/A".to_owned(),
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
