use super::settings;
use crate::fitting::Options;
use crate::fitting::Unrestricted;
use crate::{AnnotationModel, Annotations, Fit, Monitor, Result, fitting};

/// One confusion matrix for all workers (Passonneau and Carpenter 2014).
///
/// It needs no worker identities, so it also fits [counts](crate::Annotations::from_counts).
///
/// It is fitted as [`DawidSkene`](super::DawidSkene) is.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Pooled, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Pooled::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// println!("the classes have the shares {:?}", fit.prevalence());
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Pooled(Options);

settings!(
    Pooled,
    "pooled",
    [
        optimizer,
        lbfgs,
        init,
        prior,
        prevalence,
        relabel,
        restarts,
        hops,
        seed,
        max_iterations,
        tolerance
    ]
);

impl AnnotationModel for Pooled {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        fitting::fit(Self::NAME, &Unrestricted::POOLED, data, &self.0, monitor)
    }
}
