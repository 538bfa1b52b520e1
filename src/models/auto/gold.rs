//! The items whose classes are known, and how far they stand for the rest.

use crate::Annotations;
use crate::kernel::WorkerLabels;

/// Typicality falls as this power of the workers' disagreement on gold, so that sampling noise
/// costs little and twice the usual disagreement costs nearly all.
const STEEPNESS: i32 = 4;

pub(super) struct Gold {
    /// Each with its class.
    pub items: Vec<(usize, usize)>,
    /// For each pair, its labels on those items.
    pub pair_loads: Vec<f64>,
    /// 1 if workers disagree on gold no more than elsewhere. It is near 0 for gold that was chosen for
    /// being doubtful, which makes every worker look poor.
    pub typicality: f64,
}

impl Gold {
    pub fn new(data: &Annotations, pairs: &WorkerLabels) -> Self {
        let items: Vec<_> =
            data.known_classes().map(|(item, class)| (item, class.index())).collect();
        let mut pair_loads = vec![0.0; pairs.len()];
        for (worker, label, count) in items.iter().flat_map(|&(item, _)| data.votes.counted(item)) {
            pair_loads[pairs.find(worker, label).expect("every vote has a pair")] += count;
        }
        let on_gold = disagreement(data, items.iter().map(|&(item, _)| item));
        let mut typicality = 1.0;
        if on_gold > 0.0 {
            typicality = (disagreement(data, 0..data.n_items()) / on_gold).min(1.0).powi(STEEPNESS);
        }
        // Counts are all one worker's, so gold has no workers to tell apart.
        if data.is_anonymous() {
            typicality = 0.0;
        }
        Self { items, pair_loads, typicality }
    }
}

/// How often two labels on one of these items differ, on average over the items that have two.
fn disagreement(data: &Annotations, items: impl Iterator<Item = usize>) -> f64 {
    let mut n_naming = vec![0.0; data.n_classes()];
    let (mut total, mut n_items) = (0.0, 0.0);
    for item in items.filter(|&item| data.votes.n_labels_on(item) > 1) {
        let mut n_matches = 0.0;
        for (_, label, count) in data.votes.counted(item) {
            n_matches += count * (2.0 * n_naming[label] + count - 1.0);
            n_naming[label] += count;
        }
        data.votes.counted(item).for_each(|(_, label, _)| n_naming[label] = 0.0);
        let n_labels = data.votes.n_labels_on(item) as f64;
        total += 1.0 - n_matches / (n_labels * (n_labels - 1.0));
        n_items += 1.0;
    }
    total / f64::max(n_items, 1.0)
}
