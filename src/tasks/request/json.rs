//! A request as a map from the names of its options to their values.

use serde::{Deserialize, Deserializer, Serializer, de, ser};
use serde_json::{Map, Number, Value};

use super::{Argument, Arity, Request, Seal, TaskOption};

pub fn serialize<S: Serializer>(request: &impl Request, serializer: S) -> Result<S::Ok, S::Error> {
    let mut map = Map::new();
    for option in request.declared(Seal).into_iter().filter(TaskOption::is_given) {
        let values: Option<Vec<Value>> = option.arguments.iter().map(to_json).collect();
        let mut values = values.ok_or_else(|| {
            ser::Error::custom(format_args!("`{}` is no path that text can hold", option.name))
        })?;
        let value = match option.arity {
            Arity::Flag => Value::Bool(true),
            Arity::One => values.swap_remove(0),
            Arity::List | Arity::Repeated => Value::Array(values),
        };
        map.insert(option.name.to_owned(), value);
    }
    serializer.collect_map(map)
}

pub fn deserialize<'de, R: Request + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<R, D::Error> {
    let mut request = R::default();
    for (name, value) in Map::deserialize(deserializer)? {
        let values = match value {
            Value::Null => Vec::new(),
            Value::Array(values) => values,
            value => vec![value],
        };
        let arguments: Option<Vec<Argument>> = values.into_iter().map(from_json).collect();
        let arguments = arguments.ok_or_else(|| {
            de::Error::custom(format_args!("`{name}` takes text, numbers, true or false"))
        })?;
        request.set(&name, &arguments).map_err(de::Error::custom)?;
    }
    Ok(request)
}

fn to_json(argument: &Argument) -> Option<Value> {
    let text = match argument {
        Argument::Text(text) => text,
        Argument::Input(input) => input.path()?.to_str()?,
    };
    Some(match text.parse::<Number>() {
        // A name such as 1e3 must keep its spelling.
        Ok(number) if number.to_string() == text => Value::Number(number),
        _ => text.into(),
    })
}

fn from_json(value: Value) -> Option<Argument> {
    match value {
        Value::String(text) => Some(Argument::Text(text)),
        Value::Number(_) | Value::Bool(_) => Some(Argument::Text(value.to_string())),
        _ => None,
    }
}
