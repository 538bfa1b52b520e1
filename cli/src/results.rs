//! The forms in which several commands show a fit.

use std::time::Duration;

use crowdlabel::metrics::Scores;
use crowdlabel::quality::WorkerQuality;
use crowdlabel::{Annotations, Fit, ItemId, Matrix, Scope};
use serde_json::{Map, Value, json};

use crate::console::{Console, count, in_our_terms};
use crate::output::{Cell, Records};

pub fn items(fit: &Fit) -> Records<'_> {
    let fixed = ["item", "label", "confidence", "tied", "n_labels"].map(String::from);
    let classes = fit.data().classes().iter().map(|class| format!("p_{class}"));
    Records::new(fixed.into_iter().chain(classes), fit.items().len(), |index, row| {
        let item = fit.item_at(index).expect("there is one row for each item");
        row.extend([
            item.name().into(),
            item.class().into(),
            item.confidence().into(),
            item.is_tied().into(),
            item.n_labels().into(),
        ]);
        row.extend(item.probabilities().iter().copied().map(Cell::Number));
    })
}

pub struct Seconds {
    pub read: Duration,
    pub fit: Duration,
}

pub fn summary(fit: &Fit, seconds: Seconds) -> Value {
    let data = fit.data();
    let rows = |matrix: &Matrix<'_>| json!(matrix.rows().collect::<Vec<_>>());
    let confusion: Option<Map<_, _>> = match fit.parameters() {
        Some(shared) if data.is_anonymous() => {
            Some(shared.confusion().map(|matrix| ("all".to_owned(), rows(&matrix))).collect())
        }
        Some(_) => (data.workers().ids())
            .map(|id| Some((data.workers()[id].to_owned(), rows(&fit.confusion(id)?))))
            .collect(),
        None => None,
    };
    let tables = fit.tables().iter().filter_map(|table| {
        let by_name = |names: &mut dyn Iterator<Item = &str>| {
            names.zip(table.values().rows()).map(|(name, row)| (name, json!(row))).collect()
        };
        let values = match table.scope() {
            Scope::Worker => by_name(&mut data.workers().iter()),
            Scope::Item if table.values().shape().1 == 1 => by_name(&mut data.items().iter()),
            Scope::Fit => rows(table.values()),
            _ => return None,
        };
        Some((table.name(), values))
    });
    json!({
        "model": fit.model(),
        "classes": data.classes().iter().collect::<Vec<_>>(),
        "labels": data.label_names().iter().collect::<Vec<_>>(),
        "n_items": data.items().len(),
        "n_workers": (!data.is_anonymous()).then(|| data.workers().len()),
        "n_labels": data.n_labels(),
        "n_repeats": data.n_repeats(),
        "n_gold": data.n_gold(),
        "converged": fit.is_converged(),
        "iterations": fit.n_iterations(),
        "passes": fit.n_passes(),
        "starts": fit.n_starts(),
        "agreeing_starts": fit.n_agreeing_starts(),
        "log_likelihood": fit.log_likelihood(),
        "objective": fit.objective(),
        "prevalence": fit.prevalence(),
        "confusion": confusion,
        "tables": tables.collect::<Value>(),
        "notes": fit.notes().iter().map(in_our_terms).collect::<Vec<_>>(),
        "warnings": fit.warnings().iter().map(in_our_terms).collect::<Vec<_>>(),
        "seconds": {"read": seconds.read.as_secs_f64(), "fit": seconds.fit.as_secs_f64()},
    })
}

/// Tells the user what was fitted, and what to beware of.
pub fn announce(fit: &Fit, console: &Console) {
    let mut line = format!("{}: {}", fit.model(), size(fit.data()));
    if fit.n_iterations() > 0 && fit.is_converged() {
        line += &format!("; converged in {}", count(fit.n_iterations(), "iteration"));
    }
    if fit.n_starts() > 1 {
        line += &format!("; {} of {} starts agree", fit.n_agreeing_starts(), fit.n_starts());
    }
    console.note(line);
    fit.notes().iter().for_each(|note| console.note(note));
    console.warn(fit.warnings());
}

/// `18 labels on 6 items from 3 workers, 3 classes`.
pub fn size(data: &Annotations) -> String {
    let mut size =
        format!("{} on {}", count(data.n_labels(), "label"), count(data.items().len(), "item"));
    if !data.is_anonymous() {
        size += &format!(" from {}", count(data.workers().len(), "worker"));
    }
    format!("{size}, {}", count(data.classes().len(), "class"))
}

pub fn measures(scores: &Scores, has_probabilities: bool) -> [(&'static str, Option<f64>); 6] {
    [
        ("accuracy", Some(scores.accuracy())),
        ("macro_f1", Some(scores.macro_f1())),
        ("l1", scores.l1()),
        ("l2", scores.l2()),
        ("log_loss", has_probabilities.then(|| scores.log_loss())),
        ("calibration_error", has_probabilities.then(|| scores.calibration_error())),
    ]
}

/// An item's labels with their counts, commonest first.
pub fn votes(data: &Annotations, item: ItemId) -> Vec<(&str, usize)> {
    let mut labels: Vec<_> = data.labels_on(item).map(|(_, label)| label).collect();
    labels.sort_unstable();
    let mut counts: Vec<_> = labels
        .chunk_by(PartialEq::eq)
        .map(|alike| (&data.label_names()[alike[0]], alike.len()))
        .collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

/// Flagged workers first, then those who are most surely inaccurate.
pub fn sort_by_concern(workers: &mut [WorkerQuality]) {
    workers
        .sort_by_key(|worker| (worker.flags().is_empty(), worker.accuracy_interval().1.to_bits()));
}
