//! Serde for long lists of probabilities and weights, as one string. Each value is the 16 hexadecimal
//! digits of its IEEE 754 bits, which read several times as fast as a decimal.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserializer, Serializer};

const DIGITS: &[u8; 16] = b"0123456789abcdef";

pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    let digits = |value: &f64| -> [u8; 16] {
        std::array::from_fn(|at| DIGITS[(value.to_bits() >> (60 - 4 * at)) as usize % 16])
    };
    let text = Vec::from_iter(values.iter().map(digits));
    serializer.serialize_str(&String::from_utf8_lossy(text.as_flattened()))
}

pub fn deserialize<'de, D: Deserializer<'de>, T: From<Vec<f64>>>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_str(Values).map(T::from)
}

struct Values;

impl Visitor<'_> for Values {
    type Value = Vec<f64>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bits of numbers that are finite and not negative")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<f64>, E> {
        // The low half of a letter is nine short of its value.
        let push = |bits: u64, &digit: &u8| bits << 4 | u64::from(digit % 16 + 9 * (digit >> 6));
        let value = |digits: &[u8; 16]| f64::from_bits(digits.iter().fold(0, push));
        let (words, rest) = text.as_bytes().as_chunks();
        let values = Vec::from_iter(words.iter().map(value));
        let is_sound = rest.is_empty()
            && text.bytes().fold(true, |all, byte| all & byte.is_ascii_hexdigit())
            && values.iter().all(|value| (0.0..=f64::MAX).contains(value));
        is_sound.then_some(values).ok_or_else(|| E::custom("a probability is damaged"))
    }
}

#[cfg(test)]
mod tests {
    use serde::de::{Visitor, value};

    #[test]
    fn only_whole_and_sound_values_are_read() {
        let read = |text| super::Values.visit_str::<value::Error>(text).ok();
        assert_eq!(read("3ff00000000000003fb999999999999a"), Some(vec![1.0, 0.1]));
        for damaged in ["3ff0", "3ff000000000000g", "bff0000000000000", "7ff8000000000000"] {
            assert_eq!(read(damaged), None);
        }
    }
}
