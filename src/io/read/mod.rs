//! Reads labels from start to end: every file, and what only shows across all of them.

mod course;
mod hints;
mod labels;
mod pass;
mod table;

pub use labels::Questions;
#[cfg(feature = "tasks")]
pub use table::is_own_output;
