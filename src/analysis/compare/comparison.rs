//! Several models on the same labels.

use std::time::{Duration, Instant};

use super::{Holdout, same_class_share};
use crate::analysis::metrics::{self, Scores};
use crate::models::{self, Options};
use crate::{
    AnnotationModel, Annotations, Error, ErrorKind, Fit, Monitor, Result, Truth, Warning,
    WarningKind,
};

/// Fits of several models, each with its held-out score. [`output`](crate::output::comparison)
/// makes a table of it.
///
/// ```
/// use crowdlabel::{Monitor, compare::ModelComparison, output, simulate::Simulation};
///
/// let (data, _) = Simulation::new().items(200).crowd()?.annotations()?;
/// let compared = ModelComparison::run(&data, &["majority", "dawid-skene"], None, 0, Monitor::default())?;
/// assert_eq!(output::comparison(&compared).n_rows(), 2);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelComparison {
    /// At least one.
    pub(crate) entries: Vec<Entry>,
    /// For each pair of entries, the share of items to which they give the same class.
    #[cfg_attr(not(feature = "tasks"), expect(dead_code, reason = "only a presentation shows it"))]
    pub(crate) same_class: Vec<Vec<f64>>,
    left_out: Vec<&'static str>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub fit: Fit,
    pub held_out: Option<f64>,
    pub scores: Option<Scores>,
    pub duration: Duration,
}

impl Entry {
    fn new(
        model: &dyn AnnotationModel,
        data: &Annotations,
        holdout: Option<&Holdout>,
        truth: Option<&Truth>,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let began = Instant::now();
        let fit = model.fit_monitored(data, monitor)?;
        let duration = began.elapsed();
        // A model that fits all the labels may not fit four fifths of them. It then has no such score.
        let held_out = match holdout.map(|holdout| holdout.score_monitored(model, monitor)) {
            Some(Err(error)) if error.kind() == ErrorKind::Cancelled => return Err(error),
            outcome => outcome.and_then(Result::ok),
        };
        let scores = truth.map(|truth| metrics::evaluate(&fit, truth)).transpose()?;
        Ok(Self { fit, held_out, scores, duration })
    }
}

impl ModelComparison {
    /// Fits the named models, or if none is named, all that apply. `truth` scores the fits, and
    /// does not steer them.
    ///
    /// # Errors
    /// If a named model fails, none applies, or the monitor cancels.
    pub fn run(
        data: &Annotations,
        names: &[&str],
        truth: Option<&Truth>,
        seed: u64,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let model = |name: &str| models::by_name(name, Options::new().seed(seed));
        if !names.is_empty() {
            let named = names.iter().map(|name| model(name)).collect::<Result<Vec<_>>>()?;
            let named: Vec<&dyn AnnotationModel> = named.iter().map(Box::as_ref).collect();
            return Self::of(data, &named, truth, seed, monitor);
        }
        let holdout = Holdout::new(data, seed);
        let mut entries = Vec::new();
        let mut left_out = Vec::new();
        for name in models::names() {
            match Entry::new(&*model(name)?, data, holdout.as_ref().ok(), truth, monitor) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::TooLarge) =>
                {
                    left_out.push(name)
                }
                outcome => entries.push(outcome?),
            }
        }
        Ok(Self { left_out, ..Self::from_entries(entries, data, holdout)? })
    }

    /// Fits these models, which may be your own. The seed chooses the labels that are held out.
    ///
    /// # Errors
    /// If there is no model, one fails, or the monitor cancels.
    pub fn of(
        data: &Annotations,
        models: &[&dyn AnnotationModel],
        truth: Option<&Truth>,
        seed: u64,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        if models.is_empty() {
            return Err(Error::setting("there is no model to compare"));
        }
        let holdout = Holdout::new(data, seed);
        let entry = |model: &&dyn AnnotationModel| {
            Entry::new(*model, data, holdout.as_ref().ok(), truth, monitor)
        };
        let entries = models.iter().map(entry).collect::<Result<_>>()?;
        Self::from_entries(entries, data, holdout)
    }

    fn from_entries(
        entries: Vec<Entry>,
        data: &Annotations,
        holdout: Result<Holdout>,
    ) -> Result<Self> {
        if entries.is_empty() {
            return Err(Error::unsupported("no model applies to these labels"));
        }
        let with_each =
            |a: &Entry| entries.iter().map(|b| same_class_share(&a.fit, &b.fit)).collect();
        let same_class = entries.iter().map(with_each).collect::<Result<_>>()?;
        let unscored = holdout.err().map(|error| Warning::new(WarningKind::Other, error.problem()));
        let warnings =
            data.warnings().iter().cloned().chain(unscored).chain(shared_warnings(&entries));
        let warnings = warnings.collect();
        Ok(Self { entries, same_class, left_out: Vec::new(), warnings })
    }

    /// The fits, in order.
    pub fn fits(&self) -> impl ExactSizeIterator<Item = &Fit> + Clone {
        self.entries.iter().map(|entry| &entry.fit)
    }

    /// The models that do not apply, or are too large.
    pub fn left_out(&self) -> &[&str] {
        &self.left_out
    }

    /// The data's warnings, and each of the fits' own once, after the models that have it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

fn shared_warnings(entries: &[Entry]) -> impl Iterator<Item = Warning> {
    let mut warnings: Vec<(&Warning, Vec<&str>)> = Vec::new();
    for Entry { fit, .. } in entries {
        for warning in &fit.warnings()[fit.data().warnings().len()..] {
            match warnings.iter_mut().find(|(known, _)| *known == warning) {
                Some((_, models)) => models.push(fit.model()),
                None => warnings.push((warning, vec![fit.model()])),
            }
        }
    }
    warnings.into_iter().map(|(warning, models)| warning.clone().within(models.join(", ")))
}
