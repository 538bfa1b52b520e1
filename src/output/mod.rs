//! Results as named tables, with the columns that the command line writes.
//!
//! ```
//! use crowdlabel::{AnnotationModel, Annotations, models::Majority, output};
//!
//! let fit = Majority::new().fit(&Annotations::from_triples([("img1", "ann", "cat")])?)?;
//! let table = output::items(&fit);
//! assert_eq!(table.columns(), ["item", "label", "confidence", "tied", "n_labels", "p_cat"]);
//! table.for_each_row(0..table.n_rows(), |row| println!("{row:?}"));
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! The feature `writers` writes them as CSV, JSON, Parquet or text, and `report` adds the HTML page.

mod answers;
#[cfg(any(feature = "report", feature = "writers"))]
mod claims;
#[cfg(any(feature = "report", feature = "writers"))]
mod percent;
mod raters;
mod records;
#[cfg(feature = "report")]
mod report;
mod tables;
#[cfg(feature = "writers")]
mod writers;

pub use answers::{judges, questions, ranking, set_scores, sets, taggers, ticks};
pub use raters::{agreement, pairs, patterns, posterior};
pub use records::{Cell, ColumnType, Records};
#[cfg(feature = "report")]
pub use report::Report;
pub use tables::{
    audit, comparison, draw, items, labels, outlooks, requests, review, scores, size, workers,
};
#[cfg(feature = "writers")]
pub use writers::{Presentation, TableWriter, read_summary, write_summary};

#[cfg(feature = "json")]
pub use crate::saved::Replacement;
pub use crate::text::printable;
