//! Numbers that are particular to one model.

use crate::Matrix;

/// What the rows of a [`Table`] describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Scope {
    /// One row for each item.
    Item,
    /// One row for each worker.
    Worker,
    /// Any number of rows, about the fit as a whole.
    Fit,
}

/// Named numbers that are particular to one model, such as each item's difficulty.
///
/// Each model's documentation lists its tables.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Table {
    pub(crate) name: String,
    pub(crate) scope: Scope,
    pub(crate) values: Matrix<'static>,
}

impl Table {
    /// The table's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What its rows describe.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// The numbers.
    pub fn values(&self) -> &Matrix<'static> {
        &self.values
    }
}
