//! Opens the sources of a read, one table after another.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use super::content::Content;
use super::input::{InputTable, Suitability};
use super::source::Source;
use crate::io::bytes::authors;
use crate::io::bytes::unpack::{Bytes, File, Unpacker};
use crate::io::settings::{Reader, WorkerFrom};
use crate::{Error, ErrorKind, Monitor, Result, Warning};

type Take<'t> = dyn FnMut(Content<'_>, File<'_>) -> Result<()> + 't;

pub struct Files<'a> {
    /// `None` once a stream is spent.
    sources: Option<Vec<Source<'a>>>,
    monitor: Monitor<'a>,
}

impl<'a> Files<'a> {
    pub fn new(given: impl IntoIterator<Item = Source<'a>>, monitor: Monitor<'a>) -> Result<Self> {
        let (mut sources, mut seen) = (Vec::new(), foldhash::HashSet::default());
        for source in given {
            sources.extend(source.expand()?);
        }
        match sources.iter().find(|source| !seen.insert(source.name.clone())) {
            Some(twice) => Err(Error::input("the file is named twice").in_file(&twice.name)),
            None => Ok(Self { sources: Some(sources), monitor }),
        }
    }

    /// The first `n` of the sources, if they can be read again.
    pub fn first(&self, n: usize) -> Self {
        let sources =
            self.sources.as_ref().and_then(|all| all.iter().take(n).map(Source::again).collect());
        Self { sources, monitor: self.monitor }
    }

    /// The name of the source, if there is just one.
    pub fn only_name(&self) -> Option<&Path> {
        let [only] = self.sources.as_deref()? else { return None };
        Some(&only.name)
    }

    pub fn are_spent(&self) -> bool {
        self.sources.is_none()
    }

    pub fn are_tables(&self) -> bool {
        self.sources.as_ref().is_some_and(|all| all.iter().all(|source| source.table.is_some()))
    }

    /// Hands `take` each file or sheet that is to be read. `suits` judges a sheet by its first rows and its name.
    #[cfg_attr(not(feature = "xlsx"), expect(unused_variables))]
    pub fn for_each(
        &mut self,
        reader: &Reader,
        suits: &dyn Fn(&InputTable<'_>, &str) -> Suitability,
        take: &mut Take<'_>,
    ) -> Result<Vec<Warning>> {
        let sources = self.sources.take().ok_or_else(|| {
            Error::input("this input takes a second read, which a stream does not allow")
                .with_remedy("save it to a file")
        })?;
        self.sources = sources.iter().map(Source::again).collect();
        let has_authors = sources.len() > 1
            || reader.earlier.is_some()
            || reader.worker_from.is_some()
            || reader.reads_marks();
        let unpacker = Unpacker { reader, warnings: RefCell::default() };
        let ignore = |file: File<'_>, settings: &[&str], what: &str| {
            if let Some(problem) = reader.ignored(settings, what) {
                unpacker.mention(file, problem, "leave that out");
            }
        };
        let open = |bytes: Bytes<'_>, file: File<'_>, take: &mut Take<'_>| match bytes {
            Bytes::Text(head, stream) => {
                let content = Content::of_text(head, stream, file.name, reader)?;
                if !matches!(content, Content::Rows(_)) {
                    ignore(file, &["separator"], "JSON");
                }
                take(content, file)
            }
            #[cfg(feature = "parquet")]
            Bytes::Parquet(bytes) => {
                ignore(file, &["separator", "header_row", "records"], "Parquet");
                take(super::parquet::open(bytes, file.name)?, file)
            }
            #[cfg(feature = "xlsx")]
            Bytes::Workbook(bytes) => {
                ignore(file, &["separator", "records"], "a workbook");
                super::sheets::open(bytes, file, &unpacker, suits, take)
            }
            Bytes::Document => take(Content::Document, file),
        };
        for (author, source) in authors_of(&sources, reader.worker_from).into_iter().zip(sources) {
            let name = source.name.clone();
            let file = File { name: &name, author: has_authors.then_some(&author) };
            if let Some(table) = source.table {
                ignore(file, &["separator", "header_row", "records"], "a table in memory");
                let rows = Content::Rows(Box::new(table.rows(self.monitor)));
                take(rows, file).map_err(|error| match error.kind() {
                    ErrorKind::Setting | ErrorKind::Cancelled => error,
                    _ => error.in_file(&name),
                })?;
                continue;
            }
            let mut stream = source.open(self.monitor).map_err(|error| error.in_file(&name))?;
            unpacker.unpack(&mut stream, file, 0, &mut |bytes, file| open(bytes, file, take))?;
        }
        Ok(unpacker.warnings.take())
    }
}

fn authors_of(sources: &[Source<'_>], from: Option<WorkerFrom>) -> Vec<String> {
    let paths = |is_nested: bool| -> Vec<PathBuf> {
        sources
            .iter()
            .filter(|source| source.is_nested == is_nested)
            .map(|source| source.name.clone())
            .collect()
    };
    let mut named = [authors::of_named(&paths(false), from), authors::of_found(&paths(true), from)]
        .map(Vec::into_iter);
    sources.iter().filter_map(|source| named[usize::from(source.is_nested)].next()).collect()
}
