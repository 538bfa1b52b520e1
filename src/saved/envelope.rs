//! What is around a saved fit's content: its version, its kind, and checksums.
//!
//! A file is one JSON object, so that any release can name its version. From format 2 on, each
//! section has a line of its own, so that the first can be read without the others.

use std::fmt::Display;
use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::format1;
use crate::marks::MarkKind;
use crate::numeric::parallel;
use crate::{Error, Result, text};

pub(super) const FORMAT: &str = "crowdlabel-fit";
const VERSION: u64 = 3;
const SECTIONS: &str = r#","sections":["#;
pub(super) const END: &str = "]}";
/// A saved fit names its format within this many bytes.
pub(super) const HEAD_LEN: u64 = 256;

/// What a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind {
    name: &'static str,
    description: &'static str,
}

impl Kind {
    /// A fit that has one class for each item.
    pub const CLASSES: Self = Self { name: "classes", description: "a fit" };
    pub const LIVE: Self = Self { name: "live", description: "a live project" };
    pub const RANKING: Self = Self { name: "ranking", description: "a ranking" };
    pub const SETS: Self =
        Self { name: "sets", description: "a fit of answers with several labels" };
    pub const SPANS: Self = Self { name: "spans", description: "a fit of spans" };
    pub const BOXES: Self = Self { name: "boxes", description: "a fit of boxes" };
    pub const TRANSCRIPTS: Self = Self { name: "transcripts", description: "a fit of transcripts" };
    const ALL: [Self; 7] = [
        Self::CLASSES,
        Self::LIVE,
        Self::RANKING,
        Self::SETS,
        Self::SPANS,
        Self::BOXES,
        Self::TRANSCRIPTS,
    ];

    pub fn of_marks(kind: MarkKind) -> Self {
        match kind {
            MarkKind::Spans => Self::SPANS,
            MarkKind::Boxes => Self::BOXES,
            MarkKind::Transcripts => Self::TRANSCRIPTS,
        }
    }

