use super::settings;
use crate::fitting::Options;
use crate::fitting::{EvenErrors, Unrestricted};
use crate::{AnnotationModel, Annotations, Fit, Monitor, Result, fitting};

/// A full confusion matrix for each worker (Dawid and Skene 1979).
///
/// The fit maximises log-likelihood plus log [prior](super::Prior), by default with L-BFGS from the
/// vote. It stops when an iteration gains less than `tolerance` (10⁻¹³) relative to that objective,
/// or after 2,000 iterations. With 24 or more classes, the first 30 iterations are by default those of EM.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::{DawidSkene, Prior}, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = DawidSkene::new().prior(Prior::flat()).restarts(2).fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// let worker = data.workers().id("w1").expect("the simulation names them so");
/// assert_eq!(fit.confusion(worker).map(|matrix| matrix.shape()), Some((3, 3)));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DawidSkene(Options);

settings!(
    DawidSkene,
    "dawid-skene",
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

impl AnnotationModel for DawidSkene {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        fitting::fit(Self::NAME, &Unrestricted::PER_WORKER, data, &self.0, monitor)
    }
}

/// Dawid-Skene with one accuracy for each worker and class, and errors spread evenly (Li 2015).
///
/// Each external label has its own probability for each worker and class.
///
/// It is fitted as [`DawidSkene`] is.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::ClassConditional, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = ClassConditional::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// let worker = data.workers().id("w1").expect("the simulation names them so");
/// assert_eq!(fit.confusion(worker).map(|matrix| matrix.shape()), Some((3, 3)));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClassConditional(Options);

settings!(
    ClassConditional,
    "class-conditional",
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

impl AnnotationModel for ClassConditional {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        fitting::fit(Self::NAME, &EvenErrors::PER_CLASS, data, &self.0, monitor)
    }
}

/// Dawid-Skene with one accuracy for each worker, and errors spread evenly: "one-coin".
///
/// Each external label has one probability for each worker, so it says nothing of the class.
///
/// It is fitted as [`DawidSkene`] is.
///
/// ```
/// use crowdlabel::{AnnotationModel, models::Homogeneous, simulate::Simulation};
///
/// let (data, truth) = Simulation::new().items(200).classes(3).crowd()?.annotations()?;
/// let fit = Homogeneous::new().fit(&data)?;
/// assert!(crowdlabel::metrics::evaluate(&fit, &truth)?.accuracy() > 0.8);
/// let worker = data.workers().id("w1").expect("the simulation names them so");
/// assert_eq!(fit.confusion(worker).map(|matrix| matrix.shape()), Some((3, 3)));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Homogeneous(Options);

settings!(
    Homogeneous,
    "homogeneous",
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

impl AnnotationModel for Homogeneous {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        fitting::fit(Self::NAME, &EvenErrors::PER_WORKER, data, &self.0, monitor)
    }
}
