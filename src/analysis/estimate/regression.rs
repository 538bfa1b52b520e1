//! Guesses each item's outcome, by a logistic regression on the checked items with an effect for each group.
//!
//! The spread of the effects is averaged over a grid, by Laplace's approximation. Each effect touches only its own
//! group, so it is eliminated from Newton's equations, whose size is then that of the shared weights.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::interval::Forecast;
use super::rate::Check;
use super::{Features, Measure, Population};
use crate::data::weights;
use crate::numeric::elementary::{ln, logistic, logit};
use crate::numeric::{parallel, simplex, vector};
use crate::{Error, Result};

/// The standard deviations that the groups' effects may have, in log odds.
const SPREADS: [f64; 7] = [0.05, 0.15, 0.3, 0.5, 0.8, 1.3, 2.2];
const MAX_STEPS: usize = 50;
const LONGEST_STEP: f64 = 1.0;
const TOLERANCE: f64 = 1e-4;
/// Ratings vary less than coins with their mean would, so each says more; but at most this many times as much.
const MOST_PRECISION: f64 = 20.0;

/// A checked item.
struct Example {
    inputs: DVector<f64>,
    offset: f64,
    outcome: f64,
    weight: f64,
}

/// The fit with one spread, or the mean of those.
pub(super) struct Regression {
    weights: DVector<f64>,
    groups: Vec<GroupFit>,
    /// The log of the sample's probability, up to a constant.
    evidence: f64,
}

#[derive(Clone, Default)]
struct GroupFit {
    effect: f64,
    /// Each of its checked items' guess, had that item been left out.
    left_out: Vec<f64>,
    /// The mean and variance of its mean log odds, had the whole group been left out. In the mean of the fits, they are
    /// measured from the fitted ones.
    outside: (f64, f64),
    /// The evidence of the other groups.
    outside_evidence: f64,
}

/// What the regression makes of one group.
pub(super) struct Guesses<'a> {
    /// For each of its items.
    pub fitted: Vec<f64>,
    pub left_out: &'a [f64],
    /// What its rate would be taken for without its own checked items, if there are other groups.
    pub forecast: Option<Forecast>,
}

/// One group's part in Newton's equations, with its effect eliminated.
struct Block {
    hessian: DMatrix<f64>,
    gradient: DVector<f64>,
    /// How far the best effect falls as each weight rises.
    coupling: DVector<f64>,
    effect_precision: f64,
    /// The effect's step, if the weights stay.
    effect_step: f64,
    evidence: f64,
}

impl Regression {
    pub fn fit(
        population: &Population<'_>,
        features: &Features<'_>,
        measure: &Measure,
    ) -> Result<Self> {
        let examples = examples(population, features, measure);
        let mean_inputs = parallel::map(examples.len(), |group| {
            let items = &population.groups.items[group];
            let (mut total, mut row) = (DVector::zeros(features.len()), vec![0.0; features.len()]);
            for &item in items {
                features.write(item as usize, group, &mut row);
                vector::add(total.as_mut_slice(), &row);
            }
            total / items.len() as f64
        });
        let spreads = if examples.len() > 1 { &SPREADS[..] } else { &SPREADS[..1] };
        let mut fits = Vec::<Self>::new();
        for &spread in spreads {
            let (weights, effects) = match fits.last() {
                Some(last) => {
                    (last.weights.clone(), last.groups.iter().map(|it| it.effect).collect())
                }
                None => (DVector::zeros(features.len()), vec![0.0; examples.len()]),
            };
            let mut newton =
                Newton { examples: &examples, variance: spread * spread, weights, effects };
            newton.climb()?;
            fits.push(newton.finish(&mean_inputs)?);
        }
        let mut mean = Self::mean(&fits);
        for (fit, inputs) in mean.groups.iter_mut().zip(&mean_inputs) {
            fit.outside.0 -= inputs.dot(&mean.weights) + fit.effect;
        }
        Ok(mean)
    }

