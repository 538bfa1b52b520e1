//! Who gets the next label of a batch.

use std::collections::BTreeSet;

use super::value::skill;
use crate::fit::MIN_LABELS;
use crate::quality::WorkerQuality;

/// One label in this many goes to a newcomer, until they can be judged.
const NEWCOMERS_TURN: usize = 4;
/// The labels' worth of belief that a worker is as good as the crowd.
pub(crate) const CROWD_WEIGHT: f64 = 4.0;

/// A worker's claim on the work. It follows what their labels tell, which is the square of their skill.
pub(crate) fn claim(accuracy: f64, n_classes: usize) -> f64 {
    skill(accuracy, n_classes).powi(2)
}

/// Weighted fair queueing: each label moves a worker's turn back by the inverse of their claim.
pub(super) struct FairQueue {
    workloads: Vec<Workload>,
    /// The bits of each worker's turn, which sort as its value does.
    turns: BTreeSet<(u64, usize)>,
    /// How many labels each newcomer lacks. Finishing one beats starting many.
    newcomers: BTreeSet<(usize, usize)>,
    cap: usize,
    n_assigned: usize,
}

#[derive(Clone, Copy)]
struct Workload {
    claim: f64,
    n_earlier: usize,
    n_assigned: usize,
}

impl FairQueue {
    /// Flagged workers are left out, and those who are not `is_available`.
    pub fn new(
        workers: &[WorkerQuality],
        (crowd_accuracy, n_classes): (f64, usize),
        cap: usize,
        is_available: impl Fn(usize) -> bool,
    ) -> Self {
        let workload = |worker: &WorkerQuality| {
            let n = worker.n_checked() as f64;
            let own = worker.accuracy().unwrap_or(0.0);
            let accuracy = (n * own + CROWD_WEIGHT * crowd_accuracy) / (n + CROWD_WEIGHT);
            Workload {
                claim: claim(accuracy, n_classes),
                n_earlier: worker.n_labels(),
                n_assigned: 0,
            }
        };
        let workloads = workers.iter().map(workload).collect();
        let mut fair_queue = Self {
            workloads,
            turns: BTreeSet::new(),
            newcomers: BTreeSet::new(),
            cap,
            n_assigned: 0,
        };
        for (worker, quality) in workers.iter().enumerate() {
            if !quality.may_be_dropped() && is_available(worker) {
                fair_queue.enter(worker);
            }
        }
        fair_queue
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// Gives a label to the first in turn who `is_free` for it.
    pub fn assign(&mut self, is_free: impl Fn(usize) -> bool) -> Option<usize> {
        let is_newcomers_turn = (self.n_assigned + 1).is_multiple_of(NEWCOMERS_TURN);
        let newcomer = if is_newcomers_turn {
            self.newcomers.iter().map(|&(_, worker)| worker).find(|&worker| is_free(worker))
        } else {
            None
        };
        let mut in_turn = self.turns.iter().map(|&(_, worker)| worker);
        let worker = newcomer.or_else(|| in_turn.find(|&worker| is_free(worker)))?;
        let workload = &mut self.workloads[worker];
        self.turns.remove(&(workload.turn(), worker));
        self.newcomers.remove(&(workload.n_lacking(), worker));
        workload.n_assigned += 1;
        self.n_assigned += 1;
        self.enter(worker);
        Some(worker)
    }

    fn enter(&mut self, worker: usize) {
        let workload = self.workloads[worker];
        if workload.n_assigned < self.cap {
            self.turns.insert((workload.turn(), worker));
            if workload.n_lacking() > 0 {
                self.newcomers.insert((workload.n_lacking(), worker));
            }
        }
    }
}

impl Workload {
    fn turn(self) -> u64 {
        ((self.n_assigned + 1) as f64 / self.claim).to_bits()
    }

    fn n_lacking(self) -> usize {
        MIN_LABELS.saturating_sub(self.n_earlier + self.n_assigned)
    }
}
