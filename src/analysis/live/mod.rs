//! A project that takes its labels one at a time.
//!
//! ```
//! use crowdlabel::{Scheme, live::Live};
//!
//! let mut live = Live::new(Scheme::new().classes(["cat", "dog"]), 0.9)?;
//! live.add_item("img1")?;
//! for worker in ["ann", "bo", "cy"] {
//!     if let Some(item) = live.ask_for(worker)? {
//!         live.push(&item, worker, "cat")?; // Ask a person or a model here.
//!     }
//! }
//! assert!(live.item("img1").is_some_and(|item| item.class() == Some("cat") && item.is_settled()));
//! # Ok::<(), crowdlabel::Error>(())
//! ```
//!
//! # Method
//!
//! A push updates one running accuracy for each worker, from the item's latest 32 labels. An item is scored
//! when it is read: by the last refit, corrected by how its workers have done since. Before the first refit,
//! or if it has a class that is new since, it gets a weighted vote. `refit` fits `auto` from the current
//! state and decides who is flagged. Call it whenever the labels have doubled, and before you deliver.
//!
//! `push_with_confidence` and `push_with_distribution` take what a worker states. It counts once a
//! refit has learned what that worker's confidence means. While there is only one worker, they are taken at their word.
//!
//! `Live::from_annotations` starts a project from labels that you already have, and `typed::Live` takes your own types. A saved
//! project holds its open requests, and goes on with the same bits.

mod annotations;
mod asking;
mod confidence;
pub(crate) mod item_queue;
mod labels;
mod refit;
#[cfg(feature = "json")]
mod snapshot;
mod views;
pub(crate) mod votes;
pub(crate) mod workers;

use std::collections::BTreeMap;
use std::fmt;

pub use asking::Assignment;
pub use refit::{Refit, Refitted};
#[cfg(feature = "json")]
pub(crate) use snapshot::Snapshot;
pub use views::{LiveItem, LiveWorker};

use item_queue::ItemQueue;
use labels::Labels;
use refit::{Learned, Refits};
use votes::{Response, VoteTable};
use workers::WorkerStates;

use crate::data::named;
use crate::data::statements::Statement;
use crate::error::open_share;
use crate::intern::Interner;
use crate::{Result, Scheme};

/// The labels of a running project, with what they say so far.
///
/// A change takes the same time however long the project has run. It updates one running accuracy for
/// each worker. Items are scored when they are read: by the last [refit](Self::refit), corrected by
/// how their workers have done since, or before that by a weighted vote. Refit whenever the labels
/// have doubled.
///
/// The same calls always give the same bits. To share it among threads, put it in a lock, and
/// [refit in the background](Self::start_refit).
#[derive(Clone)]
pub struct Live {
    confidence: f64,
    labels: Labels,
    item_names: Interner,
    worker_names: Interner,
    votes: VoteTable,
    /// By item and worker. Their labels are classes.
    statements: BTreeMap<(u32, u32), Statement>,
    worker_states: WorkerStates,
    queue: ItemQueue,
    learned: Option<Learned>,
    refits: Refits,
}

impl Live {
    /// An item is settled, and no longer asked about, at this `confidence`. A worker has one label on
    /// an item, whatever the scheme says of repeats.
    ///
    /// # Errors
    /// If the confidence is not between 0 and 1, or the scheme contradicts itself, or is ordinal and
    /// does not declare its classes.
    pub fn new(scheme: Scheme, confidence: f64) -> Result<Self> {
        Ok(Self {
            confidence: open_share("confidence", confidence)?,
            labels: Labels::new(scheme)?,
            item_names: Interner::default(),
            worker_names: Interner::default(),
            votes: VoteTable::default(),
            statements: BTreeMap::new(),
            worker_states: WorkerStates::default(),
            queue: ItemQueue::default(),
            learned: None,
            refits: Refits::default(),
        })
    }

    /// Takes in a label, which replaces any that the worker gave the item before. The item, the worker
    /// and, unless the scheme declares them, the class may be new.
    ///
    /// # Errors
    /// If a name is empty, or the scheme does not allow the label. Nothing changes then.
    pub fn push(&mut self, item: &str, worker: &str, label: &str) -> Result<()> {
        self.push_stated([item, worker, label], None)
    }

    pub(crate) fn push_stated(
        &mut self,
        [item, worker, label]: [&str; 3],
        statement: Option<Statement>,
    ) -> Result<()> {
        named("item", item)?;
        named("worker", worker)?;
        let answer = self.labels.answer(label)?;
        let item = self.enter_item(item);
        let worker = self.enter_worker(worker);
        self.record(item, worker, answer);
        self.statements.extend(statement.map(|statement| ((item, worker), statement)));
        Ok(())
    }

