//! A judgement on a worker, for any kind of answer.

use std::fmt;

/// Nobody is judged on fewer checked labels.
pub(crate) const MIN_LABELS: usize = 20;

/// A judgement on a worker. It prints as its evidence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Flag {
    pub(crate) kind: FlagKind,
    pub(crate) evidence: String,
}

/// What a [`Flag`] says. It prints as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum FlagKind {
    /// They give one label nearly always, where others do not. Rules among rules are not flagged.
    Constant,
    /// They are no better than chance, and clearly worse than the crowd's sound workers.
    Random,
    /// They are clearly worse than chance, as if they had the classes mixed up.
    Adversarial,
    /// They share their errors with another worker. The labels cannot say who copied whom.
    Copying,
    /// They are clearly less often right than most workers, and the result can spare them.
    Inaccurate,
    /// They disagree with most workers, and another worker does so on the same items. The labels cannot say
    /// which group is right, so check a sample before dropping them.
    Dissenting,
}

impl Flag {
    pub(crate) fn new(kind: FlagKind, evidence: String) -> Self {
        Self { kind, evidence }
    }

    /// What the flag says.
    pub fn kind(&self) -> FlagKind {
        self.kind
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.evidence)
    }
}

impl fmt::Display for FlagKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Constant => "constant",
            Self::Random => "random",
            Self::Adversarial => "adversarial",
            Self::Copying => "copying",
            Self::Inaccurate => "inaccurate",
            Self::Dissenting => "dissenting",
        })
    }
}
