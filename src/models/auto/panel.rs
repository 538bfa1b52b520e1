//! Confusion matrices under which no item helps to judge itself.
//!
//! An item is scored with its own share taken out of its workers' counts, so a worker with few
//! labels cannot vouch for themselves, and the score of a gold item is a cross-validated one.

use super::evidence::{Evidence, Part, tally};
use super::population::Population;
use crate::fitting::Start;
use crate::kernel::{Layout, Shape, StateTable};
use crate::numeric::{elementary, parallel, simplex, vector, vectorized};
use crate::settings::Limits;
use crate::{Annotations, Monitor, Result, StopReason};

/// Taking all of each update would let items that share workers oscillate.
const STEP: f64 = 0.75;

/// How much a panel may depart from the vote.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Leash {
    /// Everything is learned, which is best if workers are independent.
    Free,
    /// Each class has a clear and a contested subtype, so that workers may err together, and the
    /// typical matrix and half the prevalence stay those of the vote, so that classes keep their
    /// meaning when they do.
    Anchored,
}

impl Leash {
    pub fn shape(self, data: &Annotations) -> Shape {
        Shape { n_subtypes: if self == Self::Free { 1 } else { 2 }, ..Shape::per_worker(data) }
    }
}

pub(super) struct Panel {
    /// Expected plus prior counts, and the prevalence of the states.
    weights: StateTable,
    /// Each worker's weights, summed over the labels.
    totals: StateTable,
    /// Each item's share of those counts, one padded row an item; empty for new items.
    beliefs: Vec<f64>,
}

#[derive(Clone, Copy)]
enum Pass<'a> {
    From(&'a Start),
    /// This share of the way to the posterior.
    Step(f64),
}

impl Panel {
    pub fn fit(
        data: &Annotations,
        leash: Leash,
        start: &Start,
        limits: Limits,
        monitor: Monitor<'_>,
    ) -> Result<(Self, (StopReason, usize))> {
        let shape = leash.shape(data);
        let mut panel = Self::with_weights(
            StateTable::zeros(shape),
            vec![0.0; data.n_items() * shape.stride()],
        );
        let part = |items| Part { items, counts: StateTable::zeros(shape), change: 0.0 };
        let mut parts: Vec<Part> =
            data.votes.split(Layout::n_chunks(data, shape)).into_iter().map(part).collect();
        panel.pass(data, &mut parts, Pass::From(&Start::Vote));
        let mut population = Population::new(data, &parts[0].counts, leash);
        if !matches!(start, Start::Vote) {
            panel.pass(data, &mut parts, Pass::From(start));
        }

        for round in 1..=limits.max_iterations {
            monitor.iteration(round - 1)?;
            population.update(&parts[0].counts, &mut panel.weights);
            panel.add_up();
            panel.pass(data, &mut parts, Pass::Step(if round == 1 { 1.0 } else { STEP }));
            if parts.iter().map(|part| part.change).sum::<f64>()
                <= limits.tolerance * data.n_items() as f64
            {
                return Ok(panel.finish(
                    &mut population,
                    &parts[0].counts,
                    (StopReason::Parameters, round),
                ));
            }
        }
        Ok(panel.finish(
            &mut population,
            &parts[0].counts,
            (StopReason::IterationLimit, limits.max_iterations),
        ))
    }

    fn with_weights(weights: StateTable, beliefs: Vec<f64>) -> Self {
        let totals = StateTable::zeros(Shape { n_answers: 1, ..weights.shape });
        let mut panel = Self { weights, totals, beliefs };
        panel.add_up();
        panel
    }

    fn finish<T>(mut self, population: &mut Population, counts: &StateTable, end: T) -> (Self, T) {
        population.update(counts, &mut self.weights);
        self.add_up();
        (self, end)
    }

    fn add_up(&mut self) {
        let shape = self.weights.shape;
        for (totals, block) in self.totals.blocks_mut().zip(self.weights.blocks()) {
            totals.fill(0.0);
            block.chunks_exact(shape.stride()).for_each(|row| vector::add(totals, row));
            // The padding's weights are zero, and must not be divided by zero.
            totals[shape.n_states()..].fill(1.0);
        }
    }

    /// Each worker's matrix, states × labels.
    pub fn matrices(&self) -> Vec<f64> {
        let mut matrices = self.weights.to_matrices();
        simplex::normalize_rows(&mut matrices, self.weights.shape.n_answers);
        matrices
    }

    pub fn states(&self) -> &[f64] {
        self.weights.states()
    }

