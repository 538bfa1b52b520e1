//! Things that a user should know about data or a result.

use std::fmt;

use crate::Remedy;
use crate::message::Message;

/// Something that did not stop the work but bears on its result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Warning {
    kind: WarningKind,
    #[cfg_attr(feature = "serde", serde(flatten))]
    message: Message,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum WarningKind {
    /// A worker labelled an item more than once.
    RepeatedLabels,
    /// Labels that differ only in spelling were treated as one.
    MergedSpellings,
    /// Part of the input was not used.
    UnusedInput,
    /// The input looks like a mistake, such as swapped columns.
    SuspectInput,
    /// The labels do not overlap enough to tell how reliable workers are, or to fix every parameter.
    Unidentifiable,
    /// Fitting stopped before it converged.
    NotConverged,
    /// Another order of the classes fits the workers almost as well.
    DoubtfulRelabelling,
    /// Restarts found equally good fits that give items different classes.
    RestartsDisagree,
    /// The model lost the classes: every item came out near uniform.
    Collapsed,
    /// Some workers copy each other.
    Copies,
    /// A prediction met workers that the fit has not seen.
    NewWorkers,
    /// The answer rests on the model more than on the labels, so a sample should be checked.
    NeedsChecking,
    /// The checked items may not be a random sample, so what they show may not hold for the rest.
    BiasedSample,
    /// The labels are unlike those that the model would give, so its intervals may not hold.
    Misfit,
    /// A worker's new labels are worse than their earlier ones.
    Drift,
    /// Anything else, such as a warning from your own model.
    #[cfg_attr(feature = "serde", serde(other))]
    Other,
}

impl Warning {
    /// Makes a warning. The message should read well on its own.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: Message::new(message) }
    }

    /// Says what to do about it. Put settings in backticks.
    #[must_use]
    pub fn with_remedy(mut self, advice: impl Into<Remedy>) -> Self {
        self.message.remedy = Some(advice.into());
        self
    }

    /// What was found, without the remedy.
    pub fn problem(&self) -> &str {
        &self.message.problem
    }

    /// What to do about it.
    pub fn remedy(&self) -> Option<&Remedy> {
        self.message.remedy.as_ref()
    }

    /// As [`Error::describe`](crate::Error::describe).
    pub fn describe(&self, spell: impl Fn(&str) -> Option<String>) -> String {
        self.message.describe(spell)
    }

    pub(crate) fn within(mut self, context: impl fmt::Display) -> Self {
        self.message.problem = format!("{context}: {}", self.problem());
        self
    }

    /// What the warning is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}
