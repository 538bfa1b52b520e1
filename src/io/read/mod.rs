//! Reads labels from start to end: every file, and what only shows across all of them.

mod course;
mod hints;
mod labels;
#[cfg(feature = "tasks")]
mod own_output;
mod pass;
mod table;

pub use labels::Questions;
#[cfg(feature = "tasks")]
pub use own_output::is_own_output;
