//! What the judges say of an item, as the inputs of a regression.
//!
//! Each input is scaled so that its weight is expected to be 0, give or take 1.

use super::{Measure, Population};
use crate::Annotations;
use crate::data::spelling;
use crate::numeric::{elementary, vector};

/// The fit's log odds, the mean outcome of the labels, and their mean place on any scale of ratings.
const N_VIEWS: usize = 3;
/// A view that varies less than this is not blown up to look as if it did.
const LEAST_DEVIATIONS: [f64; N_VIEWS] = [1.0, 0.1, 0.1];
/// How far the log odds are expected to move: at all, with a standard deviation of a view, and with one judge's label
/// going from the lowest to the highest.
const INTERCEPT: f64 = 3.0;
const VIEW: f64 = 0.7;
const JUDGE: f64 = 1.0;
/// The fit is not taken to be surer than this.
const SUREST: f64 = 0.98;
/// Of the workers who label half of the items, so many have a weight of their own.
const MAX_JUDGES: usize = 16;

pub(super) struct Features<'a> {
    data: &'a Annotations,
    offsets: Vec<f64>,
    /// For each item, and then the mean of each group.
    views: Vec<[f64; N_VIEWS]>,
    group_views: Vec<[f64; N_VIEWS]>,
    /// What each class says, as a judge's label.
    scores: Vec<f64>,
    /// For each worker who has a weight of their own, its place and their mean score.
    judges: Vec<Option<(usize, f64)>>,
    n_judges: usize,
}

impl<'a> Features<'a> {
    pub fn new(population: &Population<'a>, measure: &Measure) -> Self {
        let (data, k) = (population.fit.data(), measure.outcomes.len());
        let are_ratings = k > 2
            && (data.is_ordinal()
                || data.classes().iter().all(|it| spelling::number(it).is_some()));
        let places = Vec::from_iter(
            (0..k).map(|class| if are_ratings { class as f64 / (k - 1) as f64 } else { 0.0 }),
        );
        let scores = if are_ratings { places.clone() } else { measure.outcomes.clone() };

        let mut totals = vec![[0.0; 2]; data.n_workers()];
        let mut view = |item: usize| {
            let [mut n, mut outcome, mut place] = [0.0; 3];
            for (worker, label, count) in
                data.votes.counted(item).filter(|&(_, label, _)| label < k)
            {
                n += count;
                outcome += count * measure.outcomes[label];
                place += count * places[label];
                totals[worker] = [totals[worker][0] + 1.0, totals[worker][1] + scores[label]];
            }
            let expected = vector::dot(population.blind_probabilities(item), &measure.outcomes);
            // An item with no label has NaN here, until it is given the mean.
            [elementary::logit(expected.clamp(1.0 - SUREST, SUREST)), outcome / n, place / n]
        };
        let mut views = Vec::from_iter((0..data.n_items()).map(&mut view));
        let offsets = views.iter().map(|view| view[0]).collect();
        (0..N_VIEWS).for_each(|at| standardize(&mut views, at));
        let mean = |items: &Vec<u32>| {
            std::array::from_fn(|at| {
                items.iter().map(|&item| views[item as usize][at]).sum::<f64>() / items.len() as f64
            })
        };
        let group_views = population.groups.items.iter().map(mean).collect();

        let is_judge = |&worker: &usize| {
            !data.is_anonymous() && 2.0 * totals[worker][0] >= data.n_items() as f64
        };
        let mut panel = Vec::from_iter((0..totals.len()).filter(is_judge));
        panel.sort_by_key(|&worker| {
            (std::cmp::Reverse(totals[worker][0] as u64), data.workers().at(worker))
        });
        panel.truncate(MAX_JUDGES);
        let mut judges = vec![None; totals.len()];
        for (place, &worker) in panel.iter().enumerate() {
            judges[worker] = Some((place, totals[worker][1] / totals[worker][0]));
        }
        Self { data, offsets, views, group_views, scores, judges, n_judges: panel.len() }
    }

    pub fn len(&self) -> usize {
        1 + 2 * N_VIEWS + self.n_judges
    }

    /// Writes an item's inputs, and returns its log odds where all the weights are 0.
    #[inline]
    pub fn write(&self, item: usize, group: usize, row: &mut [f64]) -> f64 {
        let (shared, of_judges) = row.split_at_mut(1 + 2 * N_VIEWS);
        shared[0] = INTERCEPT;
        shared[1..=N_VIEWS].copy_from_slice(&self.views[item]);
        shared[1 + N_VIEWS..].copy_from_slice(&self.group_views[group]);
        of_judges.fill(0.0);
        for (worker, label, _) in self.data.votes.counted(item).take_while(|_| self.n_judges > 0) {
            if let (Some((place, usual)), Some(score)) =
                (self.judges[worker], self.scores.get(label))
            {
                of_judges[place] = JUDGE * (score - usual);
            }
        }
        self.offsets[item]
    }
}

fn standardize(views: &mut [[f64; N_VIEWS]], at: usize) {
    let seen = || views.iter().map(|view| view[at]).filter(|it| !it.is_nan());
    let n = seen().count().max(1) as f64;
    let mean = seen().sum::<f64>() / n;
    let deviation =
        (seen().map(|it| (it - mean).powi(2)).sum::<f64>() / n).sqrt().max(LEAST_DEVIATIONS[at]);
    for view in views {
        view[at] = if view[at].is_nan() { 0.0 } else { VIEW * (view[at] - mean) / deviation };
    }
}
