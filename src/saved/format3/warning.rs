//! Warnings, which most sections have.

use serde::{Deserialize, Serialize};

use super::Mirror;
use crate::{Remedy, Suggestion};

mirror! {
    enum WarningKind = crate::WarningKind {
        RepeatedLabels, MergedSpellings, UnusedInput, SuspectInput, Unidentifiable, NotConverged,
        DoubtfulRelabelling, RestartsDisagree, Collapsed, Copies, NewWorkers, NeedsChecking,
        BiasedSample, Misfit, Drift,
        #[serde(other)]
        Other,
    }
}

/// Each setting, with its value unless it is only to be turned on.
type Changes = Vec<(String, Option<String>)>;
mirror!(type Changes = Suggestion(_));

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::saved) struct Warning {
    pub kind: WarningKind,
    pub problem: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<Changes>,
}

impl Mirror<crate::Warning> for Warning {
    fn of(today: &crate::Warning) -> Self {
        let remedy = today.remedy();
        Self {
            kind: Mirror::of(&today.kind()),
            problem: today.problem().to_owned(),
            remedy: remedy.map(|remedy| remedy.advice.clone()),
            suggestions: super::mirror::each(remedy.into_iter().flat_map(Remedy::suggestions)),
        }
    }

    fn restore(self) -> crate::Warning {
        let warning = crate::Warning::new(self.kind.restore(), self.problem);
        match self.remedy {
            Some(advice) => warning.with_remedy(Remedy::new(advice, self.suggestions.restore())),
            None => warning,
        }
    }
}
