//! What kind of crowd gave the labels.

use crate::Annotations;

/// How far the labels agree with the items' probabilities, from 0 for chance to 1 for always.
/// The data has no external label.
pub(crate) fn strength(data: &Annotations, probabilities: &[f64]) -> f64 {
    let k = data.n_classes();
    let n_right = |(item, posterior): (usize, &[f64])| {
        data.votes.counted(item).map(|(_, label, count)| count * posterior[label]).sum::<f64>()
    };
    let n_right: f64 = probabilities.chunks_exact(k).enumerate().map(n_right).sum();
    (k as f64 * n_right / data.n_labels() as f64 - 1.0) / (k - 1) as f64
}

/// The share of the labels that come from rules, among those of workers who gave several. A rule
/// has one label to give, and otherwise abstains.
///
/// A worker counts only as far as giving one label every time is unlikely to be chance.
pub(crate) fn rule_share(data: &Annotations) -> f64 {
    if data.is_anonymous() {
        return 0.0;
    }
    let mut workers = vec![(0_u32, None, true); data.n_workers()];
    let mut uses = vec![0.0; data.n_answers()];
    for (worker, label) in data.votes.of_all(0..data.n_items()) {
        let (load, first, is_constant) = &mut workers[worker];
        *load += 1;
        *is_constant &= *first.get_or_insert(label) == label;
        uses[label] += 1.0;
    }
    let (mut of_rules, mut of_all) = (0.0, 0.0);
    for (load, first, is_constant) in workers.into_iter().filter(|&(load, ..)| load > 1) {
        let load = f64::from(load);
        of_all += load;
        if let Some(label) = first.filter(|_| is_constant) {
            of_rules += load * (1.0 - (uses[label] / data.n_labels() as f64).powf(load - 1.0));
        }
    }
    of_rules / f64::max(of_all, 1.0)
}

/// About the furthest from 0 that the workers' kappa could be: its size plus two standard errors.
/// The data has no external label.
pub(crate) fn largest_kappa(data: &Annotations) -> f64 {
    let (mut uses, mut on_item) = (vec![0.0; data.n_classes()], vec![0.0; data.n_classes()]);
    let (mut n_pairs, mut n_matches) = (0.0, 0.0);
    for item in 0..data.n_items() {
        let n_others = data.votes.n_labels_on(item) as f64 - 1.0;
        for (_, label, count) in data.votes.counted(item) {
            n_matches += count * (on_item[label] + (count - 1.0) / 2.0);
            on_item[label] += count;
            uses[label] += count * n_others;
            n_pairs += count * n_others / 2.0;
        }
        data.votes.counted(item).for_each(|(_, label, _)| on_item[label] = 0.0);
    }
    let chance: f64 = uses.iter().map(|n| (n / (2.0 * n_pairs)).powi(2)).sum();
    let kappa = (n_matches / n_pairs - chance) / (1.0 - chance);
    if kappa.is_finite() { kappa.abs() + 2.0 / n_pairs.sqrt() } else { 1.0 }
}
