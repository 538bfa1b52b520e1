//! Written by `examples/tune`. To change a value, change the tuner and run it again.

use super::EvidenceConstants;

pub(crate) const EVIDENCE: EvidenceConstants = EvidenceConstants {
    stated_floor: 0.001,
    greatest_lead: 2.0,
    trust_per_slope: 8.0,
    trust_prior: 40.0,
    trust_doubt: 0.5,
    classifier_floor: 0.1,
    classifier_temperature: 1.6,
};
