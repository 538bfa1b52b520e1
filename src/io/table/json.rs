//! A JSON value whose objects keep their order.
//!
//! serde_json's own does so only under a feature, which would change it for our dependents too.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::error::Place;
use crate::io::settings::limits::MAX_VALUES;
use crate::{Error, Result};

pub struct Record {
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

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    /// A string, number or Boolean, as text.
    Scalar(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
    /// A list or an object that would have taken its record past [`MAX_VALUES`].
    Oversized,
}

impl Json {
    /// `first_line` is the line of the file on which `bytes` start. Nesting is limited to 128.
    pub fn parse(bytes: &[u8], first_line: u64) -> Result<Self> {
        Self::parse_up_to(bytes, first_line, MAX_VALUES)
    }

    pub fn parse_up_to(bytes: &[u8], first_line: u64, n_values: usize) -> Result<Self> {
        let bytes = mended(bytes);
        let mut parser = serde_json::Deserializer::from_slice(&bytes);
        let value = AnyJson(&Cell::new(n_values)).deserialize(&mut parser);
        value
            .and_then(|value| parser.end().map(|()| value))
            .map_err(|error| syntax_error(&error, first_line))
    }

    pub fn has_oversized(&self) -> bool {
        let inner = self.elements().iter().chain(self.fields().iter().map(|(_, value)| value));
        *self == Self::Oversized || inner.into_iter().any(Self::has_oversized)
    }

    pub fn get(&self, key: &str) -> &Self {
        self.fields().iter().find(|(name, _)| name == key).map_or(&Self::Null, |(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields().iter().any(|(name, _)| name == key)
    }

    /// The first of these fields that is not null.
    pub fn first_of(&self, keys: &[&str]) -> &Self {
        keys.iter()
            .map(|key| self.get(key))
            .find(|value| **value != Self::Null)
            .unwrap_or(&Self::Null)
    }

    /// A field that is not empty, at the top of a record or one level down.
    pub fn field(&self, name: &str) -> Option<Cow<'_, str>> {
        let inner = ["data", "fields", "metadata", "meta"].into_iter().map(|key| self.get(key));
        let objects = std::iter::once(self).chain(inner);
        objects.map(|object| object.get(name).text()).find(|text| !text.is_empty())
    }

    pub fn fields(&self) -> &[(String, Self)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    pub fn elements(&self) -> &[Self] {
        if let Self::List(elements) = self { elements } else { &[] }
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// The value as text. A list of one is its element, and other lists stay JSON.
    pub fn text(&self) -> Cow<'_, str> {
        match (self, self.elements()) {
            (Self::Null, _) => "".into(),
            (Self::Scalar(text), _) => text.into(),
            (_, [only]) => only.text(),
            _ => self.to_string().into(),
        }
    }

    /// The same, for a row of a table, where only a null is wholly empty.
    pub fn cell(&self) -> Cow<'_, str> {
        if matches!(self, Self::Scalar(text) if text.is_empty()) { " ".into() } else { self.text() }
    }

    /// Appends the values inside nested objects, named by their paths.
    pub fn flatten(&self, prefix: &str, leaves: &mut Vec<(String, String)>) {
        for (name, value) in self.fields() {
            match value.is_object() {
                true => value.flatten(&format!("{prefix}{name}."), leaves),
                false => leaves.push((format!("{prefix}{name}"), value.cell().into_owned())),
            }
        }
    }
}

/// Python writes NaN and Infinity, which JSON lacks. They become null. A whole number that may be past 64 bits,
/// such as a UUID, is put in quotes, since the parser would round it.
pub fn mended(bytes: &[u8]) -> Cow<'_, [u8]> {
    const SAFE_LEN: usize = 19;
    let (mut mended, mut n_copied, mut at, mut is_quoted) = (Vec::new(), 0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        is_quoted ^= byte == b'"';
        if is_quoted || !matches!(byte, b'N' | b'I' | b'-' | b'0'..=b'9') {
            at += 1 + usize::from(byte == b'\\');
            continue;
        }
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let word = &bytes[at..][..bytes[at..].iter().take_while(is_part).count()];
        let parts: &[&[u8]] = match word {
            b"NaN" | b"Infinity" | b"-Infinity" => &[b"null"],
            [_, digits @ ..] if word.len() > SAFE_LEN && digits.iter().all(u8::is_ascii_digit) => {
                &[b"\"", word, b"\""]
            }
            _ => &[],
        };
        if !parts.is_empty() {
            mended.extend(bytes[n_copied..at].iter().chain(parts.iter().copied().flatten()));
            n_copied = at + word.len();
        }
        at += word.len();
    }
    if n_copied == 0 { bytes.into() } else { [&mended, &bytes[n_copied..]].concat().into() }
}

pub fn syntax_error(error: &serde_json::Error, first_line: u64) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
    let place = Place {
        line: Some(first_line + error.line().max(1) as u64 - 1),
        column: Some(error.column().max(1) as u64),
        ..Place::default()
    };
    match cause {
        "recursion limit exceeded" => Error::too_large("the JSON is nested more than 128 deep"),
        _ if error.is_eof() => {
            Error::input("the JSON ends early").with_remedy("is the file cut off?")
        }
        "expected value" => Error::input("the JSON is not valid: a value must start here")
            .with_remedy("write null for None, and put text in double quotes"),
        _ => Error::input(format!("the JSON is not valid: {cause}")),
    }
    .at(place)
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Scalar(text) => write!(f, "{}", serde_json::Value::from(&**text)),
            Self::Oversized => write!(f, "[[over {MAX_VALUES} values]]"),
            Self::List(elements) => write!(
                f,
                "[{}]",
                elements.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
            ),
            Self::Object(fields) => write!(
                f,
                "{{{}}}",
                fields
                    .iter()
                    .map(|(name, value)| format!("{}: {value}", Self::Scalar(name.clone())))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }
}

/// It holds how many more values may be kept.
#[derive(Clone, Copy)]
struct AnyJson<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for AnyJson<'_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        self.0.set(self.0.get().saturating_sub(1));
        deserializer.deserialize_any(self)
    }
}

impl AnyJson<'_> {
    /// `None` if the parts are too many. Their allowance then goes to what follows.
    fn parts<T, E>(
        self,
        mut next: impl FnMut() -> Result<Option<T>, E>,
    ) -> Result<Option<Vec<T>>, E> {
        let (allowance, mut parts) = (self.0.get(), Vec::new());
        while let Some(part) = next()? {
            if self.0.get() == 0 {
                self.0.set(allowance);
                return Ok(None);
            }
            parts.push(part);
        }
        Ok(Some(parts))
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Json, E> {
            Ok(Json::Scalar(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyJson<'_> {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Json, A::Error> {
        let elements = self.parts(|| list.next_element_seed(self))?;
        while elements.is_none() && list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(elements.map_or(Json::Oversized, Json::List))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Json, A::Error> {
        let fields = self.parts(|| object.next_entry_seed(std::marker::PhantomData, self))?;
        while fields.is_none() && object.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {}
        Ok(fields.map_or(Json::Oversized, Json::Object))
    }
}
