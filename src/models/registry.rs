//! Every model by name. The command line, updates and the conformance tests all go by this list.

use super::{
    Auto, BeliefPropagation, Bwa, ClassConditional, DawidSkene, Ebcc, Glad, Hierarchical,
    Homogeneous, Ibcc, LatentTrait, Mace, Majority, Minimax, MinimaxOrdinal, Options, Pooled,
    RandomEffects,
};
use crate::{AnnotationModel, Error, Result, text};

const REGISTRY: &[Entry] = &[
    Auto::ENTRY,
    Majority::ENTRY,
    Pooled::ENTRY,
    DawidSkene::ENTRY,
    ClassConditional::ENTRY,
    Homogeneous::ENTRY,
    Hierarchical::ENTRY,
    Minimax::ENTRY,
    MinimaxOrdinal::ENTRY,
    BeliefPropagation::ENTRY,
    LatentTrait::ENTRY,
    Ibcc::ENTRY,
    Ebcc::ENTRY,
    Bwa::ENTRY,
    Glad::ENTRY,
    Mace::ENTRY,
    RandomEffects::ENTRY,
];

pub(super) struct Entry {
    pub name: &'static str,
    pub settings: &'static [&'static str],
    pub build: fn(Options) -> Box<dyn AnnotationModel>,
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
        if name.contains('/') {
            let problem = format!(
                "{} is a model from another crate, which a name cannot make",
                text::quote(name)
            );
            return Err(Error::setting(problem).with_remedy(
                "in Rust, pass the model to ModelComparison::of, or call its own update",
            ));
        }
        let known = names().collect::<Vec<_>>().join(", ");
        return Err(Error::setting(format!("there is no model {}", text::quote(name)))
            .with_remedy(format!("choose from {known}")));
    };
    if let Some(setting) =
        options.given().find(|setting| *setting != "seed" && !entry.settings.contains(setting))
    {
        let takers = REGISTRY.iter().filter(|other| other.settings.contains(&setting));
        let takers = takers.map(|other| other.name).collect::<Vec<_>>().join(", ");
        return Err(Error::setting(format!("the {name} model does not take `{setting}`"))
            .with_remedy(format!("these do: {takers}")));
    }
    Ok((entry.build)(options))
}

pub(super) fn takes(model: &str, setting: &str) -> bool {
    REGISTRY.iter().any(|entry| entry.name == model && entry.settings.contains(&setting))
}
