//! Rows in the form of MACE (Hovy and others 2013), which need no matrix.
//!
//! A worker either knows the class or guesses. Up to a factor that all classes share, a label's row
//! is then 1 + odds × P(label | class, they know). The odds are those of knowing, divided by the
//! chance of that label as a guess.

use super::Source;
use crate::numeric::log_product::SMALLEST_FACTOR;
use crate::numeric::{elementary, vector};

/// A product between [`SMALLEST_FACTOR`] and this survives one more factor.
const LARGEST_PRODUCT: f64 = 1e250;

/// Its rows are picked by `(odds, label)`. Odds are above −1.
pub(crate) enum Mace {
    /// A worker who knows the class names it. A label costs the same however many classes there are.
    Nominal,
    /// A worker who knows the class may miss it by a few steps.
    Ordinal(Scale),
}

/// P(label | class) ∝ decay^|label − class|.
pub(crate) struct Scale {
    /// The decay's powers, from the largest distance down to 0 and up again.
    powers: Vec<f64>,
    /// For each class, what makes its labels' probabilities sum to 1.
    normalizers: Vec<f64>,
}

impl Mace {
    /// The classes are ordered if there is a `decay`, which is between 0 and 1.
    pub fn new(n_classes: usize, decay: Option<f64>) -> Self {
        decay.map_or(Self::Nominal, |decay| Self::Ordinal(Scale::new(n_classes, decay)))
    }

    /// Writes a label's row, scaled so that no entry is above 1.
    #[inline(always)]
    pub fn write_row(&self, label @ (odds, _): (f64, usize), row: &mut [f64]) {
        row.fill((1.0 + odds.max(0.0)).recip());
        self.multiply_by(label, row);
    }

    /// The log of how much likelier a label makes the class that it names than one that is far from it.
    #[inline(always)]
    pub fn strength(&self, (odds, label): (f64, usize)) -> f64 {
        match self {
            Self::Nominal => elementary::ln(1.0 + odds),
            Self::Ordinal(scale) => elementary::ln(1.0 + odds * scale.normalizers[label]),
        }
    }

    #[inline(always)]
    fn multiply_by(&self, (odds, label): (f64, usize), joint: &mut [f64]) {
        match self {
            Self::Nominal => joint[label] *= 1.0 + odds,
            Self::Ordinal(scale) => {
                for (chance, joint) in scale.column(label).zip(joint) {
                    *joint *= 1.0 + odds * chance;
                }
            }
        }
    }
}

impl Scale {
    fn new(n_classes: usize, decay: f64) -> Self {
        // Smaller powers would be subnormal, and slow.
        let next = |power: &f64| Some(if *power > SMALLEST_FACTOR { power * decay } else { 0.0 });
        let falling: Vec<f64> = std::iter::successors(Some(1.0), next).take(n_classes).collect();
        let mut partial_sums = falling.clone();
        (1..n_classes).for_each(|steps| partial_sums[steps] += partial_sums[steps - 1]);
        let totals = partial_sums.iter().zip(partial_sums.iter().rev());
        Self {
            powers: falling.iter().rev().chain(&falling[1..]).copied().collect(),
            normalizers: totals.map(|(below, above)| (below + above - 1.0).recip()).collect(),
        }
    }

    /// The probability of a label in each class, from a worker who knows the class.
    #[inline(always)]
    pub fn column(&self, label: usize) -> impl Iterator<Item = f64> {
        let powers = &self.powers[self.normalizers.len() - 1 - label..];
        powers.iter().zip(&self.normalizers).map(|(power, factor)| power * factor)
    }
}

impl Source for Mace {
    type Label = (f64, usize);

    fn add_logs(&self, labels: impl Iterator<Item = Self::Label> + Clone, logs: &mut [f64]) {
        labels.for_each(|label| self.add_counted(label, 1.0, logs));
    }

    #[inline(always)]
    fn add_counted(&self, (odds, label): Self::Label, count: f64, logs: &mut [f64]) {
        match self {
            Self::Nominal => logs[label] += count * elementary::ln(1.0 + odds),
            Self::Ordinal(scale) => {
                for (chance, log) in scale.column(label).zip(logs) {
                    *log += count * elementary::ln(1.0 + odds * chance);
                }
            }
        }
    }

    #[inline(always)]
    fn multiply(&self, labels: impl Iterator<Item = Self::Label>, joint: &mut [f64]) -> bool {
        let mut has_underflowed = false;
        for (odds, label) in labels {
            self.multiply_by((odds, label), joint);
            has_underflowed |= joint[label] < SMALLEST_FACTOR;
        }
        // An overflow stays infinite, so it shows in the sum.
        !has_underflowed && vector::sum(joint) < LARGEST_PRODUCT
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::kernel::score;

    #[test]
    fn a_scale_halves_with_each_step() {
        // The rows are 4 2 1, 1 2 1 and 1 2 4, each divided by its sum.
        let column: Vec<f64> = Scale::new(3, 0.5).column(0).collect();
        assert_abs_diff_eq!(column[..], [4.0 / 7.0, 0.25, 1.0 / 7.0][..], epsilon = 1e-15);
    }

    #[test]
    fn products_that_leave_the_range_of_a_float_go_through_logarithms() {
        for odds in [9.0, -0.9] {
            // Class 1 has one factor more, of 10 or of 0.1.
            let labels = (0..801).map(|vote| (odds, usize::from(vote >= 400)));
            let mut posterior = [0.0; 2];
            score(&[0.5; 2], labels, &Mace::Nominal, &mut posterior);
            assert_abs_diff_eq!(posterior[1], (1.0 + odds) / (2.0 + odds), epsilon = 1e-9);
        }
    }
}
