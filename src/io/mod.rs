//! Reads labels from files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Place, Result};
use crate::{Annotations, AnnotationsBuilder, Scheme, Truth, text};

/// Reads a CSV file with one label on each row.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    scheme: Scheme,
    columns: [Option<String>; 3],
}

impl Reader {
    /// A reader for the columns `item`, `worker` and `label`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says what the labels mean.
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// The column of items: a name, or a position from 1.
    pub fn item(mut self, column: impl Into<String>) -> Self {
        self.columns[0] = Some(column.into());
        self
    }

    /// The column of workers.
    pub fn worker(mut self, column: impl Into<String>) -> Self {
        self.columns[1] = Some(column.into());
        self
    }

    /// The column of labels.
    pub fn label(mut self, column: impl Into<String>) -> Self {
        self.columns[2] = Some(column.into());
        self
    }

    /// Reads the labels in a file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Annotations> {
        let path = path.as_ref();
        self.read_from(path, File::open(path).map_err(|error| Error::from(error).in_file(path))?)
    }

    /// Reads labels from any source, which errors call `name`.
    pub fn read_from(&self, name: impl AsRef<Path>, source: impl Read) -> Result<Annotations> {
        let mut builder = AnnotationsBuilder::new(self.scheme.clone());
        let wanted = [0, 1, 2]
            .map(|role| self.columns[role].as_deref().unwrap_or(["item", "worker", "label"][role]));
        read_rows(source, wanted, |[item, worker, label], place| {
            builder.push(item, worker, label).map_err(|e| e.at(place))
        })
        .and_then(|()| builder.build())
        .map_err(|error| error.in_file(name.as_ref()))
    }

    /// Reads known classes from the columns `item` and `truth`.
    pub fn read_truth(&self, path: impl AsRef<Path>) -> Result<Truth> {
        let (path, mut truth) = (path.as_ref(), Truth::default());
        let source = File::open(path).map_err(|error| Error::from(error).in_file(path))?;
        let push = |[item, class]: [&str; 2], place| {
            truth.push(item, class, Place { file: Some(path.to_owned()), ..place });
            Ok(())
        };
        read_rows(source, ["1", "2"], push).map_err(|error| error.in_file(path))?;
        Ok(truth)
    }
}

fn read_rows<const N: usize>(
    source: impl Read,
    wanted: [&str; N],
    mut take: impl FnMut([&str; N], Place) -> Result<()>,
) -> Result<()> {
    let mut reader = csv::Reader::from_reader(source);
    let header = reader.headers().map_err(|error| Error::input(error.to_string()))?.clone();
    if header.is_empty() {
        return Err(Error::input("the file is empty"));
    }
    let mut columns = [0; N];
    for (column, name) in columns.iter_mut().zip(wanted) {
        let by_position =
            || name.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < header.len());
        *column = header.iter().position(|field| field == name).or_else(by_position).ok_or_else(
            || {
                Error::input(format!(
                    "there is no column {} among {}",
                    text::quote(name),
                    text::list(&header)
                ))
                .on_line(1)
            },
        )?;
    }
    let mut record = csv::StringRecord::new();
    let describe = |error: csv::Error| {
        let place = Place { line: error.position().map(csv::Position::line), ..Place::default() };
        match error.kind() {
            csv::ErrorKind::UnequalLengths { expected_len, len, .. } => {
                Error::input(format!("the row has {len} fields, but the header has {expected_len}"))
            }
            _ => Error::input(error.to_string()),
        }
        .at(place)
    };
    while reader.read_record(&mut record).map_err(describe)? {
        let line = record.position().map(csv::Position::line);
        take(
            columns.map(|column| &record[column]),
            Place { line, column: Some(columns[N - 1] as u64 + 1), ..Place::default() },
        )?;
    }
    Ok(())
}
