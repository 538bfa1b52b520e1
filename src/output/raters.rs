//! The columns of agreement statistics and of posteriors. Scripts depend on them, so new ones go last.

use super::ColumnType::{Count, Number, Text};
use super::{Cell, Records};
use crate::Annotations;
use crate::agreement::{Agreement, Pair};
use crate::sample::Posterior;

/// One row of agreement statistics.
pub fn agreement(found: &Agreement) -> Records<'_> {
    let bounds = |names: [&'static str; 2], interval: Option<(f64, f64)>| {
        let (lower, upper) = interval.unzip();
        [(names[0], Cell::from(lower)), (names[1], upper.into())]
    };
    let mut cells = vec![
        ("n_items", found.n_items().into()),
        ("level", found.level().to_string().into()),
        ("alpha", found.alpha().into()),
    ];
    cells.extend(bounds(["alpha_lower", "alpha_upper"], found.alpha_interval()));
    cells.extend([
        ("pairwise", found.pairwise().into()),
        ("unanimous", found.unanimous().into()),
        ("fleiss_kappa", found.fleiss_kappa().into()),
        ("mean_cohen_kappa", found.mean_cohen_kappa().into()),
        ("why_undefined", found.why_undefined().into()),
        ("gwet_ac1", found.gwet_ac1().into()),
        ("weighted_kappa", found.weighted_kappa().into()),
        ("kappa_weights", found.weighted_kappa().map(|_| "quadratic").into()),
    ]);
    let intervals = [
        bounds(["pairwise_lower", "pairwise_upper"], found.pairwise_interval()),
        bounds(["unanimous_lower", "unanimous_upper"], found.unanimous_interval()),
        bounds(["fleiss_kappa_lower", "fleiss_kappa_upper"], found.fleiss_kappa_interval()),
        bounds(
            ["mean_cohen_kappa_lower", "mean_cohen_kappa_upper"],
            found.mean_cohen_kappa_interval(),
        ),
        bounds(["gwet_ac1_lower", "gwet_ac1_upper"], found.gwet_ac1_interval()),
        bounds(["weighted_kappa_lower", "weighted_kappa_upper"], found.weighted_kappa_interval()),
    ];
    cells.extend(intervals.into_iter().flatten());
    let is_text = |name| ["level", "why_undefined", "kappa_weights"].contains(&name);
    let types = cells.iter().skip(1).map(|&(name, _)| if is_text(name) { Text } else { Number });
    let types = Vec::from_iter([Count].into_iter().chain(types));
    Records::one_row(cells).with_types(types)
}

/// Cohen's kappa for each pair of workers.
pub fn pairs<'a>(data: &'a Annotations, pairs: &'a [Pair]) -> Records<'a> {
    let columns = ["worker_a", "worker_b", "n_items", "agreement", "cohen_kappa", "lower", "upper"];
    Records::new(columns, pairs.len(), |index, row| {
        let pair = &pairs[index];
        let (lower, upper) = pair.kappa_interval().unzip();
        row.extend(pair.workers().map(|worker| Cell::from(&data.workers()[worker])));
        row.extend([pair.n_items().into(), pair.agreement().into()]);
        row.extend([pair.kappa(), lower, upper].map(Cell::from));
    })
    .with_types([Text, Text, Count, Number])
}

/// A row for each parameter that was sampled, and for each of the [diagnostics](Posterior::diagnostics).
pub fn posterior(posterior: &Posterior) -> Records<'_> {
    let data = &posterior.data;
    let has_own_matrices = posterior.confusion().len() == data.workers().len();
    let name = |worker| has_own_matrices.then(|| data.workers().at(worker));
    let mut rows = Vec::new();
    for (class, &estimate) in data.classes().iter().zip(posterior.prevalence()) {
        rows.push(([Some("prevalence"), None, Some(class), None], estimate));
    }
    for (worker, matrix) in posterior.confusion().enumerate() {
        for (class, estimates) in data.classes().iter().zip(matrix.chunks_exact(data.n_answers())) {
            for (label, &estimate) in data.label_names().iter().zip(estimates) {
                rows.push(([Some("confusion"), name(worker), Some(class), Some(label)], estimate));
            }
        }
    }
    for (class, &estimate) in data.classes().iter().zip(posterior.correlation()) {
        rows.push(([Some("correlation"), None, Some(class), None], estimate));
    }
    let positive = posterior.positive.map(|class| &data.classes()[class]);
    for (worker, test) in posterior.diagnostics().iter().enumerate() {
        let measures = [
            ("sensitivity", test.sensitivity()),
            ("specificity", test.specificity()),
            ("ppv", test.ppv()),
            ("npv", test.npv()),
        ];
        rows.extend(
            measures.map(|(measure, estimate)| {
                ([Some(measure), name(worker), positive, None], estimate)
            }),
        );
    }
    let columns =
        ["parameter", "worker", "class", "label", "mean", "sd", "lower", "upper", "r_hat", "ess"];
    Records::new(columns, rows.len(), move |index, row| {
        let (names, estimate) = rows[index];
        let (lower, upper) = estimate.interval();
        row.extend(names.map(Cell::from));
        row.extend([estimate.mean(), estimate.deviation(), lower, upper].map(Cell::from));
        row.extend([estimate.r_hat(), estimate.effective_size()].map(Cell::from));
    })
    .with_types([Text, Text, Text, Text, Number])
}

/// Each pattern of labels, with how many items have it and how many the model expects at the maximum of
/// its likelihood. Each worker has a column `label_<worker>`, with a number after it for a repeat.
///
/// It is `None` unless the model was checked, all workers labelled at least half the items, and there
/// are at most 4,096 patterns.
pub fn patterns(posterior: &Posterior) -> Option<Records<'_>> {
    let (data, patterns) = (&posterior.data, posterior.patterns.as_ref()?);
    let columns = patterns.workers.chunk_by(PartialEq::eq).flat_map(|own| {
        (1..=own.len()).map(|turn| match (data.workers().at(own[0]), own.len()) {
            (worker, 1) => format!("label_{worker}"),
            (worker, _) => format!("label_{worker}_{turn}"),
        })
    });
    let columns = columns.chain(["observed", "expected"].map(String::from));
    Some(Records::new(columns, patterns.observed.len(), |pattern, row| {
        row.extend(patterns.votes(pattern).map(|(_, label)| data.label_names().at(label).into()));
        row.extend([
            Cell::Count(patterns.observed[pattern] as u64),
            patterns.expected[pattern].into(),
        ]);
    }))
}
