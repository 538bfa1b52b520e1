//! The section `result` of a fit of sets. Its `names` and `labels` are a fit's `predictor` and `labels`.

use serde::Deserialize;

use super::{Warning, each};
use crate::multilabel;

#[derive(Deserialize)]
pub(in crate::saved) struct SetResult {
    is_hedged: bool,
    beliefs: Vec<f64>,
    probabilities: Vec<f64>,
    warnings: Vec<Warning>,
}

impl From<SetResult> for multilabel::Found {
    fn from(SetResult { is_hedged, beliefs, probabilities, warnings }: SetResult) -> Self {
        Self { is_hedged, agreed: Vec::new(), beliefs, probabilities, warnings: each(warnings) }
    }
}
