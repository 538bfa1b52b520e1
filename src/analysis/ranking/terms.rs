//! The comparisons as terms of a likelihood, each the logarithm of a logistic function.
//!
//! With a margin t for ties (Rao and Kupper 1967), a win has the probability σ(z − t), and a tie
//! σ(z + t) σ(−z + t) (1 − e⁻²ᵗ). So a tie makes two terms, one for each side.

use crate::data::comparisons::Comparison;
use crate::{Comparisons, Winner};

/// A known outcome counts as this many comparisons by a typical worker.
const GOLD_WEIGHT: f64 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Term {
    /// The one that it favours, and the other.
    pub things: [u32; 2],
    pub worker: u32,
    /// 1 if the favoured one was on the left, −1 on the right, and 0 if that is not known.
    pub side: f32,
    /// −1 for a win and 1 for a tie.
    pub margin: f32,
    pub weight: f64,
    /// Towards the favoured one, in units of the control's typical size.
    pub control: f64,
}

pub(super) struct Terms {
    /// In order of their workers.
    pub all: Vec<Term>,
    pub n_things: usize,
    /// Gold has the position after these, and so has every term if workers are ignored.
    pub n_workers: usize,
    pub n_ties: f64,
    /// The root mean square of the control.
    pub control_size: Option<f64>,
}

impl Terms {
    pub fn new(data: &Comparisons, has_workers: bool) -> Self {
        let n_workers = if has_workers { data.workers().len() } else { 0 };
        let largest = crate::numeric::vector::largest_magnitude(&data.controls);
        let mean_square = || {
            data.controls.iter().map(|control| (control / largest).powi(2)).sum::<f64>()
                / data.len() as f64
        };
        let control_size = (largest > 0.0).then(|| largest * mean_square().sqrt());
        // A file that always lists the winner first does not say where it stood.
        let has_sides = has_workers
            && [Winner::Left, Winner::Right]
                .iter()
                .all(|&side| data.rows.iter().any(|row| row.winner == side));

        let mut all = Vec::with_capacity(data.len());
        for (index, &Comparison { worker, things: [left, right], winner }) in
            data.rows.iter().enumerate()
        {
            let term = |things, sign: f32| Term {
                things,
                worker: worker.min(n_workers as u32),
                side: if has_sides { sign } else { 0.0 },
                margin: if winner == Winner::Tie { 1.0 } else { -1.0 },
                weight: 1.0,
                control: control_size
                    .map_or(0.0, |size| f64::from(sign) * data.controls[index] / size),
            };
            all.extend((winner != Winner::Right).then(|| term([left, right], 1.0)));
            all.extend((winner != Winner::Left).then(|| term([right, left], -1.0)));
        }
        let n_ties = (all.len() - data.len()) as f64;
        let gold = |&things| Term {
            things,
            worker: n_workers as u32,
            side: 0.0,
            margin: -1.0,
            weight: GOLD_WEIGHT,
            control: 0.0,
        };
        all.extend(data.gold.iter().map(gold));
        let mut terms =
            Self { all, n_things: data.things().len(), n_workers, n_ties, control_size };
        if has_workers {
            terms.all.sort_by_key(|term| term.worker);
        } else if control_size.is_none() {
            terms.merge_alike();
        }
        terms
    }

    /// Few things have few different terms, however many comparisons there are.
    fn merge_alike(&mut self) {
        let n = self.n_things;
        if n.saturating_mul(n) > self.all.len() {
            return;
        }
        let mut merged: Vec<Option<Term>> = vec![None; 2 * n * n];
        for term in &self.all {
            let [favoured, other] = term.things.map(|thing| thing as usize);
            let slot = &mut merged[2 * (favoured * n + other) + usize::from(term.margin > 0.0)];
            slot.get_or_insert(Term { weight: 0.0, ..*term }).weight += term.weight;
        }
        self.all = merged.into_iter().flatten().collect();
    }

    /// Each worker with their terms.
    pub fn by_worker(&self) -> impl Iterator<Item = (usize, &[Term])> + Clone {
        self.all.chunk_by(|a, b| a.worker == b.worker).map(|own| (own[0].worker as usize, own))
    }

    /// For each thing, the first of those that a chain of comparisons links it to.
    pub fn groups(&self) -> Vec<usize> {
        let links =
            self.all.iter().flat_map(|term| [term.things, [term.things[1], term.things[0]]]);
        reached_from(self.n_things, links)
    }

    /// A thing whose score would be infinite without a prior, since no chain of wins leads both to and from it.
    pub fn unbounded(&self, groups: &[usize]) -> Option<usize> {
        let down = reached_from(self.n_things, self.all.iter().map(|term| term.things));
        let up = reached_from(
            self.n_things,
            self.all.iter().map(|term| [term.things[1], term.things[0]]),
        );
        (0..self.n_things).find(|&thing| down[thing] != groups[thing] || up[thing] != groups[thing])
    }
}

/// For each node, the first from which the links lead to it.
fn reached_from(n_nodes: usize, links: impl Iterator<Item = [u32; 2]>) -> Vec<usize> {
    let mut next = vec![Vec::new(); n_nodes];
    links.for_each(|[from, to]| next[from as usize].push(to));
    let (mut origins, mut waiting) = (vec![usize::MAX; n_nodes], Vec::new());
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
