//! Tools that run in a browser may count an emoji as two characters, as UTF-16 does, and do not say so.

use std::ops::Range;

/// The offsets in characters. They are taken to be in UTF-16 if only then they give the `quoted` text or, without that, whole words.
pub fn in_characters(offsets: Range<usize>, text: &str, quoted: Option<&str>) -> Range<usize> {
    if text.chars().all(|character| character.len_utf16() == 1) {
        return offsets;
    }
    let characters = Vec::from_iter(text.chars());
    let mut starts = vec![0];
    for character in &characters {
        starts.push(starts[starts.len() - 1] + character.len_utf16());
    }
    let is_inside_word = |at: usize| {
        at > 0
            && characters
                .get(at - 1..=at)
                .is_some_and(|pair| pair.iter().all(|it| it.is_alphanumeric()))
    };
    let fits = |offsets: &Range<usize>| {
        let Some(own) = characters.get(offsets.clone()).map(String::from_iter) else {
            return false;
        };
        quoted.map_or_else(
            || own == own.trim() && !is_inside_word(offsets.start) && !is_inside_word(offsets.end),
            |quoted| own == quoted,
        )
    };
    match [offsets.start, offsets.end].map(|unit| starts.binary_search(&unit)) {
        [Ok(start), Ok(end)] if !fits(&offsets) && fits(&(start..end)) => start..end,
        _ => offsets,
    }
}
