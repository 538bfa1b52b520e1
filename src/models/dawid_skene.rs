use super::settings;
use crate::fitting::Options;
use crate::fitting::{EvenErrors, Unrestricted};
use crate::{AnnotationModel, Annotations, Fit, Monitor, Result, fitting};

/// A full confusion matrix for each worker (Dawid and Skene 1979).
///
/// The fit maximises log-likelihood plus log [prior](super::Prior), by default with L-BFGS from the
/// vote. It stops when an iteration gains less than `tolerance` (10⁻¹³) relative to that objective,
/// or after 2,000 iterations.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DawidSkene(Options);

settings!(
    DawidSkene,
    "dawid-skene",
    [optimizer, init, prior, prevalence, relabel, restarts, hops, seed, max_iterations, tolerance]
);

impl AnnotationModel for DawidSkene {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        fitting::fit(Self::NAME, &Unrestricted::PER_WORKER, data, &self.0, monitor)
    }
}

/// Dawid-Skene with one accuracy for each worker and class, and errors spread evenly.
///
/// Each external label has its own probability for each worker and class.
///
/// It is fitted as [`DawidSkene`] is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClassConditional(Options);

settings!(
    ClassConditional,
    "class-conditional",
    [optimizer, init, prior, prevalence, relabel, restarts, hops, seed, max_iterations, tolerance]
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
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Homogeneous(Options);

settings!(
    Homogeneous,
    "homogeneous",
    [optimizer, init, prior, prevalence, relabel, restarts, hops, seed, max_iterations, tolerance]
);

impl AnnotationModel for Homogeneous {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn fit_monitored(&self, data: &Annotations, monitor: Monitor<'_>) -> Result<Fit> {
        fitting::fit(Self::NAME, &EvenErrors::PER_WORKER, data, &self.0, monitor)
    }
}