    /// Each worker's matrix, classes × labels, with subtypes mixed by their prevalence.
    pub fn confusion(&self) -> Vec<f64> {
        let Shape { n_classes, n_answers, n_subtypes, n_matrices } = self.weights.shape;
        let mut confusion = vec![0.0; n_matrices * n_classes * n_answers];
        for (index, (row, share)) in
            self.matrices().chunks_exact(n_answers).zip(self.states().iter().cycle()).enumerate()
        {
            vector::zip_with(&mut confusion[index / n_subtypes * n_answers..], row, |total, p| {
                total + share * p
            });
        }
        simplex::normalize_rows(&mut confusion, n_answers);
        confusion
    }

    /// The class probabilities that the panel's counts rest on.
    pub fn probabilities(&self) -> Vec<f64> {
        let shape = self.weights.shape;
        let items = self.beliefs.chunks_exact(shape.stride());
        items
            .flat_map(|belief| {
                belief[..shape.n_states()]
                    .chunks_exact(shape.n_subtypes)
                    .map(|subtypes| subtypes.iter().sum::<f64>())
            })
            .collect()
    }

    /// Writes each class's log-probability, ignoring any gold.
    #[inline(always)]
    pub fn log_scores(
        &self,
        data: &Annotations,
        item: usize,
        scores: &mut [f64],
        scratch: &mut Vec<f64>,
    ) {
        let shape = self.weights.shape;
        scratch.clear();
        scratch.resize(3 * shape.stride(), 0.0);
        let (nothing, scratch) = scratch.split_at_mut(shape.stride());
        let own = self.beliefs.chunks_exact(shape.stride()).nth(item).unwrap_or(nothing);
        let (logs, product) = scratch.split_at_mut(shape.stride());
        Evidence::new(data, &self.weights, &self.totals).log_joint(item, own, logs, product);
        for (score, subtypes) in scores.iter_mut().zip(logs.chunks_exact(shape.n_subtypes)) {
            *score = match *subtypes {
                [a, b] => a.max(b) + elementary::ln(1.0 + elementary::exp(-(a - b).abs())),
                _ => subtypes[0],
            };
        }
    }

    /// Changes each item's belief, and leaves the counts in the first part.
    fn pass(&mut self, data: &Annotations, parts: &mut [Part], pass: Pass<'_>) {
        let stride = self.weights.shape.stride();
        let mut beliefs = std::mem::take(&mut self.beliefs);
        let (evidence, mut rest) =
            (Evidence::new(data, &self.weights, &self.totals), &mut beliefs[..]);
        let shares = parts
            .iter_mut()
            .filter_map(|part| Some((rest.split_off_mut(..part.items.len() * stride)?, part)));
        parallel::for_each(&mut shares.collect::<Vec<_>>(), |_, (beliefs, part)| {
            part.counts.values.fill(0.0);
            let step = match pass {
                Pass::From(start) => return begin(data, start, part, beliefs),
                Pass::Step(step) => step,
            };
            // Scratch of a known length lets the compiler keep the usual cases in registers.
            vectorized!(match stride {
                2 => evidence.sweep(part, beliefs, step, &mut [0.0; 4]),
                4 => evidence.sweep(part, beliefs, step, &mut [0.0; 8]),
                8 => evidence.sweep(part, beliefs, step, &mut [0.0; 16]),
                12 => evidence.sweep(part, beliefs, step, &mut [0.0; 24]),
                _ => evidence.sweep(part, beliefs, step, &mut vec![0.0; 2 * stride]),
            });
        });
        self.beliefs = beliefs;
        if let [first, rest @ ..] = parts {
            rest.iter().for_each(|part| {
                vector::add_scaled(&mut first.counts.values, 1.0, &part.counts.values)
            });
        }
    }
}

/// The larger a class's share, the more of it goes to the clear subtype.
fn begin(data: &Annotations, start: &Start, part: &mut Part, beliefs: &mut [f64]) {
    let shape = part.counts.shape;
    let mut shares = vec![0.0; shape.n_classes];
    for (item, belief) in part.items.clone().zip(beliefs.chunks_exact_mut(shape.stride())) {
        start.posterior(data, item, &mut shares);
        for (subtypes, &share) in belief.chunks_exact_mut(shape.n_subtypes).zip(&shares) {
            match subtypes {
                [clear, contested] => {
                    (*clear, *contested) = (share * share.sqrt(), share * (1.0 - share.sqrt()))
                }
                _ => subtypes[0] = share,
            }
        }
        tally(data, item, belief, shape, &mut part.counts.values);
    }
}
