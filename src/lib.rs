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
//! The features `parallel`, `csv` and `json` are on by default. `encodings`, `compression`,
//! `parquet` and `xlsx` add kinds of file.

pub mod agreement;
pub mod allocate;
pub mod compare;
mod data;
mod dependence;
mod drivers;
mod error;
mod fit;
#[cfg(feature = "csv")]
pub mod io;
mod kernel;
mod known;
pub mod lbfgs;
mod matrix;
pub mod metrics;
pub mod models;
mod monitor;
mod numeric;
pub mod plan;
pub mod quality;
pub mod relabel;
pub mod sample;
mod settings;
pub mod simulate;
mod stop;
#[cfg(test)]
mod testing;
mod text;
mod warning;

pub use data::{
    Annotations, AnnotationsBuilder, ClassId, ItemId, LabelId, Names, Repeats, Scheme, Truth,
    WorkerId,
};
pub use error::{Error, ErrorKind, Result};
pub use fit::{AnnotationModel, Fit, FitBuilder, Item, Parameters, Scope, Table};
pub use known::KnownWorkers;
pub use matrix::Matrix;
pub use monitor::{Monitor, Progress};
pub use stop::StopReason;
pub use warning::{Warning, WarningKind};

/// The manual's Rust examples run as tests.
#[cfg(all(doctest, feature = "json"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
struct Manual;
