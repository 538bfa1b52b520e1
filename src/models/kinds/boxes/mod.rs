//! Finds an image's boxes. Boxes around the same object form a cluster, on whose class everyone who saw the image has voted.
//! Its corners are a mean, in which the workers who draw most exactly count most.

mod classes;
mod clusters;
mod matching;

use std::sync::Arc;

use classes::{ABSENT, Belief, Votes};
use clusters::Member;

use super::marks::sealed::Model;
use super::marks::{Case, Consensus, Constants, labels, tempered};
use crate::data::marks::BoundingBox;
use crate::numeric::{parallel, simplex, statistics};
use crate::{Monitor, Result};

const N_CORNER_ROUNDS: usize = 5;
/// The boxes' worth of belief that a worker draws as exactly as the others.
const PRIOR_BOXES: f64 = 5.0;

/// A worker who draws this many times the others' boxes, and at least so many more, may be drawing them everywhere.
const EXCESSIVE: (f64, f64) = (4.0, 50.0);

struct Cluster<'a> {
    item: usize,
    /// Each worker with their box.
    boxes: Vec<(usize, &'a BoundingBox)>,
    gold: Option<&'a BoundingBox>,
}

impl Model for BoundingBox {
    /// Boxes that are everywhere would second every stray box of the others.
    fn screen(cases: &[Case<'_, BoundingBox>], n_workers: usize) -> Vec<bool> {
        // Each worker's boxes, and the mean of those others who drew any.
        let mut totals = vec![(0.0, 0.0); n_workers];
        for case in cases {
            let counts = case
                .answers
                .iter()
                .map(|&(worker, boxes)| (worker, boxes.len() as f64))
                .filter(|&(_, n)| n > 0.0);
            let n_others = counts.clone().count() as f64 - 1.0;
            let total: f64 = counts.clone().map(|(_, n)| n).sum();
            for (worker, own) in counts.filter(|_| n_others > 0.0) {
                totals[worker].0 += own;
                totals[worker].1 += (total - own) / n_others;
            }
        }
        let (factor, surplus) = EXCESSIVE;
        let is_blind = |(worker, (own, usual)): (usize, (f64, f64))| {
            own > factor * usual && own > usual + surplus && !draws_what_others_draw(worker, cases)
        };
        totals.into_iter().enumerate().map(is_blind).collect()
    }

    fn fit(
        cases: &[Case<'_, BoundingBox>],
        n_workers: usize,
        constants: &Constants,
        monitor: Monitor<'_>,
    ) -> Result<Vec<Consensus<BoundingBox>>> {
        let labels = labels(cases, |it| &it.label);
        let steps = monitor.counter("matching boxes", cases.len());
        let of_images = parallel::map(cases.len(), |item| {
            steps.step().map(|()| clusters_of(item, &cases[item]))
        });
        let clusters = Vec::from_iter(
            of_images.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten(),
        );
        let votes = Vec::from_iter(
            clusters.iter().map(|cluster| votes(cluster, &cases[cluster.item], &labels)),
        );
        let absent_weights = Vec::from_iter(
            classes::recalls(&votes, n_workers)
                .into_iter()
                .map(|recall| libm::pow(recall, constants.recall_exponent)),
        );
        let beliefs = classes::fit(&votes, labels.len() + 1, &absent_weights, monitor)?;

        let nothing = |case: &Case<'_, _>| Consensus {
            marks: Vec::new(),
            confidences: Vec::new(),
            confidence: tempered(1.0, case.answers.len() as f64),
        };
        let mut found = Vec::from_iter(cases.iter().map(nothing));
        for ((cluster, Belief { classes, probabilities }), corners) in
            clusters.iter().zip(beliefs).zip(corners(&clusters, n_workers))
        {
            let is_there =
                1.0 - probabilities[ABSENT] > constants.box_threshold && classes.len() > 1;
            let choice = if is_there { 1 + simplex::winner(&probabilities[1..]) } else { ABSENT };
            let confidence =
                tempered(probabilities[choice], cases[cluster.item].answers.len() as f64);
            let image = &mut found[cluster.item];
            image.confidence = image.confidence.min(confidence);
            if is_there {
                image
                    .marks
                    .push(BoundingBox { corners, label: Arc::clone(labels[classes[choice] - 1]) });
                image.confidences.push(confidence);
            }
        }
        Ok(found.into_iter().map(in_order).collect())
    }

    fn distance(found: &[Self], truth: &[Self]) -> usize {
        found.len() + truth.len() - 2 * matching::n_matched(found, truth)
    }
}

/// Whether a worker has most of the boxes of the others and of gold, as a thorough one among careless ones does.
fn draws_what_others_draw(worker: usize, cases: &[Case<'_, BoundingBox>]) -> bool {
    let mut n_matched = 0;
    let mut n_boxes = 0;
    for case in cases {
        let Some(own) = case.answers.iter().position(|&(other, _)| other == worker) else {
            continue;
        };
        for (_, theirs) in case.with_gold().enumerate().filter(|&(answer, _)| answer != own) {
            n_matched += matching::n_matched(case.answers[own].1, theirs);
            n_boxes += theirs.len();
        }
    }
    2 * n_matched > n_boxes
}

/// From the left, as the boxes of an answer are.
fn in_order(image: Consensus<BoundingBox>) -> Consensus<BoundingBox> {
    let mut boxes = Vec::from_iter(image.marks.into_iter().zip(image.confidences));
    boxes.sort_by(|(a, _), (b, _)| a.order(b));
    let (marks, confidences) = boxes.into_iter().unzip();
    Consensus { marks, confidences, confidence: image.confidence }
}

fn clusters_of<'a>(item: usize, case: &Case<'a, BoundingBox>) -> Vec<Cluster<'a>> {
    let members = case
        .with_gold()
        .enumerate()
        .flat_map(|(answer, boxes)| boxes.iter().map(move |it| (answer, it)));
    let cluster = |mut members: Vec<Member<'a>>| {
        let gold =
            members.pop_if(|(answer, _)| *answer == case.answers.len()).map(|(_, gold)| gold);
        Cluster {
            item,
            boxes: members.into_iter().map(|(answer, it)| (case.answers[answer].0, it)).collect(),
            gold,
        }
    };
    clusters::of(&Vec::from_iter(members)).into_iter().map(cluster).collect()
}

