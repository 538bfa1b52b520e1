//! Finds each item's true class from the labels of workers who disagree.
//!
//! ```
//! use crowdlabel::{AnnotationModel, Annotations, models::DawidSkene};
//!
//! let data = Annotations::from_triples([
//!     ("img1", "ann", "cat"), ("img1", "bo", "cat"), ("img1", "cy", "dog"),
//!     ("img2", "ann", "dog"), ("img2", "bo", "dog"), ("img2", "cy", "dog"),
//! ])?;
//! let fit = DawidSkene::new().fit(&data)?;
//! for item in fit.items() {
//!     println!("{} {} {:.2}", item.name(), item.class(), item.confidence());
//! }
//! # Ok::<(), crowdlabel::Error>(())
//! ```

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
