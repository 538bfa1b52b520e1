//! Multinomial logistic regression on sparse features, with a standard normal prior on each weight.

use super::lbfgs::Lbfgs;
use super::{simplex, vector};
use crate::Result;

/// One weight's part in the score of one class.
#[derive(Clone, Copy)]
pub(crate) struct Feature {
    pub weight: usize,
    pub class: usize,
    pub value: f64,
}

pub(crate) struct Example {
    /// The classes' scores when every weight is 0.
    offsets: Vec<f64>,
    features: Vec<Feature>,
    class: usize,
}

impl Example {
    /// Features with the same weight and class are summed, so that fitting visits them once.
    pub fn new(offsets: Vec<f64>, mut features: Vec<Feature>, class: usize) -> Self {
        features.sort_by_key(|feature| (feature.weight, feature.class));
        let alike = features.chunk_by(|a, b| (a.weight, a.class) == (b.weight, b.class));
        let sum = |alike: &[Feature]| Feature {
            value: alike.iter().map(|one| one.value).sum(),
            ..alike[0]
        };
        Self { offsets, features: alike.map(sum).collect(), class }
    }

    /// Writes the classes' probabilities, and returns the log loss.
    pub fn predict(&self, weights: &[f64], probabilities: &mut [f64]) -> f64 {
        probabilities.copy_from_slice(&self.offsets);
        for feature in &self.features {
            probabilities[feature.class] += weights[feature.weight] * feature.value;
        }
        let score = probabilities[self.class];
        simplex::softmax(probabilities) - score
    }
}

/// The likeliest weights.
pub(crate) fn fit<'a>(
    examples: impl Iterator<Item = &'a Example> + Clone,
    n_weights: usize,
) -> Result<Vec<f64>> {
    let mut errors = Vec::new();
    let mut loss = |weights: &[f64], gradient: &mut [f64]| {
        gradient.copy_from_slice(weights);
        let mut loss = vector::dot(weights, weights) / 2.0;
        for example in examples.clone() {
            errors.resize(example.offsets.len(), 0.0);
            loss += example.predict(weights, &mut errors);
            errors[example.class] -= 1.0;
            for feature in &example.features {
                gradient[feature.weight] += errors[feature.class] * feature.value;
            }
        }
        loss
    };
    let mut weights = vec![0.0; n_weights];
    // With this prior, no weight is further from the best than the gradient is long.
    Lbfgs::new().gradient_tolerance(1e-3).minimize(&mut loss, &mut weights)?;
    Ok(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_weight_balances_the_prior_against_the_errors() {
        // With four examples and a feature x, the best weight has w = 4x (1 − σ(wx)). For
        // x = √(ln 3) that is w = x, where σ = ¾.
        let value = 3.0_f64.ln().sqrt();
        let features = vec![Feature { weight: 0, class: 0, value }];
        let example = Example::new(vec![0.0; 2], features, 0);
        let weights = fit(std::iter::repeat_n(&example, 4), 1).unwrap();
        let mut probabilities = [0.0; 2];
        let loss = example.predict(&weights, &mut probabilities);
        assert!((probabilities[0] - 0.75).abs() < 1e-3 && (loss + 0.75_f64.ln()).abs() < 1e-3);
    }
}
