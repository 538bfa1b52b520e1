//! JSON Lines, and a JSON list with one object on each line.

use std::io::{self, Write};

use crate::output::records::{Object, Records};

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
            records.for_each_row(rows, |row| {
                lines.extend(between.as_bytes());
                serde_json::to_writer(&mut lines, &Object { keys: records.columns(), row })
                    .expect("writing to memory cannot fail");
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
