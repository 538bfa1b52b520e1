//! JSON records as the rows of a table.

use std::collections::VecDeque;

use super::json::{Json, Record};
use super::records::Records;
use super::row::{Row, Rows};
use super::spread::{Leaves, Spreader};
use crate::intern::Interner;
use crate::io::settings::Reader;
use crate::io::settings::limits::{self, MAX_COLUMNS, SAMPLE_ROWS};
use crate::{Error, Result, text};

pub struct JsonRows<'a> {
    records: Records<'a>,
    /// `None` if the records are lists, whose first may be a header.
    columns: Option<Interner>,
    waiting: VecDeque<(Leaves, Row)>,
    late: Option<(String, Row)>,
    spreader: Spreader,
}

impl<'a> JsonRows<'a> {
    pub fn new(records: Records<'a>, reader: &Reader) -> Result<Self> {
        let mut spreader = Spreader::new(&records, reader);
        let mut columns = None;
        let has_list = |entry: &Record| {
            entry.value.elements().last().is_some_and(|value| value.elements().len() > 1)
        };
        if records.is_keyed {
            let names = columns.insert(Interner::default());
            ["item", if records.sample.iter().any(has_list) { "labels" } else { "label" }]
                .into_iter()
                .for_each(|name| _ = names.intern(name));
        }
        for record in records.sample.iter().filter(|record| record.value.is_object()) {
            let names = columns.get_or_insert_default();
            spreader
                .rows_of(record)
                .iter()
                .flat_map(|(leaves, _)| leaves)
                .for_each(|(name, _)| _ = names.intern(name));
            if names.strings().len() > MAX_COLUMNS {
                return Err(limits::too_many_columns().at(record.place("")));
            }
        }
        Ok(Self { records, columns, waiting: VecDeque::new(), late: None, spreader })
    }
}

impl Rows for JsonRows<'_> {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        if self.waiting.is_empty() {
            let Some(record) = self.records.next()? else { return Ok(false) };
            match &record.value {
                Json::Object(_) if self.columns.is_some() => {
                    self.waiting = self.spreader.rows_of(&record).into()
                }
                cells if self.columns.is_none() || self.records.is_keyed => {
                    *row = Row {
                        line: record.line,
                        json_path: Some(record.path.clone()),
                        ..Row::default()
                    };
                    let cells = if let Json::List(cells) = cells {
                        cells
                    } else {
                        std::slice::from_ref(cells)
                    };
                    cells.iter().for_each(|cell| row.push(&cell.cell()));
                    return Ok(true);
                }
                _ => {
                    return Err(Error::input("this record is not an object, as the others are")
                        .at(record.place("")));
                }
            }
        }
        let (Some((leaves, blank)), Some(columns)) = (self.waiting.pop_front(), &self.columns)
        else {
            return Ok(false);
        };
        let mut cells = vec![None; columns.strings().len()];
        for (name, value) in &leaves {
            match columns.find(name) {
                Some(column)
                    if cells[column as usize]
                        .replace(value)
                        .is_some_and(|earlier| earlier != value) =>
                {
                    return Err(Error::input(format!(
                        "the key {} occurs twice",
                        text::quote(name)
                    ))
                    .at(blank.start()));
                }
                Some(_) => {}
                None => _ = self.late.get_or_insert_with(|| (name.clone(), blank.clone())),
            }
        }
        *row = blank;
        cells.into_iter().for_each(|cell| row.push(cell.map_or("", |value| value)));
        Ok(true)
    }

    fn header(&self) -> Option<Vec<String>> {
        Some(self.columns.as_ref()?.strings().iter().map(str::to_owned).collect())
    }

    fn is_listed(&self, column: usize) -> bool {
        self.columns
            .as_ref()
            .is_some_and(|it| self.spreader.listed.contains(it.strings().get(column)))
    }

    fn late_column(&self) -> Option<Error> {
        let (name, row) = self.late.as_ref()?;
        let message =
            format!("the key {} is not in the first {SAMPLE_ROWS} records", text::quote(name));
        Some(Error::input(message).with_remedy("add it to the first, as null").at(row.start()))
    }
}