    /// Takes back a worker's label on an item, or a request for one, and returns whether there was
    /// either. They are not asked about the item again.
    pub fn withdraw(&mut self, item: &str, worker: &str) -> bool {
        let Some(item) = self.item_names.find(item) else { return false };
        let Some(worker) = self.worker_names.find(worker) else { return false };
        if matches!(self.votes.answer(item, worker), None | Some(Response::Withdrawn)) {
            return false;
        }
        self.record(item, worker, Response::Withdrawn);
        true
    }

    /// Gives an item its known class, as [gold](crate::Annotations::with_gold), or with `None` takes
    /// that back.
    ///
    /// # Errors
    /// If the name is empty, or the scheme does not allow the class. Nothing changes then.
    pub fn set_class(&mut self, item: &str, class: Option<&str>) -> Result<()> {
        named("item", item)?;
        let class = class.map(|class| self.labels.class(class)).transpose()?;
        let item = self.enter_item(item);
        self.votes[item].gold = class;
        self.rejudge(item);
        Ok(())
    }

    /// Adds an item to ask about.
    ///
    /// # Errors
    /// If the name is empty.
    pub fn add_item(&mut self, item: &str) -> Result<()> {
        self.enter_item(named("item", item)?);
        Ok(())
    }

    /// Adds a worker to ask, or brings back one who was [dismissed](Self::dismiss).
    ///
    /// # Errors
    /// If the name is empty.
    pub fn add_worker(&mut self, worker: &str) -> Result<()> {
        named("worker", worker)?;
        let worker = self.enter_worker(worker);
        if std::mem::take(&mut self.worker_states[worker].is_dismissed) {
            self.queue.unpark();
        }
        Ok(())
    }

    /// Asks a worker nothing more, and returns whether there is one of that name. Their labels stay.
    pub fn dismiss(&mut self, worker: &str) -> bool {
        let Some(worker) = self.worker_names.find(worker) else { return false };
        self.worker_states[worker].is_dismissed = true;
        true
    }

    /// The classes: as declared, or else in order of first appearance.
    pub fn classes(&self) -> &[String] {
        &self.labels.classes
    }

    /// How many labels it holds.
    pub fn n_labels(&self) -> usize {
        self.votes.n_labels()
    }

    /// The same project with other names, one for each of ours.
    #[cfg(feature = "json")]
    pub(crate) fn renamed(
        &self,
        items: Interner,
        workers: Interner,
        classes: Vec<String>,
        external: Vec<String>,
    ) -> Result<Self> {
        let scheme =
            self.labels.scheme().clone().classes(classes).external(external).merge_spellings(false);
        Ok(Self {
            item_names: items,
            worker_names: workers,
            labels: Labels::new(scheme)?,
            ..self.clone()
        })
    }

    #[cfg(feature = "json")]
    pub(crate) fn item_names(&self) -> &crate::intern::Strings {
        self.item_names.strings()
    }

    #[cfg(feature = "json")]
    pub(crate) fn external_labels(&self) -> &[String] {
        &self.labels.scheme().external
    }

    pub(crate) fn item_position(&self, name: &str) -> Option<usize> {
        Some(self.item_names.find(name)? as usize)
    }

    pub(crate) fn worker_position(&self, name: &str) -> Option<usize> {
        Some(self.worker_names.find(name)? as usize)
    }

    fn enter_item(&mut self, name: &str) -> u32 {
        let item = self.item_names.intern(name);
        if item as usize == self.votes.len() {
            self.votes.add();
            self.queue.add();
        }
        item
    }

    fn enter_worker(&mut self, name: &str) -> u32 {
        let worker = self.worker_names.intern(name);
        if worker as usize == self.worker_states.len() {
            self.worker_states.add();
            self.queue.unpark();
            // A lone worker was taken at their word, which may have settled items.
            if worker == 1 {
                self.statements.keys().for_each(|&(item, _)| self.queue.touch(item));
            }
        }
        worker
    }

    fn record(&mut self, item: u32, worker: u32, answer: Response) {
        self.statements.remove(&(item, worker));
        let earlier = self.votes.set(item, worker, answer);
        self.worker_states.replace(earlier, worker, answer);
        self.rejudge(item);
    }

    fn rejudge(&mut self, item: u32) {
        self.worker_states.judge(&mut self.votes[item], self.labels.n_possible());
        self.queue.touch(item);
    }
}

impl fmt::Debug for Live {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Live")
            .field("n_labels", &self.n_labels())
            .field("n_items", &self.votes.len())
            .field("classes", &self.classes())
            .finish_non_exhaustive()
    }
}
