//! How each worker's label depends on an item's class and effect.

use crate::Parameters;
use crate::kernel::{Shape, StateTable};
use crate::numeric::{normal, simplex};

/// The effect is summed over this many evenly spaced levels, each a subtype of its class. Unlike
/// Gauss-Hermite nodes, they stay close enough when many workers pin an item's effect down.
pub(super) const N_LEVELS: usize = 40;
const SPACING: f64 = 0.25;

pub(super) fn level(index: usize) -> f64 {
    (index as f64 - (N_LEVELS - 1) as f64 / 2.0) * SPACING
}

pub(super) fn shape(n_workers: usize) -> Shape {
    Shape { n_matrices: n_workers, n_classes: 2, n_answers: 2, n_subtypes: N_LEVELS }
}

/// One value of the model's parameters.
#[derive(Clone, Debug)]
pub(crate) struct Curves {
    pub prevalence: [f64; 2],
    pub slopes: [f64; 2],
    /// For each worker and class, Φ⁻¹ of how often they give the second label, over all effects.
    pub probits: Vec<[f64; 2]>,
}

impl Curves {
    /// The probit of the second label at one level of the effect.
    pub(super) fn probit_at(&self, worker: usize, class: usize, index: usize) -> f64 {
        let slope = self.slopes[class];
        self.probits[worker][class] * (1.0 + slope * slope).sqrt() + slope * level(index)
    }

    pub(super) fn fill(&self, table: &mut StateTable) {
        let mut weights: [f64; N_LEVELS] =
            std::array::from_fn(|index| normal::density(level(index)));
        simplex::normalize(&mut weights);
        for (state, share) in table.states_mut().iter_mut().enumerate() {
            *share = self.prevalence[state / N_LEVELS] * weights[state % N_LEVELS];
        }
        let shape = table.shape;
        for (worker, block) in table.blocks_mut().enumerate() {
            for state in 0..shape.n_states() {
                [block[shape.cell(state, 0)], block[shape.cell(state, 1)]] =
                    normal::tails(self.probit_at(worker, state / N_LEVELS, state % N_LEVELS));
            }
        }
    }

    pub fn to_table(&self) -> StateTable {
        let mut table = StateTable::zeros(shape(self.probits.len()));
        self.fill(&mut table);
        table
    }

    /// The prevalence, and each worker's matrix over all effects.
    pub fn averages(&self) -> Parameters {
        let confusion =
            self.probits.as_flattened().iter().flat_map(|&probit| normal::tails(probit));
        Parameters::unnamed(self.prevalence.to_vec(), confusion.collect(), 2)
    }

    pub fn correlations(&self) -> [f64; 2] {
        self.slopes.map(|slope| slope * slope / (1.0 + slope * slope))
    }

    /// The copy with the classes in the other order.
    pub fn switched(mut self) -> Self {
        let pairs = [&mut self.prevalence, &mut self.slopes].into_iter().chain(&mut self.probits);
        pairs.for_each(|pair| pair.reverse());
        self
    }
}
