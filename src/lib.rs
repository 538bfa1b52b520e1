#![doc = include_str!("tour.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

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

pub mod typed;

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
    ItemData, ItemId, LabelId, Names, Preference, Probabilities, Repeats, Scheme, Sets, Ticks,
    Truth, Winner, WorkerId,
};
pub use error::{Error, ErrorKind, Result};
pub use fit::{
    AnnotationModel, Dependence, Doubt, Fit, FitBuilder, Item, Parameters, Predictor, Scope, Table,
};
#[cfg(feature = "proptest")]
pub use interop::strategies;
pub use kernel::Pass;
pub use matrix::Matrix;
pub use models::kinds::{marks, multilabel, ranking};
pub use models::known::KnownWorkers;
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
#[doc = include_str!("../docs/tutorials/rust.md")]
#[doc = include_str!("../docs/tutorials/judges.md")]
#[doc = include_str!("../docs/tutorials/proving.md")]
#[doc = include_str!("../docs/tutorials/systems.md")]
#[doc = include_str!("../docs/tutorials/leaderboard.md")]
#[doc = include_str!("../docs/tutorials/raters.md")]
#[doc = include_str!("../docs/tutorials/project.md")]
#[doc = include_str!("../docs/tutorials/buying.md")]
#[doc = include_str!("../docs/tutorials/spans.md")]
#[doc = include_str!("../docs/tutorials/boxes.md")]
#[doc = include_str!("../docs/tutorials/transcripts.md")]
#[doc = include_str!("../docs/tutorials/several.md")]
#[doc = include_str!("../docs/reference/rust.md")]
#[doc = include_str!("../docs/reference/stan.md")]
struct Manual;
