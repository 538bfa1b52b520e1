use super::settings;
use crate::fit::Form;
use crate::fitting::Options;
use crate::{AnnotationModel, Annotations, Fit, Monitor, Result};

/// Majority vote: an item's probabilities are its shares of the votes.
///
/// External labels do not count, and an item with no other label is a tie of all classes.
/// Gold overrides the vote.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Majority, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Majority::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Majority(Options);

settings!(Majority, "majority", []);

impl AnnotationModel for Majority {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        data.require_labels()?;
        monitor.iteration(0, 1)?;
        Fit::learned(Self::NAME, &self.0.settings, data, data.all_vote_shares()?)
            .predicts_by(Form::Vote, None)
            .build()
    }

    fn predict(&self, fit: &Fit, data: &Annotations) -> Result<Fit> {
        if matches!(fit.predictor.form, Some(Form::Adjusted(..))) || data.n_classifiers() > 0 {
            return fit.predictor().predict(data);
        }
        let data = data.checked_as_gold().conformed(fit.data())?;
        Fit::builder(fit.model(), &data, data.all_vote_shares()?)
            .predicts_by(Form::Vote, None)
            .build()
    }
}