fn votes(cluster: &Cluster<'_>, case: &Case<'_, BoundingBox>, labels: &[&Arc<str>]) -> Votes {
    let class = |it: Option<&BoundingBox>| {
        it.map_or(ABSENT, |it| 1 + labels.partition_point(|label| label[..] < *it.label()))
    };
    let box_of = |worker: usize| {
        Some(cluster.boxes[cluster.boxes.binary_search_by_key(&worker, |it| it.0).ok()?].1)
    };
    Votes {
        labels: case.answers.iter().map(|&(worker, _)| (worker, class(box_of(worker)))).collect(),
        gold: case.gold.map(|_| class(cluster.gold)),
    }
}

/// From the medians, by means in which each worker counts as the inverse of their variance.
fn corners(clusters: &[Cluster<'_>], n_workers: usize) -> Vec<[f64; 4]> {
    let median = |cluster: &Cluster<'_>| match cluster.gold {
        Some(gold) => gold.corners(),
        None => [0, 1, 2, 3].map(|side| {
            statistics::quantile(
                &mut Vec::from_iter(cluster.boxes.iter().map(|it| it.1.corners()[side])),
                0.5,
            )
        }),
    };
    let medians = Vec::from_iter(clusters.iter().map(median));
    let mut corners = medians.clone();
    for _ in 0..N_CORNER_ROUNDS {
        let variances = variances(clusters, &corners, &medians, n_workers);
        for ((cluster, corners), median) in
            clusters.iter().zip(&mut corners).zip(&medians).filter(|it| it.0.0.gold.is_none())
        {
            let total: f64 =
                cluster.boxes.iter().map(|&(worker, _)| variances[worker].recip()).sum();
            // As a shift from the median, so that boxes that are all the same come back to the last bit.
            let shift = |side: usize| {
                cluster
                    .boxes
                    .iter()
                    .map(|&(worker, it)| (it.corners()[side] - median[side]) / variances[worker])
                    .sum::<f64>()
            };
            *corners = [0, 1, 2, 3].map(|side| median[side] + shift(side) / total);
        }
    }
    corners
}

/// Each worker's mean squared error, in widths and heights of the object.
fn variances(
    clusters: &[Cluster<'_>],
    corners: &[[f64; 4]],
    medians: &[[f64; 4]],
    n_workers: usize,
) -> Vec<f64> {
    let mut errors = vec![0.0; n_workers];
    let mut counts = vec![0.0; n_workers];
    for ((cluster, corners), [x0, y0, x1, y1]) in clusters.iter().zip(corners).zip(medians) {
        // A mean lies closer to the boxes that it was made from than the truth does.
        let correction = match cluster.boxes.len() {
            _ if cluster.gold.is_some() => 1.0,
            1 => continue,
            n => n as f64 / (n - 1) as f64,
        };
        for &(worker, it) in &cluster.boxes {
            let deviation =
                |side: usize| (it.corners()[side] - corners[side]) / [x1 - x0, y1 - y0][side % 2];
            errors[worker] +=
                correction * (0..4).map(|side| deviation(side).powi(2)).sum::<f64>() / 4.0;
            counts[worker] += 1.0;
        }
    }
    let usual =
        (errors.iter().sum::<f64>() / counts.iter().sum::<f64>().max(1.0)).max(simplex::TIE);
    errors
        .iter()
        .zip(counts)
        .map(|(error, count)| (error + PRIOR_BOXES * usual) / (count + PRIOR_BOXES))
        .collect()
}
