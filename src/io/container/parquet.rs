//! Parquet files.

use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;

use crate::io::limits::check_expansion;
use crate::io::table::{Row, Rows};
use crate::{Error, Result};

pub(super) struct Parquet {
    header: Vec<String>,
    rows: RowIter<'static>,
    line: u64,
}

pub(super) fn open(bytes: Vec<u8>) -> Result<Parquet> {
    let size = bytes.len() as u64;
    let file = guarded(|| SerializedFileReader::new(bytes::Bytes::from(bytes)))?;
    let groups = file.metadata().row_groups().iter();
    check_expansion(
        size,
        groups
            .map(|group| group.total_byte_size().max(group.num_rows()).unsigned_abs())
            .fold(0, u64::saturating_add),
    )?;
    let header = guarded(|| {
        Ok(file
            .metadata()
            .file_metadata()
            .schema()
            .get_fields()
            .iter()
            .map(|field| field.name().to_owned())
            .collect())
    })?;
    Ok(Parquet { header, rows: guarded(|| Ok(RowIter::from_file_into(Box::new(file))))?, line: 0 })
}

impl Rows for Parquet {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        self.line += 1;
        row.line = Some(self.line);
        let Some(record) =
            guarded(|| self.rows.next().transpose()).map_err(|error| error.on_line(self.line))?
        else {
            return Ok(false);
        };
        record.get_column_iter().for_each(|(_, field)| push(row, field));
        Ok(true)
    }

    fn header(&self) -> Option<Vec<String>> {
        Some(self.header.clone())
    }
}

fn push(row: &mut Row, field: &Field) {
    match field {
        Field::Null => row.push(""),
        Field::Str(text) => row.push(text),
        Field::Bytes(bytes) => row.push(bytes.as_utf8().map_or(&field.to_string(), |text| text)),
        // pandas stores integers with gaps as floats, and the gaps as NaN.
        Field::Double(x) => row.push(&if x.is_nan() { String::new() } else { x.to_string() }),
        Field::Float(x) => row.push(&if x.is_nan() { String::new() } else { x.to_string() }),
        Field::ListInternal(list) if list.len() <= 1 => {
            push(row, list.elements().first().unwrap_or(&Field::Null))
        }
        other => row.push(&other.to_string()),
    }
}

/// The parquet crate panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> parquet::errors::Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(outcome) => outcome
            .map_err(|error| Error::input(format!("the file is damaged or cut off: {error}"))),
        Err(_) => {
            Err(Error::input("the Parquet file is damaged, or has a type that cannot be read"))
        }
    }
}
