//! The loop of asking and recording.

use std::fmt;

use foldhash::{HashMap, HashSet};
use rand::RngExt;

use super::belief::{self, Reliability};
use super::priority_queue::PriorityQueue;
use super::{AllocatorBuilder, Policy, Request, check};
use crate::numeric::random::{self, Stream};
use crate::numeric::simplex;
use crate::{Error, Result};

/// Hands out the labels that are most worth buying. Make one with [`AllocatorBuilder`].
///
/// A request stays open until its answer is [recorded](Self::record) or it is
/// [cancelled](Self::cancel). Open requests are assumed to confirm their item's leading class, so
/// that a batch spreads over the items. No worker is given an item twice.
///
/// ```
/// use crowdlabel::allocate::AllocatorBuilder;
///
/// let mut allocator = AllocatorBuilder::new().start(2, 2)?;
/// allocator.record(0, None, 1)?;
/// assert_eq!(allocator.ask().map(|request| request.item()), Some(1));
/// # Ok::<(), crowdlabel::Error>(())
/// ```
#[derive(Clone)]
pub struct Allocator {
    policy: Policy,
    n_classes: usize,
    items: Vec<ItemState>,
    /// Empty if workers are interchangeable.
    workers: Vec<Reliability>,
    /// How many more requests each of them may get.
    allowances: Vec<usize>,
    /// The workers, most informative first; `None` once an answer may have changed that.
    ranking: Option<Vec<usize>>,
    /// The `(item, worker)` pairs that must not be requested.
    seen: HashSet<(usize, usize)>,
    queue: PriorityQueue,
    /// The items whose place in the queue is out of date.
    stale: Vec<usize>,
    /// Gains by sorted counts, of which few occur when workers are interchangeable.
    known_gains: HashMap<Vec<u64>, f64>,
    stream: Stream,
}

#[derive(Clone)]
struct ItemState {
    counts: Vec<f64>,
    n_labels: usize,
    /// The worker of each open request.
    open: Vec<Option<usize>>,
    is_retired: bool,
    is_stale: bool,
    /// The accuracy that the item's place in the queue assumes.
    assumed_accuracy: f64,
    /// Its log gain there, unless the policy is uniform.
    priority: f64,
}

impl Allocator {
    pub(super) fn new(settings: &AllocatorBuilder, n_items: usize, n_classes: usize) -> Self {
        let mut allocator = Self {
            policy: settings.policy,
            n_classes,
            items: Vec::with_capacity(n_items),
            workers: vec![Reliability::NEW; settings.workers.unwrap_or(0)],
            allowances: vec![
                settings.max_per_worker.unwrap_or(usize::MAX);
                settings.workers.unwrap_or(0)
            ],
            ranking: None,
            seen: HashSet::default(),
            queue: PriorityQueue::default(),
            stale: Vec::new(),
            known_gains: HashMap::default(),
            stream: random::stream(settings.seed, 0),
        };
        for _ in 0..n_items {
            _ = allocator.add_item();
        }
        allocator
    }

    /// Adds an item without labels, and returns its position.
    pub fn add_item(&mut self) -> usize {
        let counts = vec![1.0; self.n_classes];
        self.items.push(ItemState {
            counts,
            n_labels: 0,
            open: Vec::new(),
            is_retired: false,
            is_stale: false,
            assumed_accuracy: 1.0,
            priority: 0.0,
        });
        self.touch(self.items.len() - 1);
        self.items.len() - 1
    }

    /// The best label to buy, or `None` if every item is retired or seen by every worker.
    pub fn ask(&mut self) -> Option<Request> {
        self.refresh();
        let item = self.queue.items().next()?;
        let worker = match self.policy {
            Policy::Uniform => {
                let free: Vec<usize> = self.free_workers(item).collect();
                free.get(self.stream.random_range(0..free.len().max(1))).copied()
            }
            _ => self.free_workers(item).next(),
        };
        Some(self.open(item, worker))
    }

