//! The models that can be sampled.

use std::fmt;
use std::str::FromStr;

use crate::fitting::{EvenErrors, Family, Unrestricted};
use crate::{Error, Result, models, text};

/// A model that the [`Sampler`](super::Sampler) takes. It prints and parses as its [name](models::by_name).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Model {
    /// [`models::Pooled`], by Gibbs sampling.
    Pooled,
    /// [`models::DawidSkene`], by Gibbs sampling.
    #[default]
    DawidSkene,
    /// [`models::ClassConditional`], by Gibbs sampling.
    ClassConditional,
    /// [`models::Homogeneous`], by Gibbs sampling.
    Homogeneous,
    /// [`models::RandomEffects`], by Hamiltonian Monte Carlo.
    RandomEffects,
}

impl Model {
    const ALL: [Self; 5] = [
        Self::Pooled,
        Self::DawidSkene,
        Self::ClassConditional,
        Self::Homogeneous,
        Self::RandomEffects,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pooled => models::Pooled::NAME,
            Self::DawidSkene => models::DawidSkene::NAME,
            Self::ClassConditional => models::ClassConditional::NAME,
            Self::Homogeneous => models::Homogeneous::NAME,
            Self::RandomEffects => models::RandomEffects::NAME,
        }
    }

    /// Its confusion matrices, if the Gibbs sampler takes it.
    pub(super) fn family(self) -> Option<&'static dyn Family> {
        match self {
            Self::Pooled => Some(&Unrestricted::POOLED),
            Self::DawidSkene => Some(&Unrestricted::PER_WORKER),
            Self::ClassConditional => Some(&EvenErrors::PER_CLASS),
            Self::Homogeneous => Some(&EvenErrors::PER_WORKER),
            Self::RandomEffects => None,
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|model| model.name() == name).ok_or_else(|| {
            Error::setting(format!("{} cannot be sampled", text::quote(name)))
                .with_remedy(format!("`model` may be {}", Self::ALL.map(Self::name).join(", ")))
        })
    }
}
