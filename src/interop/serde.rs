//! Serde for the types whose invariants a derived implementation would not check.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::relabel::Permutation;
use crate::saved::Sections;
use crate::{Fit, Matrix, Parameters};

/// A list of rows.
impl Serialize for Matrix<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl<'de> Deserialize<'de> for Matrix<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let n_columns = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != n_columns) {
            return Err(D::Error::custom("the rows of a matrix differ in length"));
        }
        Ok(Self::with_columns(n_columns, rows.concat()))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Parameters")]
struct PlainParameters<'a> {
    prevalence: Cow<'a, [f64]>,
    confusion: Vec<Matrix<'a>>,
    workers: Option<Vec<Cow<'a, str>>>,
    labels: Option<Vec<Cow<'a, str>>>,
}

impl Serialize for Parameters {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let plain = PlainParameters {
            prevalence: self.prevalence().into(),
            confusion: self.confusion().collect(),
            workers: self.worker_names().map(|names| names.map(Cow::from).collect()),
            labels: self.label_names().map(|names| names.map(Cow::from).collect()),
        };
        plain.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Parameters {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let plain = PlainParameters::deserialize(deserializer)?;
        let checked = Self::new(plain.prevalence, plain.confusion).and_then(|parameters| {
            match (plain.workers, plain.labels) {
                (None, None) => Ok(parameters),
                (workers, labels) => {
                    parameters.named(workers.unwrap_or_default(), labels.unwrap_or_default())
                }
            }
        });
        checked.map_err(D::Error::custom)
    }
}

/// Where each position moves.
impl Serialize for Permutation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Permutation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vec::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// The whole fit, to pass between programs of one release. Only a saved fit is kept from release to
/// release.
impl Serialize for Fit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Sections::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Fit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Sections::deserialize(deserializer)?.restore().map_err(D::Error::custom)
    }
}
