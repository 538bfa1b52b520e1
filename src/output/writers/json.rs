//! JSON Lines, and a JSON list with one object on each line.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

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

/// A row under the names of its columns.
struct Object<'a> {
    keys: &'a [String],
    row: &'a [Cell<'a>],
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.keys.iter().zip(self.row.iter().map(Scalar)))
    }
}

struct Scalar<'a>(&'a Cell<'a>);

impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Cell::Text(text) => serializer.serialize_str(text),
            Cell::Number(number) => serializer.serialize_f64(*number),
            Cell::Count(count) => serializer.serialize_u64(*count),
            Cell::Flag(flag) => serializer.serialize_bool(*flag),
            Cell::Missing => serializer.serialize_none(),
        }
    }
}

/// A list with an object for each row.
#[cfg(feature = "tasks")]
pub(super) fn objects(records: &Records<'_>) -> serde_json::Value {
    let mut objects = Vec::new();
    records.for_each_row(0..records.n_rows(), |row| {
        objects.push(serde_json::json!(Object { keys: records.columns(), row }));
    });
    objects.into()
}

/// As [`objects`], made one at a time.
#[cfg(feature = "tasks")]
pub(super) struct Rows<'a>(pub Records<'a>);

#[cfg(feature = "tasks")]
impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeSeq;

        let mut list = serializer.serialize_seq(Some(self.0.n_rows()))?;
        let mut row = Vec::new();
        for index in 0..self.0.n_rows() {
            row.clear();
            self.0.fill_row(index, &mut row);
            list.serialize_element(&Object { keys: self.0.columns(), row: &row })?;
        }
        list.end()
    }
}
