//! The models, and their settings.
//!
//! [`ranking`], [`multilabel`] and [`marks`] serve other kinds of answer than one class. Every other model is an
//! [`AnnotationModel`](crate::AnnotationModel). Its setters cannot fail; `fit`
//! checks them.

mod auto;
mod belief_propagation;
mod boxes;
mod bwa;
mod dawid_skene;
mod glad;
mod hierarchical;
pub(crate) mod known;
mod latent_trait;
mod mace;
mod majority;
pub mod marks;
mod minimax;
pub mod multilabel;
mod pooled;
pub(crate) mod random_effects;
pub mod ranking;
mod registry;
mod setters;
mod spans;
mod transcripts;
mod update;
mod variational;

pub use auto::Auto;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub use auto::tuning;
pub use belief_propagation::BeliefPropagation;
pub use bwa::Bwa;
pub use dawid_skene::{ClassConditional, DawidSkene, Homogeneous};
pub use glad::Glad;
pub use hierarchical::Hierarchical;
pub use latent_trait::LatentTrait;
pub use mace::Mace;
pub use majority::Majority;
pub use minimax::{Minimax, MinimaxOrdinal};
pub use pooled::Pooled;
pub use random_effects::RandomEffects;
pub use registry::{by_name, names};
use setters::settings;
pub use update::{refit, update, update_monitored};
pub use variational::{Ebcc, Ibcc};

pub use crate::fitting::{Init, Options};
pub use crate::settings::{Optimizer, Penalty, Prior};
