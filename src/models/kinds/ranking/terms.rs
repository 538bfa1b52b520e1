//! The comparisons as terms of a likelihood, each the logarithm of a logistic function.
//!
//! With a margin t for ties (Rao and Kupper 1967), a win has the probability σ(z − t), and a tie
//! σ(z + t) σ(−z + t) (1 − e⁻²ᵗ). So a tie makes two terms, one for each side.

use super::graph::Graph;
use crate::data::comparisons::Comparison;
use crate::numeric::laplacian::{add_flow, lanes, sum_lanes};
use crate::numeric::parallel;
use crate::{Comparisons, Winner};

/// A known outcome counts as this many comparisons by a typical worker.
const GOLD_WEIGHT: f64 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Term {
    /// The one that it favours, and the other.
    pub things: [u32; 2],
    pub worker: u32,
    /// The [unit](Units) if the favoured one was on the left, and its negative if on the right.
    pub side: f32,
    /// −1 for a win and 1 for a tie.
    pub margin: f32,
    pub weight: f64,
    /// Towards the favoured one, times its unit.
    pub control: f64,
}

/// What the side and the control are multiplied by.
///
/// Where either goes with the things, as when one thing is always first, the data cannot tell its effect from
/// their scores. So each is scaled to the root of its [`Variation`], and a fixed prior on its effect then lets
/// it be learned only as far as it varies.
#[derive(Clone, Copy)]
pub(super) struct Units {
    pub side: f64,
    pub control: f64,
}

/// The share of the side's squares, and of the control's, that no difference between things explains. It is
/// `None` where they are not known.
#[derive(Clone, Copy)]
pub(super) struct Variation {
    pub side: Option<f64>,
    pub control: Option<f64>,
}

pub(super) struct Terms {
    /// In order of their workers.
    pub all: Vec<Term>,
    pub graph: Graph,
    pub n_things: usize,
    /// Gold has the position after these, and so has every term if workers are ignored.
    pub n_workers: usize,
    pub n_ties: f64,
    pub units: Units,
    pub variation: Variation,
}

impl Terms {
    pub fn new(data: &Comparisons, has_workers: bool) -> Self {
        let n_things = data.things().len();
        let n_workers = if has_workers { data.workers().len() } else { 0 };
        // A file that always lists the winner first does not say where it stood.
        let has = |winner| data.rows.iter().any(|row| row.winner == winner);
        let has_sides = has_workers && has(Winner::Left) && has(Winner::Right);
        let largest = crate::numeric::vector::largest_magnitude(&data.controls);
        let units = Units {
            side: f64::from(has_sides),
            control: if largest.is_normal() { largest.recip() } else { 0.0 },
        };

        let mut all = Vec::with_capacity(data.rows.len());
        for row in 0..data.rows.len() {
            all.extend(of_row(data, row, n_workers, units));
        }
        let n_ties = all.iter().filter(|it| it.margin > 0.0).map(Term::count).sum();
        all.extend(data.gold.iter().map(|&things| Term {
            things,
            worker: n_workers as u32,
            side: 0.0,
            margin: -1.0,
            weight: GOLD_WEIGHT,
            control: 0.0,
        }));
        if has_workers {
            all.sort_by_key(|term| term.worker);
        } else if units.control == 0.0 {
            merge_alike(&mut all, n_things);
        }
        let graph = Graph::new(n_things, &all);
        let variation = Variation { side: None, control: None };
        Self { all, graph, n_things, n_workers, n_ties, units, variation }.rescaled(data)
    }

    /// Measures the variation, and brings the side and the control to their units.
    fn rescaled(mut self, data: &Comparisons) -> Self {
        /// Less than this is rounding.
        const NONE: f64 = 1e-9;
        let mut totals = vec![[0.0; 2]; self.n_things];
        let mut squares = [0.0; 2];
        // Gold has neither a side nor a control, and says nothing of how they vary.
        // It comes last, unless the terms were merged, and then there is nothing to measure.
        let compared = &self.all[..self.all.len().saturating_sub(data.gold.len())];
        for term in compared {
            let values = [term.side.into(), term.control];
            add_flow(&mut totals, term.ends(), values.map(|value| term.weight * value));
            squares = lanes(|at| squares[at] + term.weight * values[at] * values[at]);
        }
        let best = self.graph.laplacian(compared.iter().map(|it| it.weight), 0.0).solve(&totals);
        let explained: [f64; 2] =
            sum_lanes(best.iter().zip(&totals).map(|(a, b)| lanes(|at| a[at] * b[at])));
        let [side, control] = lanes(|at| {
            let share = 1.0 - explained[at] / squares[at];
            (squares[at] > 0.0).then_some(if share < NONE { 0.0 } else { share })
        });
        let side_scale = side.map_or(0.0, f64::sqrt);
        let [_, control_squares] = squares;
        let control_scale =
            control.map_or(0.0, |share| (share * data.len() as f64 / control_squares).sqrt());
        for term in &mut self.all {
            term.side *= side_scale as f32;
            term.control *= control_scale;
        }
        self.units = Units { side: side_scale, control: self.units.control * control_scale };
        Self { variation: Variation { side, control }, ..self }
    }