    /// The kind that the start of a file names. Format 1 names none.
    #[cfg(feature = "tasks")]
    pub(super) fn named_in(head: &[u8]) -> Self {
        let head = String::from_utf8_lossy(head);
        let is_named = |kind: &Self| head.contains(&format!(r#""kind":"{}"{SECTIONS}"#, kind.name));
        Self::ALL.into_iter().find(is_named).unwrap_or(Self::CLASSES)
    }

    fn mistaken_for(self, wanted: Self) -> Error {
        Error::input(format!(
            "this is {}, where {} is needed",
            self.description, wanted.description
        ))
    }
}

#[derive(Deserialize)]
struct Head<'a> {
    version: u64,
    kind: Option<&'a str>,
    /// Format 1 has these in place of sections.
    checksum: Option<&'a str>,
    #[serde(borrow)]
    fit: Option<&'a RawValue>,
}

pub(super) struct SectionWriter<W> {
    writer: W,
    separator: &'static str,
}

impl<W: Write> SectionWriter<W> {
    pub fn begin(mut writer: W, Kind { name, .. }: Kind) -> Result<Self> {
        write!(writer, r#"{{"format":"{FORMAT}","version":{VERSION},"kind":"{name}"{SECTIONS}"#)?;
        Ok(Self { writer, separator: "\n" })
    }

    pub fn write(&mut self, name: &str, content: &impl Serialize) -> Result<()> {
        let content = serde_json::to_vec(content).map_err(io::Error::from)?;
        let (separator, checksum) =
            (std::mem::replace(&mut self.separator, ",\n"), checksum(&content));
        write!(self.writer, r#"{separator}{{"name":"{name}","checksum":"{checksum}","content":"#)?;
        self.writer.write_all(&content)?;
        Ok(self.writer.write_all(b"}")?)
    }

    pub fn finish(mut self) -> Result<()> {
        writeln!(self.writer, "\n{END}")?;
        Ok(self.writer.flush()?)
    }
}

pub(super) enum Opened<R> {
    Format1(Box<format1::Fit>),
    Sections(SectionReader<R>),
}

pub(super) fn open<R: BufRead>(mut reader: R, wanted: Kind) -> Result<Opened<R>> {
    let mut head = Vec::new();
    reader.by_ref().take(HEAD_LEN).read_until(b'\n', &mut head)?;
    let has_sections = head.trim_ascii_end().ends_with(SECTIONS.as_bytes());
    if has_sections {
        head.extend(END.as_bytes());
    } else {
        reader.by_ref().take(HEAD_LEN).read_to_end(&mut head)?;
    }
    if !String::from_utf8_lossy(&head).contains(FORMAT) {
        return Err(Error::input("this is not a saved fit, or too little is left of it"));
    }
    if !has_sections {
        reader.read_to_end(&mut head)?;
    }

    match parse(head.trim_ascii_end())? {
        Head { version, .. } if version > VERSION => {
            Err(newer(format_args!("in format {version}")))
        }
        Head { version: 1, checksum: Some(checksum), fit: Some(content), .. } => {
            verified(content.get(), checksum).map(Opened::Format1)
        }
        Head { kind: Some(name), .. } if name != wanted.name => {
            Err(match Kind::ALL.iter().find(|kind| kind.name == name) {
                Some(kind) => kind.mistaken_for(wanted),
                None => newer(format_args!("as a fit of {}", text::quote(name))),
            })
        }
        Head { version: version @ 2..=VERSION, kind: Some(_), .. } if has_sections => {
            Ok(Opened::Sections(SectionReader { reader, version }))
        }
        _ => Err(edited()),
    }
}

/// Opens a kind that format 1 did not have.
pub(super) fn open_sections<R: BufRead>(reader: R, wanted: Kind) -> Result<SectionReader<R>> {
    match open(reader, wanted)? {
        Opened::Format1(_) => Err(Kind::CLASSES.mistaken_for(wanted)),
        Opened::Sections(sections) => Ok(sections),
    }
}

pub(super) struct SectionReader<R> {
    reader: R,
    pub version: u64,
}

impl<R: BufRead> SectionReader<R> {
    /// Reads the next section, which must have this name.
    pub fn read<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let mut line = Vec::new();
        self.reader.read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            return Err(cut_off());
        }
        // The line is cut as it was written, which spares a second pass over its JSON.
        let line = str::from_utf8(line.trim_ascii_end()).map_err(damaged)?;
        let (checksum, content) = (line.strip_suffix(',').unwrap_or(line).strip_suffix('}'))
            .and_then(|line| line.strip_prefix(&format!(r#"{{"name":"{name}","checksum":""#)))
            .and_then(|rest| rest.split_once(r#"","content":"#))
            .ok_or_else(edited)?;
        verified(content, checksum)
    }

    pub fn finish(self) -> Result<()> {
        let mut rest = Vec::new();
        self.reader.take(HEAD_LEN).read_to_end(&mut rest)?;
        match rest.trim_ascii() {
            end if end == END.as_bytes() => Ok(()),
            end if END.as_bytes().starts_with(end) => Err(cut_off()),
            _ => Err(edited()),
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    serde_json::from_slice(bytes)
        .map_err(|error| if error.is_eof() { cut_off() } else { damaged(error) })
}

fn verified<T: DeserializeOwned>(content: &str, expected: &str) -> Result<T> {
    let (parsed, found) =
        parallel::meanwhile(|| serde_json::from_str(content), || checksum(content.as_bytes()));
    if found == expected { parsed.map_err(damaged) } else { Err(edited()) }
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", text::fingerprint(bytes))
}

pub(super) fn damaged(cause: impl Display) -> Error {
    Error::input(format!("the saved fit is damaged: {cause}"))
}

pub(super) fn cut_off() -> Error {
    Error::input("the saved fit is cut off")
}

fn edited() -> Error {
    Error::input("the saved fit has been edited or damaged: its checksum does not match")
}

fn newer(how: impl Display) -> Error {
    Error::unsupported(format!("the fit was saved {how} by a newer crowdlabel"))
        .with_remedy(format!("this one reads up to format {VERSION}, so upgrade it"))
}
