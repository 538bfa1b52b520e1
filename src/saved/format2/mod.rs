//! Format 2, which release 0.2.0 wrote.
//!
//! Its structs are frozen: their names are those in the files. Each converts to what today's format holds, and
//! only those conversions follow the rest of the crate.

/// An enum without data, which converts to the variant of the same name.
macro_rules! frozen_enum {
    ($name:ident => $today:ty { $($variant:ident),+ }) => {
        #[derive(Clone, Copy, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(in crate::saved) enum $name { $($variant),+ }

        impl From<$name> for $today {
            fn from(saved: $name) -> Self {
                match saved { $($name::$variant => Self::$variant),+ }
            }
        }
    };
}

mod classes;
mod forms;
mod live;
mod ranking;
mod sets;
mod settings;

pub(super) use classes::{Labels, Outcome, Predictor, Repeats, Scope, StopReason};
pub(super) use live::Project;
pub(super) use ranking::{Comparisons, Standings};
pub(super) use sets::{SetResult, ticks};

use serde::Deserialize;

frozen_enum!(WarningKind => crate::WarningKind {
    RepeatedLabels, MergedSpellings, UnusedInput, SuspectInput, Unidentifiable, NotConverged,
    DoubtfulRelabelling, RestartsDisagree, Collapsed, Copies, NewWorkers, NeedsChecking,
    BiasedSample, Misfit, Other
});

#[derive(Deserialize)]
struct Warning {
    kind: WarningKind,
    problem: String,
    remedy: Option<String>,
}

impl From<Warning> for crate::Warning {
    fn from(saved: Warning) -> Self {
        let warning = Self::new(saved.kind.into(), saved.problem);
        match saved.remedy {
            Some(remedy) => warning.with_remedy(remedy),
            None => warning,
        }
    }
}

fn each<Saved: Into<Today>, Today>(saved: Vec<Saved>) -> Vec<Today> {
    saved.into_iter().map(Into::into).collect()
}
