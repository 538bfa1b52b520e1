//! Nested lists in a cell, as JSON writes them or as pandas saves Python's own.

use crate::Result;
use crate::io::table::Json;
use crate::io::terms::cells;

/// A table in memory gives each element of a list as a text of its own, so those are parsed in turn.
pub fn parse(cell: &str) -> Result<Json> {
    let mut list = parse_one(cell)?;
    if let Json::List(elements) = &mut list {
        for element in elements {
            if let Json::Scalar(text) = element
                && text.starts_with(['[', '{'])
                && let Ok(inner) = parse_one(text)
            {
                *element = inner;
            }
        }
    }
    Ok(list)
}

fn parse_one(cell: &str) -> Result<Json> {
    Json::parse(cell.as_bytes(), 1).or_else(|error| {
        let parsed = as_json(cell).and_then(|json| Json::parse(json.as_bytes(), 1).ok());
        parsed.ok_or(error)
    })
}

fn as_json(mut rest: &str) -> Option<String> {
    const SPELLINGS: [(&str, &str); 5] =
        [("(", "["), (")", "]"), ("None", "null"), ("True", "true"), ("False", "false")];
    let mut json = String::new();
    while let Some(first) = rest.chars().next() {
        let (piece, len) = if ['\'', '"'].contains(&first) {
            let (text, len) = cells::quoted(rest, first)?;
            (serde_json::to_string(&text).ok()?, len)
        } else if let Some((python, plain)) =
            SPELLINGS.iter().find(|(python, _)| rest.starts_with(python))
        {
            ((*plain).to_owned(), python.len())
        } else {
            (first.into(), first.len_utf8())
        };
        json += &piece;
        rest = &rest[len..];
    }
    Some(json)
}
