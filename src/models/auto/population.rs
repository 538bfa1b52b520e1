//! What a worker is expected to be like, before their own labels say otherwise.
//!
//! Each worker's prior is the typical matrix, sharpened or flattened by one number, their skill.
//! So a few labels reveal a spammer or an expert in every class at once.

use super::panel::Leash;
use crate::Annotations;
use crate::kernel::{Shape, StateTable};
use crate::numeric::{dirichlet, elementary, simplex, vector, vectorized};

/// The labels' worth of belief in each row of a worker's prior, unless it is learned.
const WEIGHT: f64 = 30.0;
/// Skill is 0 for a typical worker and −1 for one who ignores the item.
const SKILL_DEVIATION: f64 = 0.4;
const MAX_SKILL_STEP: f64 = 0.5;
/// No label is ever taken to be rarer than this.
const SMALLEST_SHARE: f64 = 1e-9;

pub(super) struct Population {
    leash: Leash,
    shape: Shape,
    /// The typical matrix's logarithms, states × labels.
    typical: Vec<f64>,
    /// Those less their mean over the states: the part that skill scales.
    contrast: Vec<f64>,
    /// What the typical matrix is pulled towards when there are few labels.
    guess: Vec<f64>,
    skills: Vec<f64>,
    weight: f64,
    /// Each worker's prior mean and expected counts, states × labels.
    means: Vec<f64>,
    counts: Vec<f64>,
    /// The sum of each row of `counts`.
    totals: Vec<f64>,
    vote_states: Vec<f64>,
}

impl Population {
    /// From the counts under the vote.
    pub fn new(data: &Annotations, vote: &StateTable, leash: Leash) -> Self {
        let shape = vote.shape;
        let n_cells = shape.n_states() * shape.n_answers;
        let mut population = Self {
            leash,
            shape,
            typical: Vec::new(),
            contrast: vec![0.0; n_cells],
            guess: guess(data, shape),
            skills: vec![0.0; shape.n_matrices],
            weight: WEIGHT,
            means: vec![0.0; shape.n_matrices * n_cells],
            counts: Vec::new(),
            totals: Vec::new(),
            vote_states: vote.states().to_vec(),
        };
        population.take_counts(vote);
        let mut typical = population.pooled(&population.counts, |_| 1.0, WEIGHT / 1.5);
        vector::add(&mut typical, &population.guess);
        simplex::normalize_rows(&mut typical, shape.n_answers);
        population.set_typical(typical.iter().map(|p| p.ln()).collect(), vote.states());
        population.set_means();
        population
    }

    /// Learns from `counts`, and fills `weights` with them plus each worker's prior.
    pub fn update(&mut self, counts: &StateTable, weights: &mut StateTable) {
        let Shape { n_answers, n_subtypes, .. } = self.shape;
        self.take_counts(counts);
        self.improve_skills();
        if self.leash == Leash::Free {
            self.improve_typical(counts.states());
        }
        self.set_means();
        if self.leash == Leash::Free {
            let slope = |weight| {
                dirichlet::prior_draws_by_share(weight, &self.means, &self.counts)
                    - dirichlet::prior_draws(weight, &self.totals)
            };
            self.weight = dirichlet::improve_weight(self.weight, slope);
        }

        let n_cells = self.typical.len();
        weights.fill_with(|worker, state, label| {
            let cell = worker * n_cells + state * n_answers + label;
            self.counts[cell] + self.weight * self.means[cell].max(SMALLEST_SHARE)
        });
        let anchor = f64::from(self.leash == Leash::Anchored);
        let states = weights.states_mut();
        states.copy_from_slice(counts.states());
        vector::zip_with(states, &self.vote_states, |count, vote| {
            count + anchor * vote + (n_subtypes as f64).recip()
        });
        simplex::normalize(states);
    }

    fn take_counts(&mut self, counts: &StateTable) {
        self.counts = counts.to_matrices();
        self.totals.clear();
        self.totals.extend(
            self.counts.chunks_exact(self.shape.n_answers).map(|row| row.iter().sum::<f64>()),
        );
    }

