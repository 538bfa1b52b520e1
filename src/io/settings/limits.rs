//! Limits far above real use, so that a damaged or hostile file fails early.

use crate::{Error, text};

/// The bytes in one row of a table, or one line of JSON Lines.
pub(in crate::io) const MAX_ROW_BYTES: usize = 32_000_000;
pub(in crate::io) const MAX_COLUMNS: usize = 100_000;
/// The values that are kept of one record of JSON. A list that has more, such as a mask, is passed over.
#[cfg(feature = "json")]
pub(in crate::io) const MAX_VALUES: usize = 1_000_000;

/// What layout detection sees of a table.
pub(in crate::io) const SAMPLE_ROWS: usize = 1000;
pub(in crate::io) const SAMPLE_BYTES: usize = 4_000_000;

pub(in crate::io) fn row_too_long() -> Error {
    let limit = text::bytes(MAX_ROW_BYTES as f64);
    Error::too_large(format!("the row is longer than the limit of {limit}"))
        .with_remedy("is a quote left open?")
}

pub(in crate::io) fn too_many_columns() -> Error {
    Error::too_large(format!("there are more than {MAX_COLUMNS} columns"))
}

/// Checks that data has not grown to more than 64 MB plus 200 times its compressed size.
#[cfg(any(feature = "compression", feature = "parquet"))]
pub(in crate::io) fn check_expansion(compressed: u64, expanded: u64) -> crate::Result<()> {
    if expanded <= compressed.saturating_mul(200).saturating_add(64_000_000) {
        return Ok(());
    }
    Err(Error::too_large("the data expands to over 200 times its compressed size")
        .with_remedy("if that is right, decompress it first"))
}