    fn mean(fits: &[Self]) -> Self {
        let posterior = |evidence: &dyn Fn(&Self) -> f64| {
            let mut shares = Vec::from_iter(fits.iter().map(evidence));
            simplex::softmax(&mut shares);
            shares
        };
        let shares = posterior(&|fit| fit.evidence);
        let group = |group: usize| {
            let own = || fits.iter().map(|fit| &fit.groups[group]);
            let mut mean = GroupFit {
                left_out: vec![0.0; fits[0].groups[group].left_out.len()],
                ..GroupFit::default()
            };
            for (fit, &share) in own().zip(&shares) {
                mean.effect += share * fit.effect;
                vector::add_scaled(&mut mean.left_out, share, &fit.left_out);
            }
            let shares = posterior(&|fit| fit.groups[group].outside_evidence);
            let outside = || own().map(|fit| fit.outside).zip(&shares);
            let center: f64 = outside().map(|((mean, _), share)| share * mean).sum();
            let variance = outside()
                .map(|((mean, variance), share)| share * (variance + (mean - center).powi(2)));
            GroupFit { outside: (center, variance.sum()), ..mean }
        };
        Self {
            weights: fits.iter().zip(&shares).map(|(fit, &share)| &fit.weights * share).sum(),
            groups: (0..fits[0].groups.len()).map(group).collect(),
            evidence: 0.0,
        }
    }

    pub fn guesses(&self, group: usize, items: &[u32], features: &Features<'_>) -> Guesses<'_> {
        let (own, mut row) = (&self.groups[group], vec![0.0; features.len()]);
        let guess = |&item: &u32| {
            let offset = features.write(item as usize, group, &mut row);
            logistic(offset + vector::dot(&row, self.weights.as_slice()) + own.effect)
        };
        let fitted = Vec::from_iter(items.iter().map(guess));
        // A shift of every item's log odds moves those of their mean by less, since some are sure already.
        let rate =
            (vector::sum(&fitted) / items.len() as f64).clamp(simplex::TIE, 1.0 - simplex::TIE);
        let slope = fitted.iter().map(|p| p * (1.0 - p)).sum::<f64>()
            / items.len() as f64
            / (rate * (1.0 - rate));
        let (shift, variance) = own.outside;
        let mean = logistic(logit(rate) + slope * shift);
        let forecast =
            Forecast { mean, variance: variance * (slope * mean * (1.0 - mean)).powi(2) };
        Guesses {
            fitted,
            left_out: &own.left_out,
            forecast: (self.groups.len() > 1).then_some(forecast),
        }
    }
}

/// Each group's checked items.
fn examples(
    population: &Population<'_>,
    features: &Features<'_>,
    measure: &Measure,
) -> Vec<Vec<Example>> {
    let outcomes = || population.checks.iter().flatten().map(|check| measure.outcomes[check.class]);
    let n = outcomes().count() as f64;
    // One item at each end is thrown in.
    let mean = (outcomes().sum::<f64>() + 1.0) / (n + 2.0);
    let variance = (outcomes().map(|it| it * it).sum::<f64>() + 1.0) / (n + 2.0) - mean * mean;
    let precision = (mean * (1.0 - mean) / variance).min(MOST_PRECISION);

    let of_group = |group: usize| {
        let checks = &population.checks[group];
        let weights = Vec::from_iter(checks.iter().map(|check| check.weight));
        // Only the unchecked items are guessed. Unequal weights leave a sample worth fewer items (Kish).
        let weights = weights::of_unchecked(&weights, vector::sum(&weights).round() as usize);
        let scale = precision * vector::sum(&weights) / vector::dot(&weights, &weights);
        let example = |(check, weight): (&Check, f64)| {
            let (item, mut inputs) =
                (population.groups.items[group][check.position], DVector::zeros(features.len()));
            let offset = features.write(item as usize, group, inputs.as_mut_slice());
            Example {
                inputs,
                offset,
                outcome: measure.outcomes[check.class],
                weight: scale * weight,
            }
        };
        checks.iter().zip(weights).map(example).collect()
    };
    (0..population.groups.len()).map(of_group).collect()
}

struct Newton<'a> {
    examples: &'a [Vec<Example>],
    /// Of the effects.
    variance: f64,
    weights: DVector<f64>,
    effects: Vec<f64>,
}

