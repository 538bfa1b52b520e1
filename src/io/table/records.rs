//! The records of a JSON document or of JSON Lines, one at a time.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::ops::Range;
use std::path::Path;

use serde_json::value::RawValue;

use super::json::{self, Json, Record};
use super::shape::{self, Shape};
use crate::io::bytes::lookahead::read_whole;
use crate::io::settings::Reader;
use crate::io::settings::limits::{self, MAX_ROW_BYTES, SAMPLE_BYTES, SAMPLE_ROWS};
use crate::io::terms::own_output;
use crate::numeric::memory;
use crate::{Error, Result};

pub struct Records<'a> {
    /// The first records, read ahead so that their shape can be seen.
    pub sample: VecDeque<Record>,
    /// Whether each record is one entry of a single object, as `[key, value]`.
    pub is_keyed: bool,
    /// Whether that object had the workers outside, and was turned round.
    pub is_worker_first: bool,
    /// The keys of the first record, or of the object that the records are in.
    pub top_keys: Vec<String>,
    rest: Rest<'a>,
}

enum Rest<'a> {
    Lines {
        stream: Box<dyn BufRead + 'a>,
        line: u64,
    },
    /// A list's elements are parsed one by one, which takes far less memory than all at once.
    List {
        bytes: Vec<u8>,
        spans: std::iter::Enumerate<std::vec::IntoIter<Range<usize>>>,
    },
    #[cfg(feature = "parquet")]
    Parsed(Box<dyn Iterator<Item = Result<Record>> + 'a>),
    None,
}

impl<'a> Records<'a> {
    pub fn new(head: &[u8], stream: impl BufRead + 'a, reader: &Reader) -> Result<Self> {
        let mut records = Self::from(Rest::None);
        // Lines, if the first holds a whole value and more follows.
        let (first, more) = head
            .trim_ascii()
            .split_at(head.trim_ascii().iter().position(|&byte| byte == b'\n').unwrap_or(0));
        if !more.is_empty() && serde_json::from_slice::<&RawValue>(&json::mended(first)).is_ok() {
            records.rest = Rest::Lines { stream: Box::new(stream), line: 0 };
        } else {
            let bytes = read_whole(stream)?;
            let mended =
                if let Cow::Owned(mended) = json::mended(&bytes) { Some(mended) } else { None };
            records.take_document(mended.unwrap_or(bytes), reader)?;
        }
        if reader.records.is_some() && !matches!(records.rest, Rest::None) {
            return Err(Error::input("`records` is given, but this is a list of records already"));
        }
        records.sampled()
    }

    #[cfg(feature = "parquet")]
    pub fn of(records: impl Iterator<Item = Result<Record>> + 'a) -> Result<Self> {
        Self::from(Rest::Parsed(Box::new(records))).sampled()
    }

    fn from(rest: Rest<'a>) -> Self {
        Self {
            sample: VecDeque::new(),
            is_keyed: false,
            is_worker_first: false,
            top_keys: Vec::new(),
            rest,
        }
    }

    fn sampled(mut self) -> Result<Self> {
        let mut n_bytes = 0;
        while self.sample.len() < SAMPLE_ROWS && n_bytes < SAMPLE_BYTES {
            let Some((record, size)) = self.rest.next()? else { break };
            self.sample.push_back(record);
            n_bytes += size;
        }
        if let Some(first) = self.sample.front().filter(|_| self.top_keys.is_empty()) {
            self.top_keys = keys(&first.value);
        }
        Ok(self)
    }

