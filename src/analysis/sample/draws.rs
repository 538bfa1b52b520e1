//! What the chains kept.

use crate::kernel::{self, StateTable};
use crate::models::random_effects::Curves;
use crate::numeric::{parallel, vector};
use crate::{Annotations, Parameters};

/// One chain's draws after another's.
#[derive(Clone)]
pub(crate) struct Draws {
    #[cfg_attr(not(feature = "csv"), expect(dead_code, reason = "only a file of draws shows it"))]
    pub n_chains: usize,
    pub parameters: Vec<Parameters>,
    /// Under random effects, what each of the parameters is an average of.
    pub curves: Vec<Curves>,
}

impl Draws {
    pub fn table(&self, draw: usize) -> StateTable {
        self.curves.get(draw).map_or_else(|| self.parameters[draw].to_table(), Curves::to_table)
    }

    /// At most `n` evenly spaced positions.
    pub fn spaced(&self, n: usize) -> Vec<usize> {
        (0..self.parameters.len()).step_by(self.parameters.len().div_ceil(n)).collect()
    }

    /// The items' class probabilities, averaged over at most `n` draws.
    pub fn mean_probabilities(&self, data: &Annotations, n: usize) -> Vec<f64> {
        let draws = self.spaced(n);
        let halves: Vec<_> = draws.chunks(draws.len().div_ceil(2)).collect();
        let zeros = || vec![0.0; data.n_items() * data.n_classes()];
        let totals = parallel::map(halves.len(), |half| {
            let mut total = zeros();
            for &draw in halves[half] {
                vector::add(&mut total, &kernel::posteriors(data, &mut self.table(draw)));
            }
            total
        });
        let mut mean = zeros();
        for total in &totals {
            vector::add_scaled(&mut mean, (draws.len() as f64).recip(), total);
        }
        mean
    }
}
