//! Transcripts, in tables and in exports.

use super::kind::{Layout, Readable, find_parts};
use crate::Result;
use crate::io::settings::{Missing, Reader};
use crate::io::table::{InputTable, Json, Row};
use crate::io::terms::columns;
use crate::marks::Word;

const NAMES: &str = "truth transcript transcription outputtranscription hypothesis text label answer output response prediction";

impl Readable for Word {
    const IS_WHOLE: bool = true;
    const EXPECTED: &'static str =
        "text, or another that `label` names. If each worker has a column, list those in `worker`";

    fn layout(reader: &Reader, table: &InputTable<'_>) -> Result<Option<Layout<Self>>> {
        // Beside the workers' own texts, a column of truth is not theirs.
        let has_workers = table.header.iter().any(|name| columns::WORKER.tier(name).is_some());
        let names = if has_workers { NAMES.trim_start_matches("truth ") } else { NAMES };
        let columns = match &reader.label {
            Some(given) => Some(vec![columns::position(&table.header, given, "label")?]),
            None => find_parts(table, &[names]),
        };
        let layout = |columns: Vec<usize>| {
            let column = columns[0];
            // Somebody may well say "null", so only the markers that the user gave count.
            let has_markers = reader.missing.is_some();
            let read = move |row: &Row, missing: &Missing| {
                let cell = row.cell(column);
                Ok(if has_markers && missing.has(cell) { Vec::new() } else { Self::split(cell) })
            };
            Layout { columns, read: Box::new(read) }
        };
        Ok(columns.map(layout))
    }

    fn from_json(value: &Json, _: &Json) -> Result<Option<Vec<Self>>> {
        Ok(match (value, value.get("text")) {
            (Json::Scalar(text), _) => Some(Self::split(text)),
            // Label Studio's text area holds a list of lines. A span's `text` is no list.
            (_, Json::List(lines)) => {
                Some(lines.iter().flat_map(|line| Self::split(&line.text())).collect())
            }
            _ => None,
        })
    }
}
