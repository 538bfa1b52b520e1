//! The records of a JSON document or of JSON Lines, one at a time.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::ops::Range;

use serde_json::value::RawValue;

use super::json::{self, Json};
use crate::Result;
use crate::error::Place;
use crate::io::limits::{self, MAX_ROW_BYTES, SAMPLE_BYTES, SAMPLE_ROWS};
use crate::io::table::has_role;

pub(in crate::io) struct Record {
    pub value: Json,
    pub line: Option<u64>,
    pub path: String,
}

impl Record {
    /// The place of what lies at `inner`, such as `.annotations[0]`.
    pub fn place(&self, inner: impl std::fmt::Display) -> Place {
        Place {
            line: self.line,
            json_path: Some(format!("{}{inner}", self.path)),
            ..Place::default()
        }
    }
}

pub(in crate::io) struct Records<'a> {
    /// The first records, read ahead so that their shape can be seen.
    pub sample: VecDeque<Record>,
    /// Whether each record is one entry of a single object, as `[key, value]`.
    pub is_keyed: bool,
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
    None,
}

impl<'a> Records<'a> {
    pub(super) fn new(head: &[u8], stream: impl BufRead + 'a) -> Result<Self> {
        let mut records = Self { sample: VecDeque::new(), is_keyed: false, rest: Rest::None };
        // Lines, if the first holds a whole value and more follows.
        let (first, more) = head
            .trim_ascii()
            .split_at(head.trim_ascii().iter().position(|&byte| byte == b'\n').unwrap_or(0));
        if !more.is_empty() && serde_json::from_slice::<&RawValue>(first).is_ok() {
            records.rest = Rest::Lines { stream: Box::new(stream), line: 0 };
        } else {
            records.take_document(super::read_whole(stream)?)?;
        }
        let mut n_bytes = 0;
        while records.sample.len() < SAMPLE_ROWS && n_bytes < SAMPLE_BYTES {
            let Some((record, size)) = records.rest.next()? else { break };
            records.sample.push_back(record);
            n_bytes += size;
        }
        Ok(records)
    }

    fn take_document(&mut self, bytes: Vec<u8>) -> Result<()> {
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
            self.take_object(Json::parse(&bytes, 1)?);
        }
        Ok(())
    }

    /// An object may wrap the list of records, hold columns, be one record, or be keyed by item.
    fn take_object(&mut self, object: Json) {
        let fields = object.fields();
        let record = |value: Json, path: String| Record { value, line: None, path };
        let is_filled = |value: &Json| value.is_object() || !value.elements().is_empty();
        let lists: Vec<_> = fields
            .iter()
            .filter(|(_, value)| value.elements().first().is_some_and(is_filled))
            .collect();
        let n_roles = fields.iter().filter(|(name, _)| has_role(name)).count();

        if let ([(name, list)], 0..=1) = (&lists[..], n_roles)
            && !object.has("id")
        {
            let header = object
                .has("columns")
                .then(|| record(object.get("columns").clone(), "$.columns".to_owned()));
            let elements = list
                .elements()
                .iter()
                .enumerate()
                .map(|(index, value)| record(value.clone(), format!("$.{name}[{index}]")));
            self.sample = header.into_iter().chain(elements).collect();
        } else if n_roles >= 1
            && fields.len() > 1
            && fields.iter().all(|(_, value)| is_filled(value))
        {
            self.sample = transpose(fields)
                .into_iter()
                .map(|(key, row)| record(Json::Object(row), format!("$.*[{key}]")))
                .collect();
        } else if n_roles >= 2 || object.has("id") || object.has("_input_hash") {
            self.sample.push_back(record(object, "$".to_owned()));
        } else if let Json::Object(fields) = object {
            self.is_keyed = true;
            let entry = |(key, value): (String, Json)| {
                let path = format!("$[{key:?}]");
                record(Json::List(vec![Json::Scalar(key), value]), path)
            };
            self.sample = fields.into_iter().map(entry).collect();
        }
    }

    pub fn next(&mut self) -> Result<Option<Record>> {
        match self.sample.pop_front() {
            Some(record) => Ok(Some(record)),
            None => Ok(self.rest.next()?.map(|(record, _)| record)),
        }
    }
}

/// Columns that are lists, or objects keyed by row as pandas writes them, turned into rows.
fn transpose(columns: &[(String, Json)]) -> Vec<(String, Vec<(String, Json)>)> {
    let (mut rows, mut keys) = (Vec::new(), crate::intern::Interner::default());
    for (name, column) in columns {
        let listed =
            column.elements().iter().enumerate().map(|(index, value)| (index.to_string(), value));
        for (key, value) in
            listed.chain(column.fields().iter().map(|(key, value)| (key.clone(), value)))
        {
            let index = keys.intern(&key) as usize;
            if index == rows.len() {
                rows.push((key, Vec::new()));
            }
            rows[index].1.push((name.clone(), value.clone()));
        }
    }
    rows
}

impl Rest<'_> {
    /// A record and its size in bytes.
    fn next(&mut self) -> Result<Option<(Record, usize)>> {
        match self {
            Self::None => Ok(None),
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