    /// Whether there are no workers, ties, sides or control to learn about.
    pub fn has_only_scores(&self) -> bool {
        self.n_workers == 0
            && self.n_ties == 0.0
            && self.units.side == 0.0
            && self.units.control == 0.0
    }

    /// The terms of one of the data's rows.
    pub fn of_row(&self, data: &Comparisons, row: usize) -> impl Iterator<Item = Term> {
        of_row(data, row, self.n_workers, self.units)
    }

    /// Each worker with their terms.
    pub fn by_worker(&self) -> impl Iterator<Item = (usize, &[Term])> + Clone {
        by_worker(&self.all)
    }

    /// A thing whose score would be infinite without a prior, since no chain of wins leads both to and from it.
    pub fn unbounded(&self, groups: &[usize]) -> Option<usize> {
        let links = || self.all.iter().map(|term| term.things);
        let (down, up) = parallel::meanwhile(
            || reached_from(self.n_things, links()),
            || reached_from(self.n_things, links().map(|[favoured, other]| [other, favoured])),
        );
        (0..self.n_things).find(|&thing| down[thing] != groups[thing] || up[thing] != groups[thing])
    }
}

impl Term {
    #[inline(always)]
    pub fn ends(&self) -> [usize; 2] {
        [self.things[0] as usize, self.things[1] as usize]
    }

    /// How many comparisons it stands for.
    #[inline(always)]
    pub fn count(&self) -> f64 {
        if self.margin > 0.0 { self.weight / 2.0 } else { self.weight }
    }
}

pub(super) fn by_worker(terms: &[Term]) -> impl Iterator<Item = (usize, &[Term])> + Clone {
    terms.chunk_by(|a, b| a.worker == b.worker).map(|own| (own[0].worker as usize, own))
}

fn of_row(
    data: &Comparisons,
    row: usize,
    n_workers: usize,
    units: Units,
) -> impl Iterator<Item = Term> {
    let Comparison { worker, things: [left, right], winner } = data.rows[row];
    let term = |things, sign: f64| Term {
        things,
        worker: worker.min(n_workers as u32),
        side: (sign * units.side) as f32,
        margin: if winner == Winner::Tie { 1.0 } else { -1.0 },
        weight: data.count(row),
        control: data.controls.get(row).map_or(0.0, |control| sign * control * units.control),
    };
    let for_left = (winner != Winner::Right).then(|| term([left, right], 1.0));
    let for_right = (winner != Winner::Left).then(|| term([right, left], -1.0));
    for_left.into_iter().chain(for_right)
}

/// Few things have few different terms, however many comparisons there are.
fn merge_alike(terms: &mut Vec<Term>, n: usize) {
    if n.saturating_mul(n) > terms.len() {
        return;
    }
    let mut merged: Vec<Option<Term>> = vec![None; 2 * n * n];
    for term in &*terms {
        let [favoured, other] = term.ends();
        let slot = &mut merged[2 * (favoured * n + other) + usize::from(term.margin > 0.0)];
        slot.get_or_insert(Term { weight: 0.0, ..*term }).weight += term.weight;
    }
    *terms = merged.into_iter().flatten().collect();
}

/// For each node, the first from which the links lead to it.
fn reached_from(n_nodes: usize, links: impl Iterator<Item = [u32; 2]>) -> Vec<usize> {
    let mut next = vec![Vec::new(); n_nodes];
    for [from, to] in links {
        next[from as usize].push(to);
    }
    let mut origins = vec![usize::MAX; n_nodes];
    let mut waiting = Vec::new();
    for origin in 0..n_nodes {
        waiting.push(origin as u32);
        while let Some(node) = waiting.pop().map(|node| node as usize) {
            if origins[node] == usize::MAX {
                origins[node] = origin;
                waiting.append(&mut next[node]);
            }
        }
    }
    origins
}