    /// The best item for a worker who has come for work, or `None` if they may take no more.
    ///
    /// # Errors
    /// If the allocator learns reliability and has no such worker.
    pub fn ask_for(&mut self, worker: usize) -> Result<Option<Request>> {
        self.check_worker(Some(worker))?;
        if self.allowances.get(worker) == Some(&0) {
            return Ok(None);
        }
        self.refresh();
        let item = self.queue.items().find(|&item| !self.seen.contains(&(item, worker)));
        Ok(item.map(|item| self.open(item, Some(worker))))
    }

    /// Up to `n` labels to buy at once, best first. An item may occur more than once.
    pub fn batch(&mut self, n: usize) -> Vec<Request> {
        std::iter::from_fn(|| self.ask()).take(n).collect()
    }

    /// Takes in a label, as the position of the class that it names, whether it was requested or not.
    ///
    /// # Errors
    /// If a position is out of range, or the allocator learns reliability and `worker` is `None`.
    pub fn record(&mut self, item: usize, worker: Option<usize>, label: usize) -> Result<()> {
        check("label", label, self.n_classes)?;
        self.check_worker(worker)?;
        self.close(item, worker)?;
        self.seen.extend(worker.map(|worker| (item, worker)));
        let reliability = worker.and_then(|worker| self.workers.get_mut(worker));
        let state = &mut self.items[item];
        state.n_labels += 1;
        let right = belief::observe(
            &mut state.counts,
            label,
            reliability.as_ref().map_or(1.0, |r| r.mean()),
        );
        if let Some(reliability) = reliability {
            belief::absorb(&mut reliability.0, &[right, 1.0 - right]);
            self.ranking = None;
        }
        Ok(())
    }

    /// Takes in labels that were not requested, from workers who are not known.
    pub(super) fn record_count(&mut self, item: usize, label: usize, count: f64) -> Result<()> {
        self.check_worker(None)?;
        self.change(item, |state| {
            state.counts[label] += count;
            state.n_labels += count as usize;
        })
    }

    /// Closes a request that will get no answer. Its worker may be given the item again.
    ///
    /// # Errors
    /// If there is no such item.
    pub fn cancel(&mut self, item: usize, worker: Option<usize>) -> Result<()> {
        let was_theirs = self.close(item, worker)?;
        if was_theirs && let Some(worker) = worker {
            self.seen.remove(&(item, worker));
        }
        Ok(())
    }

    /// Asks for no more labels on an item.
    ///
    /// # Errors
    /// If there is no such item.
    pub fn retire(&mut self, item: usize) -> Result<()> {
        self.change(item, |state| state.is_retired = true)
    }

    /// Never gives this item to this worker.
    ///
    /// # Errors
    /// If a position is out of range.
    pub fn exclude(&mut self, item: usize, worker: usize) -> Result<()> {
        self.check_worker(Some(worker))?;
        self.change(item, |_| ())?;
        self.seen.insert((item, worker));
        Ok(())
    }

    /// Gives this worker nothing more.
    ///
    /// # Errors
    /// If the allocator does not learn the reliability of such a worker.
    pub fn dismiss(&mut self, worker: usize) -> Result<()> {
        check("worker", worker, self.workers.len())?;
        self.allowances[worker] = 0;
        self.ranking = None;
        Ok(())
    }

    /// The probability of each class for an item, from the answers so far.
    ///
    /// # Errors
    /// If there is no such item.
    pub fn probabilities(&self, item: usize) -> Result<Vec<f64>> {
        check("item", item, self.items.len())?;
        let mut leads: Vec<f64> = (0..self.n_classes)
            .map(|class| belief::lead(&self.items[item].counts, class))
            .collect();
        simplex::normalize(&mut leads);
        Ok(leads)
    }

    /// A worker's estimated chance of a right label, if the allocator learns that.
    pub fn reliability(&self, worker: usize) -> Option<f64> {
        self.workers.get(worker).map(|reliability| reliability.mean())
    }

    fn check_worker(&self, worker: Option<usize>) -> Result<()> {
        match worker {
            _ if self.workers.is_empty() => Ok(()),
            Some(worker) => check("worker", worker, self.workers.len()),
            None => Err(Error::input("learning reliability needs to know who gave each label")),
        }
    }

