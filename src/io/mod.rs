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

mod answers;
mod bytes;
mod comparisons;
#[cfg(feature = "json")]
mod marks;
mod plan;
mod platforms;
mod read;
mod settings;
mod side;
mod stan;
mod table;
mod terms;
#[cfg(all(test, feature = "tasks"))]
mod tests;

pub use answers::Account;
#[cfg(feature = "tasks")]
pub(crate) use marks::Readable;
pub use read::{Questions, is_own_output};
pub use settings::{Format, Reader, WorkerFrom};
pub use stan::{Stan, StanRepair};
pub use table::{Column, Source, Table};
