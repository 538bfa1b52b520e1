//! Finds a model by its name.

use super::{ClassConditional, DawidSkene, Homogeneous, Init, Options, Pooled, REGISTRY};
use crate::drivers::Family;
use crate::{AnnotationModel, Annotations, Error, Fit, Monitor, Result, text};

pub(super) struct Entry {
    pub name: &'static str,
    pub settings: &'static [&'static str],
    pub build: fn(Options) -> Box<dyn AnnotationModel>,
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

/// [Predicts](AnnotationModel::predict) with the model that made `fit`, such as a loaded one. A fit
/// of a model that is not ours predicts with its matrices.
///
/// # Errors
/// If the model cannot predict, or `data` has a label that the fit does not know.
pub fn predict(fit: &Fit, data: &Annotations) -> Result<Fit> {
    match by_name(fit.model(), Options::new()) {
        Ok(model) => model.predict(fit, data),
        Err(_) => fit.predict_with_matrices(data),
    }
}

/// Refits the model of `fit` to its labels [and a new batch](Annotations::extended), starting from
/// `fit` if the model takes a start and the batch brings no new class.
///
/// A fit does not keep its settings, so give the same `options` again.
///
/// # Errors
/// As [`by_name`], [`Annotations::extended`] and [`AnnotationModel::fit`].
pub fn update(fit: &Fit, batch: &Annotations, options: Options) -> Result<Fit> {
    update_monitored(fit, batch, options, Monitor::default())
}

/// As [`update`], reporting progress to `monitor`.
///
/// # Errors
/// Also if the monitor cancels.
pub fn update_monitored(
    fit: &Fit,
    batch: &Annotations,
    mut options: Options,
    monitor: Monitor<'_>,
) -> Result<Fit> {
    let data = fit.data().extended(batch)?;
    let takes_start =
        REGISTRY.iter().any(|entry| entry.name == fit.model() && entry.settings.contains(&"init"));
    if takes_start && data.label_names() == fit.data().label_names() {
        options.init.get_or_insert_with(|| Init::fit(fit.clone()));
    }
    by_name(fit.model(), options)?.fit_monitored(&data, monitor)
}
