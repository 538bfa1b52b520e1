use crate::{AnnotationModel, Annotations, Fit, Monitor, Result};

model! {
    /// Majority vote: an item's probabilities are its shares of the votes.
    ///
    /// External labels do not count, and an item with no other label is a tie of all classes.
    /// Gold overrides the vote.
    Majority, "majority", []
}

impl AnnotationModel for Majority {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        data.require_labels()?;
        monitor.iteration(0)?;
        Fit::learned(Self::NAME, data, data.all_vote_shares()?).build()
    }

    fn predict(&self, fit: &Fit, data: &Annotations) -> Result<Fit> {
        let data = data.conformed(fit.data())?;
        Fit::builder(fit.model(), &data, data.all_vote_shares()?).build()
    }
}
