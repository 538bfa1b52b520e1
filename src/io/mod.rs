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
//!
//! # Choosing a reading
//!
//! A file's layout is planned from its first rows. A plan is used, or offered in an error, only if it passes these checks:
//!
//! - The labels are few, and workers have some in common.
//! - A worker answers an item once, unless the columns of both are known.
//! - Rows that make up one item do not differ in a column that would make them several. Columns about the occasion,
//!   such as `round` or `date`, do not count.
//! - Counts add up as counts do, and ratings do not.
//!
//! Readings in which workers agree beyond chance come first. A column that is named as gold, a majority, a total or a remark is left out, and so
//! is one that shares no label with the others, unless it is named like them. Whole numbers in a wide table could also be counts, so unless the
//! names or the rows' totals decide, that is an error. The copies of the pattern in row 3 are the items `3.1`, `3.2` and so on. A row of totals
//! is skipped.
//!
//! A cell that starts with a quote runs to the closing one, even across lines. A quote that never
//! closes, or closes in the middle of a cell on a later line, is an error, since it would swallow rows.
//!
//! JSON may be a list of records, any of pandas's orients, records under a key or keyed by id, or records that each
//! hold a list of annotations. Nested keys are named with dots, but the workers or classes in one object go by their own
//! keys. A list or a map in a cell may be written as in JSON or in Python.
//!
//! # Platforms
//!
//! An export's other columns are not reported as left out.
//!
//! - If Label Studio exports number their tasks differently, in one read or in an update, tasks are matched by their data.
//! - A Zooniverse question is its workflow, task and wording. A part such as `500/T0` will do, and `500/T0/*` joins its wordings.
//!   Volunteers who are not logged in are named by their address, so one may be several people.
//! - Qualtrics's headers may be in any language. Previews, tests and spam are known by their status code, their channel, or
//!   the status's name in the commoner languages.
//! - Potato's output directory and its CSV, TSV and JSON Lines exports are read, and its histories and further copies of the
//!   answers are passed over. Each row of a multirate is a question, `schema.row`; name it with `label` if a worker's
//!   numeric ratings never vary.
//! - In a binary Prodigy task the labels are `accept` and `reject`, and each suggested label is a
//!   question.
//! - Label Studio and doccano may count an emoji as two characters. A span's offsets are corrected if only then they give the text
//!   that the export quotes, or whole words.
//! - A box that is turned in Label Studio becomes the upright one around it.
//!
//! # Spelling
//!
//! Codes such as `2.1` and `2.10` are two labels, with a notice, if one worker uses both and the classes are not ordinal.
//! `2.0`, `2.50`, `2.250` and `0.10` are always numbers, and an update keeps what the fit decided. Items and workers lose the apostrophe
//! that guards a formula. `1` and `1.0`, as pandas writes a column with a gap, are different ids, with a warning.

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
pub use read::Questions;
#[cfg(feature = "tasks")]
pub(crate) use read::is_own_output;
pub use settings::{Format, Reader, WorkerFrom};
pub use stan::{Stan, StanRepair};
pub use table::{Column, Source, Table};
