//! Spans, in tables, in exports and as tags.

use super::kind::{Layout, Readable, find_parts, labels, number};
use crate::io::settings::Reader;
use crate::io::table::{InputTable, Json};
use crate::io::terms::places;
use crate::io::terms::tags::Tag;
use crate::marks::Span;
use crate::{Error, Result, text};

const USUAL_LABEL: &str = "span";

impl Readable for Span {
    const EXPECTED: &'static str = "start and end, or a column of BIO tags";

    fn layout(reader: &Reader, table: &InputTable<'_>) -> Result<Option<Layout<Self>>> {
        let new = |offsets: &[f64], label: &str| span(offsets[0], offsets[1], label);
        find_parts(table, &places::SPAN)
            .map(|columns| Layout::of_places(reader, table, columns, new))
            .transpose()
    }

    fn from_json(value: &Json, _: &Json) -> Result<Option<Vec<Self>>> {
        // Label Studio gives a span of HTML its offsets in the whole text apart.
        let offsets = if value.has("globalOffsets") { value.get("globalOffsets") } else { value };
        let (start, end, labels) = match value.elements() {
            [start, end, label] => (start, end, vec![label.text().into_owned()]),
            _ if value.has("startOffset") && !value.has("globalOffsets") => {
                return Err(Error::unsupported(
                    "the span counts from the start of a paragraph, and not of the text",
                ));
            }
            _ => (
                offsets.first_of(&["start", "start_offset", "begin", "start_char"]),
                offsets.first_of(&["end", "end_offset", "end_char"]),
                labels(
                    value,
                    &["labels", "hypertextlabels", "label", "type", "entity", "tag"],
                    USUAL_LABEL,
                ),
            ),
        };
        let (Json::Scalar(start), Json::Scalar(end)) = (start, end) else { return Ok(None) };
        labels
            .iter()
            .map(|label| span(number(start)?, number(end)?, label))
            .collect::<Result<_>>()
            .map(Some)
    }

    fn align(&mut self, text: &str, quoted: Option<&str>) {
        let offsets = super::offsets::in_characters(self.start..self.end, text, quoted);
        self.start = offsets.start;
        self.end = offsets.end;
    }

    fn from_tags(tags: &[&str]) -> Option<Result<Vec<Self>>> {
        Some(decode(tags))
    }
}

fn span(start: f64, end: f64, label: &str) -> Result<Span> {
    match [start, end].into_iter().find(|offset| *offset < 0.0 || offset.fract() != 0.0) {
        Some(offset) => {
            Err(Error::input(format!("the offset {offset} is no count of characters or tokens")))
        }
        None => Span::new(start as usize, end as usize, label),
    }
}

/// An I that follows no span with its label begins one, as in the IO scheme.
fn decode(tags: &[&str]) -> Result<Vec<Span>> {
    let mut spans: Vec<Span> = Vec::new();
    let mut open = None;
    for (at, &cell) in tags.iter().enumerate() {
        let tag = Tag::parse(cell).ok_or_else(|| {
            Error::input(format!("{} is no tag such as O, B-PER or I-PER", text::quote(cell)))
        })?;
        match (tag.label, spans.last_mut()) {
            (None, _) => {}
            (label, Some(last)) if tag.may_continue && label == open => last.end = at + 1,
            (Some(label), _) => spans.push(Span::new(
                at,
                at + 1,
                if label.is_empty() { USUAL_LABEL } else { label },
            )?),
        }
        open = if tag.may_be_continued { tag.label } else { None };
    }
    Ok(spans)
}
