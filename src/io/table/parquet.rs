//! Parquet files.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use parquet::basic::{LogicalType, Repetition};
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use percent_encoding::percent_decode_str;

use super::content::Content;
use super::json::{Json, Record};
use super::records::Records;
use super::row::{Row, Rows};
use super::shape::INDEX;
use crate::io::bytes::authors;
use crate::io::settings::limits::check_expansion;
use crate::io::terms::columns;
use crate::{Error, Result};

struct Parquet {
    header: Vec<String>,
    is_uuid: Vec<bool>,
    /// The columns after the stored ones.
    implied: Vec<Implied>,
    index: Option<usize>,
    rows: RowIter<'static>,
    line: u64,
}

enum Implied {
    /// pandas describes an index that counts, and does not store it.
    Count {
        start: i128,
        step: i128,
    },
    Partition(String),
}

/// A file with lists or structures is read as records.
pub fn open(bytes: Vec<u8>, path: &Path) -> Result<Content<'static>> {
    let size = bytes.len() as u64;
    let file = guarded(|| SerializedFileReader::new(bytes::Bytes::from(bytes)))?;
    let groups = file.metadata().row_groups().iter();
    check_expansion(
        size,
        groups
            .map(|group| group.total_byte_size().max(group.num_rows()).unsigned_abs())
            .fold(0, u64::saturating_add),
    )?;
    let metadata = file.metadata().file_metadata().clone();
    let fields = guarded(|| Ok(metadata.schema().get_fields().to_vec()))?;
    let is_flat = guarded(|| {
        Ok(fields.iter().all(|field| {
            field.is_primitive() && field.get_basic_info().repetition() != Repetition::REPEATED
        }))
    })?;
    let mut parquet = Parquet {
        header: fields.iter().map(|field| field.name().to_owned()).collect(),
        is_uuid: fields
            .iter()
            .map(|field| field.get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid))
            .collect(),
        implied: Vec::new(),
        index: None,
        rows: guarded(|| Ok(RowIter::from_file_into(Box::new(file))))?,
        line: 0,
    };
    parquet.add_index(&metadata);
    for (name, value) in authors::partitions(path) {
        let value =
            percent_decode_str(value).decode_utf8_lossy().replace("__HIVE_DEFAULT_PARTITION__", "");
        parquet.imply(name, Implied::Partition(value));
    }
    if is_flat {
        return Ok(Content::Rows(Box::new(parquet)));
    }
    Records::of(std::iter::from_fn(move || parquet.next_record().transpose())).map(Content::Json)
}

impl Parquet {
    /// An index that only counts from 0 says nothing.
    fn add_index(&mut self, metadata: &FileMetaData) {
        let entry =
            metadata.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
        let pandas = entry.and_then(|entry| Json::parse(entry.value.as_ref()?.as_bytes(), 1).ok());
        let [index] =
            pandas.as_ref().map_or(&[][..], |pandas| pandas.get("index_columns").elements())
        else {
            return;
        };
        let name = if index.is_object() { index.get("name") } else { index }.text();
        let [start, step] =
            ["start", "step"].map(|key| index.get(key).text().parse::<i64>().ok().map(i128::from));
        let name = match (&*name, start.zip(step)) {
            ("", None | Some((0, 1))) => return,
            ("", _) => INDEX,
            (name, _) => name,
        };
        start.zip(step).inspect(|&(start, step)| self.imply(name, Implied::Count { start, step }));
        self.index = columns::named(&self.header, name);
    }

    fn imply(&mut self, name: &str, column: Implied) {
        if self.header.iter().all(|stored| stored != name) {
            self.header.push(name.to_owned());
            self.implied.push(column);
        }
    }

    fn next_cells(&mut self) -> Result<Option<impl Iterator<Item = Json>>> {
        self.line += 1;
        let n_before = i128::from(self.line - 1);
        let record =
            guarded(|| self.rows.next().transpose()).map_err(|error| error.on_line(self.line))?;
        let implied = self.implied.iter().map(move |column| match column {
            Implied::Count { start, step } => Json::Scalar((start + step * n_before).to_string()),
            Implied::Partition(value) => Json::Scalar(value.clone()),
        });
        let cell = |((_, field), &is_uuid): ((String, Field), &bool)| match field {
            Field::Str(text) => Json::Scalar(text),
            Field::Bytes(bytes) if is_uuid => Json::Scalar(uuid(bytes.data())),
            other => value(&other),
        };
        Ok(record.map(|record| {
            record.into_columns().into_iter().zip(&self.is_uuid).map(cell).chain(implied)
        }))
    }

    fn next_record(&mut self) -> Result<Option<Record>> {
        let names = self.header.clone();
        let value =
            self.next_cells()?.map(|cells| Json::Object(names.into_iter().zip(cells).collect()));
        Ok(value.map(|value| Record { value, line: Some(self.line), path: "$".to_owned() }))
    }
}

impl Rows for Parquet {
    fn next(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        (row.line, row.is_typed) = (Some(self.line + 1), true);
        Ok(self.next_cells()?.map(|cells| cells.for_each(|cell| row.push(&cell.cell()))).is_some())
    }

    fn header(&self) -> Option<Vec<String>> {
        Some(self.header.clone())
    }

    fn index(&self) -> Option<usize> {
        self.index
    }
}

fn value(field: &Field) -> Json {
    Json::Scalar(match field {
        // pandas stores integers with gaps as floats, and the gaps as NaN.
        Field::Double(x) if !x.is_nan() => x.to_string(),
        Field::Float(x) if !x.is_nan() => x.to_string(),
        Field::Null | Field::Double(_) | Field::Float(_) => return Json::Null,
        Field::Str(text) => text.clone(),
        Field::Bytes(bytes) => {
            bytes.as_utf8().map_or_else(|_| hexadecimal(bytes.data()), str::to_owned)
        }
        Field::Decimal(_) => field.to_string().trim_end_matches('.').to_owned(),
        Field::ListInternal(list) => {
            return Json::List(list.elements().iter().map(value).collect());
        }
        Field::Group(group) => {
            return Json::Object(
                group.get_column_iter().map(|(name, field)| (name.clone(), value(field))).collect(),
            );
        }
        Field::MapInternal(map) => {
            return Json::Object(
                map.entries()
                    .iter()
                    .map(|(key, field)| (value(key).text().into_owned(), value(field)))
                    .collect(),
            );
        }
        other => other.to_string(),
    })
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn uuid(bytes: &[u8]) -> String {
    [0..4, 4..6, 6..8, 8..10, 10..16]
        .map(|part| hexadecimal(bytes.get(part).unwrap_or_default()))
        .join("-")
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
