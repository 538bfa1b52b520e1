//! What a cell says: a plain value, or a list as JSON, Python, NumPy or R print one.

use crate::data::spelling;
use crate::{Error, Result, text};

pub const NO_LABELS: &str = "[]";

/// A cell without the spaces around it, the quotes that a leading space kept literal, or the apostrophe
/// that kept a spreadsheet from running it.
#[inline(always)]
pub fn trim(cell: &str) -> &str {
    if is_trimmed(cell.as_bytes()) {
        return cell;
    }
    let trimmed =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    text::without_apostrophe(unquoted.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed))
}

/// A quick test, which nearly every cell passes, that [`trim`] would change nothing.
#[inline(always)]
pub fn is_trimmed(cell: &[u8]) -> bool {
    cell.first() != Some(&b'\'')
        && [cell.first(), cell.last()]
            .into_iter()
            .all(|edge| edge.is_some_and(u8::is_ascii_graphic))
}

/// The elements, if the cell is a flat list of numbers, Booleans, nulls and quoted text.
pub fn list(cell: &str) -> Option<Vec<String>> {
    let inside = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    let tuple = || inside("(", ')').filter(|tuple| tuple.contains(','));
    values(inside("[", ']').or_else(|| inside("c(", ')')).or_else(tuple)?, ",)")
}

/// The keys and their values, if the cell is a flat object of JSON or a dictionary of Python's.
pub fn map(cell: &str) -> Option<Vec<[String; 2]>> {
    let inside = cell.trim_start_matches("Counter(").trim_end_matches(')');
    let inside = inside.strip_prefix('{')?.strip_suffix('}')?;
    let values = values(inside, ",):").filter(|it| it.is_empty() || inside.contains(':'))?;
    let (pairs, odd) = values.as_chunks();
    odd.is_empty().then(|| pairs.to_vec())
}

fn values(mut rest: &str, gaps: &str) -> Option<Vec<String>> {
    let is_gap = |c: char| gaps.contains(c) || c.is_whitespace();
    let mut elements = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_gap);
        // NumPy prints 2 as `np.int64(2)`.
        rest = rest
            .strip_prefix("np.")
            .and_then(|typed| Some(typed.split_once('(')?.1))
            .unwrap_or(rest);
        let (element, len) = match rest.chars().next() {
            None => return Some(elements),
            Some(quote @ ('"' | '\'')) => quoted(rest, quote)?,
            Some(_) => rest
                .split(is_gap)
                .next()
                .and_then(|word| Some((bare(word)?.to_owned(), word.len())))?,
        };
        elements.push(element);
        rest = &rest[len..];
    }
}

/// The elements, if the cell is an array as PostgreSQL prints one that needs no quotes.
pub fn array(cell: &str) -> Option<Vec<String>> {
    let inside = cell
        .strip_prefix('{')?
        .strip_suffix('}')
        .filter(|it| !it.contains(['"', '\'', ':', '{']))?;
    Some(inside.split(',').map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect())
}

/// The text, and how many bytes it takes with its quotes.
pub fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut chars, mut found) = (text.char_indices().skip(1), String::new());
    while let Some((at, c)) = chars.next() {
        match c {
            _ if c == quote => {
                // Only JSON writes a letter as an escape.
                #[cfg(feature = "json")]
                let found = serde_json::from_str(&text[..=at]).unwrap_or(found);
                return Some((found, at + 1));
            }
            '\\' => found.push(chars.next()?.1),
            _ => found.push(c),
        }
    }
    None
}

fn bare(word: &str) -> Option<&str> {
    match word.to_lowercase().as_str() {
        "null" | "none" | "nan" | "na" => Some(""),
        "true" | "false" => Some(word),
        _ => spelling::number(word).map(|_| word),
    }
}

/// The elements of a list, or of text that is joined by one of these separators.
pub fn elements(cell: &str, separators: &[char]) -> Vec<String> {
    let split = || cell.split(separators).map(|part| part.trim().to_owned()).collect();
    if cell.is_empty() { Vec::new() } else { list(cell).unwrap_or_else(split) }
}

/// A whole number of items or labels. Spreadsheets write 3 as `3.0`, and 0 as nothing.
pub fn count(cell: &str) -> Result<u64> {
    let digits = cell
        .split_once(['.', ','])
        .filter(|(_, zeros)| zeros.len() < 3 && zeros.bytes().all(|byte| byte == b'0'))
        .map_or(cell, |(whole, _)| whole);
    // R and spreadsheets write round numbers as 1e+05.
    let scientific = || {
        let number: f64 = cell.parse().ok().filter(|_| cell.contains(['e', 'E']))?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
    };
    match digits.parse().ok().or_else(scientific) {
        _ if cell.is_empty() => Ok(0),
        Some(count) => Ok(count),
        None => Err(Error::input(format!("{} is not a count", text::quote(cell)))),
    }
}

