//! The models of answers that are not one class: comparisons, sets and marks.

mod boxes;
pub mod marks;
pub mod multilabel;
pub mod ranking;
mod spans;
mod transcripts;
