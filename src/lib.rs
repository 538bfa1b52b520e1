//! Finds each item's true class from the labels of workers who disagree.
//!
//! ```
//! use crowdlabel::{AnnotationModel, Annotations, models::Auto};
//!
//! let data = Annotations::from_triples([
//!     ("img1", "ann", "cat"), ("img1", "bo", "cat"), ("img1", "cy", "dog"),
//!     ("img2", "ann", "dog"), ("img2", "bo", "dog"), ("img2", "cy", "dog"),
//! ])?;
//! let fit = Auto::new().fit(&data)?;
//! for item in fit.items() {
//!     println!("{} {} {:.2}", item.name(), item.class(), item.confidence());
//! }
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! An **item** has one true **class**, and a **worker** gives it a **label**. Put the labels in
//! [`Annotations`], fit one of the [`models`], and read the [`Fit`]. The other modules work on those.
//!
//! The features `parallel`, `csv`, `json` and `serde` are on by default. `encodings`, `compression`,
//! `parquet` and `xlsx` add kinds of file, `writers` and `report` add output, `tasks` runs whole
//! jobs as the command line does, and `approx` and `proptest` serve your tests.

// The layers, lowest first. Each imports only from those before it.

mod error;
mod matrix;
mod message;
mod monitor;
mod remedy;
mod stop;
mod text;
mod warning;

mod numeric;

mod intern;

mod data;

mod settings;

mod kernel;

mod fit;

pub mod relabel;

mod fitting;

pub mod models;

mod analysis;

#[cfg(feature = "serde")]
mod saved;

#[cfg(feature = "csv")]
pub mod io;

pub mod output;

#[cfg(feature = "tasks")]
pub mod tasks;

mod interop;

#[cfg(test)]
mod testing;

pub use analysis::{
    agreement, allocate, audit, compare, estimate, live, metrics, plan, quality, sample, simulate,
};
pub use data::{
    Annotations, AnnotationsBuilder, ClassId, ComparisonDetails, Comparisons, ConfidenceScale,
    ItemData, ItemId, LabelId, Names, Probabilities, Repeats, Scheme, Sets, Ticks, Truth, Winner,
    WorkerId,
};
pub use error::{Error, ErrorKind, Result};
pub use fit::{
    AnnotationModel, Dependence, Fit, FitBuilder, Item, Parameters, Predictor, Scope, Table,
};
#[cfg(feature = "proptest")]
pub use interop::strategies;
pub use kernel::Pass;
pub use matrix::Matrix;
pub use models::known::KnownWorkers;
pub use models::{multilabel, ranking};
pub use monitor::{Monitor, Progress};
pub use numeric::lbfgs;
pub use remedy::{Remedy, Suggestion};
#[cfg(feature = "json")]
pub use saved::FitLock;
pub use stop::StopReason;
pub use warning::{Warning, WarningKind};

/// The manual's Rust examples run as tests.
#[cfg(all(doctest, feature = "tasks"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/live.md")]
struct Manual;
