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
        let key = |name: &String| format!("{}:", Value::from(name.as_str()));
        let keys: Vec<String> = records.columns().iter().map(key).collect();
        let format = |rows| {
            let mut lines = Vec::new();
            records.for_each_row(rows, |row| {
                lines.extend(between.as_bytes());
                push_object(&keys, row, &mut lines);
            });
            lines
        };
        super::in_batches(records, format, |lines: Vec<u8>| {
            if std::mem::replace(&mut self.has_rows, true) {
                return out.write_all(&lines);
            }
            out.write_all(if self.is_list { b"[\n" } else { b"" })?;
            out.write_all(&lines[between.len()..])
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

/// Each key ends in its colon.
fn push_object(keys: &[String], row: &[Cell<'_>], line: &mut Vec<u8>) {
    line.push(b'{');
    for (index, (key, cell)) in keys.iter().zip(row).enumerate() {
        line.extend((index > 0).then_some(b','));
        line.extend(key.as_bytes());
        match cell {
            Cell::Text(text) => serde_json::to_writer(&mut *line, text),
            _ => serde_json::to_writer(&mut *line, &value(cell)),
        }
        .expect("writing to memory cannot fail");
    }
    line.push(b'}');
}

/// As [`objects`], as text with a line for each.
pub(super) fn list(records: &Records<'_>) -> String {
    let (mut writer, mut bytes) = (Writer::list(), Vec::new());
    let written = writer.write(records, &mut bytes).and_then(|()| writer.finish(&mut bytes));
    written.expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("JSON is text")
}

/// A list with an object for each row.
pub(super) fn objects(records: &Records<'_>) -> Value {
    let mut objects = Vec::new();
    records.for_each_row(0..records.n_rows(), |row| objects.push(object(records, row)));
    objects.into()
}

fn object(records: &Records<'_>, row: &[Cell<'_>]) -> Value {
    records.columns().iter().zip(row.iter().map(value)).collect()
}

fn value(cell: &Cell<'_>) -> Value {
    match cell {
        Cell::Text(text) => Value::from(&**text),
        Cell::Number(number) => (*number).into(),
        Cell::Count(count) => (*count).into(),
        Cell::Flag(flag) => (*flag).into(),
        Cell::Missing => Value::Null,
    }
}
