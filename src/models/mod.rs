//! The models, and their settings.
//!
//! Every model is an [`AnnotationModel`](crate::AnnotationModel). Its setters cannot fail; `fit`
//! checks them.

pub use crate::settings::{Init, Optimizer, Options, Penalty, Prior};
use lookup::Entry;
pub(crate) use lookup::family;
pub use lookup::{by_name, names, predict, update, update_monitored};

/// Declares a model: its type, its name, and the settings that it honours, with their setters.
macro_rules! model {
    ($(#[$doc:meta])* $type:ident, $name:literal, [$($setting:ident),* $(,)?]) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        #[must_use]
        #[allow(dead_code, reason = "a model may have no settings")]
        pub struct $type(pub(super) crate::settings::Options);

        impl $type {
            pub(super) const NAME: &str = $name;
            pub(super) const SETTINGS: &[&str] = &[$(stringify!($setting)),*];

            /// The model with its default settings.
            pub fn new() -> Self {
                Self::default()
            }

            $(crate::settings::setter!($setting);)*
        }
    };
}

/// Implements [`AnnotationModel`] through the shared drivers.
macro_rules! family_model {
    ($(#[$doc:meta])* $type:ident, $name:literal, $family:expr) => {
        model! {
            $(#[$doc])*
            ///
            /// The fit maximises log-likelihood plus log [prior](super::Prior), by default with
            /// L-BFGS from the vote. It stops when an iteration gains less than `tolerance`
            /// (10⁻¹³) relative to that objective, or after 2,000 iterations.
            $type, $name,
            [optimizer, init, prior, prevalence, relabel, restarts, seed, max_iterations, tolerance]
        }

        impl $type {
            pub(super) const FAMILY: (&str, &dyn crate::drivers::Family) = ($name, &$family);
        }

        impl crate::AnnotationModel for $type {
            fn name(&self) -> &str {
                Self::NAME
            }

            fn fit_monitored(&self, data: &crate::Annotations, monitor: crate::Monitor<'_>) -> crate::Result<crate::Fit> {
                crate::drivers::fit(Self::NAME, &$family, data, &self.0, monitor)
            }
        }
    };
}

macro_rules! registry {
    ($($module:ident::$type:ident,)*) => {
        $(pub use $module::$type;)*

        const REGISTRY: &[Entry] = &[$(
            Entry { name: $type::NAME, settings: $type::SETTINGS, build: |options| Box::new($type(options)) },
        )*];
    };
}

mod auto;
mod belief_propagation;
mod bwa;
mod dawid_skene;
mod glad;
mod hierarchical;
mod latent_trait;
mod lookup;
mod mace;
mod majority;
mod minimax;
mod pooled;
mod variational;

registry! {
    auto::Auto,
    majority::Majority,
    pooled::Pooled,
    dawid_skene::DawidSkene,
    dawid_skene::ClassConditional,
    dawid_skene::Homogeneous,
    hierarchical::Hierarchical,
    minimax::Minimax,
    minimax::MinimaxOrdinal,
    belief_propagation::BeliefPropagation,
    latent_trait::LatentTrait,
    variational::Ibcc,
    variational::Ebcc,
    bwa::Bwa,
    glad::Glad,
    mace::Mace,
}
