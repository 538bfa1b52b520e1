//! What one file or sheet holds: rows, or records that may be read as rows.

use std::io::Read;
use std::path::Path;

use super::input::InputTable;
use super::row::Rows;
use super::{conll, delimited};
#[cfg(feature = "json")]
use super::{
    json_rows,
    records::{self, Records},
};
use crate::io::settings::Reader;
#[cfg(feature = "json")]
use crate::io::terms::own_output;
use crate::{Error, Result};

pub enum Content<'a> {
    Rows(Box<dyn Rows + 'a>),
    #[cfg(feature = "json")]
    Json(Records<'a>),
    /// What crowdlabel wrote, and is no table.
    Document,
}

impl<'a> Content<'a> {
    /// `text` is the start of the stream.
    #[cfg_attr(not(feature = "json"), expect(unused_variables))]
    pub fn of_text(
        text: &[u8],
        stream: impl Read + 'a,
        name: &Path,
        reader: &Reader,
    ) -> Result<Self> {
        let mut tokens = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (tokens.next(), tokens.next()) {
            #[cfg(feature = "json")]
            (Some(b'['), Some(b'{' | b'[' | b']') | None)
            | (Some(b'{'), Some(b'"' | b'}' | b'\'') | None)
            | (Some(b'['), Some(b'"')) => {
                let stream = std::io::BufReader::with_capacity(
                    crate::io::bytes::lookahead::HEAD_BYTES,
                    stream,
                );
                let stream = records::with_first_line_checked(stream, name)?;
                Ok(Content::Json(Records::new(text, stream, reader)?))
            }
            #[cfg(not(feature = "json"))]
            (Some(b'[' | b'{'), Some(b'{' | b'"')) => {
                Err(Error::unsupported("this is JSON, which needs crowdlabel's feature json"))
            }
            _ if reader.records.is_some() => {
                Err(Error::input("`records` is given, but this is no JSON"))
            }
            _ if reader.reads_marks() && conll::n_workers(text) > 0 => {
                Ok(Content::Rows(Box::new(conll::Lines::new(stream, conll::n_workers(text)))))
            }
            _ => Ok(Content::Rows(Box::new(delimited::open(text, stream, reader)?))),
        }
    }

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
