//! From bytes to rows under a header, whatever kind of file they come from.

pub(super) mod block;
mod column;
mod conll;
mod content;
mod delimited;
mod files;
mod header;
mod input;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "json")]
mod json_rows;
pub(super) mod kept;
mod memory;
#[cfg(feature = "parquet")]
mod parquet;
mod quotes;
#[cfg(feature = "json")]
mod records;
mod row;
#[cfg(feature = "json")]
mod shape;
#[cfg(feature = "xlsx")]
mod sheets;
mod source;
#[cfg(feature = "json")]
mod spread;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use column::Column;
pub(super) use content::Content;
pub(super) use files::Files;
pub(super) use input::{BlankLines, InputTable, Suitability};
#[cfg(feature = "json")]
pub(super) use json::{Json, Record};
pub use memory::Table;
#[cfg(feature = "json")]
pub(super) use records::Records;
pub(super) use row::Row;
pub use source::Source;
