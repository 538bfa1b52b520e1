//! What a fit does with later labels.

use super::{Init, Options, by_name, registry};
use crate::settings::Settings;
use crate::{Annotations, Fit, Monitor, Result, Warning, WarningKind};

/// [Refits](refit) the model of `fit` to its labels [and a new batch](Annotations::extended).
///
/// # Errors
/// As [`Annotations::extended`] and [`refit`].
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
    options: Options,
    monitor: Monitor<'_>,
) -> Result<Fit> {
    refit(fit, &fit.data().extended(batch)?, options, monitor)
}

/// Fits the model of `earlier` to `data`, with [its settings](Fit::options) where `options` gives
/// none. It starts from `earlier` if the model takes a start and the classes are the same.
///
/// A kept setting that has a number for each class is dropped, with a warning, once it no longer
/// suits the classes.
///
/// # Errors
/// As [`by_name`] and [`AnnotationModel::fit_monitored`](crate::AnnotationModel::fit_monitored).
pub fn refit(
    earlier: &Fit,
    data: &Annotations,
    options: Options,
    monitor: Monitor<'_>,
) -> Result<Fit> {
    let Options { settings: given, mut init } = options;
    let (kept, outdated) = settings_for(earlier, data);
    let dropped: Vec<_> =
        outdated.into_iter().filter(|&name| given.given().all(|given| given != name)).collect();
    let has_same_labels = (data.classes(), data.label_names())
        == (earlier.data().classes(), earlier.data().label_names());
    if has_same_labels && registry::takes(earlier.model(), "init") {
        init.get_or_insert_with(|| Init::fit(earlier.clone()));
    }

    let model = by_name(earlier.model(), Options { settings: given.or(kept), init })?;
    let mut fit = model.fit_monitored(data, monitor)?;
    fit.warnings.extend(dropped.into_iter().map(|name| {
        let problem = format!("the classes have changed, so the fit's own {name} is not used");
        Warning::new(WarningKind::UnusedInput, problem).with_remedy(format!("give `{name}` again"))
    }));
    Ok(fit)
}

/// The fit's settings as far as they suit `data`, and the names of those that do not.
fn settings_for(fit: &Fit, data: &Annotations) -> (Settings, Vec<&'static str>) {
    let (mut settings, mut outdated) = (fit.settings.clone(), Vec::new());
    if let Some(shares) = settings.prevalence.take() {
        let share = |class| shares.get(fit.data().classes().id(class)?.index()).copied();
        let reordered: Option<Vec<f64>> = data.classes().iter().map(share).collect();
        settings.prevalence = reordered.filter(|reordered| reordered.len() == shares.len());
        outdated.extend(settings.prevalence.is_none().then_some("prevalence"));
    }
    if (data.classes(), data.label_names()) != (fit.data().classes(), fit.data().label_names()) {
        outdated.extend(settings.prior.take_if(|prior| prior.is_by_class()).map(|_| "prior"));
    }
    (settings, outdated)
}