    /// Sums each worker's rows, times `scale(row's count)`. A row counts for at most `limit`
    /// labels, since a busy worker is still one worker.
    fn pooled(&self, rows: &[f64], scale: impl Fn(f64) -> f64, limit: f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.guess.len()];
        for (matrix, totals) in
            rows.chunks_exact(sums.len()).zip(self.totals.chunks_exact(self.shape.n_states()))
        {
            let rows = sums
                .chunks_exact_mut(self.shape.n_answers)
                .zip(matrix.chunks_exact(self.shape.n_answers));
            for ((sums, row), &total) in rows.zip(totals) {
                let factor = scale(total) / (1.0 + total / limit);
                vector::zip_with(sums, row, |sum, value| sum + factor * value);
            }
        }
        sums
    }

    fn set_typical(&mut self, typical: Vec<f64>, states: &[f64]) {
        let mut center = vec![0.0; self.shape.n_answers];
        let total: f64 = states.iter().sum();
        for (row, count) in typical.chunks_exact(center.len()).zip(states) {
            vector::zip_with(&mut center, row, |center, log| center + log * count / total);
        }
        self.contrast =
            typical.iter().zip(center.iter().cycle()).map(|(log, center)| log - center).collect();
        self.typical = typical;
    }

    fn set_means(&mut self) {
        for (means, skill) in self.means.chunks_exact_mut(self.typical.len()).zip(&self.skills) {
            means.copy_from_slice(&self.typical);
            vector::zip_with(means, &self.contrast, |log, contrast| log + skill * contrast);
        }
        vectorized!(elementary::exp_in_place(&mut self.means));
        simplex::normalize_rows(&mut self.means, self.shape.n_answers);
    }

    /// One Newton step for each worker.
    fn improve_skills(&mut self) {
        let (n_answers, precision) = (self.shape.n_answers, SKILL_DEVIATION.powi(-2));
        let mut rows = self
            .counts
            .chunks_exact(n_answers)
            .zip(self.means.chunks_exact(n_answers))
            .zip(&self.totals);
        for skill in &mut self.skills {
            let (mut slope, mut curvature) = (-precision * *skill, precision);
            for (contrast, ((counts, means), total)) in
                self.contrast.chunks_exact(n_answers).zip(rows.by_ref())
            {
                let (mut observed, mut expected, mut square) = (0.0, 0.0, 0.0);
                for ((count, mean), x) in counts.iter().zip(means).zip(contrast) {
                    (observed, expected, square) =
                        (observed + count * x, expected + mean * x, square + mean * x * x);
                }
                let discount = (1.0 + total / (2.0 * self.weight)).recip();
                slope += discount * (observed - total * expected);
                curvature += discount * total * (square - expected * expected);
            }
            *skill += (slope / curvature).clamp(-MAX_SKILL_STEP, MAX_SKILL_STEP);
        }
    }

    /// One step of iterative proportional fitting.
    fn improve_typical(&mut self, states: &[f64]) {
        let limit = 2.0 * self.weight;
        let (observed, expected) = (
            self.pooled(&self.counts, |_| 1.0, limit),
            self.pooled(&self.means, |total| total, limit),
        );
        let mut typical = self.typical.clone();
        for (cell, log) in typical.iter_mut().enumerate() {
            *log = log.exp() * (observed[cell] + self.guess[cell])
                / (expected[cell] + 2.0 * log.exp());
        }
        simplex::normalize_rows(&mut typical, self.shape.n_answers);
        self.set_typical(typical.iter().map(|p| p.max(SMALLEST_SHARE).ln()).collect(), states);
    }
}

/// Two labels for each state: a right one, and one spread over all, or for ordered classes
/// mostly over the neighbours.
fn guess(data: &Annotations, shape: Shape) -> Vec<f64> {
    let mut guess = vec![1.0; shape.n_states() * shape.n_answers];
    for (state, row) in guess.chunks_exact_mut(shape.n_answers).enumerate() {
        let class = state / shape.n_subtypes;
        if data.is_ordinal() {
            let nearness = |label: usize| {
                if label < shape.n_classes { class.abs_diff(label) as f64 } else { 1.0 }
            };
            row.iter_mut()
                .enumerate()
                .for_each(|(label, share)| *share = (1.0 + nearness(label)).powi(-2));
        }
        simplex::normalize(row);
        row[class] += 1.0;
    }
    guess
}
