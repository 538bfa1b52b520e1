//! The numbers by which stated confidence and classifiers are weighed.

/// The numbers by which stated confidence and classifiers are weighed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EvidenceConstants {
    /// This share of a stated probability is spread over all the classes, since a stated zero is seldom meant.
    pub stated_floor: f64,
    /// No label counts as more than this many of its worker's usual ones.
    pub greatest_lead: f64,
    /// The trust for each unit of slope that the other workers show. They are unsure themselves, which flattens it.
    pub trust_per_slope: f64,
    /// The information's worth of belief that a worker's confidence is as good as the crowd's.
    pub trust_prior: f64,
    /// A slope is believed only beyond this many standard errors.
    pub trust_doubt: f64,
    /// As `stated_floor`, for a classifier.
    pub classifier_floor: f64,
    /// A classifier is tempered like the labels, once their temperature is above this.
    pub classifier_temperature: f64,
}
