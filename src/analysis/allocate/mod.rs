//! Decides which label to buy next.
//!
//! A [`Buyer`] chooses a batch under a fitted model. An [`Allocator`] needs no fit: it counts votes, one
//! at a time (Chen, Lin and Zhou 2013).
//!
//! A buyer goes by names. For an allocator, items, workers and classes are positions, counting from 0.
//!
//! ```
//! use crowdlabel::allocate::AllocatorBuilder;
//!
//! let mut allocator = AllocatorBuilder::new().start(100, 2)?;
//! for _ in 0..250 {
//!     let Some(request) = allocator.ask() else { break };
//!     let label = request.item() % 2; // Ask a person or a model here.
//!     allocator.record(request.item(), request.worker(), label)?;
//! }
//! assert!(allocator.probabilities(7)?[1] > 0.8);
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Method
//!
//! A [`Buyer`] values a label by the chance that it and the next few put a wrong class right. Labels that repeat each other's
//! errors are worth less, so it gives up on an item that the crowd cannot settle. When it assigns work, each worker gets it in proportion
//! to the square of their skill. At least every fourth label goes to a newcomer, until they have the 20 to be judged on.
//!
//! The policies of an [`Allocator`] ignore flags and classifiers. The optimistic knowledge gradient values a label by the most that it
//! could add to the item's confidence. The knowledge gradient uses the average gain, which is often zero. When they assign work, both
//! favour the best worker as far as they may.

mod allocator;
mod belief;
mod buyer;
pub(super) mod fair_queue;
mod priority_queue;
mod purchases;
pub(crate) mod value;

pub use allocator::Allocator;
pub use buyer::Buyer;
pub use purchases::{Purchase, Purchases};

use crate::error::at_least_one;
use crate::numeric::memory;
use crate::{Annotations, Error, Result};

/// One label that an [`Allocator`] asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Request {
    item: usize,
    worker: Option<usize>,
    gain: Option<f64>,
}

impl Request {
    /// The item to label.
    pub fn item(&self) -> usize {
        self.item
    }

    /// Who should label it, if that matters.
    pub fn worker(&self) -> Option<usize> {
        self.worker
    }

    /// The rise in the item's confidence that the policy hopes for; none if it is uniform.
    pub fn gain(&self) -> Option<f64> {
        self.gain
    }
}

/// How to value one more label on an item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Policy {
    /// The optimistic knowledge gradient, Opt-KG: the most that the label could add to confidence.
    #[default]
    Optimistic,
    /// The knowledge gradient, KG: what the label adds on average. That is often nothing.
    Expected,
    /// The item with the fewest labels comes first.
    Uniform,
}

/// The settings of an [`Allocator`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct AllocatorBuilder {
    policy: Policy,
    workers: Option<usize>,
    max_per_worker: Option<usize>,
    seed: u64,
}

impl AllocatorBuilder {
    /// Opt-KG with interchangeable workers.
    pub fn new() -> Self {
        Self::default()
    }

    /// How to value a label.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Learns the reliability of this many workers, and names one in each request.
    ///
    /// An answer then changes the worth of other items too, so a step after one takes time in
    /// proportion to the items, where interchangeable workers take its logarithm.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: Some(workers), ..self }
    }

    /// Gives none of the [`workers`](Self::workers) more requests than this.
    pub fn max_per_worker(self, max_per_worker: usize) -> Self {
        Self { max_per_worker: Some(max_per_worker), ..self }
    }

    /// Seeds the breaking of ties. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// An allocator for items that have no label yet.
    ///
    /// # Errors
    /// If there is no class or no worker, or the items do not fit in memory.
    pub fn start(&self, n_items: usize, n_classes: usize) -> Result<Allocator> {
        at_least_one("n_classes", n_classes)?;
        let n_workers = self.workers.map_or(Ok(0), |n| at_least_one("workers", n))?;
        if let Some(cap) = self.max_per_worker {
            at_least_one("max_per_worker", cap)?;
        }
        memory::check(
            (n_items as f64 + 1.0) * (n_classes as f64 + 24.0) + 4.0 * n_workers as f64,
            || format!("allocating among {n_items} items and {n_classes} classes"),
            || "split the items".to_owned(),
        )?;
        Ok(Allocator::new(self, n_items, n_classes))
    }

    /// An allocator that has recorded `data`, whose ids give the positions. Items with gold are
    /// retired, and an external label only keeps its worker from seeing the item again.
    ///
    /// # Errors
    /// As [`start`](Self::start), or if `data` has more workers than [`workers`](Self::workers).
    pub fn resume(&self, data: &Annotations) -> Result<Allocator> {
        let mut allocator = self.start(data.n_items(), data.n_classes())?;
        for item in 0..data.n_items() {
            for (worker, label, count) in data.votes.counted(item) {
                match (label < data.n_classes(), data.is_anonymous()) {
                    (true, true) => allocator.record_count(item, label, count)?,
                    (true, false) => allocator.record(item, Some(worker), label)?,
                    (false, false) => allocator.exclude(item, worker)?,
                    (false, true) => {}
                }
            }
            if !data.is_open(item) {
                allocator.retire(item)?;
            }
        }
        Ok(allocator)
    }
}

fn check(what: &str, position: usize, len: usize) -> Result<()> {
    if position < len {
        return Ok(());
    }
    Err(Error::input(format!("there is no {what} {position}: there are {len}, counting from 0")))
}
