//! Which of two things each worker preferred.

use std::fmt;

use super::named;
use crate::intern::Interner;
use crate::{Error, Result, Warning, text};

/// How a comparison ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Winner {
    /// The thing that was shown first.
    Left,
    /// The thing that was shown second.
    Right,
    /// Neither.
    Tie,
}

/// Comparisons of two things at a time, to [rank](crate::ranking) them by.
#[derive(Clone, Default)]
pub struct Comparisons {
    pub(crate) things: Interner,
    pub(crate) workers: Interner,
    pub(crate) rows: Vec<Comparison>,
    /// One for each row, or none.
    pub(crate) controls: Vec<f64>,
    /// Pairs whose first is known to be the better.
    pub(crate) gold: Vec<[u32; 2]>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Comparison {
    pub worker: u32,
    pub things: [u32; 2],
    pub winner: Winner,
}

impl Comparisons {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a comparison. If the workers are not known, give all the same name.
    ///
    /// # Errors
    /// If a name is empty, a thing is compared with itself, or the others have a control.
    pub fn push(&mut self, worker: &str, left: &str, right: &str, winner: Winner) -> Result<()> {
        self.add(worker, [left, right], winner, None)
    }

    /// Adds a comparison with a number that may favour the left, such as how much longer it is. Ranking
    /// takes its effect out.
    ///
    /// # Errors
    /// As [`push`](Self::push), or if the number is not finite, or the others have none.
    pub fn push_controlled(
        &mut self,
        worker: &str,
        left: &str,
        right: &str,
        winner: Winner,
        control: f64,
    ) -> Result<()> {
        self.add(worker, [left, right], winner, Some(control))
    }

    /// Says that one thing is known to be better than another. That counts as many comparisons, and so
    /// also shows which workers to trust.
    ///
    /// # Errors
    /// If either has not been compared, or they are the same.
    pub fn push_gold(&mut self, better: &str, worse: &str) -> Result<()> {
        distinct([better, worse])?;
        let find = |name| {
            self.things.find(name).ok_or_else(|| {
                Error::input(format!(
                    "there is gold for {}, which nobody compared",
                    text::quote(name)
                ))
            })
        };
        self.gold.push([find(better)?, find(worse)?]);
        Ok(())
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The things, in order of first appearance.
    pub fn things(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.things.strings().iter()
    }

    /// The workers, in order of first appearance.
    pub fn workers(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.workers.strings().iter()
    }

    pub(crate) fn add(
        &mut self,
        worker: &str,
        things: [&str; 2],
        winner: Winner,
        control: Option<f64>,
    ) -> Result<()> {
        named("worker", worker)?;
        distinct(things)?;
        if control.is_some_and(|control| !control.is_finite()) {
            return Err(Error::input("the control is not a finite number"));
        } else if !self.is_empty() && control.is_some() == self.controls.is_empty() {
            return Err(Error::input("some comparisons have a `control`, and others have none"));
        }
        let (worker, things) =
            (self.workers.intern(worker), things.map(|thing| self.things.intern(thing)));
        self.rows.push(Comparison { worker, things, winner });
        self.controls.extend(control);
        Ok(())
    }
}

fn distinct([left, right]: [&str; 2]) -> Result<()> {
    match named("thing", left)? == named("thing", right)? {
        true => Err(Error::input(format!("{} is compared with itself", text::quote(left)))),
        false => Ok(()),
    }
}

impl fmt::Debug for Comparisons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparisons")
            .field("len", &self.len())
            .field("n_things", &self.things().len())
            .field("n_workers", &self.workers().len())
            .finish_non_exhaustive()
    }
}
