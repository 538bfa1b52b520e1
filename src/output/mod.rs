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
//! The feature `writers` writes them as CSV, JSON, Parquet or xlsx, and `report` adds the HTML page and its pictures.

mod answers;
mod audit;
mod claims;
mod evaluation;
mod item_columns;
mod marks;
mod percent;
#[cfg(feature = "report")]
mod pictures;
mod raters;
mod records;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "report")]
pub(crate) mod size;
mod tables;
#[cfg(feature = "writers")]
mod writers;

pub use answers::{judges, questions, ranking, sets, taggers, ticks};
pub use audit::audit;
pub use evaluation::{batches, estimates, replacements};
pub use marks::{mark_agreement, mark_pairs, mark_scores, marked_items, markers, markings, marks};
pub use raters::{agreement, pairs, patterns, posterior};
pub use records::{Cell, ColumnType, Records};
pub use tables::{
    comparison, draw, items, labels, live_workers, outlooks, requests, review, scores, workers,
};
#[cfg(feature = "writers")]
pub use writers::{TableWriter, write_bio, write_coco};
#[cfg(feature = "report")]
pub use {
    pictures::Picture,
    report::{Page, Report, Subject},
};
#[cfg(feature = "tasks")]
pub(crate) use {
    tables::review_of,
    writers::{Presentation, read_summary, write_summary},
};
