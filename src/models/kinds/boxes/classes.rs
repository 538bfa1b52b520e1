//! Finds the class of each cluster of boxes, or that no object is there, by Dawid-Skene that is anchored to the vote.

use foldhash::HashMap;

use crate::models::kinds::marks::{N_ROUNDS, PRIOR_COUNT, PRIOR_RIGHT};
use crate::numeric::{elementary, simplex, vector};
use crate::{Monitor, Result};

/// The class of a cluster that is no object, and the label of a worker who has no box in it.
pub(super) const ABSENT: usize = 0;

/// A worker is expected to draw this share of the objects, as firmly as if they had shown it on so many.
const PRIOR_RECALL: f64 = 0.85;
const PRIOR_OBJECTS: f64 = 2.0;

/// What everyone who saw an image said of one cluster.
pub(super) struct Votes {
    /// Each worker with their label.
    pub labels: Vec<(usize, usize)>,
    pub gold: Option<usize>,
}

/// The classes that a cluster may have: [`ABSENT`], and then those that it was given.
pub(super) struct Belief {
    pub classes: Vec<usize>,
    pub probabilities: Vec<f64>,
}

/// Numbers the cells of the confusion matrices that are used, since with many classes most are not.
#[derive(Default)]
struct Cells {
    /// By worker and class.
    rows: HashMap<[usize; 2], usize>,
    /// By row and label.
    numbers: HashMap<[usize; 2], u32>,
    /// Each cell's row, and its count in the prior.
    priors: Vec<(usize, f64)>,
}

impl Cells {
    fn number(&mut self, worker: usize, class: usize, label: usize) -> u32 {
        let n_rows = self.rows.len();
        let row = *self.rows.entry([worker, class]).or_insert(n_rows);
        *self.numbers.entry([row, label]).or_insert_with(|| {
            self.priors.push((row, PRIOR_COUNT + PRIOR_RIGHT * f64::from(class == label)));
            self.priors.len() as u32 - 1
        })
    }

    fn log_probabilities(&self, counts: &[f64], n_classes: usize) -> Vec<f64> {
        let mut totals = vec![PRIOR_COUNT * n_classes as f64 + PRIOR_RIGHT; self.rows.len()];
        self.priors.iter().zip(counts).for_each(|(&(row, _), count)| totals[row] += count);
        self.priors
            .iter()
            .zip(counts)
            .map(|(&(row, prior), count)| elementary::ln((count + prior) / totals[row]))
            .collect()
    }
}

/// Each belief is the mean of the model's and the vote's. `n_classes` counts [`ABSENT`] too.
pub(super) fn fit(
    clusters: &[Votes],
    n_classes: usize,
    absent_weights: &[f64],
    monitor: Monitor<'_>,
) -> Result<Vec<Belief>> {
    let mut beliefs = Vec::from_iter(clusters.iter().map(|votes| vote(votes, absent_weights)));
    let anchors = Vec::from_iter(beliefs.iter().map(|belief| belief.probabilities.clone()));
    let mut cells = Cells::default();
    // For each cluster, classes × votes.
    let mut used = Vec::new();
    for (votes, belief) in clusters.iter().zip(&beliefs) {
        let all = belief.classes.iter().flat_map(|&class| {
            votes.labels.iter().map(move |&(worker, label)| (worker, class, label))
        });
        used.push(Vec::from_iter(
            all.map(|(worker, class, label)| cells.number(worker, class, label)),
        ));
    }
    for round in 0..N_ROUNDS {
        monitor.report("fitting", round as u64, Some(N_ROUNDS as u64))?;
        let mut prevalence = vec![1.0; n_classes];
        let mut counts = vec![0.0; cells.priors.len()];
        for ((votes, belief), used) in clusters.iter().zip(&beliefs).zip(&used) {
            for ((&class, share), used) in belief
                .classes
                .iter()
                .zip(&belief.probabilities)
                .zip(used.chunks(votes.labels.len()))
            {
                prevalence[class] += share;
                used.iter().for_each(|&cell| counts[cell as usize] += share);
            }
        }
        elementary::ln_in_place(&mut prevalence);
        let logs = cells.log_probabilities(&counts, n_classes);
        for (cluster, belief) in
            beliefs.iter_mut().enumerate().filter(|&(cluster, _)| clusters[cluster].gold.is_none())
        {
            let used = used[cluster].chunks(clusters[cluster].labels.len());
            for ((score, &class), used) in
                belief.probabilities.iter_mut().zip(&belief.classes).zip(used)
            {
                *score =
                    prevalence[class] + used.iter().map(|&cell| logs[cell as usize]).sum::<f64>();
            }
            simplex::softmax(&mut belief.probabilities);
            vector::zip_with(&mut belief.probabilities, &anchors[cluster], f64::midpoint);
        }
    }
    Ok(beliefs)
}

/// The share that each worker drew of the objects that most of the others drew, or that gold has.
pub(super) fn recalls(clusters: &[Votes], n_workers: usize) -> Vec<f64> {
    let mut n_drawn = vec![PRIOR_RECALL * PRIOR_OBJECTS; n_workers];
    let mut n_seen = vec![PRIOR_OBJECTS; n_workers];
    for Votes { labels, gold } in clusters {
        let n_boxes = labels.iter().filter(|&&(_, label)| label != ABSENT).count();
        for &(worker, label) in labels {
            let n_others = n_boxes - usize::from(label != ABSENT);
            if gold.map_or(2 * n_others > labels.len() - 1, |class| class != ABSENT) {
                n_seen[worker] += 1.0;
                n_drawn[worker] += f64::from(label != ABSENT);
            }
        }
    }
    n_drawn.iter().zip(n_seen).map(|(drawn, seen)| drawn / seen).collect()
}

fn vote(votes: &Votes, absent_weights: &[f64]) -> Belief {
    let mut classes = Vec::from_iter(
        votes.labels.iter().map(|&(_, label)| label).chain(votes.gold).chain([ABSENT]),
    );
    classes.sort_unstable();
    classes.dedup();
    let weight = |&class: &usize| match votes.gold {
        Some(gold) => f64::from(gold == class),
        None => {
            let voters = votes.labels.iter().filter(|&&(_, label)| label == class);
            voters
                .map(|&(worker, _)| if class == ABSENT { absent_weights[worker] } else { 1.0 })
                .sum()
        }
    };
    let mut probabilities = Vec::from_iter(classes.iter().map(weight));
    simplex::normalize(&mut probabilities);
    Belief { classes, probabilities }
}