/// Whether a cell says that its class was chosen, if it is a tick at all.
pub fn tick(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "1" | "1.0" | "1,0" | "true" | "x" => Some(true),
        "0" | "0.0" | "0,0" | "false" => Some(false),
        _ => None,
    }
}

/// What may join several labels in a cell that is no list, likeliest first.
#[derive(Clone)]
pub struct Joiners(Vec<char>);

impl Joiners {
    pub fn of(candidates: &[char]) -> Self {
        Self(candidates.to_vec())
    }

    /// By a sample of the cells. A comma joins only if nothing else does, since it may be in a name, and what is
    /// in a name that a list quotes does not.
    pub fn in_cells<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let (mut quoted, mut plain) = (Vec::new(), Vec::new());
        for cell in cells {
            match list(cell) {
                Some(names) => quoted.extend(names),
                None => plain.push(cell),
            }
        }
        let mut candidates = vec!['|', ';', ','];
        candidates.retain(|&c| !quoted.iter().any(|name| name.contains(c)));
        let seen = candidates.iter().find(|&&c| plain.iter().any(|cell| cell.contains(c)));
        Self(seen.map_or_else(|| candidates.clone(), |&seen| vec![seen]))
    }

    /// The elements of a list, or of joined text. The first candidate to occur is the joiner from then on.
    pub fn elements(&mut self, cell: &str) -> Vec<String> {
        if let Some(elements) = array(cell) {
            return elements;
        }
        if let Some(&joiner) = self.0.iter().find(|&&c| cell.contains(c) && list(cell).is_none()) {
            self.0 = vec![joiner];
        }
        elements(cell, &self.0).into_iter().filter(|element| !element.is_empty()).collect()
    }
}

/// What a cell says, as the answer of one worker.
pub enum Answer {
    /// It is a label as it stands.
    Plain,
    Listed(Vec<String>),
    /// An object, or a list that is not flat.
    Nested,
}

impl Answer {
    #[inline]
    pub fn of(cell: &str) -> Self {
        match cell.as_bytes() {
            [b'[' | b'{', ..] | [b'c', b'(', ..] => Self::of_bracketed(cell),
            _ => Self::Plain,
        }
    }

    #[cold]
    fn of_bracketed(cell: &str) -> Self {
        match (list(cell), cell.as_bytes()) {
            (Some(mut labels), _) => {
                labels.retain(|label| !label.is_empty());
                Self::Listed(labels)
            }
            // Language models give their verdicts as `[[A]]`.
            (None, [b'[', b'[', b'A'..=b'Z', ..]) => Self::Plain,
            (None, [b'[' | b'{', b'"' | b'\'' | b'{' | b'[', ..]) => Self::Nested,
            _ => Self::Plain,
        }
    }
}

/// Several labels, as one cell.
pub fn joined(labels: &[impl AsRef<str>]) -> String {
    match labels {
        [only] => only.as_ref().to_owned(),
        _ => listed(labels),
    }
}

/// Any number of labels, as a list.
pub fn listed(labels: &[impl AsRef<str>]) -> String {
    let quote = |label: &str| format!("\"{}\"", label.replace('\\', "\\\\").replace('"', "\\\""));
    format!("[{}]", labels.iter().map(|label| quote(label.as_ref())).collect::<Vec<_>>().join(", "))
}

pub fn not_single(cell: &str) -> Error {
    Error::input(format!(
        "the answer {} is not a single label, and an item has one class",
        text::quote(cell)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_come_in_each_languages_print() {
        for cell in [
            r#"["it's", "2"]"#,
            r#"['it\'s', 2]"#,
            r#"["it's" '2']"#,
            r#"c("it's", 2)"#,
            r#"(np.str_("it's"), np.int64(2))"#,
        ] {
            assert_eq!(list(cell).unwrap(), ["it's", "2"], "{cell}");
        }
        assert_eq!(list(&joined(&["a\"\\", "b"])).unwrap(), ["a\"\\", "b"]);
        assert!(["[A]", "[[1]]", "['open]", "cat"].iter().all(|cell| list(cell).is_none()));
    }
}
