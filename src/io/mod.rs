//! Reads labels from the files that people have.
//!
//! ```
//! use crowdlabel::io::Reader;
//!
//! let sheet = "image;ann;bo\nimg1;cat;Cat\nimg2;dog;\n";
//! let data = Reader::new().read_from("sheet.csv", sheet.as_bytes())?;
//! assert_eq!((data.n_labels(), data.workers().len(), data.classes().len()), (3, 2, 2));
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! CSV and TSV need the feature `csv`. The others are `json` (with JSON Lines), `parquet`, `xlsx`,
//! `compression` (gzip and zip) and `encodings` (text that is not UTF-8).

mod account;
mod answer;
mod answers;
mod authors;
mod collector;
mod columns;
mod comparisons;
mod container;
mod course;
mod format;
mod hints;
mod item_columns;
mod item_data;
mod kept;
mod layout;
mod limits;
mod missing;
mod names;
mod own_output;
mod platform;
mod questions;
mod reader;
mod side_files;
mod source;
mod stan;
mod table;
mod tasks;
#[cfg(all(test, feature = "tasks"))]
mod tests;

pub use account::Account;
pub use answers::Questions;
pub use authors::WorkerFrom;
pub use format::Format;
pub use own_output::is_own_output;
pub use reader::Reader;
pub use source::Source;
pub use stan::{Stan, StanRepair};
