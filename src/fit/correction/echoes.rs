//! Finds a classifier that is really the workers' own labels or probabilities, and would count them twice.

use super::labelled;
use crate::fit::{Fit, Stated};
use crate::numeric::{simplex, vector};
use crate::{Annotations, Warning, WarningKind, text};

/// It looks at about this many votes at most.
const SAMPLE_VOTES: usize = 200_000;
/// Fewer items than this show nothing, and nor do fewer disagreements.
const FEW_ITEMS: f64 = 20.0;
const FEW_DISAGREEMENTS: f64 = 5.0;
/// The share of a worker's labels, and of those that go against the vote, that are their own probabilities' favourite.
const FOLLOWED: [f64; 2] = [0.99, 0.95];
/// Probabilities that are closer than this, on average, differ only by rounding or smoothing.
const SAME: f64 = 0.02;

/// What the classifier repeats, if anything.
pub(super) fn find(fit: &Fit, classifier: usize) -> Option<String> {
    let data = &fit.data;
    let step = data.votes.len().div_ceil(SAMPLE_VOTES).max(1);
    let rows = labelled(data)
        .step_by(step)
        .filter_map(|item| Some((item, data.classifier_row(classifier, item)?)));
    let rows = Vec::from_iter(rows);
    let stated = data.has_confidence().then(|| Stated::of(data));
    let is_stated_mean = |stated: Stated| {
        matches(data, &rows, |item, row| stated.probabilities(&data.votes, row.len(), item, row))
    };
    if let Some(worker) = followed_worker(data, &rows) {
        Some(format!("the labels of {}", text::quote(data.workers().at(worker))))
    } else if matches(data, &rows, |item, row| data.label_shares(item, row)) {
        Some("the shares of the vote".to_owned())
    } else {
        stated
            .is_some_and(is_stated_mean)
            .then(|| "the mean of the workers' own probabilities".to_owned())
    }
}

pub(super) fn warning(name: &str, source: &str) -> Warning {
    let problem = format!("{name} repeats {source}, so it is used only for items without labels");
    Warning::new(WarningKind::SuspectInput, problem).with_remedy(
        "a worker's own probabilities belong beside their labels, in a column p_<class> for each class; a classifier \
         that was trained on the labels must be cross-validated",
    )
}

/// A good classifier agrees with a good worker too, but not where that worker is outvoted.
fn followed_worker(data: &Annotations, rows: &[(usize, &[f64])]) -> Option<usize> {
    // For each worker: all their labels and those that go against the vote, each as (given, followed).
    let mut tallies = vec![[(0.0, 0.0); 2]; data.workers().len()];
    let mut shares = data.uniform();
    for &(item, row) in rows.iter().filter(|_| !data.is_anonymous()) {
        data.label_shares(item, &mut shares);
        // A row that favours no class follows nobody.
        if simplex::winners(row).count() == row.len() {
            continue;
        }
        let top = simplex::max(row) - simplex::TIE;
        for (worker, label) in data.votes.of(item).filter(|&(_, label)| label < row.len()) {
            let is_outvoted = !simplex::winners(&shares).eq([label]);
            for (n, n_followed) in &mut tallies[worker][..1 + usize::from(is_outvoted)] {
                *n += 1.0;
                *n_followed += f64::from(row[label] >= top);
            }
        }
    }
    let fewest = [
        FEW_ITEMS.max(rows.len() as f64 / 2.0),
        if data.has_overlap() { FEW_DISAGREEMENTS } else { 0.0 },
    ];
    tallies.iter().position(|own| {
        (0..2).all(|at| own[at].0 >= fewest[at] && own[at].1 >= FOLLOWED[at] * own[at].0)
    })
}

/// Whether the rows are those that `write` gives, where workers disagree.
fn matches(
    data: &Annotations,
    rows: &[(usize, &[f64])],
    write: impl Fn(usize, &mut [f64]),
) -> bool {
    let (mut own, mut n_split, mut distance) = (data.uniform(), 0.0, 0.0);
    for &(item, row) in rows {
        data.label_shares(item, &mut own);
        if simplex::max(&own) < 1.0 {
            write(item, &mut own);
            n_split += 1.0;
            distance += vector::sum_pairs(&own, row, |a, b| (a - b).abs()) / 2.0;
        }
    }
    n_split >= FEW_DISAGREEMENTS && distance <= SAME * n_split
}
