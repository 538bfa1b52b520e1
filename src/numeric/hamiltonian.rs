//! Hamiltonian Monte Carlo (Neal 2011), in coordinates that make the density round at its mode.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::lbfgs::Objective;
use super::random::Stream;

/// The share of paths to accept. Short steps cope with ridges that bend.
const ACCEPTANCE: f64 = 0.85;
/// Paths last up to this long. A normal density is crossed in π, and real ones have longer tails.
const LONGEST_PATH: f64 = 5.0;
const MAX_STEPS: usize = 100;
const PROBE: f64 = 1e-4;

/// A matrix that maps a standard normal to the normal that matches `energy` at `mode`, but is
/// nowhere wider than 1.
pub(crate) fn scales(energy: &mut impl Objective, mode: &[f64]) -> DMatrix<f64> {
    let n = mode.len();
    let mut hessian = DMatrix::<f64>::zeros(n, n);
    for (index, mut column) in hessian.column_iter_mut().enumerate() {
        let [behind, ahead] = [-PROBE, PROBE].map(|shift| {
            let (mut point, mut gradient) = (mode.to_vec(), DVector::zeros(n));
            point[index] += shift;
            energy.evaluate(&point, gradient.as_mut_slice());
            gradient
        });
        column.copy_from(&((ahead - behind) / (2.0 * PROBE)));
    }
    let mut eigen = hessian.symmetric_eigen();
    for (mut axis, curvature) in eigen.eigenvectors.column_iter_mut().zip(&eigen.eigenvalues) {
        axis /= curvature.max(1.0).sqrt();
    }
    eigen.eigenvectors
}

/// Draws from the density that is proportional to exp(−energy).
pub(crate) struct Chain<'a, E> {
    energy: E,
    scales: &'a DMatrix<f64>,
    here: State,
    step_size: f64,
    n_tunings: usize,
}

#[derive(Clone)]
struct State {
    point: DVector<f64>,
    gradient: DVector<f64>,
    energy: f64,
}

impl State {
    fn evaluate(&mut self, energy: &mut impl Objective) {
        self.energy = energy.evaluate(self.point.as_slice(), self.gradient.as_mut_slice());
    }
}

impl<'a, E: Objective> Chain<'a, E> {
    pub fn new(mut energy: E, scales: &'a DMatrix<f64>, start: &[f64]) -> Self {
        let point = DVector::from_column_slice(start);
        let mut here = State { gradient: point.clone(), point, energy: 0.0 };
        here.evaluate(&mut energy);
        Self { energy, scales, here, step_size: 0.2, n_tunings: 0 }
    }

    pub fn point(&self) -> &[f64] {
        self.here.point.as_slice()
    }

    /// Moves along one path, or stays. Draws count only once `tunes` is off for good.
    pub fn advance(&mut self, tunes: bool, stream: &mut Stream) {
        let mut momentum =
            DVector::<f64>::from_fn(self.scales.nrows(), |_, _| stream.sample(StandardNormal));
        let before = self.here.energy + momentum.norm_squared() / 2.0;
        // Some short steps let the chain out of places that are too narrow for the usual one.
        let step = self.step_size * stream.random_range(0.4..1.2);
        let n_steps = (stream.random::<f64>() * LONGEST_PATH / self.step_size) as usize + 1;
        let mut there = self.here.clone();
        for _ in 0..n_steps.min(MAX_STEPS) {
            momentum.gemv_tr(-step / 2.0, self.scales, &there.gradient, 1.0);
            there.point.gemv(step, self.scales, &momentum, 1.0);
            there.evaluate(&mut self.energy);
            momentum.gemv_tr(-step / 2.0, self.scales, &there.gradient, 1.0);
        }
        let loss = there.energy + momentum.norm_squared() / 2.0 - before;
        let chance = if loss.is_finite() { (-loss).exp().min(1.0) } else { 0.0 };
        if stream.random::<f64>() < chance {
            self.here = there;
        }
        if tunes {
            self.n_tunings += 1;
            self.step_size *= ((chance - ACCEPTANCE) / (self.n_tunings as f64).sqrt()).exp();
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::{Chain, scales};
    use crate::numeric::{random, statistics};

    #[test]
    fn a_skewed_density_has_its_textbook_moments() {
        // exp(x) is Gamma(3), and y is normal around x with deviation 0.1.
        let mut energy = |point: &[f64], gradient: &mut [f64]| {
            let (x, gap) = (point[0], point[1] - point[0]);
            gradient.copy_from_slice(&[x.exp() - 3.0 - 100.0 * gap, 100.0 * gap]);
            x.exp() - 3.0 * x + 50.0 * gap * gap
        };
        let mode = [3_f64.ln(); 2];
        let (scales, stream) = (scales(&mut energy, &mode), &mut random::stream(1, 0));
        let mut chain = Chain::new(energy, &scales, &mode);
        (0..300).for_each(|_| chain.advance(true, stream));
        let draw = |_| {
            chain.advance(false, stream);
            (chain.point()[0].exp(), chain.point()[1] - chain.point()[0])
        };
        let (gammas, gaps): (Vec<f64>, Vec<f64>) = (0..40_000).map(draw).unzip();
        assert_relative_eq!(statistics::mean(&gammas), 3.0, max_relative = 0.02);
        assert_relative_eq!(statistics::variance(&gammas), 3.0, max_relative = 0.05);
        assert_relative_eq!(statistics::variance(&gaps), 0.01, max_relative = 0.05);
    }
}
