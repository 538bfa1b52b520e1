//! The files that go with the labels.

mod files;
mod item_columns;
mod item_data;
#[cfg(feature = "tasks")]
mod results;
mod sets;

#[cfg(feature = "json")]
pub(super) use item_columns::ItemColumns;
