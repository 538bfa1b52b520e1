//! Reads spans, boxes and transcripts.

mod boxes;
mod coco;
mod collector;
mod exports;
mod keys;
mod kind;
mod literal;
mod offsets;
mod read;
mod rows;
mod spans;
mod tokens;
mod transcripts;

#[cfg(feature = "tasks")]
pub(crate) use kind::Readable;
