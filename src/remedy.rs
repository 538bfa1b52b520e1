//! What to do about an error or a warning.

use std::fmt;

use crate::text::printable;

/// What to do about an [`Error`](crate::Error) or a [`Warning`](crate::Warning).
///
/// It prints as advice, such as ``raise `max_iterations` ``, and any text converts into one. Where we know the
/// very settings that may help, it has them as [suggestions](Self::suggestions).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Remedy {
    #[cfg_attr(feature = "serde", serde(rename = "remedy"))]
    pub(crate) advice: String,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    suggestions: Vec<Suggestion>,
}

/// Settings to try together, each with its value as a user would type it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Suggestion(pub(crate) Vec<(String, Option<String>)>);

/// A remedy whose `{}` are suggestions, so that its words and its data cannot differ.
macro_rules! remedy {
    ($advice:literal $(, $name:ident = $suggestion:expr)+ $(,)?) => {{
        $(let $name: $crate::Suggestion = $suggestion;)+
        $crate::Remedy::new(format!($advice $(, $name = $name)+), vec![$($name),+])
    }};
}
pub(crate) use remedy;

impl Remedy {
    /// The settings that the advice names, by the names of their setters.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        crate::message::settings_in(&self.advice)
    }

    /// Other ways to run the same call, likeliest first. There are none where only the user can know the value.
    pub fn suggestions(&self) -> &[Suggestion] {
        &self.suggestions
    }

    pub(crate) fn new(advice: String, suggestions: Vec<Suggestion>) -> Self {
        Self { advice, suggestions }
    }
}

/// What only the readers of files need.
#[cfg(feature = "csv")]
impl Remedy {
    /// `use A, or B`, with three at most. Each suggestion comes with what to say after it.
    pub(crate) fn any_of(choices: impl IntoIterator<Item = (Suggestion, String)>) -> Self {
        const SHOWN: usize = 3;
        let mut phrases = Vec::new();
        let mut suggestions = Vec::new();
        for (suggestion, remark) in choices.into_iter().take(SHOWN) {
            phrases.push(format!("{suggestion}{remark}"));
            suggestions.push(suggestion);
        }
        Self { advice: format!("use {}", phrases.join(", or ")), suggestions }
    }

    pub(crate) fn or(mut self, other: Self) -> Self {
        self.advice += &format!(", or {}", other.advice);
        self.suggestions.extend(other.suggestions);
        self
    }
}

impl<T: Into<String>> From<T> for Remedy {
    fn from(advice: T) -> Self {
        Self::new(advice.into(), Vec::new())
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.advice))
    }
}

impl Suggestion {
    /// The name of each setter, and its value. One that is only to be turned on has `true`.
    pub fn changes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_deref().unwrap_or("true")))
    }

    pub(crate) fn set(setting: &str, value: impl ToString) -> Self {
        Self::default().and(setting, value)
    }

    pub(crate) fn and(mut self, setting: &str, value: impl ToString) -> Self {
        self.0.push((setting.to_owned(), Some(value.to_string())));
        self
    }

    #[cfg(feature = "csv")]
    pub(crate) fn flag(setting: &str) -> Self {
        Self::default().and_flag(setting)
    }

    #[cfg(feature = "csv")]
    pub(crate) fn with(mut self, other: &Self) -> Self {
        self.0.retain(|(setting, _)| other.0.iter().all(|(later, _)| later != setting));
        self.0.extend_from_slice(&other.0);
        self
    }

    #[cfg(feature = "csv")]
    pub(crate) fn and_flag(mut self, setting: &str) -> Self {
        self.0.push((setting.to_owned(), None));
        self
    }
}

/// As in `` `label` "my column" `format` counts ``.
impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain =
            |value: &str| value.chars().all(|c| c.is_alphanumeric() || "_.,/:-".contains(c));
        for (index, (setting, value)) in self.0.iter().enumerate() {
            write!(f, "{}`{setting}`", if index == 0 { "" } else { " " })?;
            match value {
                Some(value) if is_plain(value) && !value.is_empty() => write!(f, " {value}")?,
                Some(value) => write!(f, " {value:?}")?,
                None => {}
            }
        }
        Ok(())
    }
}
