//! Kinds of file, told apart by their first bytes.

use std::cell::RefCell;
use std::io::Read;
use std::path::Path;

#[cfg(feature = "encodings")]
use super::encoding;
use super::lookahead::peek;
#[cfg(feature = "compression")]
use super::{archive, authors, directory, lookahead::read_whole};
use crate::io::settings::{Reader, WorkerFrom};
use crate::io::terms::own_output;
use crate::{Error, ErrorKind, Result, Warning, WarningKind};

/// A gzip in a zip is real; more layers than this are not.
const MAX_LAYERS: usize = 3;

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a Path,
    /// Whose it is, if it names no worker and is one of several.
    pub author: Option<&'a str>,
}

/// What is left of a file when its archives and its encoding are undone.
pub enum Bytes<'a> {
    /// The start of text in UTF-8, and all of it.
    Text(&'a [u8], &'a mut dyn Read),
    #[cfg(feature = "parquet")]
    Parquet(Vec<u8>),
    #[cfg(feature = "xlsx")]
    Workbook(&'a [u8]),
    /// What crowdlabel wrote, and is no table.
    Document,
}

type Take<'a> = dyn FnMut(Bytes<'_>, File<'_>) -> Result<()> + 'a;

pub struct Unpacker<'a> {
    pub reader: &'a Reader,
    pub warnings: RefCell<Vec<Warning>>,
}

impl Unpacker<'_> {
    /// Hands `take` the file, or each file in it that is to be read. `layer` counts the archives around it.
    pub fn unpack(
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
            [0x1f, 0x8b, ..] => self.unpack(&mut archive::gunzip(stream), file, layer + 1, take),
            #[cfg(feature = "compression")]
            [b'P', b'K', 3 | 5, 4 | 6, ..] => self.unzip(read_whole(stream)?, file, layer, take),
            #[cfg(not(feature = "compression"))]
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
                unreadable("gzip, zip or xlsx", "it needs crowdlabel's feature compression or xlsx")
            }
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1', ..] => {
                take(Bytes::Parquet(super::lookahead::read_whole(stream)?), file)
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
            _ if own_output::begins(&head) => take(Bytes::Document, file),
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
        take(Bytes::Text(text, &mut stream), file)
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
            return take(Bytes::Workbook(&bytes), file);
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
        names.retain(|name| !name.ends_with('/') && directory::may_hold_labels(Path::new(name)));
        names.sort();
        directory::without_sidecars(&mut names, |name| directory::start_of(zip.member(name)));
        if names.is_empty() {
            return Err(Error::input("the archive has no file of labels"));
        }
        let paths: Vec<_> =
            names.iter().map(|name| file.name.join(name.trim_start_matches('/'))).collect();
        let authors = authors::of_found(&paths, self.reader.worker_from);
        names.iter().zip(paths.iter().zip(&authors)).try_for_each(|(name, (path, author))| {
            let author = (file.author.is_some() || names.len() > 1).then_some(&**author);
            self.unpack(&mut zip.member(name)?, File { name: path, author }, layer + 1, take)
        })
    }

    pub fn mention(&self, file: File<'_>, message: String, remedy: &str) {
        self.warnings.borrow_mut().push(
            Warning::new(WarningKind::SuspectInput, format!("{}: {message}", file.name.display()))
                .with_remedy(remedy),
        );
    }
}
