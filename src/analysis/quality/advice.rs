//! What to do about the flagged workers.

use std::fmt;

use super::{Dropping, FlagKind, WorkerQuality};
use crate::text::grouped_count as count;
use crate::{Fit, Result};

/// What dropping the flagged workers would change, and whom to check instead. It prints as a line for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Advice {
    dropping: Option<Dropping>,
    n_dropped: usize,
    n_dissenting: usize,
}

impl Advice {
    /// For the [workers](super::workers) of a fit.
    ///
    /// # Errors
    /// As [`Dropping::of`].
    pub fn of(fit: &Fit, workers: &[WorkerQuality]) -> Result<Self> {
        let dropped: Vec<_> =
            workers.iter().filter(|it| it.may_be_dropped()).map(WorkerQuality::id).collect();
        let dissents =
            |it: &&WorkerQuality| it.flags().iter().any(|flag| flag.kind() == FlagKind::Dissenting);
        Ok(Self {
            n_dropped: dropped.len(),
            dropping: if dropped.is_empty() { None } else { Some(Dropping::of(fit, dropped)?) },
            n_dissenting: workers.iter().filter(dissents).count(),
        })
    }

    /// Of those who [may be dropped](WorkerQuality::may_be_dropped), if there are any.
    pub fn dropping(&self) -> Option<Dropping> {
        self.dropping
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.n_dissenting > 0 {
            writeln!(
                f,
                "labels alone cannot show who is right where one group disagrees with the rest, so check a \
                 random sample of items before you drop the {}",
                count(self.n_dissenting, "dissenting worker")
            )?;
        }
        match self.dropping {
            Some(dropping) if self.n_dissenting > 0 => {
                writeln!(f, "as for the other {}, {dropping}", self.n_dropped)
            }
            Some(dropping) => writeln!(f, "{dropping}"),
            None => Ok(()),
        }
    }
}
