//! Chooses the penalty without truth, and notices when it is too strong.

use rand::seq::SliceRandom;

use super::Solver;
use crate::fitting::Options;
use crate::fitting::effects::{self, PenalizedLoss, Solution};
use crate::numeric::{parallel, simplex, vector};
use crate::{Annotations, Result};

const N_FOLDS: usize = 5;
/// Folds only rank penalties, which needs far less precision than a result.
const FOLD_TOLERANCE: f64 = 1e-7;
/// Sound fits agree with the vote about as much as it agrees with itself.
const COLLAPSE: f64 = 0.6;

/// Whether the fit's probabilities have lost most of their relation to the vote.
pub(super) fn has_collapsed(data: &Annotations, solution: &Solution) -> Result<bool> {
    let vote = data.all_vote_shares()?;
    let chance = data.n_items() as f64 / data.n_classes() as f64;
    let (ours, own) = (vector::dot(&vote, &solution.probabilities), vector::dot(&vote, &vote));
    let lost_the_vote = ours - chance < COLLAPSE * (own - chance) - 1e-9;

    // A class that nobody chose can also become a twin of one that they did.
    let mut totals = vec![0.0; data.n_classes()];
    vote.chunks_exact(totals.len()).for_each(|shares| vector::add(&mut totals, shares));
    let goes_to_unchosen = |row: &&[f64]| {
        row.iter().zip(&totals).any(|(&p, &total)| total == 0.0 && p > 0.9 * simplex::max(row))
    };
    let n_astray =
        solution.probabilities.chunks_exact(totals.len()).filter(goes_to_unchosen).count();
    Ok(lost_the_vote || 10 * n_astray > data.n_items())
}

/// Each worker's labels, dealt into folds.
pub(super) struct Folds<'a> {
    solver: &'a Solver<'a>,
    options: Options,
    fold_of: Vec<u8>,
}

impl<'a> Folds<'a> {
    pub fn new(solver: &'a Solver<'a>) -> Self {
        let (votes, stream) = (&solver.data.votes, &mut solver.options.settings.stream(0));
        let mut order: Vec<usize> = (0..votes.len()).collect();
        order.shuffle(stream);
        order.sort_by_key(|&position| votes.workers[position]);
        let mut fold_of = vec![0; votes.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(turn, &position)| fold_of[position] = (turn % N_FOLDS) as u8);
        Self { solver, options: solver.options.clone().tolerance(FOLD_TOLERANCE), fold_of }
    }

    /// The log-likelihood of each fold under a fit to the others, in total.
    pub fn score(&self, penalty: f64) -> Result<f64> {
        let (data, scores) = (self.solver.data, self.solver.scores(penalty));
        let held_out = |fold: usize| -> Result<f64> {
            let [rest, held] = [false, true].map(|side| {
                data.filtered(|position| (usize::from(self.fold_of[position]) == fold) == side)
            });
            let solution = effects::solve(&scores, &rest, &self.options, self.solver.monitor)?;
            Ok(PenalizedLoss::new(&scores, &held)
                .settle(&[solution.workers, solution.items].concat())
                .0)
        };
        parallel::map(N_FOLDS, held_out).into_iter().sum()
    }

    /// The best of a falling list of penalties; the larger in a tie.
    pub fn best(&self, penalties: &[f64]) -> Result<f64> {
        let mut best = (penalties[0], f64::NEG_INFINITY);
        for &penalty in penalties {
            let score = self.score(penalty)?;
            if score > best.1 {
                best = (penalty, score);
            }
        }
        Ok(best.0)
    }
}
