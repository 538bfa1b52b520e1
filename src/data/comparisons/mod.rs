//! Which of two things each worker preferred.

mod parts;

use std::fmt;

use super::batches::{Batches, OpenBatch};
use super::{ItemData, named};
use crate::intern::Interner;
use crate::{Error, Result, Warning, text};

const MAX_COUNT: f64 = 1e12;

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
///
/// ```
/// use crowdlabel::{Comparisons, Winner};
///
/// let mut data = Comparisons::new();
/// data.push("ann", "elm", "oak", Winner::Right)?;
/// data.push("bo", "elm", "ash", Winner::Tie)?;
/// assert_eq!(data.filter(|it| it.winner() != Winner::Tie).len(), 1);
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Comparisons {
    pub(crate) things: Interner,
    pub(crate) workers: Interner,
    pub(crate) rows: Vec<Comparison>,
    /// One for each row, or none.
    pub(crate) controls: Vec<f64>,
    /// As far as the last row that stands for other than one comparison.
    pub(crate) counts: Vec<f64>,
    pub(crate) cluster_names: Interner,
    /// As far as the last row that has one.
    pub(crate) clusters: Vec<Option<u32>>,
    pub(crate) batches: Batches,
    /// Pairs whose first is known to be the better.
    pub(crate) gold: Vec<[u32; 2]>,
    pub(crate) item_data: ItemData,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Comparison {
    pub worker: u32,
    pub things: [u32; 2],
    pub winner: Winner,
}

/// One of the [`Comparisons`], as it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Preference<'a> {
    worker: &'a str,
    left: &'a str,
    right: &'a str,
    winner: Winner,
    control: Option<f64>,
    count: f64,
    cluster: Option<&'a str>,
}

impl<'a> Preference<'a> {
    /// Who compared the two.
    pub fn worker(&self) -> &'a str {
        self.worker
    }

    /// The thing that was shown first.
    pub fn left(&self) -> &'a str {
        self.left
    }

    /// The thing that was shown second.
    pub fn right(&self) -> &'a str {
        self.right
    }

    /// How it ended.
    pub fn winner(&self) -> Winner {
        self.winner
    }

    /// Its [control](ComparisonDetails::control).
    pub fn control(&self) -> Option<f64> {
        self.control
    }

    /// How many such comparisons it stands for.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// Its [cluster](ComparisonDetails::cluster).
    pub fn cluster(&self) -> Option<&'a str> {
        self.cluster
    }
}

/// What else may be known of a comparison, for [`Comparisons::push_with`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ComparisonDetails<'a> {
    pub(crate) control: Option<f64>,
    pub(crate) count: Option<f64>,
    pub(crate) cluster: Option<&'a str>,
}

impl<'a> ComparisonDetails<'a> {
    /// Nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// A number that may favour the left, such as how much longer it is. Ranking takes its effect out.
    pub fn control(self, control: f64) -> Self {
        Self { control: Some(control), ..self }
    }

    /// How many such comparisons it stands for. That need not be a whole number.
    pub fn count(self, count: f64) -> Self {
        Self { count: Some(count), ..self }
    }

