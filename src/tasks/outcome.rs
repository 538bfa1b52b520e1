//! What a task found.

use std::fmt;

use super::{Answers, Fitted, verbs};
use crate::io::StanRepair;
use crate::message::Message;
use crate::output::{self, Presentation, Records};
use crate::sample::Posterior;
use crate::simulate::Crowd;
use crate::{Error, Result, Warning};

/// What a [`Task`](super::Task) found, and what it said on the way.
pub struct Outcome {
    pub(super) finding: Finding,
    pub(super) notes: Vec<Note>,
    pub(super) warnings: Vec<Warning>,
}

#[expect(missing_debug_implementations, reason = "only a sealed trait names it")]
pub enum Finding {
    Answers(Answers),
    Fit(Fitted),
    Questions(Vec<(String, crate::Fit)>),
    Posterior(Box<Posterior>),
    Crowd(Box<Crowd>),
    Page(output::Page),
    Repairs(Vec<StanRepair>),
    /// What is only ever shown as a table, as text or as JSON.
    Shown(Box<dyn Show>),
}

pub trait Show: Send + Sync {
    fn presentation(&self) -> Presentation<'_>;
}

/// A presentation borrows what it shows, so the two are kept side by side.
impl<T: Send + Sync> Show for (T, fn(&T) -> Presentation<'_>) {
    fn presentation(&self) -> Presentation<'_> {
        self.1(&self.0)
    }
}

impl Finding {
    pub(super) fn shown<T: Send + Sync + 'static>(
        found: T,
        present: fn(&T) -> Presentation<'_>,
    ) -> Self {
        Self::Shown(Box::new((found, present)))
    }

    pub(super) fn presentation(&self) -> Result<Presentation<'_>> {
        Ok(match self {
            Self::Answers(answers) => answers.table()?.into(),
            Self::Fit(fitted) => fitted.table().into(),
            Self::Questions(fits) => output::questions(fits).into(),
            Self::Posterior(posterior) => output::posterior(posterior).into(),
            Self::Crowd(crowd) => verbs::simulated_labels(crowd)?.into(),
            Self::Shown(found) => found.presentation(),
            Self::Page(_) | Self::Repairs(_) => {
                return Err(Error::unsupported("this task's result is no table"));
            }
        })
    }
}

impl Outcome {
    /// The table that the task writes to its `output`.
    ///
    /// # Errors
    /// If the task was `Report` or `Relabel`, or the table is too large to hold.
    pub fn table(&self) -> Result<Records<'_>> {
        Ok(self.finding.presentation()?.into_table())
    }

    /// The result as JSON, with what a table cannot hold.
    ///
    /// # Errors
    /// As [`table`](Self::table).
    pub fn to_json(&self) -> Result<String> {
        Ok(self.finding.presentation()?.to_json())
    }

    /// What `Convert` read.
    pub fn answers(&self) -> Option<&Answers> {
        if let Finding::Answers(answers) = &self.finding { Some(answers) } else { None }
    }

    /// The fit of `Aggregate`, `Rank` or `Predict`.
    pub fn fit(&self) -> Option<&Fitted> {
        if let Finding::Fit(fitted) = &self.finding { Some(fitted) } else { None }
    }

    /// Each question's name and fit, from `Aggregate` with `all_questions`.
    pub fn questions(&self) -> Option<&[(String, crate::Fit)]> {
        if let Finding::Questions(fits) = &self.finding { Some(fits) } else { None }
    }

    /// The draws of `Sample`.
    pub fn posterior(&self) -> Option<&Posterior> {
        if let Finding::Posterior(posterior) = &self.finding { Some(posterior) } else { None }
    }

    /// The true class of each item that `Simulate` drew, with the columns item and truth.
    ///
    /// # Errors
    /// If the task was another, or the table is too large to hold.
    pub fn truth(&self) -> Result<Records<'_>> {
        match &self.finding {
            Finding::Crowd(crowd) => verbs::simulated_truth(crowd),
            _ => Err(Error::unsupported("only a simulation knows the truth")),
        }
    }

    /// The page of `Report`.
    pub fn page(&self) -> Option<&output::Page> {
        if let Finding::Page(page) = &self.finding { Some(page) } else { None }
    }

    /// Each file that `Relabel` repaired.
    pub fn repairs(&self) -> Option<&[StanRepair]> {
        if let Finding::Repairs(repairs) = &self.finding { Some(repairs) } else { None }
    }

    /// What was read and found, in order.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What to know before trusting the result.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("notes", &self.notes)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

/// One line on what was read or found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note(Message);

impl Note {
    pub(super) fn new(text: String) -> Self {
        Self(Message::new(text))
    }

    /// As [`Error::describe`].
    pub fn describe(&self, spell: impl Fn(&str) -> Option<String>) -> String {
        self.0.describe(spell)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
