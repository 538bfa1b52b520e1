//! The models, and their settings.
//!
//! Every model is an [`AnnotationModel`]. Its setters cannot fail; `fit` checks them.

use crate::drivers::Family;
use crate::error::{Error, Result};
pub use crate::settings::{Init, Optimizer, Options, Penalty, Prior};
use crate::{AnnotationModel, text};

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

struct Entry {
    name: &'static str,
    settings: &'static [&'static str],
    build: fn(Options) -> Box<dyn AnnotationModel>,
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

/// The family of confusion matrices behind a model that can be sampled.
pub(crate) fn family(name: &str) -> Result<&'static dyn Family> {
    let families =
        [Pooled::FAMILY, DawidSkene::FAMILY, ClassConditional::FAMILY, Homogeneous::FAMILY];
    families.iter().find(|(known, _)| *known == name).map(|&(_, family)| family).ok_or_else(|| {
        let known = families.map(|(name, _)| name).join(", ");
        Error::setting(format!("{} cannot be sampled; `model` may be {known}", text::quote(name)))
    })
}

/// The name of every model, for [`by_name`].
pub fn names() -> impl ExactSizeIterator<Item = &'static str> + Clone {
    REGISTRY.iter().map(|entry| entry.name)
}

/// The model with this name, for when it is chosen at run time.
///
/// ```
/// use crowdlabel::models::{self, Options, Prior};
///
/// let model = models::by_name("pooled", Options::new().prior(Prior::flat()))?;
/// assert_eq!(model.name(), "pooled");
/// # Ok::<(), crowdlabel::Error>(())
/// ```
///
/// # Errors
/// If there is no such model, or it cannot honour one of the options. Every model takes a seed,
/// since one without randomness is reproducible anyway.
pub fn by_name(name: &str, options: Options) -> Result<Box<dyn AnnotationModel>> {
    let Some(entry) = REGISTRY.iter().find(|entry| entry.name == name) else {
        let known = names().collect::<Vec<_>>().join(", ");
        return Err(Error::setting(format!(
            "there is no model {}; choose from {known}",
            text::quote(name)
        )));
    };
    if let Some(setting) =
        options.given().find(|setting| *setting != "seed" && !entry.settings.contains(setting))
    {
        let takers = REGISTRY.iter().filter(|other| other.settings.contains(&setting));
        let takers = takers.map(|other| other.name).collect::<Vec<_>>().join(", ");
        return Err(Error::setting(format!(
            "the {name} model does not take `{setting}`; these do: {takers}"
        )));
    }
    Ok((entry.build)(options))
}