    /// What it shares with other comparisons, such as a prompt. Intervals then allow for a thing doing better
    /// in some clusters than in others.
    pub fn cluster(self, name: &'a str) -> Self {
        Self { cluster: Some(name), ..self }
    }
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
        self.push_with(worker, left, right, winner, ComparisonDetails::new())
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
        self.push_with(worker, left, right, winner, ComparisonDetails::new().control(control))
    }

    /// Adds a comparison with a control, a count or a cluster.
    ///
    /// # Errors
    /// As [`push_controlled`](Self::push_controlled), or if the count is not from 0 to 10¹².
    pub fn push_with(
        &mut self,
        worker: &str,
        left: &str,
        right: &str,
        winner: Winner,
        details: ComparisonDetails<'_>,
    ) -> Result<()> {
        let ComparisonDetails { control, count, .. } = details;
        named("worker", worker)?;
        distinct([left, right])?;
        if control.is_some_and(|control| !control.is_finite()) {
            return Err(Error::input("the control is not a finite number"));
        } else if !self.is_empty() && control.is_some() == self.controls.is_empty() {
            return Err(Error::input("some comparisons have a `control`, and others have none"));
        }
        if checked_count(count.unwrap_or(1.0))? > 0.0 {
            let worker = self.workers.intern(worker);
            let things = [left, right].map(|thing| self.things.intern(thing));
            self.push_row(Comparison { worker, things, winner }, details);
        }
        Ok(())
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

    /// How many there are, with their [counts](ComparisonDetails::count).
    pub fn len(&self) -> usize {
        let counted: f64 = self.counts.iter().sum();
        (counted.ceil() as usize).saturating_add(self.rows.len() - self.counts.len())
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

    /// The things' own data.
    pub fn item_data(&self) -> &ItemData {
        &self.item_data
    }

    /// As [`Annotations::with_item_data`](crate::Annotations::with_item_data). The items are the things.
    ///
    /// # Errors
    /// If no thing matches.
    pub fn with_item_data(&self, more: &ItemData) -> Result<Self> {
        Ok(Self { item_data: self.item_data.joined(more, self.things())?, ..self.clone() })
    }

    /// Every comparison, in the order given.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Preference<'_>> {
        self.rows.iter().enumerate().map(|(index, row)| {
            let [left, right] = row.things.map(|thing| self.things.strings().get(thing as usize));
            let worker = self.workers.strings().get(row.worker as usize);
            let ComparisonDetails { control, cluster, .. } = self.details(index);
            Preference {
                worker,
                left,
                right,
                winner: row.winner,
                control,
                count: self.count(index),
                cluster,
            }
        })
    }

    /// What came up while the data was put together. Rankings repeat these.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn details(&self, row: usize) -> ComparisonDetails<'_> {
        let cluster = self.clusters.get(row).copied().flatten();
        ComparisonDetails {
            control: self.controls.get(row).copied(),
            count: self.counts.get(row).copied(),
            cluster: cluster.map(|cluster| self.cluster_names.strings().get(cluster as usize)),
        }
    }

    fn push_row(&mut self, row: Comparison, details: ComparisonDetails<'_>) {
        if let Some(count) = details.count.filter(|&count| count != 1.0) {
            self.counts.resize(self.rows.len(), 1.0);
            self.counts.push(count);
        }
        if let Some(name) = details.cluster.filter(|name| !name.is_empty()) {
            self.clusters.resize(self.rows.len(), None);
            self.clusters.push(Some(self.cluster_names.intern(name)));
        }
        self.rows.push(row);
        self.controls.extend(details.control);
    }

    /// Records the rows from `first` on as a batch, and warns if they repeat one.
    pub(crate) fn close_batch(&mut self, first: usize) -> Option<Warning> {
        // Workers and clusters go by their names, since dropping a worker numbers both afresh.
        let fingerprint = |names: &Interner, id: u32| {
            text::fingerprint(names.strings().get(id as usize).as_bytes())
        };
        let mut batch = OpenBatch::default();
        for (index, row) in self.rows.iter().enumerate().skip(first) {
            let [left, right] = row.things.map(u64::from);
            let cluster = self.clusters.get(index).copied().flatten();
            let cluster =
                cluster.map_or(u64::MAX, |cluster| fingerprint(&self.cluster_names, cluster));
            let worker = fingerprint(&self.workers, row.worker);
            let control = self.controls.get(index).map_or(0, |control| control.to_bits());
            let parts = [worker, left, right, row.winner as u64, cluster, control];
            batch.add(parts, self.count(index).ceil() as u64, &self.batches);
        }
        self.batches.close(batch, "comparison")
    }

    pub(crate) fn count(&self, row: usize) -> f64 {
        self.counts.get(row).copied().unwrap_or(1.0)
    }
}

pub(crate) fn checked_count(count: f64) -> Result<f64> {
    match (0.0..=MAX_COUNT).contains(&count) {
        true => Ok(count),
        false => Err(Error::input(format!("the count {count:?} is not from 0 to 10¹²"))),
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
