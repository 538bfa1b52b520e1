//! Written by `examples/tune`. To change a value, change the tuner and run it again.

use super::EvidenceConstants;

pub(crate) const EVIDENCE: EvidenceConstants = EvidenceConstants {
    stated_floor: 0.01,
    greatest_lead: 3.0,
    trust_per_slope: 4.0,
    trust_prior: 10.0,
    classifier_floor: 0.03,
    classifier_temperature: 1.3,
};
