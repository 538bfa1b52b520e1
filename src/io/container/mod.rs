//! Kinds of file, told apart by their first bytes.

#[cfg(feature = "compression")]
mod archive;
pub(super) mod block;
mod delimited;
#[cfg(feature = "encodings")]
mod encoding;
#[cfg(feature = "json")]
pub(super) mod json;
#[cfg(feature = "json")]
mod json_rows;
mod lookahead;
#[cfg(feature = "parquet")]
mod parquet;
mod quotes;
#[cfg(feature = "json")]
pub(super) mod records;
#[cfg(feature = "json")]
mod shape;
#[cfg(feature = "xlsx")]
mod sheets;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::cell::RefCell;
use std::io::{Cursor, Read};
use std::path::Path;

use super::table::{InputTable, Rows};
use super::{Reader, Source, WorkerFrom, own_output};
use crate::{Error, ErrorKind, Monitor, Result, Warning, WarningKind};

/// How much of a file decides its kind, encoding and separator.
const HEAD_BYTES: usize = 1 << 16;
/// A gzip in a zip is real; more layers than this are not.
const MAX_LAYERS: usize = 3;

pub(super) enum Content<'a> {
    Rows(Box<dyn Rows + 'a>),
    #[cfg(feature = "json")]
    Json(records::Records<'a>),
    /// What crowdlabel wrote, and is no table.
    Document,
}

impl<'a> Content<'a> {
    /// A table's header is known only once it is found.
    pub fn is_own_output(&self) -> bool {
        match self {
            Self::Rows(_) => false,
            #[cfg(feature = "json")]
            Self::Json(records) => {
                own_output::is_named(records.top_keys.iter().map(String::as_str))
            }
            Self::Document => true,
        }
    }

    pub fn into_table(self, reader: &Reader) -> Result<InputTable<'a>> {
        match self {
            Self::Rows(rows) => InputTable::new(rows, reader),
            Self::Document => {
                Err(Error::input("this is an output of crowdlabel's that is no table"))
            }
            #[cfg(feature = "json")]
            Self::Json(records) => {
                InputTable::new(Box::new(json_rows::JsonRows::new(records, reader)?), reader)
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    pub name: &'a Path,
    /// Whose it is, if it names no worker and is one of several.
    pub author: Option<&'a str>,
}

/// Whether a sheet holds what is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suitability {
    None,
    /// It is a table, but takes a setting to read.
    Doubtful,
    Whole,
    OneWorker,
}

/// Judges a sheet by its first rows and its name.
pub(super) type Judge<'a> = dyn Fn(&InputTable<'_>, &str) -> Suitability + 'a;
type Take<'a> = dyn FnMut(Content<'_>, File<'_>) -> Result<()> + 'a;

/// Hands `take` the content of a source, or of each file or sheet in it that is to be read.
pub(super) fn open<'a>(
    source: Source<'a>,
    author: Option<&str>,
    (reader, judge): (&Reader, &Judge<'_>),
    monitor: Monitor<'a>,
    take: &mut Take<'_>,
) -> Result<Vec<Warning>> {
    let (name, opener) =
        (source.name.clone(), Opener { reader, judge, warnings: RefCell::default() });
    let mut stream = source.open(monitor).map_err(|error| error.in_file(&name))?;
    opener.unwrap(&mut stream, File { name: &name, author }, 0, take)?;
    Ok(opener.warnings.take())
}

struct Opener<'a> {
    reader: &'a Reader,
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
    judge: &'a Judge<'a>,
    warnings: RefCell<Vec<Warning>>,
}

