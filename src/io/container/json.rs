//! A JSON value whose objects keep their order.
//!
//! serde_json's own does so only under a feature, which would change it for our dependents too.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::error::Place;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::io) enum Json {
    Null,
    /// A string, number or Boolean, as text.
    Scalar(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    /// `first_line` is the line of the file on which `bytes` start. Nesting is limited to 128.
    pub fn parse(bytes: &[u8], first_line: u64) -> Result<Self> {
        serde_json::from_slice(bytes).map_err(|error| syntax_error(&error, first_line))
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

    pub fn fields(&self) -> &[(String, Self)] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    pub fn elements(&self) -> &[Self] {
        if let Self::List(elements) = self { elements } else { &[] }
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// The value as one cell. A list of one is its element, and longer ones stay JSON.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Scalar(text) => text.into(),
            Self::List(elements) if elements.len() <= 1 => {
                elements.first().map_or("".into(), Self::text)
            }
            _ => self.to_string().into(),
        }
    }

    /// Appends the values inside nested objects, named by their paths.
    pub fn flatten(&self, prefix: &str, leaves: &mut Vec<(String, String)>) {
        for (name, value) in self.fields() {
            match value.is_object() {
                true => value.flatten(&format!("{prefix}{name}."), leaves),
                false => leaves.push((format!("{prefix}{name}"), value.text().into_owned())),
            }
        }
    }
}

pub(super) fn syntax_error(error: &serde_json::Error, first_line: u64) -> Error {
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
            .with_remedy("write null for NaN, Infinity or None"),
        _ => Error::input(format!("the JSON is not valid: {cause}")),
    }
    .at(place)
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Scalar(text) => write!(f, "{text:?}"),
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
                    .map(|(name, value)| format!("{name:?}: {value}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyJson)
    }
}

struct AnyJson;

macro_rules! scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Json, E> {
            Ok(Json::Scalar(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyJson {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Json, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Json::Object)
    }
}
