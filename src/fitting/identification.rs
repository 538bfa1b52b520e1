//! Whether a design can tell a model's parameters apart, however many items it has.

use foldhash::HashSet;

use super::{Family, Options};
use crate::{Annotations, Warning, WarningKind, text};

/// An item with more labels than this gives thousands of degrees of freedom, and ends the count.
const MANY_LABELS: usize = 12;

pub(crate) fn of_family(
    model: &str,
    family: &dyn Family,
    data: &Annotations,
    options: &Options,
) -> Option<Warning> {
    let is_fixed = options.settings.prevalence.is_some();
    let n_parameters = family.n_parameters(data, is_fixed);
    if let Some(warning) = of_count(model, data, n_parameters, family.is_shared()) {
        return Some(warning);
    }
    // Pairs fix each row only up to a rotation, which takes a third label to stop.
    if family.is_symmetric() && !is_fixed && rests_on_overlap(data) && most_labels(data) == 2 {
        let cause =
            format!("the {model} model needs some items with three labels, and there are none");
        return Some(warning(cause));
    }
    None
}

/// Warns if the parameters outnumber the degrees of freedom.
pub(crate) fn of_count(
    model: &str,
    data: &Annotations,
    n_parameters: usize,
    is_shared: bool,
) -> Option<Warning> {
    if !rests_on_overlap(data) {
        return None;
    }
    let freedom = if is_shared {
        n_multisets(data.n_answers(), most_labels(data)) - 1.0
    } else {
        degrees_of_freedom(data, n_parameters as f64)
    };
    (freedom < n_parameters as f64).then(|| {
        warning(format!(
            "the {model} model's {} cannot come from {} of freedom",
            text::grouped_count(n_parameters, "parameter"),
            text::grouped_count(freedom as usize, "degree")
        ))
    })
}

fn warning(cause: String) -> Warning {
    let problem = format!("{cause}, so the prior or the start decides part of the answer");
    Warning::new(WarningKind::Unidentifiable, problem).with_remedy(
        "add labels from more workers to each item, add `gold`, or give a `prior_accuracy`",
    )
}

/// Gold identifies a model by itself, and labels without overlap have a warning of their own.
fn rests_on_overlap(data: &Annotations) -> bool {
    data.n_classes() > 1 && data.n_gold() == 0 && data.has_evidence()
}

fn most_labels(data: &Annotations) -> usize {
    (0..data.n_items()).map(|item| data.votes.n_labels_on(item)).max().unwrap_or(0)
}

/// The joint moments of every set of workers who meet on an item, counted as far as `enough`.
fn degrees_of_freedom(data: &Annotations, enough: f64) -> f64 {
    let mut seen = HashSet::<Vec<u32>>::default();
    let mut total = 0.0;
    let mut previous: &[u32] = &[];
    for item in 0..data.n_items() {
        let workers = &data.votes.workers[data.votes.span(item)];
        if total >= enough || workers.len() > MANY_LABELS {
            return f64::INFINITY;
        } else if std::mem::replace(&mut previous, workers) == workers {
            continue;
        }
        let mut workers = workers.to_vec();
        workers.sort_unstable();
        if seen.contains(&workers) {
            continue;
        }
        for mask in 1..1_u32 << workers.len() {
            let members = (0..workers.len()).filter(|at| mask >> at & 1 == 1);
            let subset: Vec<u32> = members.map(|at| workers[at]).collect();
            let of_worker = |own: &[u32]| n_multisets(data.n_answers() - 1, own.len());
            let n_moments: f64 = subset.chunk_by(PartialEq::eq).map(of_worker).product();
            if seen.insert(subset) {
                total += n_moments;
            }
        }
    }
    total
}

/// The ways to choose `size` things from `n_kinds`, with repeats and in no order.
fn n_multisets(n_kinds: usize, size: usize) -> f64 {
    (1..n_kinds).fold(1.0, |ways, kind| ways * (size + kind) as f64 / kind as f64)
}
