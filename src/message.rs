//! What errors and warnings say: a problem, and what to do about it.

use std::fmt;

use crate::Remedy;
use crate::text::printable;

/// Both parts mark a setting with backticks, and have users' text only in double quotes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Message {
    pub problem: String,
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub remedy: Option<Remedy>,
}

impl Message {
    pub fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), remedy: None }
    }

    /// The whole message, with each setting that `spell` knows in its spelling.
    pub fn describe(&self, spell: impl Fn(&str) -> Option<String>) -> String {
        let mut described = String::new();
        for (text, setting) in pieces(&self.to_string()) {
            described += text;
            if let Some(setting) = setting {
                described += &spell(setting).unwrap_or_else(|| format!("`{setting}`"));
            }
        }
        described
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.problem))?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

pub(crate) fn settings_in(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|(_, setting)| setting)
}

/// Each stretch of plain text, with the setting that follows it.
fn pieces(mut rest: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    std::iter::from_fn(move || {
        let (text, after) = rest.split_at(unquoted_backtick(rest).unwrap_or(rest.len()));
        match after.strip_prefix('`').and_then(|after| after.split_once('`')) {
            Some((setting, after)) => {
                rest = after;
                Some((text, Some(setting)))
            }
            None => (!rest.is_empty()).then(|| (std::mem::take(&mut rest), None)),
        }
    })
}

fn unquoted_backtick(text: &str) -> Option<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.bytes().position(|byte| {
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && is_quoted && !is_escaped;
        byte == b'`' && !is_quoted
    })
}