    fn take_document(&mut self, bytes: Vec<u8>, reader: &Reader) -> Result<()> {
        // A first line too long for the head may still be one of many.
        let mut values = serde_json::Deserializer::from_slice(&bytes).into_iter::<&RawValue>();
        if let Some(first) =
            values.next().transpose().map_err(|error| json::syntax_error(&error, 1))?
            && !first.get().contains('\n')
            && bytes[values.byte_offset()..].trim_ascii_end().contains(&b'\n')
        {
            self.rest = Rest::Lines { stream: Box::new(std::io::Cursor::new(bytes)), line: 0 };
        } else if bytes.trim_ascii_start().starts_with(b"[") {
            let elements: Vec<&RawValue> =
                serde_json::from_slice(&bytes).map_err(|error| json::syntax_error(&error, 1))?;
            let span = |element: &&RawValue| {
                let start = element.get().as_ptr().addr() - bytes.as_ptr().addr();
                start..start + element.get().len()
            };
            self.rest = Rest::List {
                spans: elements.iter().map(span).collect::<Vec<_>>().into_iter().enumerate(),
                bytes,
            };
        } else {
            let object = parse_object(&bytes, reader)?;
            self.top_keys = keys(&object);
            if reader.reads_marks() && object.has("images") && object.has("annotations") {
                self.sample.push_back(Record { value: object, line: None, path: "$".to_owned() });
                return Ok(());
            } else if own_output::is_named(self.top_keys.iter().map(String::as_str)) {
                return Ok(());
            }
            let Shape { records, is_keyed, is_worker_first } = shape::of(object, reader)?;
            (self.sample, self.is_keyed, self.is_worker_first) =
                (records.into(), is_keyed, is_worker_first);
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Record>> {
        match self.sample.pop_front() {
            Some(record) => Ok(Some(record)),
            None => Ok(self.rest.next()?.map(|(record, _)| record)),
        }
    }
}

/// A JSON document may be one line of any length, and its start looks like that of JSON Lines. So only the name
/// can say that the limit on a line holds for the first.
pub fn with_first_line_checked<R: BufRead>(
    mut stream: R,
    name: &Path,
) -> Result<impl BufRead + use<R>> {
    let name = name.to_string_lossy().to_lowercase();
    let is_lines =
        [".jsonl", ".ndjson"].iter().any(|it| name.trim_end_matches(".gz").ends_with(it));
    let (mut first, limit) = (Vec::new(), if is_lines { MAX_ROW_BYTES } else { 0 });
    match stream.by_ref().take(limit as u64).read_until(b'\n', &mut first)? {
        MAX_ROW_BYTES => Err(limits::row_too_long().on_line(1)),
        _ => Ok(std::io::Cursor::new(first).chain(stream)),
    }
}

/// An object that holds all the records is no record itself, and so has no limit but memory.
fn parse_object(bytes: &[u8], reader: &Reader) -> Result<Json> {
    const FLOATS_PER_VALUE: f64 = 32.0;
    let object = Json::parse(bytes, 1)?;
    if !object.has_oversized() || (reader.records.is_none() && shape::is_one_vote(&object)) {
        return Ok(object);
    }
    let n_values = bytes.iter().filter(|&&byte| matches!(byte, b',' | b'[' | b'{')).count();
    memory::check(
        FLOATS_PER_VALUE * n_values as f64,
        || "holding this JSON whole".to_owned(),
        || "convert it to JSON Lines".to_owned(),
    )?;
    Json::parse_up_to(bytes, 1, usize::MAX)
}

fn keys(object: &Json) -> Vec<String> {
    object.fields().iter().take(SAMPLE_ROWS).map(|(key, _)| key.clone()).collect()
}

impl Rest<'_> {
    /// A record and its size in bytes.
    fn next(&mut self) -> Result<Option<(Record, usize)>> {
        match self {
            Self::None => Ok(None),
            #[cfg(feature = "parquet")]
            Self::Parsed(records) => Ok(records.next().transpose()?.map(|record| (record, 0))),
            Self::List { bytes, spans } => {
                let Some((index, span)) = spans.next() else { return Ok(None) };
                let value = Json::parse(&bytes[span.clone()], 1).or_else(|_| {
                    let lines_before =
                        bytes[..span.start].iter().filter(|&&byte| byte == b'\n').count();
                    Json::parse(&bytes[span.clone()], 1 + lines_before as u64)
                })?;
                Ok(Some((Record { value, line: None, path: format!("$[{index}]") }, span.len())))
            }
            Self::Lines { stream, line } => loop {
                let mut bytes = Vec::new();
                *line += 1;
                match stream.by_ref().take(MAX_ROW_BYTES as u64).read_until(b'\n', &mut bytes)? {
                    0 => return Ok(None),
                    MAX_ROW_BYTES => return Err(limits::row_too_long().on_line(*line)),
                    _ if bytes.trim_ascii().is_empty() => {}
                    size => {
                        let value = Json::parse(bytes.trim_ascii_end(), *line)?;
                        return Ok(Some((
                            Record { value, line: Some(*line), path: "$".to_owned() },
                            size,
                        )));
                    }
                }
            },
        }
    }
}