impl Newton<'_> {
    fn climb(&mut self) -> Result<()> {
        for _ in 0..MAX_STEPS {
            let (mut hessian, mut gradient) = (self.prior_hessian(), -&self.weights);
            let mut of_effects = Vec::new();
            for (group, block) in self.blocks() {
                hessian += block.hessian;
                gradient += block.gradient;
                of_effects.push((group, block.effect_step, block.coupling));
            }
            let step = factor(hessian)?.solve(&gradient);
            let steps = Vec::from_iter(
                of_effects.iter().map(|(group, own, coupling)| (*group, own - coupling.dot(&step))),
            );
            let longest = steps.iter().map(|(_, it)| it.abs()).fold(step.amax(), f64::max);
            let scale = (LONGEST_STEP / longest).min(1.0);
            self.weights += step * scale;
            steps.into_iter().for_each(|(group, step)| self.effects[group] += scale * step);
            if longest < TOLERANCE {
                break;
            }
        }
        Ok(())
    }

    /// Leaving an item or a group out is one step of Newton's method from the whole fit.
    fn finish(self, mean_inputs: &[DVector<f64>]) -> Result<Regression> {
        let (mut hessian, mut evidence) =
            (self.prior_hessian(), -self.weights.norm_squared() / 2.0);
        for (_, block) in self.blocks() {
            hessian += block.hessian;
            evidence += block.evidence;
        }
        let whole = factor(hessian.clone())?;
        let of_group = |group: usize| {
            let (block, inputs) = (self.block(group), &mean_inputs[group]);
            let left_out = |example: &Example| {
                let (log_odds, slope, curvature) = self.terms(example, group);
                let centered = &example.inputs - &block.coupling;
                let variance =
                    centered.dot(&whole.solve(&centered)) + block.effect_precision.recip();
                logistic(
                    log_odds - variance * slope / (1.0 - variance * curvature).max(simplex::TIE),
                )
            };
            let others = factor(&hessian - &block.hessian)?;
            let step = others.solve(&block.gradient);
            Ok(GroupFit {
                effect: self.effects[group],
                left_out: self.examples[group].iter().map(left_out).collect(),
                outside: (
                    inputs.dot(&(&self.weights - &step)),
                    self.variance + inputs.dot(&others.solve(inputs)),
                ),
                outside_evidence: evidence - block.evidence
                    + (block.gradient.dot(&step) - log_determinant(&others)) / 2.0,
            })
        };
        let groups =
            parallel::map(self.examples.len(), of_group).into_iter().collect::<Result<_>>()?;
        Ok(Regression {
            groups,
            evidence: evidence - log_determinant(&whole) / 2.0,
            weights: self.weights,
        })
    }

    fn prior_hessian(&self) -> DMatrix<f64> {
        DMatrix::identity(self.weights.len(), self.weights.len())
    }

    fn blocks(&self) -> impl Iterator<Item = (usize, Block)> {
        let checked = (0..self.examples.len()).filter(|&group| !self.examples[group].is_empty());
        checked.map(|group| (group, self.block(group)))
    }

    /// An example's log odds, and the slope and curvature of its log-likelihood in those.
    fn terms(&self, example: &Example, group: usize) -> (f64, f64, f64) {
        let log_odds = example.offset + example.inputs.dot(&self.weights) + self.effects[group];
        let guess = logistic(log_odds);
        (
            log_odds,
            example.weight * (example.outcome - guess),
            example.weight * guess * (1.0 - guess),
        )
    }

    fn block(&self, group: usize) -> Block {
        let (n, effect) = (self.weights.len(), self.effects[group]);
        let (mut hessian, mut gradient, mut coupling) =
            (DMatrix::zeros(n, n), DVector::zeros(n), DVector::zeros(n));
        let (mut effect_precision, mut effect_slope) =
            (self.variance.recip(), -effect / self.variance);
        let mut evidence = effect * effect_slope / 2.0;
        for example in &self.examples[group] {
            let (log_odds, slope, curvature) = self.terms(example, group);
            hessian.ger(curvature, &example.inputs, &example.inputs, 1.0);
            gradient.axpy(slope, &example.inputs, 1.0);
            coupling.axpy(curvature, &example.inputs, 1.0);
            effect_precision += curvature;
            effect_slope += slope;
            evidence += example.weight
                * (example.outcome * log_odds - log_odds.max(0.0) + ln(logistic(log_odds.abs())));
        }
        coupling /= effect_precision;
        hessian.ger(-effect_precision, &coupling, &coupling, 1.0);
        gradient.axpy(-effect_slope, &coupling, 1.0);
        evidence -= ln(effect_precision * self.variance) / 2.0;
        Block {
            hessian,
            gradient,
            coupling,
            effect_precision,
            effect_step: effect_slope / effect_precision,
            evidence,
        }
    }
}

/// The prior keeps every Hessian positive definite.
fn factor(hessian: DMatrix<f64>) -> Result<Cholesky<f64, Dyn>> {
    hessian
        .cholesky()
        .ok_or_else(|| Error::input("the regression on the checked items has no solution"))
}

fn log_determinant(factor: &Cholesky<f64, Dyn>) -> f64 {
    2.0 * factor.l_dirty().diagonal().iter().map(|&it| ln(it)).sum::<f64>()
}
