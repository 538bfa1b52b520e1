//! The settings of a read, and its course.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::collector::Collector;
use super::container::{self, Content};
use super::{Account, Format, Source, layout};
use crate::{Annotations, Error, Monitor, Result, Scheme};

/// Reads labels. It recognises whatever it is not told, and where a file could be read in two
/// ways, its error names the setting that decides.
///
/// Labels that differ only in spelling are [merged](Scheme::merge_spellings) unless the scheme says
/// otherwise. Items and workers lose the spaces around them, and nothing else.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Reader {
    pub(super) scheme: Scheme,
    pub(super) format: Option<Format>,
    pub(super) item: Option<String>,
    pub(super) worker: Option<String>,
    pub(super) label: Option<String>,
    pub(super) separator: Option<char>,
    pub(super) encoding: Option<String>,
    pub(super) header_row: Option<u64>,
    pub(super) sheet: Option<String>,
    pub(super) missing: Option<Vec<String>>,
    pub(super) earlier: Option<Annotations>,
}

impl Reader {
    /// A reader that recognises everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says what the labels mean.
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme, ..self }
    }

    /// Adds what is read to `earlier`, with the result of reading all the files at once.
    ///
    /// The earlier data's scheme holds, but for what [`scheme`](Self::scheme) says. Where that
    /// needs labels which the earlier data has not kept, reading fails and says so.
    pub fn after(self, earlier: &Annotations) -> Self {
        Self { earlier: Some(earlier.clone()), ..self }
    }

    /// How the labels are arranged.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The column or field of items: a name, or a position from 1.
    pub fn item(self, column: impl Into<String>) -> Self {
        Self { item: Some(column.into()), ..self }
    }

    /// The column of workers; in a wide table, their columns, separated by commas.
    pub fn worker(self, column: impl Into<String>) -> Self {
        Self { worker: Some(column.into()), ..self }
    }

    /// The column of labels; in an export with several questions, the one to read.
    pub fn label(self, column: impl Into<String>) -> Self {
        Self { label: Some(column.into()), ..self }
    }

    /// The ASCII character between fields.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The encoding of text, such as `windows-1252`.
    pub fn encoding(self, encoding: impl Into<String>) -> Self {
        Self { encoding: Some(encoding.into()), ..self }
    }

    /// The line that names the columns, counting from 1; 0 if none does.
    pub fn header_row(self, line: u64) -> Self {
        Self { header_row: Some(line), ..self }
    }

    /// The sheet of a workbook. The default is the first.
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// What stands for no label, beside an empty cell. The default is `NA`, `NaN`, `nan`, `null`,
    /// `NULL` and `#N/A`, unless the scheme declares them.
    pub fn missing(self, markers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { missing: Some(markers.into_iter().map(Into::into).collect()), ..self }
    }

    /// Reads a file, or the files in a directory.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Annotations> {
        Ok(self.read_all([Source::path(path.as_ref())], Monitor::default())?.0)
    }

    /// Reads a stream, which messages call `name`.
    ///
    /// # Errors
    /// As [`read_all`](Self::read_all).
    pub fn read_from(&self, name: impl AsRef<Path>, stream: impl Read) -> Result<Annotations> {
        Ok(self.read_all([Source::stream(name.as_ref(), stream)], Monitor::default())?.0)
    }

    /// Reads several sources as one data set, and accounts for their rows.
    ///
    /// Among several, a file without workers is taken as the labels of one, named after it.
    ///
    /// # Errors
    /// If a source cannot be read, is malformed or ambiguous, or passes a limit. The error names
    /// the file, and the line and column or the JSON path.
    pub fn read_all<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
        monitor: Monitor<'a>,
    ) -> Result<(Annotations, Account)> {
        let mut files = Vec::new();
        for source in sources {
            files.extend(source.expand()?);
        }
        let names: Vec<PathBuf> = files.iter().map(|source| source.name.clone()).collect();
        if let Some((_, twice)) =
            names.iter().enumerate().find(|&(index, name)| names[..index].contains(name))
        {
            return Err(Error::input("the file is named twice").in_file(twice));
        }

        let mut collector = Collector::new(self)?;
        for source in files {
            let warnings = container::open(source, self, monitor, &mut |content, file| {
                let is_one_of_several =
                    names.len() > 1 || file.has_siblings || self.earlier.is_some();
                let worker = is_one_of_several.then(|| worker_name(file.name, &names));
                collector.begin_file(file.name, worker);
                let format = self.take(content, &mut collector)?;
                collector.end_file(format);
                Ok(())
            })?;
            warnings.into_iter().for_each(|warning| collector.warn(warning));
        }
        collector.finish().map_err(|error| match &names[..] {
            [only] if error.kind() != crate::ErrorKind::Setting => error.in_file(only),
            _ => error,
        })
    }

    fn take(&self, content: Content<'_>, collector: &mut Collector<'_>) -> Result<Format> {
        #[cfg(feature = "json")]
        let content = match content {
            Content::Json(mut records) => {
                match super::platform::read_json(self, &mut records, collector)? {
                    Some(format) => return Ok(format),
                    None => Content::Json(records),
                }
            }
            other => other,
        };
        layout::read(self, content.into_table(self)?, collector)
    }
}

/// A file's name without its extensions, or its whole path if another file has that name.
fn worker_name(path: &Path, all: &[PathBuf]) -> String {
    let stem = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Path::new(name.trim_end_matches(".gz"))
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    match all.iter().filter(|other| stem(other) == stem(path)).count() {
        0 | 1 => stem(path),
        _ => path.with_extension("").display().to_string(),
    }
}
