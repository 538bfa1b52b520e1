//! The models, and their settings.
//!
//! [`ranking`](crate::ranking), [`multilabel`](crate::multilabel) and [`marks`](crate::marks) serve other kinds of answer
//! than one class. Every other model is an
//! [`AnnotationModel`](crate::AnnotationModel). Its setters cannot fail; `fit`
//! checks them.
//!
//! # The Dawid-Skene family
//!
//! These maximise Σ log Σ prevalence × Π confusion, plus Dirichlet log priors with no Jacobian term.
//! The default prior adds 0.3 to every count and 1 more on the diagonal. That keeps the optimum off
//! the boundary, where a flat prior puts it on sparse data. [`Prior`] scales it, or states an accuracy.
//!
//! L-BFGS is the default optimiser. Its steps are scaled to start out as EM's, and over the ten public
//! crowds it comes within 10⁻⁶ of the final objective in 188 passes, against EM's 414. With 24 or more classes
//! EM is quicker, so there up to 30 steps of EM come first, unless you choose an optimiser or its settings. The default
//! start is the vote; random starts end in bad local optima on sparse data, which no repair mends.
//!
//! On sparse crowds the objective has many peaks, which differ in a few workers each. With 20 `hops` the fit climbs 20 more
//! times, each from a draw around the best peak so far (basin hopping; Wales and Doye 1997). Use it when you
//! need the objective itself. The classes change little.
//!
//! From 24 classes and 2 × 10⁶ cells in all, most cells are never observed. A cell then has its own probability
//! only if the worker gave that label to an item on which the class has gold, or half as many votes as any
//! other. The rest of each row share one. The matrices stay whole if 30% of the cells are observed, if the
//! start is no guess at the items' classes, or with `hops`, `restarts` or a named `relabel`.
//!
//! # Minimax entropy and latent trait
//!
//! The default penalty of [`Minimax`] is γ = ¼. The workers' scores have the precision α = γ × classes², and the items' scores have
//! β = α × items ÷ workers. Where ¼ collapses the fit, the penalty is halved until the fit holds and held-out labels stop growing likelier.
//!
//! `examples/minimax_tables.rs` reproduces the tables of Zhou's 2013 talk, except that on price estimation, whose data is not available.
//! The priors of [`LatentTrait`] are a reconstruction that was chosen to match its row there, so that match is no evidence.

mod auto;
mod belief_propagation;
mod bwa;
mod dawid_skene;
mod glad;
mod hierarchical;
pub(crate) mod kinds;
pub(crate) mod known;
mod latent_trait;
mod mace;
mod majority;
mod minimax;
mod pooled;
pub(crate) mod random_effects;
mod registry;
mod setters;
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
