//! One file for each task: its options, and what it does.

mod aggregate;
mod agreement;
mod audit;
mod compare;
mod convert;
mod estimate;
mod evaluate;
mod next;
mod plan;
mod predict;
mod rank;
mod relabel;
mod report;
mod review;
mod sample;
mod simulate;
mod workers;

pub(super) use simulate::{simulated_labels, simulated_truth};

use super::Task;
use crate::{Error, Result};

macro_rules! verbs {
    ($($verb:ident::$task:ident),* $(,)?) => {
        $(
            pub use $verb::$task;

            impl Task for $task {
                fn verb(&self) -> &'static str {
                    stringify!($verb)
                }
            }
        )*

        /// One of each task, with no option set.
        pub fn all() -> Vec<Box<dyn Task>> {
            vec![$(Box::new($task::new())),*]
        }
    };
}

verbs![
    aggregate::Aggregate,
    convert::Convert,
    rank::Rank,
    audit::Audit,
    estimate::Estimate,
    report::Report,
    workers::Workers,
    review::Review,
    agreement::Agreement,
    next::Next,
    plan::Plan,
    predict::Predict,
    evaluate::Evaluate,
    compare::Compare,
    sample::Sample,
    relabel::Relabel,
    simulate::Simulate,
];

/// The task with this [verb](Task::verb), for when it is chosen at run time.
///
/// # Errors
/// If there is none.
pub fn by_verb(verb: &str) -> Result<Box<dyn Task>> {
    let found = all().into_iter().find(|task| task.verb() == verb);
    found.ok_or_else(|| Error::setting(format!("there is no task {}", crate::text::quote(verb))))
}

/// The value of an option that a task cannot do without.
fn required<'a, T>(name: &str, value: &'a Option<T>) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| Error::setting(format!("`{name}` must be given")))
}

/// The confidence at which an item is settled.
fn settled_at(confidence: Option<f64>) -> Result<f64> {
    match confidence.unwrap_or(super::fitted::SETTLED) {
        confidence @ 0.0..=1.0 => Ok(confidence),
        other => Err(Error::setting(format!("`confidence` must be from 0 to 1, not {other}"))),
    }
}

/// What every verb imports.
mod prelude {
    pub(super) use std::path::PathBuf;

    pub(super) use crate::tasks::answers::Kind;
    pub(super) use crate::tasks::job::Job;
    pub(super) use crate::tasks::options::trimmed;
    pub(super) use crate::tasks::outcome::Finding;
    pub(super) use crate::tasks::request::{Given, Seal, request};
    pub(super) use crate::tasks::runner::Perform;
    pub(super) use crate::tasks::{
        Answers, Fitted, Fitting, Grouping, Input, Output, Reading, Saving,
    };
    pub(super) use crate::text::grouped_count as count;
    pub(super) use crate::{Error, Result, WarningKind, output};
}
