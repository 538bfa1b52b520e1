//! The files that go with the labels.

mod files;
mod item_columns;
mod item_data;
mod sets;

#[cfg(feature = "json")]
pub(super) use item_columns::ItemColumns;