impl Opener<'_> {
    fn unwrap(
        &self,
        stream: &mut dyn Read,
        file: File<'_>,
        layer: usize,
        take: &mut Take<'_>,
    ) -> Result<()> {
        self.dispatch(stream, file, layer, take).map_err(|error| match error.kind() {
            ErrorKind::Setting | ErrorKind::Cancelled => error,
            _ => error.in_file(file.name),
        })
    }

    fn dispatch(
        &self,
        stream: &mut dyn Read,
        file: File<'_>,
        layer: usize,
        take: &mut Take<'_>,
    ) -> Result<()> {
        if layer > MAX_LAYERS {
            return Err(Error::too_large(format!(
                "archives are nested more than {MAX_LAYERS} deep"
            )));
        }
        let (head, stream) = peek(stream)?;
        let unreadable = |what: &str, remedy: &str| {
            Err(Error::unsupported(format!("this is {what}")).with_remedy(remedy))
        };
        match head[..] {
            #[cfg(feature = "compression")]
            [0x1f, 0x8b, ..] => self.unwrap(&mut archive::gunzip(stream), file, layer + 1, take),
            #[cfg(feature = "compression")]
            [b'P', b'K', 3 | 5, 4 | 6, ..] => self.unzip(read_whole(stream)?, file, layer, take),
            #[cfg(not(feature = "compression"))]
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
                unreadable("gzip, zip or xlsx", "it needs crowdlabel's feature compression or xlsx")
            }
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1', ..] => {
                take(parquet::open(read_whole(stream)?, file.name)?, file)
            }
            #[cfg(not(feature = "parquet"))]
            [b'P', b'A', b'R', b'1', ..] => {
                unreadable("Parquet", "it needs crowdlabel's feature parquet")
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                unreadable("an old or encrypted Office file", "save it as xlsx or CSV")
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..]
            | [0xfd, b'7', b'z', ..]
            | [b'B', b'Z', b'h', _, b'1', b'A', ..] => {
                unreadable("compressed with zstd, xz or bzip2", "decompress it first")
            }
            _ if self.reader.sheet.is_some() && file.name.extension().is_some() => {
                Err(Error::input("`sheet` is given, but this is no workbook"))
            }
            _ if self.reader.worker_from == Some(WorkerFrom::Sheet) => {
                Err(Error::input("`worker_from` is sheet, but this is no workbook"))
            }
            _ if own_output::begins(&head) => take(Content::Document, file),
            _ => self.text(&head, stream, file, take),
        }
    }

    fn text(
        &self,
        head: &[u8],
        stream: impl Read,
        file: File<'_>,
        take: &mut Take<'_>,
    ) -> Result<()> {
        #[cfg(feature = "encodings")]
        let stream = encoding::decode(head, stream, self.reader.encoding.as_deref(), |guess| {
            self.mention(
                file,
                format!("the text is not UTF-8, so it is read as {guess}"),
                "`encoding` overrides that",
            );
        })?;
        #[cfg(not(feature = "encodings"))]
        if self.reader.encoding.is_some() || matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(Error::unsupported(
                "text that is not UTF-8 needs crowdlabel's feature encodings",
            ));
        }
        let (head, mut stream) = peek(stream)?;
        let text = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&head);
        stream.read_exact(&mut [0; 3][..head.len() - text.len()])?;
        if let Some(line) = text.split(|&byte| byte == b'\n').position(|line| line.contains(&0)) {
            let message = "there is a NUL byte, so this is not text, xlsx, Parquet, gzip or zip";
            return Err(Error::unsupported(message).on_line(line as u64 + 1));
        }
        let mut tokens = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (tokens.next(), tokens.next()) {
            #[cfg(feature = "json")]
            (Some(b'['), Some(b'{' | b'[' | b']') | None)
            | (Some(b'{'), Some(b'"' | b'}' | b'\'') | None)
            | (Some(b'['), Some(b'"')) => {
                let stream = std::io::BufReader::with_capacity(HEAD_BYTES, stream);
                let stream = records::with_first_line_checked(stream, file.name)?;
                take(Content::Json(records::Records::new(text, stream, self.reader)?), file)
            }
            #[cfg(not(feature = "json"))]
            (Some(b'[' | b'{'), Some(b'{' | b'"')) => {
                Err(Error::unsupported("this is JSON, which needs crowdlabel's feature json"))
            }
            _ if self.reader.records.is_some() => {
                Err(Error::input("`records` is given, but this is no JSON"))
            }
            _ => take(Content::Rows(Box::new(delimited::open(text, stream, self.reader)?)), file),
        }
    }

    #[cfg(feature = "compression")]
    fn unzip(
        &self,
        bytes: Vec<u8>,
        file: File<'_>,
        layer: usize,
        take: &mut Take<'_>,
    ) -> Result<()> {
        let mut zip = archive::Zip::new(&bytes)?;
        if zip.names().iter().any(|name| name == "xl/workbook.xml") {
            #[cfg(feature = "xlsx")]
            return self.workbook(&bytes, file, take);
            #[cfg(not(feature = "xlsx"))]
            return Err(Error::unsupported(
                "this is a workbook, which needs crowdlabel's feature xlsx",
            ));
        }
        let mut names = zip.names();
        if names.iter().any(|name| name == "mimetype" || name == "[Content_Types].xml") {
            return Err(Error::unsupported("this is an office document but no xlsx workbook")
                .with_remedy("save it as xlsx or CSV"));
        }
        names
            .retain(|name| !name.ends_with('/') && super::source::may_hold_labels(Path::new(name)));
        names.sort();
        if names.is_empty() {
            return Err(Error::input("the archive has no file of labels"));
        }
        let paths: Vec<_> =
            names.iter().map(|name| file.name.join(name.trim_start_matches('/'))).collect();
        let authors = super::authors::of_found(&paths, self.reader.worker_from);
        names.iter().zip(paths.iter().zip(&authors)).try_for_each(|(name, (path, author))| {
            let author = (file.author.is_some() || names.len() > 1).then_some(&**author);
            self.unwrap(&mut zip.member(name)?, File { name: path, author }, layer + 1, take)
        })
    }

    #[cfg_attr(not(any(feature = "encodings", feature = "xlsx")), allow(dead_code))]
    fn mention(&self, file: File<'_>, message: String, remedy: &str) {
        self.warnings.borrow_mut().push(
            Warning::new(WarningKind::SuspectInput, format!("{}: {message}", file.name.display()))
                .with_remedy(remedy),
        );
    }
}

/// The first bytes of a stream, and the whole stream.
fn peek(mut stream: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(stream)))
}

#[cfg(any(feature = "compression", feature = "parquet", feature = "json"))]
fn read_whole(mut stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while stream.by_ref().take(bytes.len().max(1 << 24) as u64).read_to_end(&mut bytes)? > 0 {
        let what = || "holding this kind of file whole".to_owned();
        crate::numeric::memory::check(bytes.len() as f64 / 4.0, what, || {
            "convert it to CSV or JSON Lines".to_owned()
        })?;
    }
    Ok(bytes)
}
