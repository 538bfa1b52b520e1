//! Things that a user should know about data or a result.

use std::fmt;

/// Something that did not stop the work but bears on its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: String,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A worker labelled an item more than once.
    RepeatedLabels,
    /// Labels that differ only in spelling were treated as one.
    MergedSpellings,
    /// Part of the input was not used.
    UnusedInput,
    /// The input looks like a mistake, such as swapped columns.
    SuspectInput,
    /// The labels do not overlap enough to tell how reliable workers are.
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
    /// Anything else, such as a warning from your own model.
    Other,
}

impl Warning {
    /// Makes a warning. The message should read well on its own.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What the warning is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