    /// Closes the request that names this worker, or else one that names nobody. Returns whether
    /// there was one of the first kind.
    fn close(&mut self, item: usize, worker: Option<usize>) -> Result<bool> {
        self.change(item, |_| ())?;
        let open = &mut self.items[item].open;
        let position = |wanted| open.iter().position(|&other| other == wanted);
        match position(worker).or_else(|| position(None)) {
            Some(at) => Ok(open.swap_remove(at).is_some()),
            None => Ok(false),
        }
    }

    fn change(&mut self, item: usize, change: impl FnOnce(&mut ItemState)) -> Result<()> {
        check("item", item, self.items.len())?;
        change(&mut self.items[item]);
        self.touch(item);
        Ok(())
    }

    fn touch(&mut self, item: usize) {
        if !std::mem::replace(&mut self.items[item].is_stale, true) {
            self.stale.push(item);
        }
    }

    fn open(&mut self, item: usize, worker: Option<usize>) -> Request {
        self.seen.extend(worker.map(|worker| (item, worker)));
        if let Some(allowance) = worker.and_then(|worker| self.allowances.get_mut(worker)) {
            *allowance -= 1;
            if *allowance == 0 {
                self.ranking = None;
            }
        }
        self.items[item].open.push(worker);
        self.touch(item);
        let gain = (self.policy != Policy::Uniform).then(|| self.items[item].priority.exp());
        Request { item, worker, gain }
    }

    fn free_workers(&self, item: usize) -> impl Iterator<Item = usize> {
        self.ranking
            .iter()
            .flatten()
            .copied()
            .filter(move |&worker| !self.seen.contains(&(item, worker)))
    }

    /// The accuracy of the best worker left for an item, if it can take another label.
    ///
    /// A label's worth grows with its worker's distance from chance, so no other needs trying.
    fn best_accuracy(&self, item: usize) -> Option<f64> {
        if self.items[item].is_retired {
            None
        } else if self.workers.is_empty() {
            Some(1.0)
        } else {
            self.free_workers(item).next().map(|worker| self.workers[worker].mean())
        }
    }

    fn refresh(&mut self) {
        if self.ranking.is_none() {
            let chance = (self.n_classes as f64).recip();
            let edge = |worker: usize| (self.workers[worker].mean() - chance).abs();
            let mut ranking: Vec<usize> =
                (0..self.workers.len()).filter(|&worker| self.allowances[worker] > 0).collect();
            // The sort is stable, so shuffling first breaks its ties at random.
            rand::seq::SliceRandom::shuffle(&mut ranking[..], &mut self.stream);
            ranking.sort_by(|&a, &b| edge(b).total_cmp(&edge(a)));
            self.ranking = Some(ranking);
            for item in 0..self.items.len() {
                if self.best_accuracy(item) != Some(self.items[item].assumed_accuracy) {
                    self.touch(item);
                }
            }
        }
        while let Some(item) = self.stale.pop() {
            self.items[item].is_stale = false;
            match self.best_accuracy(item) {
                Some(accuracy) => {
                    let priority = self.priority(item, accuracy);
                    self.items[item].assumed_accuracy = accuracy;
                    self.items[item].priority = priority;
                    self.queue.set(item, priority, &mut self.stream);
                }
                None => self.queue.remove(item),
            }
        }
    }

    fn priority(&mut self, item: usize, accuracy: f64) -> f64 {
        let state = &self.items[item];
        let policy = self.policy;
        if policy == Policy::Uniform {
            return -((state.n_labels + state.open.len()) as f64);
        }
        let mut counts = state.counts.clone();
        counts.sort_by(|a, b| b.total_cmp(a));
        counts[0] += state.open.len() as f64;
        let gain = || belief::log_gain(&counts, accuracy, policy);
        if accuracy < 1.0 || self.n_classes == 2 {
            return gain();
        }
        *self
            .known_gains
            .entry(counts.iter().map(|&n| n as u64).take_while(|&n| n > 1).collect())
            .or_insert_with(gain)
    }
}

impl fmt::Debug for Allocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Allocator")
            .field("policy", &self.policy)
            .field("n_items", &self.items.len())
            .finish_non_exhaustive()
    }
}
