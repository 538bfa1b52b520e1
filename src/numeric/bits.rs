//! Serde for long lists of probabilities and weights. Each is written as its IEEE 754 bits, since
//! an integer parses several times as fast as a decimal.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(values.iter().map(|value| value.to_bits()))
}

pub fn deserialize<'de, D: Deserializer<'de>, T: From<Vec<f64>>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let values: Vec<f64> =
        Vec::deserialize(deserializer)?.into_iter().map(f64::from_bits).collect();
    match values.iter().all(|value| (0.0..=f64::MAX).contains(value)) {
        true => Ok(values.into()),
        false => Err(D::Error::custom("a probability is negative or not finite")),
    }
}
