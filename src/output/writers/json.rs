//! JSON Lines, and a JSON list with one object on each line.

use std::io::{self, Write};

use serde_json::Value;

use super::{Cell, Records};

pub(super) struct Writer {
    is_list: bool,
    has_rows: bool,
}

impl Writer {
    pub fn lines() -> Self {
        Self { is_list: false, has_rows: false }
    }

    pub fn list() -> Self {
        Self { is_list: true, has_rows: false }
    }

    pub fn write(&mut self, records: &Records<'_>, out: &mut dyn Write) -> io::Result<()> {
        let between = if self.is_list { ",\n" } else { "\n" };
        let format = |rows| {
            let mut lines = Vec::new();
            records.for_each_row(rows, |row| lines.push(object(records, row).to_string()));
            lines.join(between)
        };
        super::in_batches(records, format, |lines| {
            let first = if self.is_list { "[\n" } else { "" };
            write!(
                out,
                "{}{lines}",
                if std::mem::replace(&mut self.has_rows, true) { between } else { first }
            )
        })
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(match (self.is_list, self.has_rows) {
            (true, true) => b"\n]\n",
            (true, false) => b"[]\n",
            (false, true) => b"\n",
            (false, false) => b"",
        })
    }
}

/// A list with an object for each row.
pub(super) fn objects(records: &Records<'_>) -> Value {
    let mut objects = Vec::new();
    records.for_each_row(0..records.n_rows(), |row| objects.push(object(records, row)));
    objects.into()
}

fn object(records: &Records<'_>, row: &[Cell<'_>]) -> Value {
    let value = |cell: &Cell<'_>| match cell {
        Cell::Text(text) => Value::from(&**text),
        Cell::Number(number) => (*number).into(),
        Cell::Count(count) => (*count).into(),
        Cell::Flag(flag) => (*flag).into(),
        Cell::Missing => Value::Null,
    };
    records.columns().iter().zip(row.iter().map(value)).collect()
}
