//! What the names of columns and the text of cells mean.

pub mod cells;
pub mod columns;
pub mod names;
pub mod own_output;
pub(super) mod places;
pub mod stated;
pub(super) mod tags;
pub mod words;
