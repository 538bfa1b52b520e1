//! Numbers that are particular to one model.

use crate::Matrix;

/// What the rows of a [`Table`] describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
pub struct Table {
    pub(super) name: String,
    pub(super) scope: Scope,
    pub(super) values: Matrix<'static>,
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
