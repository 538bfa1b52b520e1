//! Spans as BIO tags, in the layout of CoNLL.

use std::io::Write;
use std::ops::Range;

use crate::marks::{MarkFit, MarkedItem, Span};
use crate::{Error, ItemData, Result, text};

/// Writes a line for each token, with a tab and its tag, and a blank line after each item. The items are in order of first
/// appearance.
///
/// The tokens come from the items' own data: from `tokens`, as BIO files give them, or else from `text`. That is cut at spaces,
/// around punctuation and where spans start and end, unless `length` shows that the offsets count its words. With only a
/// `length`, each token is called by its position.
///
/// # Errors
/// If an item has none of those columns, two of its spans overlap, or writing fails.
pub fn write_bio(fit: &MarkFit<Span>, mut out: impl Write) -> Result<()> {
    for item in fit.items() {
        let spans = item.marks();
        if let Some(pair) = spans.windows(2).find(|pair| pair[0].end() > pair[1].start()) {
            let problem = format!(
                "item {} has the spans {} and {}, and BIO tags cannot overlap",
                text::quote(item.name()),
                pair[0],
                pair[1]
            );
            return Err(Error::unsupported(problem).with_remedy("write a table instead"));
        }
        for (offsets, token) in tokens(item, fit.data().item_data())? {
            let before = spans.partition_point(|span| span.end() <= offsets.start);
            match spans.get(before).filter(|span| span.start() < offsets.end) {
                Some(span) => {
                    let prefix = if offsets.start <= span.start() { 'B' } else { 'I' };
                    writeln!(
                        out,
                        "{token}\t{prefix}-{}",
                        span.label().replace(char::is_whitespace, "_")
                    )?;
                }
                None => writeln!(out, "{token}\tO")?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Each token with its offsets. Those of a token that follows white space take that in.
fn tokens(item: MarkedItem<'_, Span>, about: &ItemData) -> Result<Vec<(Range<usize>, String)>> {
    let numbered = |tokens: &mut dyn Iterator<Item = String>| {
        tokens.enumerate().map(|(at, token)| (at..at + 1, token)).collect()
    };
    let name = item.name();
    let Some(length) = Span::text_length(name, about)? else {
        let error = Error::input(format!("BIO tags need the text of item {}", text::quote(name)));
        return Err(error.with_remedy("give `item_data` with a column text, tokens or length"));
    };
    Ok(match (Span::tokens(name, about), about.get(name, "text")) {
        (Some(tokens), _) => numbered(&mut tokens.into_iter().map(String::from)),
        (_, Some(text)) => cut(text, item.marks()),
        (None, None) => numbered(&mut (0..length).map(|at| at.to_string())),
    })
}

fn cut(text: &str, spans: &[Span]) -> Vec<(Range<usize>, String)> {
    let cuts =
        foldhash::HashSet::from_iter(spans.iter().flat_map(|span| [span.start(), span.end()]));
    let mut tokens: Vec<(Range<usize>, String)> = Vec::new();
    let mut is_in_word = false;
    // Where the last token ended, or a later cut. So a span that starts with a space still begins at its first token.
    let mut start = 0;
    for (at, character) in text.chars().enumerate() {
        if cuts.contains(&at) {
            start = at;
            is_in_word = false;
        }
        let is_letter = character.is_alphanumeric()
            || unicode_normalization::char::is_combining_mark(character);
        match tokens.last_mut() {
            _ if character.is_whitespace() => {}
            Some((offsets, token)) if is_in_word && is_letter => {
                offsets.end = at + 1;
                token.push(character);
            }
            _ => tokens.push((start..at + 1, character.into())),
        }
        if !character.is_whitespace() {
            start = at + 1;
        }
        is_in_word = is_letter;
    }
    tokens
}
